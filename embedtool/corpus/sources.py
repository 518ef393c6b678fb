"""The kinds of corpus file, each read as plain text with a paragraph a line."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from embedtool.corpus import records
from embedtool.corpus.markup import before_open_tag, without_markup
from embedtool.errors import EmbedtoolError
from embedtool.io.files import format_suffix, read_blocks, read_lines
from embedtool.settings.stages import TextSettings

CONLLU, JSON, WIKI, PLAIN = "CoNLL-U", "JSON Lines", "WikiExtractor output", "plain text"
CONLLU_SUFFIXES = (".conllu", ".conll", ".conllx")
Kind: TypeAlias = str | records.Column

_CONLLU_START = re.compile(r"(\s*#.*\n)*\s*1(-\d+)?(\t[^\t\n]+){9}[ \t]*\n")
_JSON_START = re.compile(r'\s*\{\s*"[^"\n]*"\s*:|\s*\[\s*\{\s*"')
_WIKI_TAG = re.compile(r"^(<doc id=.*>|</doc>)[ \t]*$", re.MULTILINE)
_LINE_BREAKS = re.compile(r"\n\s*")
_BLOCK_CHARACTERS = 1 << 17
_OPENING_CHARACTERS = 50_000


def opening(path: Path, encoding: str) -> str:
    return next(read_blocks(path, encoding, len, _OPENING_CHARACTERS), (1, ""))[1]


def kind_of(path: Path, settings: TextSettings) -> Kind:
    status = path.stat()
    version = status.st_ino, status.st_size, status.st_mtime_ns
    return _kind(path, version, settings.encoding, settings.text_field)


@lru_cache(maxsize=1 << 17)  # several steps ask, and a corpus may be very many files
def _kind(path: Path, version: object, encoding: str, field: str | None) -> Kind:
    suffix = format_suffix(path)
    if suffix in CONLLU_SUFFIXES or _CONLLU_START.match(start := opening(path, encoding)):
        return CONLLU
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_START.match(start):
        return JSON
    if _WIKI_TAG.match(start.lstrip()):
        return WIKI
    is_table = suffix in (".csv", ".tsv", ".tab")
    if (is_table or field) and (column := records.find_column(start, field or "text")):
        return column
    delimiter, cells = records.first_row(start) if is_table else ("", [])
    if len(cells) > 1 and (suffix == ".csv" or delimiter == "\t"):
        raise records.no_column(path, start, field or "text")
    return PLAIN


def is_conllu(path: Path, settings: TextSettings) -> bool:
    return kind_of(path, settings) == CONLLU


def read_text(files: list[Path], settings: TextSettings) -> Iterator[str]:
    """Blocks of text in which LF ends a paragraph. A block may end inside a paragraph, but not in a word."""
    parts, size = list[str](), 0
    for path in files:
        for block in _blocks(path, settings):
            text = block.replace("\ufeff", "")  # files joined with `cat` keep their BOMs
            text = text if settings.tokenized else without_markup(text)
            parts.append(_LINE_BREAKS.sub(_unwrap, text) if settings.lines == "wrapped" else text)
            if (size := size + len(text)) >= _BLOCK_CHARACTERS:
                yield "".join(parts)
                parts, size = [], 0
        parts.append("\n")
    yield "".join(parts)


def read_each(path: Path, settings: TextSettings) -> Iterator[str]:
    """The text of each record, or else of each line, even if it is empty."""
    kind, encoding = kind_of(path, settings), settings.encoding
    if isinstance(kind, records.Column):
        return records.table_texts(path, kind, encoding)
    if kind == JSON:
        return records.json_texts(path, settings.text_field or "text", encoding)
    if kind != PLAIN:
        raise EmbedtoolError(f"{path} is {kind}. Give a text a line, or JSON Lines, CSV or TSV.")
    return (line for _, line in read_lines(path, encoding))


def _blocks(path: Path, settings: TextSettings) -> Iterator[str]:
    kind, encoding = kind_of(path, settings), settings.encoding
    if isinstance(kind, records.Column) or kind == JSON:
        return (f"{text}\n\n" for text in read_each(path, settings))
    if kind == WIKI:
        return (_WIKI_TAG.sub("", block) for _, block in read_blocks(path, encoding))
    # Small blocks stay in the cache, but would more often cut a page's scripts in two.
    size = 2 * _BLOCK_CHARACTERS * settings.tokenized
    return (block for _, block in read_blocks(path, encoding, _before_last_word, size))


def _before_last_word(text: str) -> int:
    def after_space(end: int) -> int:
        start = 0
        for space in " \t\n\u3000":
            start = max(start, text.rfind(space, start, end) + 1)
        return start

    end = after_space(len(text.rstrip()))
    while (start := before_open_tag(text, end)) < end:
        end = after_space(len(text[:start].rstrip()))
    return end


def _unwrap(breaks: re.Match[str]) -> str:
    return "\n" if breaks[0].count("\n") > 1 else " "
