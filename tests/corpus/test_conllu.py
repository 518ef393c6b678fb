import numpy as np
import pytest
from helpers import CASES, numbered_parses, toy_conllu, tree_conllu, write

from embedtool import EmbedtoolError
from embedtool.io import files


def read(path, **settings):
    parses = numbered_parses(path, keep_case=True, min_count=1, **settings)
    forms, heads = [parses.vocabulary.words[row] for row in parses.ids], parses.heads.tolist()
    return heads.count(0), forms, heads


def test_ranges_and_empty_nodes_are_not_words():
    sentences, _, distances = read(CASES / "conllu/mwt_empty_node.conllu")
    heads = np.where(distances, np.add(distances, [1, 2, 3, 4, 1, 2, 3, 4, 5]), 0)
    assert (sentences, heads.tolist()) == (2, [4, 4, 4, 0, 2, 0, 2, 2, 4])


def test_odd_forms():
    assert read(CASES / "conllu/odd_forms.conllu")[1] == ["#", "10 000", "birds", "_"]


def test_bom_crlf_and_no_final_blank_line():
    sentences, forms, heads = read(CASES / "conllu/bom_crlf_no_final_blank.conllu")
    assert (sentences, len(forms), np.count_nonzero(heads)) == (2, 4, 2)


def test_missing_blank_lines_and_block_boundaries_change_nothing(monkeypatch):
    expected = read(write("clean.conllu", toy_conllu(9)))
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 50)
    assert read(write("joined.conllu", toy_conllu(9).replace("\n\n", "\n"))) == expected


@pytest.mark.parametrize(
    ("heads", "message"),
    [(["_", "_"], "line 1: HEAD is missing"), ([0, 3], "line 2: HEAD names"), ([2, 1], "cycle")],
)
def test_a_bad_tree_is_refused_or_skipped(heads, message):
    path = write("bad.conllu", tree_conllu("ab", heads, "xy") + tree_conllu("cd", [2, 0], "xy"))
    with pytest.raises(EmbedtoolError, match=message):
        read(path)
    assert read(path, skip_bad_sentences=True) == (1, ["c", "d"], [1, 0])


def test_a_line_break_inside_a_token():
    with pytest.raises(EmbedtoolError, match="line 3"):
        read(CASES / "conllu/newline_token.conllu")
    assert read(CASES / "conllu/newline_token.conllu", skip_bad_sentences=True)[1] == ["Rain", "falls"]
