import pytest
from hypothesis import given
from hypothesis import strategies as st

from sayso.voice.speakable import MAX_SENTENCE, Sentences, opening_first

CODE = "There is code on the screen."


def spoken(reply, step):
    sentences = Sentences()
    deltas = [reply[start : start + step] for start in range(0, len(reply), step)]
    return [sentence for delta in deltas for sentence in sentences.feed(delta)] + sentences.flush()


@pytest.mark.parametrize("step", [1, 3, 1000])
@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("I made **hello.py** in 0.5 s, e.g. quickly. Run it?", ["I made hello.py in 0.5 s, e.g. quickly.", "Run it?"]),
        ("Here:\n```python\nprint('a. b')\n\nx = 1\n```\nDone.", ["Here:", CODE, "Done."]),
        ("````\n```\nsecret()\n```\n````\nDone.", [CODE, "Done."]),
        ("Try:\n\n    rm x\n\n    ls\nDone.", ["Try:", CODE, "Done."]),
        ("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+new\nDone.", ["There is a diff on the screen.", "Done."]),
        ("| a | b |\n|---|---|\n| 1 | 2 |", ["There is a table on the screen."]),
        ("# Plan\n- one\n    - two\n1. three", ["Plan", "one", "two", "1. three"]),
        ("See /home/ada/projects/site/notes.md and/or `src/app/main.py`.", ["See notes.md and/or main.py."]),
        ("Read [the guide](https://example.org/a) or https://example.org/b.", ["Read the guide or a link."]),
        ("Use `x = a[0]. b` with `user_id` [[k]] 🎉", ["Use some code with user id k"]),
        ("好的。我先看 README。\n```\nls\n```", ["好的。", "我先看 README。", "代码在屏幕上。"]),
    ],
)
def test_what_is_said(reply, expected, step):
    assert spoken(reply, step) == expected


def test_a_chinese_sentence_is_said_as_soon_as_it_ends():
    assert Sentences().feed("好的。") == ["好的。"]


def test_a_full_stop_ends_a_sentence_once_the_stream_pauses():
    sentences = Sentences()
    assert (sentences.feed("It is 3."), sentences.settle()) == ([], [])
    assert (sentences.feed("5 metres."), sentences.settle()) == ([], ["It is 3.5 metres."])


def test_text_that_runs_on_is_cut_and_nothing_is_lost():
    said = spoken("word " * 1000, 50)
    assert max(map(len, said)) <= MAX_SENTENCE
    assert " ".join(said).split() == ["word"] * 1000


def test_a_long_first_sentence_is_cut_at_a_pause():
    sentence = "The report is finished, and it covers everything that happened last year."
    assert opening_first(sentence)[0] == "The report is finished,"
    assert opening_first("Done.") == ["Done."]


@given(st.text("ab 好，,", min_size=1, max_size=120))
def test_cutting_the_first_sentence_loses_nothing(sentence):
    assert "".join(opening_first(sentence)).replace(" ", "") == sentence.replace(" ", "")
