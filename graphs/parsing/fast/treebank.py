"""A treebank's sentences, with the text that their words stand for."""

import re
from collections.abc import Iterator
from pathlib import Path

from embedtool.corpus.reading.conllu import ConlluReader
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.parser import Word, token_texts
from embedtool.graphs.parsing.pieces import cleaned
from embedtool.io.files import ENCODING_REMEDY, read_lines

_NEW_PARAGRAPH = re.compile(r"#\s*new(par|doc)\b")
_GLUED = "SpaceAfter=No"
_NO_SPACE_BEFORE = re.compile(r"(['’]\w+|n['’]t|[.,;:!?)\]]+)$", re.IGNORECASE)
_NO_SPACE_AFTER = re.compile(r"(\w+['’]|[(\[])$")


def read_treebank(path: Path) -> Iterator[list[Word]]:
    # The compiled reader refuses whatever is not a tree, with its line. It keeps neither ranges nor spaces.
    reader = ConlluReader("utf-8", skip_bad=False, remedy="Correct it.")
    try:
        for _ in reader.read(path):
            pass
    except EmbedtoolError as error:  # --encoding is the corpus's
        raise EmbedtoolError(str(error).replace(ENCODING_REMEDY, "Save the treebank as UTF-8.")) from error
    is_spaced = any(_GLUED in line for _, line in read_lines(path))
    for rows, ends_paragraph in _sentences(path):
        if 2 * sum(row[1] == "_" for row in rows) <= len(rows):  # the reader has warned of the others
            yield _words(rows, is_spaced, ends_paragraph)


def _sentences(path: Path) -> Iterator[tuple[list[list[str]], bool]]:
    """The rows of words and ranges, and whether a paragraph ends with them."""
    rows, has_words, ends_paragraph = list[list[str]](), False, False
    for _, line in read_lines(path):
        row = line.removeprefix("\ufeff").rstrip(" \t").split("\t")
        if row[0].startswith("#") or len(row) == 1:
            ends_paragraph |= has_words and bool(_NEW_PARAGRAPH.match(row[0]))
        elif "." not in row[0]:
            if has_words and row[0].partition("-")[0].lstrip("0") == "1":
                yield rows, ends_paragraph
                rows, has_words, ends_paragraph = [], False, False
            rows.append(row)
            has_words |= "-" not in row[0]
    if has_words:
        yield rows, True


def _words(rows: list[list[str]], is_spaced: bool, ends_paragraph: bool) -> list[Word]:
    """A file that does not say where its spaces are is given the usual ones."""
    ranges = {row[0].partition("-")[0]: row for row in rows if "-" in row[0]}
    rows = [row for row in rows if "-" not in row[0]]
    forms, texts = [cleaned(row[1]) or "_" for row in rows], list[str]()
    while (first := len(texts)) < len(rows):
        token = ranges.get(rows[first][0], rows[first])
        last = token[0].rpartition("-")[2]
        end = min(max(int(last) if last.isdecimal() else 0, first + 1), len(rows))
        following = forms[end] if end < len(forms) else ""
        is_usually_glued = _NO_SPACE_AFTER.match(token[1]) or _NO_SPACE_BEFORE.match(following)
        after = "" if (_GLUED in token[9] if is_spaced else is_usually_glued) else " "
        after = "\n" if ends_paragraph and not following else after
        texts += token_texts(cleaned(token[1]) or "_", forms[first:end], after)
    return [
        Word(form, None, row[3].strip("_"), row[4].strip("_"), None, int(row[6]), row[7], text)
        for form, row, text in zip(forms, rows, texts, strict=True)
    ]
