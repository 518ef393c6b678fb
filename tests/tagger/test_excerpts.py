from dataclasses import replace
from random import Random

import pytest

from embedtool.annotations.document import Document
from embedtool.annotations.labels import Span
from embedtool.tagger.excerpts import excerpts


def test_marked_paragraphs_are_the_excerpts():
    document = Document.from_text("essay", "Cats win.\nThey purr. They nap.")
    found = [document.tokens[part] for part in excerpts(document, Random(0))]
    assert found == [["Cats", "win", "."], ["They", "purr", ".", "They", "nap", "."]]


def test_other_essays_are_cut_between_sentences_and_never_inside_a_span_or_a_link():
    spans = [Span(3, 5, "Claim"), Span(9, 11, "Premise", target=3), Span(15, 20, "Claim")]
    document = replace(Document.from_tokens("essay", ["a", "b", "."] * 8), spans=spans)
    cuts = set()
    for seed in range(60):
        if parts := excerpts(document, Random(seed)):
            assert [token for part in parts for token in document.tokens[part]] == document.tokens
            cuts |= {part.start for part in parts[1:]}
    assert cuts == {3, 12, 15, 21}


@pytest.mark.parametrize(("unit", "has_excerpts"), [("essay", True), ("paragraph", False)])
def test_only_essays_are_also_trained_in_excerpts(train, unit, has_excerpts):
    default, control = (train(unit=unit, epochs=1, excerpts=each).record["losses"] for each in (True, False))
    assert (default != control) == has_excerpts
