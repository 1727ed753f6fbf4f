import logging
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from kit.chat import HANG, HANG_UP, VERSE, completion, failure
from pydantic import ValidationError
from tiny import free_port

from rapback.engine.guest.allowance import take_call
from rapback.engine.guest.answers import readings
from rapback.engine.guest.completions import retry_after
from rapback.engine.schemas.errors import explain
from rapback.engine.settings import EngineSettings

TEXT = "\n".join(VERSE)
KEY = "sk-made-up-for-this-test"
NOW = {"Retry-After": "0"}
MUSING = "I need two rhymes on cat\nand two on dog, so let me see\nmaybe use the hat\nor else a bee"


@pytest.mark.parametrize(
    "answer",
    [
        f"Sure! Here's a rap about cats.\n{TEXT}\nLet me know if you want another!",
        f"What a fun one.\n\n**Cat Nap**\n\n```text\n{TEXT}\n```\n\nIt rhymes as you asked.",
        f"**A cat who likes to sleep upon a hat**\n{TEXT}",
        "Verse 1:\r\n"
        + "".join(f"{n}. {line} (10 syllables) \r\n" for n, line in enumerate(VERSE)),
        "\n\n".join(f"Line {n}: *{line}* ({'AB'[n % 2]})" for n, line in enumerate(VERSE)),
        f"“{TEXT}” 🎤",
        " / ".join(VERSE),
        f"<think>\n{MUSING}\n</think>\n\n{TEXT}",
        f"{MUSING}\n</think>{TEXT}",
        completion(TEXT, reasoning_content=MUSING, reasoning=MUSING, refusal=None),
        completion([{"type": "thinking", "thinking": [MUSING]}, {"type": "text", "text": TEXT}]),
        completion(f"{TEXT}\nAnd then she", "length"),
    ],
)
def test_the_verse_is_found_in_whatever_surrounds_it(booth, chat, answer):
    chat.script = [answer]
    assert booth().ask().text == TEXT


_SCRAPS = ["\n", "\n\n", "a cat", " / ", "**", '"', "1. ", "(A)", ":", "🔥", "\x1b", "[", " "]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(_SCRAPS), max_size=30), st.integers(1, 4))
def test_any_answer_gives_printable_lines_in_their_places(scraps, size):
    for reading in readings("".join(scraps), size, range(size // 2)):
        assert reading.keys() <= set(range(size))
        assert all(line and line.isprintable() for line in reading.values())


def test_a_line_that_the_token_limit_cut_is_not_kept(booth, chat):
    chat.script = [completion("Big cat\nRed dog\nOld hat", "length")]
    assert booth().ask(scheme="ABA", meter="2").notes == ["The voice rapback wrote line 3."]


@pytest.mark.parametrize(
    ("answer", "calls", "excuse"),
    [
        (completion(None, refusal="I can't."), 1, "declined"),
        (completion(TEXT, "content_filter"), 1, "declined"),
        (failure(400, code="content_filter"), 1, "declined"),
        ("I'm sorry, but I can't help with that.", 1, "declined"),
        ("", 2, "sent no verse"),
        ((200, {"choices": []}, {}), 2, "sent no verse"),
        (completion(None, "length", reasoning=TEXT), 2, "sent no verse"),
        (completion(f"<think>{TEXT}\n", "length"), 2, "sent no verse"),
        ("What would you like it to be about?", 2, "wrote no line that I could use"),
        (failure(429, headers=NOW), 3, "was busy"),
        (failure(429, headers={"Retry-After": "600"}), 1, "was busy"),
        (failure(429, code="insufficient_quota"), 1, "turned the call away"),
        (failure(401, f"Incorrect API key provided: {KEY}"), 1, "turned the call away"),
        (failure(503, headers=NOW), 3, "couldn't be reached"),
        ((200, {"error": {"code": 502}}, NOW), 3, "couldn't be reached"),
        ((200, b"<html>Welcome</html>", {}), 1, "couldn't be reached"),
        ((307, b"", {"Location": "/elsewhere"}), 1, "turned the call away"),
        ("la " * 400_000, 1, "couldn't be reached"),
        (HANG_UP, 1, "couldn't be reached"),
    ],
    ids=lambda value: str(value)[:40] if isinstance(value, str | int) else "",
)
def test_when_the_guest_fails_the_local_voice_answers(booth, chat, caplog, answer, calls, excuse):
    caplog.set_level(logging.DEBUG)
    chat.script = [answer]
    verse = booth(rounds=1, key=KEY).ask(scheme="A", meter="2", topic="marmalade")
    assert (verse.voice, len(chat.calls)) == ("rapback", calls)
    assert verse.model != "big"
    assert verse.notes == [f"The guest {excuse}, so the voice rapback wrote this."]
    assert chat.calls[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in caplog.text and "marmalade" not in caplog.text


def test_an_endpoint_that_is_down_is_logged_without_its_address(booth, caplog):
    verse = booth(url=f"http://127.0.0.1:{free_port()}/v1?key={KEY}").ask(scheme="AA", meter="2")
    assert (verse.voice, len(verse.lines)) == ("rapback", 2)
    assert "check RAPBACK_GUEST_URL" in caplog.text and KEY not in caplog.text


@pytest.mark.parametrize(
    "trouble", [failure(429, headers={"Retry-After-Ms": "5"}), failure(500), ""]
)
def test_a_passing_fault_is_tried_again(booth, chat, trouble):
    chat.script = [trouble, VERSE]
    assert booth(rounds=1).ask().text == TEXT


@pytest.mark.parametrize(
    ("trouble", "timeout", "excuse"),
    [(HANG, 1, "took too long"), (failure(429, headers={"Retry-After": "600"}), 60, "was busy")],
)
def test_a_stalled_or_limited_endpoint_is_left_alone(booth, chat, trouble, timeout, excuse):
    chat.script, studio = [trouble, VERSE], booth(timeout=timeout)
    for _ in range(2):
        assert excuse in studio.ask(scheme="A", meter="2").notes[0]
    assert len(chat.calls) <= 1


def test_a_draft_outlives_a_later_failure(booth, chat):
    chat.script = [draft := ["Big cat", "Red dog"], failure(401)]
    assert booth(rounds=2).ask(scheme="ABA", meter="2").text.splitlines()[:2] == draft


def test_a_verse_that_is_no_longer_wanted_hangs_up(booth, chat):
    def report(done, total):
        if chat.waiting.is_set():
            raise KeyboardInterrupt

    chat.script = [HANG]
    with pytest.raises(KeyboardInterrupt):
        booth().ask(report=report)
    assert chat.left.wait(30)


def test_parameters_that_a_model_refuses_are_learnt(booth, chat):
    def fussy(body):
        if "max_tokens" in body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return failure(400, param="temperature") if "temperature" in body else VERSE

    chat.script, studio = [fussy], booth(drafts=3)
    assert studio.ask().text == TEXT
    chat.calls.clear()
    assert studio.ask().text == TEXT
    assert [call["max_completion_tokens"] > 0 for call in chat.calls] == [True] * 3


def test_calls_are_capped_for_a_verse_and_for_a_day_across_restarts(booth, chat):
    chat.script, caps = [""], {"rounds": 9, "calls_per_verse": 3, "calls_per_day": 4}
    totals = []
    for _ in range(3):
        verse = booth(**caps).ask(scheme="A", meter="2")
        totals.append(len(chat.calls))
    assert totals == [3, 4, 4]
    assert verse.notes == ["The guest is done for today, so the voice rapback wrote this."]


def test_a_new_day_has_a_new_allowance(tmp_path):
    assert [take_call(tmp_path, 1) for _ in range(2)] == [True, False]
    next(tmp_path.iterdir()).rename(past := tmp_path / "2020-01-01")
    assert take_call(tmp_path, 1) and not past.exists()


def test_retry_after_may_be_a_date_or_nonsense():
    assert retry_after({"Retry-After": formatdate(4e9, usegmt=True)}) > 1e6
    assert [retry_after({"Retry-After": text}) for text in ("7", "soon", "nan")] == [7, None, None]


@pytest.mark.parametrize("end", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_address_may_be_written_in_any_usual_way(booth, chat, end):
    booth(url=chat.url.removesuffix("/v1") + end).ask()
    assert chat.calls[0]["path"] == "/v1/chat/completions"
    assert "Authorization" not in chat.calls[0]["headers"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"MODEL": ""}, "both"),
        ({"URL": "localhost:11434"}, "RAPBACK_GUEST_URL"),
        ({"URL": f"http://me:{KEY}@localhost"}, "login"),
        ({"KEY": f"Bearer {KEY}"}, "paste it again"),
    ],
)
def test_a_wrong_setting_is_named_and_the_key_is_not(monkeypatch, wrong, cause):
    for name, value in ({"URL": "http://localhost", "MODEL": "big", "KEY": KEY} | wrong).items():
        monkeypatch.setenv(f"RAPBACK_GUEST_{name}", value)
    with pytest.raises(ValidationError) as caught:
        EngineSettings()
    assert cause in explain(caught.value)
    assert KEY not in str(caught.value)
