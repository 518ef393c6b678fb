import gzip
import json
from pathlib import Path

import pytest
from helpers import write
from stories import ecpe_text, write_ecpe

import embedtool
from embedtool.annotations.clauses import read_clauses, to_ecpe, to_json_lines
from embedtool.pairs.data import read_sentiment_words

TEXT = "7 2\n (2,1), (2,2)\n1,null,null,他 走 了\n2,sadness,难过,我 , 很 难过\n8 1\n\n1,null,null,好\n"
CONTENT = [("7", [["他", "走", "了"], ["我", ",", "很", "难过"]], [(1, 0), (1, 1)]), ("8", [["好"]], [])]


def content(path):
    return [(d.name, d.segments, list(d.pairs)) for d in read_clauses(Path(path), "utf-8")]


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", " \n\n"),
    ],
)
def test_ecpe_files_as_saved(text):
    assert content(write("a.txt", text)) == CONTENT
    assert content(write("a.txt.gz", gzip.compress(text.rstrip().encode()))) == CONTENT


@pytest.mark.parametrize("render", [to_ecpe, to_json_lines])
def test_written_documents_read_back(render):
    assert content(write("b", render(read_clauses(write("a", TEXT), "utf-8")))) == CONTENT


def test_json_texts_are_tokenised():
    line = json.dumps({"clauses": ["She left.", ["so", "New York"]], "pairs": [[2, 1]]})
    assert content(write("a.jsonl", line)) == [("1", [["She", "left", "."], ["so", "New York"]], [(1, 0)])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("(2,2)", "(2,3)"), r"line 2: the pair \(2, 3\) names a clause"),
        (TEXT.replace("(2,2)", "(0,1)"), r"line 2: the pair \(0, 1\) names a clause"),
        (TEXT.replace("(2,2)", "(2;2)"), "line 2: .* is not a list of pairs"),
        (TEXT.replace("7 2", "7 3"), "line 1: the document announces 3 clauses and has 2"),
        (TEXT.replace("2,sadness", "3,sadness"), "line 4: clause 2 must come next"),
        ("Some prose of more than eight words, and no document at all.", "line 1: .* is not a document's ID"),
        ('\n{"clauses": ["a"], "pairs": [[1, 2]]}', r"line 2: the pair \(1, 2\) names a clause"),
        ('{"clauses": ["a"], "pairs": [1, 1]}', 'line 1: "pairs" must be'),
        ('{"clauses": []}', 'line 1: "clauses" must be'),
        ('{"clauses": ["a"', "line 1: not JSON"),
        (
            "1\ta\tB-Claim:For\n2\tb\tB-Premise:-2:Support\n",
            "line 2: the link of this Premise names no other",
        ),
    ],
)
def test_faults_name_the_file_and_line(text, message):
    with pytest.raises(embedtool.EmbedtoolError, match=f"bad.txt, {message}"):
        embedtool.score_pairs(write("bad.txt", text), "bad.txt")


def test_the_gold_emotion_columns_are_no_input():
    documents = [([["a"], ["b"]], [(1, 2)])]
    assert content(write("a", ecpe_text(documents, "fear,a"))) == content(write("b", ecpe_text(documents)))


@pytest.mark.parametrize(
    "text",
    [
        "Glad\nfed up\n",
        "\ufeffword,score\r\nglad,1\r\nfed up,-1",
        "glad\t1\nfed up\t2\n",
        "Details,Details\nword,score\nglad,1\nfed up,2",
        "; note\nglad\nfed up",
        "score,word\n0.5,glad\n-1,fed up",
        "My words,,\n,word,score\n,glad,1\n,fed up,2",
    ],
)
def test_sentiment_lexicons_as_saved(text):
    assert read_sentiment_words(str(write("words.csv", text)), "utf-8") == ["fed up", "glad"]


def test_scores_equal_counts_made_by_hand(cli):
    clauses = [["a"]] * 4
    write_ecpe("gold", [(clauses, [(1, 2)]), (clauses, [(3, 1), (3, 2), (4, 4)]), (clauses, [])])
    write_ecpe("found", [(clauses, [(1, 3)]), (clauses, [(3, 1), (3, 4)]), (clauses, [(1, 1)])])
    scores = cli("pairs score gold found --json").json
    counts = {
        name: [scores[name][key] for key in ("tp", "fp", "fn")] for name in ("pair", "emotion", "cause")
    }
    assert counts == {"pair": [1, 3, 3], "emotion": [2, 1, 1], "cause": [2, 2, 2]}
    assert scores["one_pair"]["pair"]["f1"] == 0
    several = scores["several_pairs"]["pair"]
    assert (several["precision"], several["recall"], several["f1"]) == pytest.approx((1 / 2, 1 / 3, 0.4))
    assert "several pairs" in cli("pairs score gold found").out


def test_scoring_needs_the_same_documents(cli):
    write_ecpe("gold", [([["a"]], [(1, 1)])] * 2)
    write_ecpe("found", [([["a"]], [(1, 1)])])
    assert "gold, line 4: document '2' is not among" in cli("pairs score gold found", status=1).err
