import pytest

from rapback.engine.model.source import Source
from rapback.engine.sound.english.language import english
from rapback.engine.writing.kept_lexicon import kept_lexicon
from rapback.engine.writing.lexicon import Lexicon

WORDS = {"cat": 3.0, "cats": 1.0, "pizza": 0.5, "Monday": 2.0}


@pytest.fixture
def source(tiny_model):
    return Source(tiny_model)


def test_a_kept_lexicon_is_the_same_and_follows_its_words(source, tmp_path):
    for words in (WORDS, WORDS, WORDS | {"cat": 0.0}):
        kept = kept_lexicon(english(), source, words, tmp_path)
        assert kept.entries == Lexicon(english(), source.tokenizer, words).entries
    files = list(tmp_path.glob("lexicons/*/*"))
    assert len(files) == 2
    for path in files:
        path.write_text("[[")
    assert len(kept_lexicon(english(), source, WORDS, tmp_path).entries) == len(WORDS)


def test_a_requests_own_words_are_spelt_and_do_not_stay(source):
    shared = Lexicon(english(), source.tokenizer, WORDS)
    spelt = [shared.branch(entry.tokens).word for entry in shared.entries]
    wider = shared.with_words(["catnip", "cat", "Zorblat"], english())
    assert [wider.branch(entry.tokens).word for entry in wider.entries] == [*spelt, 4, 5]
    assert wider.having_keys(["cat", "zorblat"]).nonzero()[0].tolist() == [0, 5]
    assert [shared.branch(entry.tokens).word for entry in wider.entries] == [*spelt, None, None]
    assert (len(shared.syllables), len(shared.by_key)) == (4, 4)
