"""Where tagged documents go, and in which format."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from embedtool.annotations import outputs
from embedtool.annotations.document import Document
from embedtool.annotations.inputs import COLUMN_SUFFIXES, Untagged, column_to_fill
from embedtool.annotations.page import to_html
from embedtool.io.files import format_suffix, write_text
from embedtool.io.guard import check_outputs
from embedtool.settings.tasks import TagFileSettings

_BY_SUFFIX = {
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".ann": "brat",
    **dict.fromkeys(COLUMN_SUFFIXES, "conll"),
}
_BY_INPUT = {"columns": "conll", "brat": "brat", "text": "json"}


class Style(NamedTuple):
    """What the model decides about the output."""

    tags: Sequence[str]
    has_spans: bool
    unit: str
    label_column: str | None


class Destination:
    """It is checked when made, before any work. It may replace none of the files read, nor of `models`."""

    def __init__(self, found: Untagged, path: Path, format: str | None, models: Sequence[object]) -> None:
        self._tables, self._path = found.tables, path
        self.format = format or _BY_SUFFIX.get(format_suffix(path), _BY_INPUT[found.format])
        self._paths = outputs.brat_outputs(found.documents, path) if self.format == "brat" else [path]
        is_new_folder = self.format == "brat" and not self._paths[0].parent.exists()
        check_outputs([] if is_new_folder else self._paths, found.files, models)
        if self.format == "brat":
            outputs.check_brat(found.documents, self._paths, path)

    def write(self, documents: Sequence[Document], style: Style, settings: TagFileSettings) -> None:
        if self.format == "brat":
            outputs.write_brat(documents, self._paths, style.has_spans)
        elif self.format == "json":
            write_text(self._path, outputs.to_json(documents))
        elif self.format == "html":
            write_text(self._path, to_html(documents, style.tags, style.has_spans))
        else:
            write_text(self._path, self._columns(documents, style, settings))

    def _columns(self, documents: Sequence[Document], style: Style, settings: TagFileSettings) -> str:
        absolute = format_suffix(self._path) == ".abs"
        if not self._tables:
            return outputs.to_columns(documents, style.unit, absolute)
        labels, texts = (outputs.full_labels(document, absolute) for document in documents), []
        for table in self._tables:
            column = column_to_fill(table, style.tags, settings.label_column, style.label_column)
            texts.append(table.with_tags([next(labels) for _ in table.sequences], column))
        return "\n".join(texts)
