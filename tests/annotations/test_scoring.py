import os
from pathlib import Path

import pytest
from essays import write_tags
from helpers import CASES
from sklearn.metrics import confusion_matrix, f1_score

from embedtool import EmbedtoolError, score_tags


def counts(scores, kind):
    return [(found["tp"], found["fp"], found["fn"]) for found in scores[f"{kind}_f1"].values()]


def test_token_scores_equal_scikit_learns():
    gold, found = "A A B C C C A B", "A B B C D C A A"
    scores = score_tags(write_tags("gold", gold), write_tags("found", found))
    assert scores["accuracy"] == 5 / 8
    assert scores["macro_f1"] == pytest.approx(f1_score(gold.split(), found.split(), average="macro"))
    assert scores["confusion"]["matrix"] == confusion_matrix(gold.split(), found.split()).tolist()


def test_half_needs_the_type_and_more_than_half():
    gold = write_tags("gold", "B-X I-X O", "B-X I-X I-X", "B-X I-X O", "B-X I-X O", "O O O")
    found = write_tags("found", "B-X I-X O", "B-X I-X O", "B-X O O", "B-Y I-Y O", "B-X O O")
    scores = score_tags(gold, found)
    assert counts(scores, "component") == [(1, 4, 3), (2, 3, 2)]
    assert scores["component_f1"]["half"]["f1"] == pytest.approx(4 / 9)


def test_a_relation_needs_its_label_and_both_spans():
    start = "B-MajorClaim B-Claim:For I-Claim:For"
    gold = write_tags("gold.dat", f"{start} I-Claim:For B-Premise:-1:Support B-Premise:-1:Attack")
    found = write_tags("found.abs", f"{start} O B-Premise:2:Support B-Premise:5:Support")
    assert counts(score_tags(gold, found), "relation") == [(1, 3, 3), (3, 1, 1)]


def test_files_that_do_not_line_up_are_refused():
    with pytest.raises(EmbedtoolError, match="found, line 3 has the end of a sequence"):
        score_tags(write_tags("gold", "O B-X O"), write_tags("found", "O B-X", "O"))


@pytest.mark.skipif("EMBEDTOOL_ESSAYS" not in os.environ, reason="needs the essays in EMBEDTOOL_ESSAYS")
@pytest.mark.parametrize("gold", ["test.dat", "test.dat.abs"])
def test_the_published_output_gets_the_authors_counts(gold):
    root = Path(os.environ["EMBEDTOOL_ESSAYS"])
    scores = score_tags(
        root / "data/conll/Essay_Level" / gold, root / "progs/Eval/prediction/maj_best10.out.corr.abs"
    )
    assert counts(scores, "component") == [(768, 395, 498), (844, 319, 422)]
    assert counts(scores, "relation") == [(423, 740, 843), (482, 681, 784)]


def test_spans_need_no_type(cli):
    files = (CASES / f"tagger/bare_bio.{name}.tsv" for name in ("gold", "pred"))
    assert cli("tagger score --json", *files).json["component_f1"]["exact"]["f1"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("row", ["{1}\t{0}", "{0}\t{1}\tchecked"])
def test_labels_in_an_unexpected_column_get_a_warning(caplog, row):
    Path("gold").write_text("\n".join(map(row.format, ["a", "red", "fox"], ["O", "B-NP", "I-NP"])))
    score_tags("gold", "gold")
    assert "looks like BIO labels" in caplog.text


def test_a_mistyped_bare_tag_is_refused():
    with pytest.raises(EmbedtoolError, match="line 1: the label 'o'"):
        score_tags(*[write_tags("gold", "o B I O")] * 2)
