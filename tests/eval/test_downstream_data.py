"""The downstream tasks' readers, and their measures against other people's code."""

import json
from contextlib import suppress

import numpy as np
import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from embedtool import DownstreamSettings, EmbedtoolError
from embedtool.eval.downstream import chains, squad, tables, texts
from embedtool.eval.downstream.outcomes import Task, ratio, summarise

SETTINGS = DownstreamSettings()
ANSWERS = st.lists(
    st.sampled_from(["The", "a", "cat", "cat,", "Dog", "1,000", "é"]), min_size=1, max_size=5
).map(" ".join)


@given(ANSWERS, st.lists(ANSWERS.map("{} x".format), min_size=1, max_size=3))
def test_answers_are_scored_as_by_squads_own_code(found, answers):
    from torchmetrics.functional.text import squad as theirs

    for text in (found, f"{found} X."):
        scores = theirs({"prediction_text": text, "id": "1"}, {"answers": {"text": answers}, "id": "1"})
        expected = [float(scores[name]) / 100 for name in ("f1", "exact_match")]
        assert squad.answer_scores(text, answers) == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), min_size=8, max_size=30))
def test_chains_are_scored_as_by_scorch(labels):
    scores = pytest.importorskip("scorch.scores", reason="needs scorch")
    sides = list(zip(*labels, strict=True))
    sets = [[{at for at, each in enumerate(side) if each == chain} for chain in set(side)] for side in sides]
    units = np.array([chains.chain_counts(*sides)])
    expected = [measure(*sets)[2] for measure in (scores.muc, scores.b_cubed, scores.ceaf_e)]
    found = [measure(units, np.ones((1, 1)))[0] for measure in chains.MEASURES.values()]
    assert found == pytest.approx([np.mean(expected), *expected])


def test_macro_f1_is_scikit_learns():
    random = np.random.default_rng(0)
    units, weights = random.integers(4, size=(50, 2)), random.integers(3, size=50)
    assert texts._macro_f1(units, weights[None] * 1.0)[0] == pytest.approx(
        f1_score(*units.T, average="macro", sample_weight=weights)
    )


def test_the_paired_test_counts_the_noise_of_items_and_of_seeds():
    items = np.random.default_rng(0).random((400, 1))
    shifts = {"plain": [0, 0, 0], "better": [0.01, 0.011, 0.012], "lucky": [-0.1, 0, 0.16]}
    runs = {name: [{"units": items + shift} for shift in own] for name, own in shifts.items()}
    summary = summarise(Task({"mean": ratio(0)}, "items", print, None), runs, {}, 1)
    better, lucky, _ = summary["comparisons"]
    assert (better["difference"], lucky["difference"]) == pytest.approx((0.011, 0.02))
    assert better["p_value"] < 0.01 < 0.3 < lucky["p_value"]
    assert summary["results"][1]["sd"] == pytest.approx(0.001)


@given(
    st.dictionaries(st.tuples(st.integers(0, 8), st.integers(0, 1)), st.integers(0, 11), min_size=1),
    st.sampled_from("\t "),
)
def test_written_mentions_are_read_back(drawn, separator):
    mentions = {(3 * start, 3 * start + 2 * is_long): chain for (start, is_long), chain in drawn.items()}
    marks = [[] for _ in range(27)]
    for (first, last), chain in sorted(mentions.items(), reverse=True):
        marks[first].append(f"({chain}" + ")" * (first == last))
        marks[last] += [f"{chain})"] * (first < last)
    empty = "-" * (separator == " ")
    lines = [
        separator.join(["d", "0", str(at), "w", "_", "|".join(own) or empty]) for at, own in enumerate(marks)
    ]
    path = write("d.conll", "\r\n".join(["#begin document (d); part 0", *lines, "", "#end document", ""]) * 2)
    assert [
        dict(zip(each.mentions, each.chains, strict=True)) for each in chains.read_chains(path, "utf-8")
    ] == [mentions] * 2


@pytest.mark.parametrize(
    ("mark", "message"), [("(1", "never ends"), ("1)", "never began"), ("B-PER", "is not like")]
)
def test_a_broken_mention_is_named_with_its_line(mark, message):
    with pytest.raises(EmbedtoolError, match=f"line 2: .*{message}"):
        chains.read_chains(write("d.conll", f"d 0 0 It (2)\nd 0 1 is {mark}\n"), "utf-8")


def test_an_answer_with_a_wrong_offset_is_found_by_its_text(caplog):
    asked = [
        {"question": "Who?", "answers": answers} for answers in ([{"text": "Al", "answer_start": 1}], [])
    ]
    path = write(
        "q.json", json.dumps({"data": [{"paragraphs": [{"context": "Alan met Al.", "qas": asked}]}]})
    )
    assert [each.start for each in squad.read_squad(path, "utf-8")] == [9]
    assert "passed over 1" in caplog.text


@given(
    st.recursive(
        st.one_of(st.none(), st.integers(), st.text("ab ", max_size=2)),
        lambda inner: (
            st.lists(inner, max_size=2)
            | st.dictionaries(
                st.sampled_from(["paragraphs", "context", "qas", "answers", "question", "text"]), inner
            )
        ),
    )
)
def test_other_json_is_refused_with_a_message(data):
    with pytest.raises(EmbedtoolError, match=r"q\.json"):
        squad.read_squad(write("q.json", json.dumps({"data": data})), "utf-8")


@pytest.mark.parametrize(
    "content",
    [
        '"A cat, asleep",A dog,1.5\nIt rains,It pours,4\n',
        "\ufeffid;Score;Sentence 1;Sentence 2\r\n1;1,5;A cat, asleep;A dog\r\n2;4;It rains;It pours\r\n",
        "news\t2012\t0001\t1.500\tA cat, asleep\tA dog\nnews\t2012\t0002\t4.000\tIt rains\tIt pours\n",
        "n\t2012test\t1\t1.5\tA cat, asleep\tA dog\tnote\nn\t2014\t2\t4\tIt rains\tIt pours\n",
        "sentence1\tsentence2\tlabel\tidx\nA cat, asleep\tA dog\t1.5\t0\nIt rains\tIt pours\t4\t1\n",
    ],
)
def test_rated_pairs_as_people_save_them(content):
    expected = [("A cat, asleep", "A dog", 1.5), ("It rains", "It pours", 4)]
    assert tables.read_rated(write("pairs.csv", content), SETTINGS) == expected


@pytest.mark.parametrize(
    ("name", "layout", "header"),
    [
        ("a.txt", "{label} {text}", ""),
        ("a.txt", "__label__{label} {text}", ""),
        ("a.tsv", "{text}\t{label}", ""),
        ("a.csv", '{number},"{text}",{label}', "id,Text,Label\n"),
        ("a.csv", "{number};{label};{text}", ""),
    ],
)
def test_labelled_texts_as_people_save_them(name, layout, header):
    rows = [("Good, and cheap", "1"), ("Bad, alas", "0"), ("Fine, really", "1")]
    lines = [layout.format(number=n + 5, text=text, label=label) for n, (text, label) in enumerate(rows)]
    assert tables.read_classes(write(name, header + "\n".join(lines)), SETTINGS) == rows


def test_two_possible_columns_of_labels_are_not_guessed_between():
    path = write("a.csv", "x,p,A long text\nx,p,Another text\ny,q,A third text\n")
    with pytest.raises(EmbedtoolError, match="Columns 1 and 2 may each"):
        tables.read_classes(path, SETTINGS)
    assert tables.read_classes(path, DownstreamSettings(label_column="2"))[2] == ("A third text", "q")


@given(
    st.lists(st.sampled_from(["text", "label", "a b", "1", "2.5", *',\t;" \n\n']), max_size=25).map("".join)
)
def test_any_table_is_read_or_refused_with_a_message(content):
    for read, width in ((tables.read_classes, 2), (tables.read_rated, 3)):
        with suppress(EmbedtoolError):
            assert {len(row) for row in read(write("a.tsv", content), SETTINGS)} == {width}
