"""The documents of a corpus's files."""

from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import regex

from embedtool.compute.workers import thread_count
from embedtool.corpus.prose import pages
from embedtool.corpus.prose.tags import lines_without_markup, without_markup
from embedtool.corpus.reading import kinds, records
from embedtool.corpus.reading.finding import find_corpus
from embedtool.corpus.reading.survey import describe
from embedtool.corpus.reading.wrapping import is_wrapped, unwrapped
from embedtool.errors import EmbedtoolError
from embedtool.io.archives import unpacked
from embedtool.io.files import read_blocks, read_lines
from embedtool.io.progress import log
from embedtool.io.rows import as_text
from embedtool.settings.stages import TextSettings

_SMALL_BLOCK = 1 << 18  # characters, which stay in the cache
_LAST_GAP = regex.compile(r"(?r)[^\s\-\N{HYPHEN}\N{SOFT HYPHEN}]\s+(?=\S)")  # but not in a word that is cut


class File(NamedTuple):
    """One of the inputs, or a file in one that is an archive."""

    source: int
    name: str  # its place in the archive, or nothing
    path: Path
    kind: kinds.Kind
    prose: str | None  # if it is a page

    @property
    def is_plain(self) -> bool:
        return self.kind in (kinds.PLAIN, kinds.WRAPPED)


def opened(paths: list[Path], settings: TextSettings) -> Generator[File, None, None]:
    """Each must be read before the next is asked for."""
    found = [kinds.kind_of(path, settings) for path in paths]
    marked = [(path, str(kind)) for path, kind in zip(paths, found, strict=True) if _is_page(kind)]
    with pages.read_pages(
        marked, settings.encoding, thread_count(settings.threads) if marked else 1
    ) as prose:
        for source, (path, kind) in enumerate(zip(paths, found, strict=True)):
            if kind == kinds.ARCHIVE:
                yield from (each._replace(source=source) for each in _members(path, settings))
            else:
                yield File(source, "", path, kind, next(prose) if _is_page(kind) else None)


def _is_page(kind: kinds.Kind) -> bool:
    return kind in pages.KINDS.values()


def _members(archive: Path, settings: TextSettings) -> Iterator[File]:
    with unpacked(archive) as folder:
        found = find_corpus(folder, settings)
        for path in found.files:
            if (kind := kinds.kind_of(path, settings)) in (kinds.CONLLU, kinds.ARCHIVE):
                raise EmbedtoolError(f"{path} is {kind}, which is not read inside an archive. Unpack it.")
        log.info(f"Reading {describe(found.files, settings)}{found.note}.".replace(str(folder), str(archive)))
        for each in opened(found.files, settings):
            yield each._replace(name=f"/{found.id_of(each.path)}")


def record_prose(text: str, settings: TextSettings) -> str:
    """Without markup, and with LF only at the end of a paragraph."""
    text = text.replace("\ufeff", "")
    text = text if settings.tokenized else without_markup(text)
    return unwrapped(text) if "\n" in text and kinds.unwraps(settings, is_wrapped(text)) else text


def _plain_prose(file: File, settings: TextSettings) -> Iterator[str]:
    """In blocks that do not end inside a word."""
    cut = _before_last_word if file.kind == kinds.WRAPPED else _after_last_paragraph
    for _, block in read_blocks(file.path, settings.encoding, cut, _SMALL_BLOCK * settings.tokenized):
        text = block.replace("\ufeff", "")  # files joined with `cat` keep their BOMs
        if not settings.tokenized:
            if text.startswith(("b'", 'b"')):
                text = "\n".join(as_text(line).replace("\n", " ") for line in text.split("\n"))
            text = lines_without_markup(text)
        yield unwrapped(text) if file.kind == kinds.WRAPPED else text


def _before_last_word(text: str) -> int:
    gap = _LAST_GAP.search(text)
    return gap.end() if gap else 0


def _after_last_paragraph(text: str) -> int:
    return text.rfind("\n") + 1 or _before_last_word(text)


def _records(file: File, settings: TextSettings) -> Iterator[tuple[str, str]]:
    if isinstance(file.kind, records.Column):
        return records.table_texts(file.path, file.kind, settings)
    if file.kind == kinds.WIKI:
        return records.wiki_texts(file.path, settings.encoding)
    if file.kind == kinds.CONLLU:
        raise EmbedtoolError(f"{file.path} is {file.kind}. Give documents, a text a line, or a table.")
    return records.object_texts(file.path, settings)


def documents_in(file: File, settings: TextSettings) -> Iterator[tuple[str, Iterable[str]]]:
    """The name and the blocks of prose of each record, or else of the whole file."""
    if file.prose is not None:
        yield file.name, [file.prose]
    elif file.is_plain:
        yield file.name, _plain_prose(file, settings)
    else:
        yield from ((name, [record_prose(text, settings)]) for name, text in _named(file, settings))


def _named(file: File, settings: TextSettings) -> Iterator[tuple[str, str]]:
    return ((file.name * name.startswith(":") + name, text) for name, text in _records(file, settings))


def texts_in(file: File, settings: TextSettings, by_line: bool) -> Iterator[tuple[str, str]]:
    """The same as `embed` takes them, which strips markup itself. Plain text may be read `by_line`."""
    if file.is_plain and by_line:
        lines = read_lines(file.path, settings.encoding)
        return ((f"{file.name}:{number}", as_text(line)) for number, line in lines)
    if file.is_plain or file.prose is not None:  # in which a `<` is no tag any more
        return ((name, "".join(blocks).replace("<", "(")) for name, blocks in documents_in(file, settings))
    return _named(file, settings)
