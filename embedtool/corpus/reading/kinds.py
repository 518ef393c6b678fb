"""What kind of file it is: its suffix says so, or else how it starts."""

import mimetypes
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from embedtool.corpus.prose import pages
from embedtool.corpus.reading import records
from embedtool.corpus.reading.wrapping import is_wrapped
from embedtool.errors import EmbedtoolError
from embedtool.io import archives, rows
from embedtool.io.files import format_suffix, opening, without_compression
from embedtool.settings.stages import TextSettings

CONLLU, WIKI, JSON, PARQUET, ARCHIVE = "CoNLL-U", "WikiExtractor output", "JSON", "Parquet", "an archive"
PLAIN, WRAPPED = "plain text (a paragraph a line)", "plain text (wrapped)"
CONLLU_SUFFIXES = (".conllu", ".conll", ".conllx")
CONVERTERS = {
    ".pdf": "pdftotext",
    ".doc": "soffice --convert-to txt",
    **dict.fromkeys((".docx", ".odt", ".rtf", ".epub"), "pandoc -t plain"),
}
Kind: TypeAlias = str | records.Column

_BY_SUFFIX = {
    **pages.KINDS,
    **dict.fromkeys(CONLLU_SUFFIXES, CONLLU),
    **dict.fromkeys(archives.SUFFIXES, ARCHIVE),
    **dict.fromkeys(rows.JSON, JSON),
    rows.PARQUET: PARQUET,
}
_CONLLU_START = re.compile(r"(\s*#.*\n)*\s*1(-\d+)?(\t[^\t\n]+){9}[ \t]*\n")
_HTML_START = re.compile(r"\s*(<\?xml[^<>]*>\s*)?<(!doctype html|html|head|body)\b", re.IGNORECASE)
_HEADER = re.compile(r'(?=.*[\t,;])("?\w*"?[\t,;])*"?text"?([\t,;]"?\w+"?)*\n', re.IGNORECASE)
_MEDIA = mimetypes.MimeTypes().types_map[True] | {".webp": "image/webp"}


def suffix_of(path: Path) -> str:
    """`.rst` also for `a.rst.txt`, as Sphinx names its sources."""
    suffix, inner = format_suffix(path), format_suffix(Path(without_compression(path).stem))
    return inner if suffix == ".txt" and inner in pages.KINDS else suffix


def is_media(suffix: str) -> bool:
    return _MEDIA.get(suffix, "").startswith(("image/", "audio/", "video/"))


def kind_of(path: Path, settings: TextSettings) -> Kind:
    if kind := _BY_SUFFIX.get(suffix := suffix_of(path)):
        return kind
    if suffix in CONVERTERS:
        raise EmbedtoolError(f"{path}: {suffix} files are not read. Convert it with `{CONVERTERS[suffix]}`.")
    if is_media(suffix):
        raise EmbedtoolError(f"{path} is a picture or a recording, not text. Leave it out of the corpus.")
    status = path.stat()
    version = status.st_ino, status.st_size, status.st_mtime_ns
    found = _by_content(str(path), version, settings.encoding, settings.text_field)
    if found in (PLAIN, WRAPPED):
        return WRAPPED if unwraps(settings, found == WRAPPED) else PLAIN
    return found


def unwraps(settings: TextSettings, looks_wrapped: bool) -> bool:
    return (
        looks_wrapped and not settings.tokenized if settings.lines == "auto" else settings.lines == "wrapped"
    )


@lru_cache(maxsize=1 << 17)  # several steps ask, and a corpus may be very many files
def _by_content(name: str, version: object, encoding: str, field: str | None) -> Kind:
    if (suffix := format_suffix(path := Path(name))) in rows.WORKBOOKS:
        return records.find_column(path, encoding, field)
    if _CONLLU_START.match(start := opening(path, encoding)):
        return CONLLU
    if rows.JSON_START.match(start):
        return JSON
    if records.WIKI_START.match(start.lstrip()):
        return WIKI
    if _HTML_START.match(start):
        return pages.HTML
    if suffix == ".csv" or (suffix in rows.DELIMITED and "\t" in start):
        return records.find_column(path, encoding, field)
    if field or suffix in rows.DELIMITED or _HEADER.match(start):
        with suppress(EmbedtoolError):
            if (column := records.find_column(path, encoding, field)) != (0, 1, (0, [])):
                return column
    return WRAPPED if is_wrapped(start) else PLAIN


def is_conllu(path: Path, settings: TextSettings) -> bool:
    return kind_of(path, settings) == CONLLU


def has_fields(kind: Kind) -> bool:
    return isinstance(kind, records.Column) or kind in (JSON, PARQUET)
