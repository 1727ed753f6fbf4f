"""The real voice, through the API, the command line and Discord."""

import base64
import contextvars
import io
from contextlib import nullcontext

import numpy as np
import pytest
import soundfile
from typer.testing import CliRunner

from rapback.cli.main import create_app
from rapback.engine import audio
from rapback.engine.audio import RATE
from rapback.engine.audio.diction import write_script
from rapback.engine.audio.instruments import filtered
from rapback.engine.audio.speaker import load_speaker
from rapback.engine.audio.take import record
from rapback.engine.client import EngineClient
from rapback.engine.hearing.bars import read_bars
from rapback.engine.schemas.errors import BadRequestError, ImpossibleError, SetupError
from rapback.engine.schemas.performances import DEFAULT_PERFORMER, PERFORMANCES, PerformanceRequest
from rapback.engine.server.aside import ASIDE
from rapback.engine.sound.english.language import english

COUPLET = "The cat is sleeping on the mat\nI think about my yellow hat"


async def ask(url, **fields):
    async with EngineClient(url) as client:
        return await client.ask(PERFORMANCES, PerformanceRequest(**fields))


def run(*arguments, typed=None):
    return CliRunner().invoke(create_app(), ["perform", *map(str, arguments)], input=typed)


@pytest.mark.parametrize("tempo", [76, 104])
def test_vowels_start_on_the_grid_above_the_beat(tiny_settings, tempo):
    [bar] = read_bars(["The cat can take a cup to town"], english())
    speaker = load_speaker(tiny_settings.speech_model, DEFAULT_PERFORMER)
    take = record([write_script(bar, english())], speaker, "trap", tempo, 0)
    hits = [round(step * take.flow.step * RATE) for step in take.flow.lines[0].steps]
    near, far = RATE * 25 // 1000, RATE * 70 // 1000
    voice, beat = (filtered(x, "bandpass", 300, 1200) for x in (take.voice, take.mix - take.voice))
    assert len(hits) == 4
    for hit in hits:
        # Each follows a K or a T, so it is far louder after the grid line than before.
        vowel = slice(hit + near, hit + far)
        assert voice[vowel].std() > 2 * voice[hit - far : hit - near].std()
        assert voice[vowel].std() > 2 * beat[vowel].std()


async def test_the_api_gives_a_wav_with_an_intro_and_a_bar_a_line(engine_url):
    made = await ask(engine_url, text=COUPLET, tempo=90, style="Lo-Fi", seed=1)
    with soundfile.SoundFile(io.BytesIO(base64.b64decode(made.audio))) as file:
        assert (file.format, file.subtype) == ("WAV", "PCM_16")
        sound = file.read()
    assert len(sound) / RATE == pytest.approx(made.seconds, abs=0.001)
    assert 0.3 < abs(sound).max() < 0.9
    assert 0.005 < sound[: 2 * RATE].std() < sound[3 * RATE : 8 * RATE].std()
    assert [(line.bar, line.stress) for line in made.lines] == [(1, "01010101"), (2, "01010101")]
    assert [line.hits[-1] for line in made.lines] == pytest.approx([7 / 1.5, 11 / 1.5], abs=0.001)


@pytest.mark.parametrize(
    ("fields", "kind", "cause"),
    [
        ({"text": "🔥🔥"}, BadRequestError, "no words"),
        ({"text": "go\n" * 65}, BadRequestError, "has 65"),
        ({"text": "go " * 65}, BadRequestError, "65 syllables"),
        ({"text": "go\n" * 64, "tempo": 60}, BadRequestError, "up to 240"),
        ({"text": "cold **pizza**", "blocked_words": ["pizza"]}, BadRequestError, "blocked"),
        ({"text": "what the fuck"}, BadRequestError, "swearing"),
        ({"text": "main to tera hoon, tu meri jaan hai"}, ImpossibleError, "Hindi"),
    ],
)
async def test_what_cannot_be_performed_gets_a_reason(engine_url, fields, kind, cause):
    with pytest.raises(kind, match=cause):
        await ask(engine_url, **fields)


def test_a_seed_gives_one_sound_however_the_text_was_saved(tmp_path):
    (file := tmp_path / "verse.txt").write_text("[Hook]\r\n\r\nIt’s late\r\n", "utf-8-sig")
    run(file, "--out", tmp_path / "a.WAV", "--seed", 0)
    run("-", "--out", tmp_path / "b.wav", "--seed", 0, typed="It's late")
    run("-", "--out", tmp_path / "c.wav", "--seed", 1, typed="It's late")
    a, b, c = (soundfile.read(tmp_path / name)[0] for name in ("a.WAV", "b.wav", "c.wav"))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)
    assert ".wav or .ogg" in str(run(file, "--out", file).exception)


def test_a_folder_without_the_voice_is_named(tmp_path):
    with pytest.raises(SetupError, match="RAPBACK_SPEECH_MODEL needs en/en_US/john"):
        load_speaker(str(tmp_path), "john")


def test_only_a_voice_that_must_be_fetched_leaves_the_model_to_others(tiny_settings, tmp_path):
    asides, context = [], contextvars.Context()
    context.run(ASIDE.set, lambda: nullcontext(asides.append("aside")))
    loaded = load_speaker(tiny_settings.speech_model, DEFAULT_PERFORMER)
    assert context.run(load_speaker, tiny_settings.speech_model, DEFAULT_PERFORMER) is loaded
    with pytest.raises(SetupError):
        context.run(load_speaker, str(tmp_path), "john")
    assert asides == ["aside"]


async def test_the_button_and_the_command_attach_audio(live_club):
    club = live_club
    verse = await club.rap(scheme="AA", meter="4", effort="fast")
    pressed = (await club.bob.click(verse, label="Perform")).response
    form = await club.alice.slash(club.channel, "perform", style="trap", tempo=100)
    await club.restart()
    filled = (await club.alice.submit_modal(form, {"bars": "hey @everyone"})).response
    for message in (pressed, filled):
        [file] = message.attachments
        assert file.filename == "verse.ogg"
        sound, _ = soundfile.read(io.BytesIO(await file.read()))
        assert 0.3 < abs(sound).max() < 1
    assert filled.embeds[0].footer.text.startswith("trap · 100 BPM")
    assert "@everyone" not in filled.embeds[0].description


async def test_without_the_extra_the_button_hides_and_the_command_names_it(live_club, monkeypatch):
    monkeypatch.setattr(audio, "_EXTRA", ("a_package_that_is_not_installed",))
    verse = await live_club.rap(scheme="AA", meter="4", effort="fast")
    shown = [button["label"] for row in verse.components for button in row["components"]]
    assert "Again" in shown
    assert "Perform" not in shown
    answer = (await live_club.bob.slash(live_club.channel, "perform", text="hello")).response
    assert "audio extra" in answer.content


def test_without_the_extra_the_terminal_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(audio, "_EXTRA", ("a_package_that_is_not_installed",))
    failure = run("hello there", "--out", tmp_path / "verse.wav").exception
    assert "pip install '.[audio]'" in str(failure)
