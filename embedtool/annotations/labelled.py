"""Reading tagged data, with its labels checked."""

from dataclasses import dataclass, replace
from pathlib import Path

from embedtool.annotations.brat import read_brat
from embedtool.annotations.columns import ColumnFile, read_columns
from embedtool.annotations.document import Document
from embedtool.annotations.labels import (
    BIO,
    IOB1,
    PLAIN,
    UNTYPED,
    Label,
    find_spans,
    is_untyped,
    marks_spans,
    openings,
    parse_label,
    parse_tags,
    with_beginnings,
)
from embedtool.errors import EmbedtoolError, quoted
from embedtool.io.files import Paths, find_files, format_suffix, name_files
from embedtool.io.progress import log
from embedtool.settings.tasks import TagFileSettings

_PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Labelled:
    name: str
    documents: list[Document]
    scheme: str
    layout: str = "brat"  # how it was read, for a message


def brat_files(paths: Paths) -> list[Path]:
    return [path for path in find_files(paths) if path.suffix == ".ann"]


def read_labelled(paths: Paths, settings: TagFileSettings, *, like: str | None = None) -> Labelled:
    """Column files or brat, as BIO or plain tags. `like` is the scheme of the data they go with."""
    if files := brat_files(paths):
        return Labelled(name_files(files), [read_brat(path, settings.encoding) for path in files], BIO)
    tables = [read_columns(path, settings) for path in find_files(paths)]
    name = name_files([table.path for table in tables])
    labels = [table.label(row) for table in tables for rows in table.sequences for row in rows]
    has_spans = marks_spans(labels)
    for table in tables:
        _check_labels(table, has_spans if like is None else like != PLAIN, is_untyped(labels))
    first = tables[0]
    layout = f"columns (tokens in {first.token_column + 1}, labels in {(first.label_column or 0) + 1})"
    if like is None and not has_spans and settings.label_column is None:
        _warn_of_spans(first)
    if like == PLAIN or (like is None and not has_spans):
        documents = [
            replace(document, tags=[table.label(row) for row in rows])
            for table in tables
            for document, rows in zip(table.documents(), table.sequences, strict=True)
        ]
        return Labelled(name, documents, PLAIN, layout)
    read = [_span_documents(table, like != BIO) for table in tables]
    scheme = IOB1 if any(is_iob1 for _, is_iob1 in read) else BIO
    return Labelled(name, [document for documents, _ in read for document in documents], scheme, layout)


def _warn_of_spans(table: ColumnFile) -> None:
    """Of a column that looks more like the labels than the one that is read."""
    rows = (row.cells for sequence in table.sequences for row in sequence)
    for number, cells in enumerate(zip(*rows, strict=False), 1):
        if 2 * sum(bool(parse_label(cell)) for cell in cells) > len(cells) and marks_spans(cells):
            log.warning(
                f"{table.path}: column {number} looks like BIO labels, but column "
                f"{(table.label_column or 0) + 1} is being read as plain tags. See --label-column and "
                "--token-column."
            )
            return


def _check_labels(table: ColumnFile, has_spans: bool, are_bare: bool) -> None:
    if table.label_column is None:
        raise EmbedtoolError(
            f"{table.path}, line {table.sequences[0][0].line}: there is no column of labels. Each line "
            "needs a token and its label, separated by a tab or by spaces."
        )
    rows, problems = [row for rows in table.sequences for row in rows], []
    for row in rows:
        label = table.label(row)
        if not label:
            cause = "the label is missing" if len(row.cells) < table.width else "there is a column too many"
            problems.append(f"line {row.line}: {cause} ({len(row.cells)} columns, not {table.width})")
        elif has_spans and not ((found := parse_label(label)) and (are_bare or found.type != UNTYPED)):
            problems.append(f"line {row.line}: the label {quoted(label)} is not O, B-TYPE or I-TYPE")
    if problems:
        more = f"; and {len(problems) - _PROBLEMS_SHOWN:,} more" if len(problems) > _PROBLEMS_SHOWN else ""
        shown = "; ".join(problems[:_PROBLEMS_SHOWN])
        raise EmbedtoolError(f"{table.path}, {shown}{more}. Correct the file, or see --label-column.")
    if 2 * sum(row.cells[table.token_column] == "_" for row in rows) > len(rows):
        raise EmbedtoolError(
            f"{table.path} has `_` for most words. Put its text back, or see --token-column."
        )
    if all(table.label(row) == "_" for row in rows):
        raise EmbedtoolError(
            f"{table.path}: column {table.label_column + 1} holds only `_`. "
            "Name the labels with --label-column."
        )


def _span_documents(table: ColumnFile, may_be_iob1: bool) -> tuple[list[Document], bool]:
    """The documents, and whether the file is IOB1."""
    sequences = [parse_tags(map(table.label, rows)) for rows in table.sequences]
    opened = [
        (rows[place].line, labels[place].prefix)
        for rows, labels in zip(table.sequences, sequences, strict=True)
        for place in openings(labels)
    ]
    strays = [line for line, prefix in opened if prefix == "I"]
    is_iob1 = may_be_iob1 and 0 < len(strays) == len(opened)
    if is_iob1:
        sequences = list(map(with_beginnings, sequences))
    elif strays:
        log.warning(
            f"{table.path}, line {strays[0]}: an I tag continues no span of its type ({len(strays):,} in "
            "all). Training takes it for a B tag. In scores, only a B tag begins a span."
        )
    absolute = _numbers_are_tokens(table.path, sequences)
    return [
        replace(document, tags=[label.tag for label in labels], spans=find_spans(labels, absolute))
        for document, labels in zip(table.documents(), sequences, strict=True)
    ], is_iob1


def _numbers_are_tokens(path: Path, sequences: list[list[Label]]) -> bool:
    """In .abs a premise names its target's first token, and in .dat its distance in spans."""
    numbers = [(label.number, labels) for labels in sequences for label in labels if label.number is not None]
    if any(number < 0 for number, _ in numbers) or format_suffix(path) == ".abs":
        return all(number >= 0 for number, _ in numbers)
    hits = sum(0 < number <= len(labels) and labels[number - 1].prefix == "B" for number, labels in numbers)
    return format_suffix(path) != ".dat" and 2 * hits > len(numbers)
