"""Column files: a token a line, and a blank line after each sequence. CoNLL-U is one of them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from embedtool.annotations.document import Document
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io.files import read_lines
from embedtool.io.progress import log
from embedtool.io.rows import Row
from embedtool.io.tables import is_number, split_header
from embedtool.settings.tasks import TagFileSettings

_CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_INDEX = re.compile(r"\d+([-.]\d+)?")  # with CoNLL-U's ranges and empty nodes
_QUOTED = re.compile(r'".*"')
_METADATA = re.compile(r"# ?[\w.]+( id)? ?=|# new(doc|par)")


@dataclass(frozen=True)
class ColumnFile:
    path: Path
    lines: list[str]
    separator: str
    sequences: list[list[Row]]
    width: int
    token_column: int
    label_column: int | None
    is_conllu: bool

    def documents(self) -> list[Document]:
        return [
            Document.from_tokens(
                f"{self.path.name}-{number}",
                [row.cells[self.token_column] for row in rows],
                [row.line for row in rows],
            )
            for number, rows in enumerate(self.sequences, 1)
        ]

    def label(self, row: Row) -> str:
        """Empty if the row has too few or too many columns, so that no other cell is taken for it."""
        return (
            "" if self.label_column is None or len(row.cells) != self.width else row.cells[self.label_column]
        )

    def with_tags(self, tags: Iterable[Sequence[str]], column: int | None) -> str:
        """The file with new tags in `column`, or else in a further one."""
        lines, place = list(self.lines), self.width if column is None else column
        for rows, sequence_tags in zip(self.sequences, tags, strict=True):
            for row, tag in zip(rows, sequence_tags, strict=True):
                cells = row.cells + ["_"] * (place - len(row.cells))
                lines[row.line - 1] = self.separator.join([*cells[:place], tag, *cells[place + 1 :]])
        return "".join(f"{line}\n" for line in lines)


def read_columns(path: Path, settings: TagFileSettings) -> ColumnFile:
    lines = [line.lstrip("\ufeff") for _, line in read_lines(path, settings.encoding)]
    filled = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
    separator = "\t" if 2 * sum("\t" in line for line in filled) >= len(filled) else " "
    rows = [Row(number, _cells(line, separator)) for number, line in enumerate(lines, 1)]
    if all(_QUOTED.fullmatch(cell) for row in rows for cell in row.cells):  # as a spreadsheet may save it
        rows = [Row(number, [cell[1:-1].replace('""', '"') for cell in cells]) for number, cells in rows]
    widths = Counter(len(row.cells) for row in rows if row.cells and not row.cells[0].startswith("#"))
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    rows = [row for row in rows if not _is_comment(row, lines[row.line - 1], width)]
    filled_rows = [row for row in rows if row.cells]
    if split_header(filled_rows[:1], "word", "class").header:
        rows.remove(filled_rows.pop(0))
    if not filled_rows:
        raise EmbedtoolError(f"{path} holds no tokens. Check the path.")
    indexed = width > 1 and _has_index(filled_rows)
    if width > 2 and not indexed and not settings.token_column:
        _check_not_numbers(path, filled_rows)
    is_conllu = indexed and width == len(_CONLLU)
    token = settings.token_column - 1 if settings.token_column else int(indexed)
    for row in filled_rows:
        if token >= len(row.cells) or not row.cells[token]:
            raise line_error(
                path, row.line, f"column {token + 1} has no token. Add it, or see --token-column."
            )
    label = label_column(path, settings.label_column, width, token, is_conllu)
    sequences = _sequences(rows, indexed)
    if indexed:
        _warn_of_stray_break(path, sequences)
    return ColumnFile(path, lines, separator, sequences, width, token, label, is_conllu)


def _warn_of_stray_break(path: Path, sequences: list[list[Row]]) -> None:
    for before, after in pairwise(sequences):
        last, first = before[-1].cells[0][:18], after[0].cells[0]
        if last.isdecimal() and first == str(int(last) + 1) != "1":
            log.warning(
                f"{path}, line {after[0].line}: a blank line starts a new sequence here, though the "
                "numbering runs on. If it is a slip, remove it."
            )
            return


def _cells(line: str, separator: str) -> list[str]:
    text = line.strip(" \t")
    if not text.strip() or text.startswith("-DOCSTART-"):
        return []
    return [cell.strip(" ") for cell in re.split("\t+" if separator == "\t" else "[ \t]+", text)]


def _is_comment(row: Row, line: str, width: int) -> bool:
    """`#` may also be a token, and then its row is as wide as the others."""
    return line.startswith("#") and (len(row.cells) != width or bool(_METADATA.match(line)))


def _has_index(rows: list[Row]) -> bool:
    firsts = [row.cells[0] for row in rows]
    numbers = [int(first[:18]) for first in firsts if first.isdecimal()]
    counting = sum(second in (first + 1, 0, 1) for first, second in pairwise(numbers))
    indices = sum(map(bool, map(_INDEX.fullmatch, firsts)))
    return bool(numbers) and indices > 0.9 * len(rows) and 2 * counting >= len(numbers) - 1


def _check_not_numbers(path: Path, rows: list[Row]) -> None:
    if sum(is_number(row.cells[0]) for row in rows) > 0.7 * len(rows):
        raise EmbedtoolError(
            f"{path}: column 1 is mostly numbers, but does not count 1, 2, 3, so it may be an index or the "
            "tokens. Name the tokens' column with --token-column."
        )


def label_column(path: Path, wanted: str | None, width: int, token: int, is_conllu: bool) -> int | None:
    if wanted is None:
        return _CONLLU.index("upos") if is_conllu else width - 1 if width - 1 > token else None
    names = [*map(str, range(1, width + 1)), *(_CONLLU if is_conllu else ())]
    if wanted.lower() not in names:
        raise EmbedtoolError(
            f"{path} has no column {quoted(wanted)}. --label-column takes {', '.join(names)}."
        )
    return names.index(wanted.lower()) % width


def _sequences(rows: list[Row], indexed: bool) -> list[list[Row]]:
    """An index that starts again also begins a sequence, as in files joined without a blank line."""
    sequences: list[list[Row]] = [[]]
    for row in rows:
        first = row.cells[0] if row.cells else ""
        if indexed and _INDEX.fullmatch(first) and not first.isdecimal():
            continue
        if not row.cells or (indexed and sequences[-1] and first == sequences[-1][0].cells[0]):
            sequences.append([])
        if row.cells:
            sequences[-1].append(row)
    return [sequence for sequence in sequences if sequence]
