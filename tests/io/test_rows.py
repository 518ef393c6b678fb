import csv
import io
import json
import sys

import pytest
from helpers import CASES, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Corpus, DownstreamSettings, EmbedtoolError
from embedtool.eval.downstream.tables import read_classes
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.io.rows import as_text, read_objects, read_rows

CELL = st.text('a é,;\t"#\n', max_size=8).map("x{}x".format)
RECORDS = [{"id": 7, "text": "A cat", "label": "pet"}, {"id": 8, "text": None, "label": "none"}]


@given(
    st.lists(st.tuples(st.sampled_from("123"), CELL, st.just("z")), min_size=1, max_size=6),
    st.sampled_from("\t;,"),
)
def test_what_the_csv_module_writes_is_read_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(table := [("id", "text", "label"), *rows])
    assert [tuple(row.cells) for row in read_rows(write("a.csv", text.getvalue()), "utf-8")] == table


@given(st.lists(st.text('a ,;"', max_size=6).map("{}x".format), min_size=2, max_size=6))
def test_between_tabs_a_stray_quote_is_text(texts):
    path = write("a.tsv", "".join(f"1\t{text}\n" for text in texts))
    assert [row.cells[1] for row in read_rows(path, "utf-8")] == texts


@given(st.text(max_size=20).filter(lambda text: "\0" not in text))
def test_pythons_bytes_are_decoded(text):
    assert as_text(repr(text.encode())) == text


def test_a_quote_that_is_never_closed_names_its_own_line():
    with pytest.raises(EmbedtoolError, match="line 3: the row cannot be read"):
        list(read_rows(write("a.csv", 'id,text\n1,a\n2,"b\n3,c\n4,d\n'), "utf-8"))


def test_a_single_column_with_an_unknown_heading_is_ambiguous():
    path = write("a.csv", "Feedback\nIt was good\n\nIt was bad\n\n")
    with pytest.raises(EmbedtoolError, match=r"--text-field.*'Feedback'"):
        Corpus(path)
    assert [len(Corpus(path, text_field=field, lang="en").documents()) for field in ("feedback", "1")] == [
        3,
        4,
    ]


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_a_list_of_objects_serves_a_corpus_and_a_task(name):
    if name == "a.json":
        path = write(name, json.dumps(RECORDS, indent=1))
    else:
        parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")
        parquet.write_table(sys.modules["pyarrow"].Table.from_pylist(RECORDS), path := write(name, ""))
    assert Corpus(path).documents() == [("7", 0), ("8", 1)]
    assert read_classes(path, DownstreamSettings()) == [("A cat", "pet"), ("", "none")]


def test_parquet_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(EmbedtoolError, match=r"pip install 'embedtool\[parquet\]'"):
        list(read_objects(write("a.parquet", ""), "utf-8"))


def test_a_workbook_serves_every_reader():
    path = CASES / "everyday/orders.xlsx"
    assert [name for name, _ in Corpus(path).documents()[:2]] == ["0", "1"]
    assert ("0", "The referee is not a team, we said of the season.") in read_lexicon(path).pairs
    with pytest.raises(EmbedtoolError, match="cannot be read as a workbook"):
        Corpus(write("a.xlsx", "id,text"))


@pytest.mark.parametrize(("header", "label"), [("Body,Genre\n", "a"), ("", "question")])
def test_a_header_is_told_from_a_first_text(header, label):
    rows = [("It is so", label), ("Is it so?", "b"), ("So it is.", label), ("Is it?", "b")]
    path = write("a.csv", header + "".join(f"{text},{label}\n" for text, label in rows))
    assert read_classes(path, DownstreamSettings()) == rows
