from dataclasses import replace

from embedtool.eval.render import tables
from embedtool.eval.results import Comparison, Evaluation, Score
from embedtool.eval.summary import summary
from embedtool.eval.summary import tested_pairs as pairs_of


def evaluation(levels, covered=100, **outside):
    """Every difference is known to within 2 points."""

    def figures(first, second, values, suffix=""):
        gain = values[second] - values[first]
        return {f"difference{suffix}": gain, f"low{suffix}": gain - 0.02, f"high{suffix}": gain + 0.02}

    fair = {**levels, **outside}
    results = [
        Score(
            vectors=name,
            suite="own",
            task="similarity",
            score=level,
            low=0,
            high=1,
            covered=covered,
            total=100,
            oov="skip",
            graph_share=0.3 if name in outside else None,
            score_outside_graph=fair[name] if outside else None,
        )
        for name, level in levels.items()
    ]
    comparisons = [
        Comparison(
            suite="own",
            first=a,
            second=b,
            items=covered,
            p_value=0.5,
            **figures(a, b, levels),
            **(figures(a, b, fair, "_outside_graph") if outside else {}),
        )
        for a, b in pairs_of(list(levels))
    ]
    return Evaluation(results=results, comparisons=comparisons, missing={})


def test_a_stage_is_credited_only_with_its_gain_over_its_control():
    advice, gain, _ = summary(evaluation({"word2vec": 0.4, "syngcn-control": 0.49, "syngcn": 0.5})).sentences
    assert advice == "Use syngcn. It scores highest, 10.0 ± 2.0 points above word2vec."
    assert gain.startswith("syngcn gains 1.0 ± 2.0 points")
    assert gain.endswith("may be chance.")


def test_a_small_lead_settles_nothing():
    assert summary(evaluation({"a": 0.41, "b": 0.4, "c": 0.1})).sentences[0].startswith("Use a or b.")


def test_only_evidence_speaks_against_a_later_stage():
    best, (advice, _) = summary(evaluation({"word2vec": 0.41, "syngcn": 0.395, "semgcn": 0.4}))
    assert best == "semgcn"
    assert advice.endswith("it is 1.0 ± 2.0 points below word2vec, which may be chance.")
    assert summary(evaluation({"word2vec": 0.43, "syngcn": 0.42, "semgcn": 0.39})).best == "syngcn"


def test_a_lexicons_own_pairs_are_never_the_headline():
    found = evaluation({"syngcn": 0.5, "semgcn": 0.9}, semgcn=0.45)
    assert summary(found).sentences[0].startswith("Use syngcn.")
    assert tables(found)[0].rows[1][2].startswith("45.0")


def test_a_suite_with_little_coverage_gives_no_advice():
    found = evaluation({"a": 0.1, "b": 0.9}, covered=24)
    assert summary(found).sentences == ["Coverage is too low to judge by own (24 of 100 items)."]


def test_the_texts_own_test_gives_advice_where_the_suites_cannot():
    own = evaluation({"syngcn": 0.3, "semgcn": 0.2})
    assert summary(replace(evaluation({"syngcn": 0.1, "semgcn": 0.9}, covered=24), own=own)).best == "syngcn"
    assert summary(replace(evaluation({"syngcn": 0.5, "semgcn": 0.55}), own=own)).best == "syngcn"
    assert summary(replace(evaluation({"syngcn": 0.5, "semgcn": 0.65}), own=own)).best == "semgcn"
