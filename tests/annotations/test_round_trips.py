"""What embedtool writes for the tagger and the ranker reads back the same. test_formats.py has vectors."""

from dataclasses import replace
from pathlib import Path

import pytest
from helpers import write
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from embedtool import TagFileSettings
from embedtool.annotations.clauses import read_clauses, to_ecpe, to_json_lines
from embedtool.annotations.document import Document
from embedtool.annotations.labelled import read_labelled
from embedtool.annotations.labels import find_spans, parse_tags
from embedtool.annotations.outputs import to_columns, write_brat
from embedtool.annotations.segmented import Segmented

TOKENS = st.lists(st.text("aÉ猫1#,\"'<=_-", min_size=1, max_size=3), min_size=1, max_size=4)
PARTS = st.lists(st.tuples(st.sampled_from(["Claim", "Premise", ""]), TOKENS), max_size=4)
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


def tagged(parts):
    parts = [*parts, ("Claim", ["end"])]
    tags = [f"{'BI'[n > 0]}-{kind}" if kind else "O" for kind, tokens in parts for n in range(len(tokens))]
    document = Document.from_tokens("essay", [token for _, tokens in parts for token in tokens])
    return replace(document, tags=tags, spans=find_spans(parse_tags(tags)))


@reusing_the_folder
@given(st.lists(PARTS.map(tagged), min_size=1, max_size=3))
def test_columns(documents):
    tokens = [token for document in documents for token in document.tokens]
    assume(2 * tokens.count("_") <= len(tokens))  # or it is refused, as a treebank without its text
    found = read_labelled(write("a.dat", to_columns(documents, "essay", False)), TagFileSettings()).documents
    assert [(d.tokens, d.spans) for d in found] == [(d.tokens, d.spans) for d in documents]


@reusing_the_folder
@given(PARTS.map(tagged))
def test_brat(document):
    Path("a.txt").unlink(missing_ok=True)
    write_brat([document], [Path("a.ann")], True)
    (found,) = read_labelled("a.ann", TagFileSettings()).documents
    written, read = ([(s.type, d.characters(s)) for s in d.spans] for d in (document, found))
    assert read == written


@pytest.mark.parametrize(("name", "to_text"), [("a.txt", to_ecpe), ("a.jsonl", to_json_lines)])
@reusing_the_folder
@given(clauses=st.lists(TOKENS, min_size=1, max_size=4), data=st.data())
def test_clauses(name, to_text, clauses, data):
    places = st.integers(0, len(clauses) - 1)
    pairs = dict.fromkeys(data.draw(st.lists(st.tuples(places, places), max_size=3)), "")
    text = to_text([Segmented(name="7", segments=clauses, pairs=pairs)])
    (found,) = read_clauses(write(name, text), "utf-8")
    assert (found.name, found.segments, found.pairs) == ("7", clauses, pairs)
