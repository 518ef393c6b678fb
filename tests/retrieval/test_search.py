"""Search, from the documents' ids to the scores of a collection."""

import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import made_up, topical_documents, write
from hypothesis import given
from hypothesis import strategies as st

import embedtool
from embedtool.corpus.passages import PASSAGE, cut
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.retrieval.lexical import Lexical

DOCUMENTS = list(topical_documents(160))
FOOTER = "This footer stands at the end of each of the files, and is long enough to be taken for boilerplate."


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def collection(cli):
    write("set/corpus.jsonl", lines({"_id": f"d{n}", "text": text} for n, text in enumerate(DOCUMENTS)))
    queries = {f"q{n}": f"{made_up(1000 + n)} {made_up(n % 8 * 100 + 15)}" for n in range(24)}
    write("set/queries.jsonl", lines({"_id": id, "text": text} for id, text in queries.items()))
    grades = {id: {f"d{k}": 1 + (k == n) for k in range(n % 8, 160, 8)} for n, id in enumerate(queries)}
    rows = "".join(f"{id}\t{each}\t{grade}\n" for id, own in grades.items() for each, grade in own.items())
    write("set/qrels/test.tsv", f"query-id\tcorpus-id\tscore\n{rows}q0\td1\t0\n")
    cli("texts set/corpus.jsonl --dim 48 --steps 30")
    return queries, grades


def ids(cli, command, *arguments):
    return [
        [hit["id"] for hit in each["hits"]]
        for each in cli(f"search --json {command}", *arguments).json["results"]
    ]


def test_a_rare_word_finds_its_document_and_the_vectors_find_its_topic(cli, collection):
    [found, nothing] = ids(cli, f"-n 5 {made_up(1003)} unheard")
    assert found[0] == "d3"
    assert {int(id[1:]) % 8 for id in found} == {3}
    assert nothing == []


def test_a_word_that_the_vectors_lack_is_not_outvoted_by_one_that_they_know(cli, collection, monkeypatch):
    monkeypatch.setattr("embedtool.texts.vocabulary._MOST_WORDS", 250)
    cli("texts --dim 48 --steps 20")
    assert made_up(1101) not in embedtool.Run().vectors("texts")
    assert ids(cli, "-n 1", f"{made_up(1101)} {made_up(900)}") == [["d101"]]


def test_queries_from_a_file_keep_their_order(cli, collection):
    queries = [made_up(1000 + number) for number in range(24)]
    write("queries.csv", "id,text\n" + "".join(f"{24 - n},{text}\n" for n, text in enumerate(queries)))
    results = cli("search --from queries.csv -n 3 --json").json["results"]
    assert [each["query"] for each in results] == queries
    for number, each in enumerate(results):
        assert (each["hits"][0]["id"], each["hits"][0]["passage"]) == (f"d{number}", DOCUMENTS[number])
        assert [hit["score"] for hit in each["hits"]] == sorted(
            (hit["score"] for hit in each["hits"]), reverse=True
        )


def test_like_finds_the_others_of_its_topic(cli, collection):
    [found] = ids(cli, "--like d5")
    assert "d5" not in found
    assert [int(id[1:]) % 8 for id in found] == [5] * 10
    assert "such as 'd0'" in cli("search --like 5", status=1).err


def test_the_index_is_kept_and_a_damaged_one_is_made_again(cli, collection):
    first = cli(f"search {made_up(1007)}")
    assert ("Indexing" in first.err, cli(f"search {made_up(1007)}")[1:]) == (True, (first.out, ""))
    [index] = Path("embedtool-run").glob("index-*")
    index.write_bytes(index.read_bytes()[:1000])
    assert cli(f"search {made_up(1007)}").out == first.out


def test_search_loads_no_torch(collection):
    code = (
        "import sys, embedtool; assert embedtool.search('the')[0]['hits']; assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_long_document_is_one_hit_with_its_best_passage_as_it_is_written(cli):
    needle = 'Call `frobnicate(x, y)`, then wait \x1b7 (3.5 s) for "it".'
    write("docs/long.txt", "\n".join([*DOCUMENTS[:40], needle, *DOCUMENTS[40:80]]))
    write("docs/guide/short.md", f"# Title\n\n{DOCUMENTS[81]}\n")
    cli("texts docs")
    [[best, other]] = [each["hits"] for each in embedtool.search("frobnicates " + made_up(101))]
    assert (best["id"], other["id"]) == ("long.txt", "guide/short.md")
    assert needle in best["passage"]
    assert len(best["passage"]) <= 1.5 * PASSAGE
    shown = cli("search frobnicate").out
    assert ("frobnicate(x, y)" in shown, "\x1b" in shown) == (True, False)


@pytest.mark.parametrize("after_word2vec", [False, True])
def test_a_line_of_plain_text_has_the_id_that_embed_gives_it(cli, monkeypatch, after_word2vec):
    monkeypatch.setattr("embedtool.corpus.reading.text._PASSAGE_BYTES", 900)
    monkeypatch.setattr("embedtool.io.files.BLOCK_CHARACTERS", 700)
    odd = ["", "<p>One</p><p>two&#10;three</p>", FOOTER, "  "]
    files = {"a.txt": [*odd, *DOCUMENTS[:30]], "b.txt": [*DOCUMENTS[30:40], *odd, *DOCUMENTS[40:60]]}
    for name, content in files.items():
        write(name, "\r\n".join(content))
    cli("word2vec a.txt b.txt -C 4 --lang en" if after_word2vec else "texts a.txt b.txt --dim 8")
    cli("texts --dim 8")
    expected = [
        [f"{name}:{n}"] for name, own in files.items() for n, line in enumerate(own, 1) if line in DOCUMENTS
    ]
    assert ids(cli, "-n 1", *(made_up(1000 + n) for n in range(60))) == expected


@given(
    st.lists(
        st.lists(st.sampled_from(["word ", "end. ", "\n", "x" * 900, "é。"]), max_size=400).map("".join),
        max_size=4,
    )
)
def test_passages_lose_nothing_and_have_a_bounded_length(parts):
    passages = list(cut(parts))
    assert "".join("".join(passages).split()) == "".join("".join(parts).split())
    assert all(0 < len(each) <= 1.5 * PASSAGE for each in passages)


def test_bm25_is_the_textbooks_over_stems():
    texts = ["The cats sat on readFile.", "A cat, a cat and US dogs", "Reading for us", "the of"]
    stems = [["cat", "sat", "readfil", "read", "file"], ["cat", "cat", "us", "dog"], ["read"], []]
    lexical = Lexical(Tokenizer()).index(texts)

    def score(term, own):
        having, count = sum(term in each for each in stems), Counter(own)[term]
        return math.log(1 + (4.5 - having) / (having + 0.5)) * count / (count + 1.5 * (0.25 + 0.3 * len(own)))

    expected = [sum(score(term, own) for term in ("cat", "read", "us")) for own in stems]
    assert lexical.scores(lexical.terms("the cat reads US")) == pytest.approx(expected)


def test_the_scores_of_a_collection_are_those_of_ir_measures(cli, collection):
    measures = pytest.importorskip("ir_measures", reason="needs ir_measures")
    queries, grades = collection
    summary = cli("downstream search --test set --json").json
    ranked = zip(queries, embedtool.search(queries.values(), count=100), strict=True)
    run = {id: {hit["id"]: -float(n) for n, hit in enumerate(each["hits"])} for id, each in ranked}
    wanted = [measures.nDCG @ 10, measures.RR @ 10, measures.R @ 100]
    expected = measures.calc_aggregate(wanted, grades, run)
    [alone, fused], [bm25] = summary["results"], summary["baselines"]
    assert (alone["vectors"], fused["vectors"], bm25["name"]) == ("texts", "texts + BM25", "BM25")
    assert list(fused["measures"].values()) == pytest.approx([expected[each] for each in wanted])
    assert alone["measures"]["recall@100"] > bm25["measures"]["recall@100"] + 0.2
    assert [each["second"] for each in bm25["comparisons"]] == ["texts", "texts + BM25"]


def test_the_measures_follow_ir_measures_on_any_ranking():
    ir = pytest.importorskip("ir_measures", reason="needs ir_measures")
    from embedtool.eval.downstream.search import measures

    rng, wanted = np.random.default_rng(0), [ir.nDCG @ 10, ir.RR @ 10, ir.R @ 100]
    for size in (1, 5, 101) * 10:
        ranked = list(map(str, rng.permutation(120)[:size]))
        grades = {str(id): int(rng.integers(1, 4)) for id in rng.permutation(130)[: rng.integers(1, 40)]}
        expected = ir.calc_aggregate(
            wanted, {"q": grades}, {"q": {id: -float(n) for n, id in enumerate(ranked)}}
        )
        assert measures(ranked, grades) == pytest.approx([expected[each] for each in wanted])


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("qrels/test.tsv", "q0\td0\t1\nq1\td1\thigh\n", "line 2"),
        ("qrels/test.tsv", "q99\td0\t1\n", "no query 'q99'"),
        ("qrels/test.tsv", "q0\t0\t1\n", "no document"),
        ("corpus.jsonl", '{"_id": 1, "text": "a"}\n{"_id": "1", "text": "b"}\n', "line 2"),
    ],
)
def test_a_faulty_collection_is_refused(cli, collection, name, content, problem):
    write(f"set/{name}", content)
    assert problem in cli("downstream search --test set", status=1).err
