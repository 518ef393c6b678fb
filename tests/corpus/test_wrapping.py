import textwrap

import pytest
from helpers import CASES, toy_text, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Corpus
from embedtool.corpus.reading.wrapping import is_wrapped, unwrapped


def test_wrapped_prose_is_unwrapped_unless_lines_says_otherwise(caplog):
    path = CASES / "corpus/hard_wrapped_prose.txt"
    assert [
        Corpus(path, **flags).sentences for flags in ({}, {"lines": "paragraph"}, {"tokenized": True})
    ] == [2, 3, 3]
    assert Corpus([path.read_text()]).sentences == 2
    assert "WARNING" not in caplog.text


@given(st.integers(30, 120), st.integers(0, 99))
def test_paragraphs_come_back_at_any_width(width, seed):
    paragraphs = [" ".join(toy_text(40, seed + n).split()).replace(". The w", " and the w") for n in range(3)]
    text = "\n\n".join(textwrap.fill(each, width) for each in paragraphs)
    assert is_wrapped(text)
    assert unwrapped(text).split("\n") == paragraphs
    assert not is_wrapped("\n".join(paragraphs))


def test_short_texts_a_line_are_not_wrapped():
    posts = [" ".join(toy_text(4, seed).split()[1 : 3 + seed % 20]).rstrip(".") for seed in range(60)]
    assert not is_wrapped("\n".join(posts))
    assert not is_wrapped(toy_text(60))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("mainte-\nnance", "maintenance"),
        ("co-op co-\nop", "co-op co-op"),
        ("some thing something some-\nthing", "some thing something something"),
        ("a sea wall sea-\n  wall", "a sea wall sea-wall"),
        ("self-\ntaught", "self-taught"),
        ("IL-\n6 Anglo-\nSaxon", "IL-6 Anglo-Saxon"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("or -\nso", "or - so"),
    ],
)
def test_a_word_cut_at_the_end_of_a_line(text, expected):
    assert unwrapped(text) == expected


def test_no_block_ends_inside_a_cut_word(monkeypatch):
    monkeypatch.setattr("embedtool.io.files.BLOCK_CHARACTERS", 5)
    assert list(Corpus(write("a.txt", "the engi-\nneers came"), lines="wrapped")) == [
        ["the", "engineers", "came"]
    ]
