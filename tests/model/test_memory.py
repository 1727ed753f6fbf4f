import gc
import weakref

from rapback.engine.model.decoder import Decoder
from rapback.engine.sound.english.language import english
from rapback.engine.writing import desk
from rapback.engine.writing.brief import Brief
from rapback.engine.writing.form import Form


def test_a_finished_search_frees_its_cache_without_the_collector(studio, monkeypatch):
    made = []

    def watched(model):
        made.append(weakref.ref(decoder := Decoder(model)))
        return decoder

    monkeypatch.setattr(desk, "Decoder", watched)
    gc.disable()
    try:
        studio.voices["rapback"].write(Form(english(), "AA"), Brief(effort="fast"))
        assert [decoder() for decoder in made] == [None]
    finally:
        gc.enable()
