import csv
import io

import pytest
from helpers import write
from hypothesis import given
from hypothesis import strategies as st

from embedtool.io.rows import Row
from embedtool.io.tables import content_lines, number, read_table, split_header


@pytest.mark.parametrize(
    ("cell", "value"),
    [("7", 7), ("7,5", 7.5), ("−.5", -0.5), ("1E-03", 0.001), ("85%", 0.85), ("+3.", 3)]
    + [(cell, None) for cell in ("", "nan", "Infinity", "1e999", "1,000.5", "1_0", "b12", "٣", "%")],
)
def test_numbers_as_people_write_them(cell, value):
    assert number(cell) == value


@pytest.mark.parametrize(
    ("text", "needs", "skipped"),
    [
        ("Word 1|Word 2\ncat|dog", (), 1),
        ("hypernym|word|Remarks\nanimal|dog|checked", (), 1),
        ("a|b|c|d\nbig|bigger|old|older", (), 1),
        ("a|b|c|d\ne|f|g|h", (), 0),
        ("name|w1|w2|w3|w4\nsize|big|bigger|old|older", (), 1),
        ("class|category\ncat|dog", (), 0),
        ("word|term|expression\ncat|dog", (), 0),
        ("cat|dog\nword|term", (), 0),
        ("Mine|Mine\nword|polarity\nglad|1", ("word",), 2),
        ("glad\nword\nsad", ("word",), 0),
        ("id|token|feats|tag\n1|cat|_|O", ("word", "class"), 1),
        ("1|Type|type|NOUN", ("word", "class"), 0),
    ],
)
def test_a_header_is_told_from_a_first_row_of_data(text, needs, skipped):
    rows = [Row(line, cells.split("|")) for line, cells in enumerate(text.split("\n"))]
    assert split_header(rows, *needs) == (rows[skipped - 1].cells if skipped else [], rows[skipped:])


CELLS = st.from_regex(r"[x-zé]{1,3}( [x-z])?", fullmatch=True)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=2), st.sampled_from("\t;,"), st.booleans(), st.booleans())
def test_what_the_csv_module_writes_is_read_back(pairs, delimiter, is_quoted, is_indexed):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL)
    writer.writerow([""] * is_indexed + ["word", "synonym"])
    writer.writerows([place] * is_indexed + list(pair) for place, pair in enumerate(pairs))
    path = write("table", text.getvalue())
    table = read_table(path, content_lines(path, "utf-8"), 2)
    assert (table.header, [tuple(row.cells) for row in table.rows]) == (["word", "synonym"], pairs)
