"""A corpus as it is given: files, texts or lists of tokens. Each is read once."""

import copy
import json
import operator
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cached_property, partial
from itertools import accumulate, chain, compress, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.workers import threaded_map
from embedtool.corpus.blocks import BREAK, OWN_ID, Block, Document, Pages, paged
from embedtool.corpus.chunks import Chunks, as_text
from embedtool.corpus.reading.boilerplate import Boilerplate
from embedtool.corpus.reading.conllu import ConlluReader
from embedtool.corpus.reading.finding import Found, find_corpus
from embedtool.corpus.reading.kinds import PLAIN, is_conllu, kind_of
from embedtool.corpus.reading.language import judged_language
from embedtool.corpus.reading.memory import Texts, texts_of, token_blocks, told_apart
from embedtool.corpus.reading.sources import documents_in, opened, record_prose
from embedtool.corpus.reading.survey import check_spaced, describe
from embedtool.corpus.spool import Records
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.io.files import fingerprint, name_files, opening
from embedtool.io.progress import log
from embedtool.settings.options import changed, given
from embedtool.settings.stages import TextSettings

_PASSAGE_BYTES = 1 << 20
_LONGEST_PARAGRAPH = 1 << 21  # bytes, beyond which a passage ends within it
_READING = ("encoding", "lines", "text_field", "tokenized", "id_field", "include", "exclude")
_SAMPLED, _SAMPLE_BYTES, _SAMPLED_PARTS = 200, 500, 20


class Passage(NamedTuple):
    """LF ends a paragraph. A passage ends with one, unless that is very long."""

    data: bytes  # UTF-8
    documents: list[Document]

    @property
    def text(self) -> str:
        return self.data.decode()


class Text:
    """`settings` say how it is read. Nothing but the start of an iterable is read until it is needed."""

    def __init__(self, texts: Texts, settings: TextSettings) -> None:
        if getattr(settings, "parser", None) in ("stanza", "spacy"):  # they find the words themselves
            settings = changed(settings, {"tokenized": False})
        self.settings, (self.paths, self._items, self.is_tokens) = settings, told_apart(texts)
        self._take(Found([], "", Counter()) if self._items else find_corpus(self.paths, settings), [])

    def _take(self, found: Found, earlier: list[dict[str, Any]]) -> None:
        self._found, self._earlier, self.files, self._dropped = found, earlier, found.files, 0
        self.conllu = {
            number: path for number, path in enumerate(self.files) if is_conllu(path, self.settings)
        }

    def __str__(self) -> str:
        return name_files(self.files) if self.files else "the corpus in memory"

    def after(self, earlier: list[dict[str, Any]], is_kept: Iterable[bool] = repeat(True)) -> "Text":
        """Those of its files, in its language, less the boilerplate that the `earlier` sources have."""
        files = list(compress(self.files, is_kept))
        if files == self.files and not (files and any("paragraphs" in each for each in earlier)):
            return self
        part = copy.copy(self)
        part.language = self.language
        for name in ("_fingerprints", "_records", "sample"):
            vars(part).pop(name, None)
        part._take(self._found._replace(files=files), earlier)
        return part

    @property
    def description(self) -> str:
        """How it is read, for a message."""
        kind = "lists of tokens" if self.is_tokens else "texts"
        return describe(self.files, self.settings) + self._found.note if self.files else f"{self} as {kind}"

    @property
    def is_repeated(self) -> bool:
        """Whether it has nothing but paragraphs that earlier files have too."""
        is_blank = not (self.conllu or any(passage.data.strip() for passage in self.passages()))
        return is_blank and self._dropped > 0

    @property
    def is_conllu(self) -> bool:
        return 0 < len(self.conllu) == len(self.files)

    @cached_property
    def language(self) -> str | None:
        """The one that was named, or else that of most of it. None if it is in none, as identifiers are."""
        return judged_language(self.sample, self.named_language, str(self))

    @property
    def named_language(self) -> str | None:
        is_named = "lang" in given(self.settings) or self.settings.lang != TextSettings.lang
        return self.settings.lang if is_named else None

    @property
    def rules(self) -> dict[str, Any]:
        """The settings of its tokeniser. Lists of tokens are taken as they are."""
        rules = {name: getattr(self.settings, name) for name in ("lang", "compounds", "tokenized")}
        rules["lang"] = self.language or rules["lang"]
        return rules | ({"tokenized": True, "keep_case": True} if self.is_tokens else {})

    @cached_property
    def _fingerprints(self) -> list[dict[str, Any]]:
        reading = {name: getattr(self.settings, name) for name in _READING}
        return [
            fingerprint(path) | {"id": self._found.id_of(path), "reading": reading} | self._lines(path)
            for path in self.files
        ]

    def _lines(self, path: Path) -> dict[str, bool]:
        """Plain text that is named outright has a document a line."""
        return (
            {"by_line": True} if path in self._found.named and kind_of(path, self.settings) == PLAIN else {}
        )

    @property
    def sources(self) -> list[dict[str, Any]]:
        """A fingerprint of each input. A file's has its id, how it is read, and `Boilerplate`'s notes."""
        given = {"path": None, "bytes": self.size, "is_tokens": self.is_tokens}
        return self._fingerprints or [given | {"sha256": self._records.digest}]

    @property
    def size(self) -> int:
        """In bytes, as it was read."""
        return len(self._records.data)

    @cached_property
    def _records(self) -> Records:
        """Reading it all at once also finds bad input before any work."""
        if not self.is_conllu:
            log.info(f"Reading {self.description}.{' It is split at white space.' * self.settings.tokenized}")
        if self._items is not None and self.is_tokens:
            return Records.of(block.packed() for block in token_blocks(self._items))
        return Records.of(
            b"%s\n%s" % (json.dumps(documents).encode(), data) for data, documents in self._read()
        )

    def _documents(self) -> Iterator[tuple[int, str, Iterable[str]]]:
        for number, text in enumerate(texts_of(self._items or iter(()))):
            yield 0, f"{OWN_ID}{number}", [record_prose(text, self.settings)]
        boilerplate = Boilerplate(self._earlier)
        firsts = {path: source for source, path in reversed(list(enumerate(self.files)))}
        with closing(opened(self.files, self.settings)) as files:
            for file in (each for each in files if each.source not in self.conllu):
                # A file that is named twice is meant to count twice.
                may_repeat = not self.settings.tokenized and firsts[self.files[file.source]] == file.source
                for name, blocks in documents_in(file, self.settings):
                    if may_repeat and (file.is_plain or file.prose):
                        blocks = boilerplate.without(
                            blocks, self._fingerprints[file.source], not file.is_plain
                        )
                    yield file.source, name, blocks
        self._dropped = boilerplate.dropped
        if boilerplate.dropped:
            log.info(f"Left out {boilerplate.dropped:,} paragraphs that an earlier file has too.")

    def _read(self) -> Iterator[Passage]:
        parts, documents, lines, size = list[bytes](), list[Document](), 0, 0
        for source, name, blocks in self._documents():
            documents.append(Document(lines, source, name))
            for data in chain(map(str.encode, blocks), [b"\n"]):
                size += len(data)
                end = data.rfind(b"\n") + 1 or len(data) * (size > _LONGEST_PARAGRAPH)
                if end and size >= _PASSAGE_BYTES:
                    yield Passage(b"".join([*parts, data[:end]]), documents)
                    parts, documents, data = [], [], data[end:]
                    lines, size = 0, len(data)
                parts.append(data)
                lines += data.count(b"\n")
        yield Passage(b"".join(parts), documents)

    def blocks(self, as_written: bool = False) -> Iterator[Block]:
        """Its tokens, without trees. Those `as_written` are all that stands between spaces."""
        if self.is_conllu and not as_written:
            log.info(f"Reading {self.description}.")
        if self.is_tokens:
            yield from paged(map(Block.unpacked, self._records))
        elif as_written and not self.is_conllu:
            yield from _tokenised(self._by_line(), Tokenizer(tokenized=True, keep_case=True))
        elif not self.is_conllu:
            check_spaced(self.sample, self)
            yield from _tokenised(self.passages(), Tokenizer(**self.rules, keep_case=True))
        skip_bad = getattr(self.settings, "skip_bad_sentences", False)
        reader = ConlluReader(self.settings.encoding, skip_bad=skip_bad, need_heads=False)
        yield from paged(reader.read_all(self.conllu))

    def _by_line(self) -> Iterator[Passage]:
        """Its passages, with a document for each line of the sources that are `by_line`."""
        sources, last, done = self.sources, Document(0, 0, ""), 0  # the lines of `last` in earlier passages
        for data, documents in self.passages():
            ends = [*(each.start for each in documents), data.count(b"\n") + (not data.endswith(b"\n"))]
            found = []
            for each, end in zip([last._replace(start=-done), *documents], ends, strict=True):
                if sources[each.source].get("by_line"):
                    lines = range(max(each.start, 0), end)
                    found += [Document(line, each.source, f":{line - each.start + 1}") for line in lines]
            last, done = each, data.count(b"\n") - each.start
            whole = [each for each in documents if not sources[each.source].get("by_line")]
            yield Passage(data, sorted(found + whole))

    def _passage(self, record: bytes) -> Passage:
        if self.is_tokens:
            block = Block.unpacked(record)
            return Passage(
                "".join(f"{' '.join(each)}\n" for each in block.sentences()).encode(), block.documents
            )
        documents, _, data = record.partition(b"\n")
        return Passage(data, [Document(*each) for each in json.loads(documents)])

    def passages(self) -> Iterator[Passage]:
        """All but the CoNLL-U."""
        return map(self._passage, self._records)

    @cached_property
    def sample(self) -> list[str]:
        """Short stretches from all over it."""
        records, trees, size = self._records, list(self.conllu.values()), _SAMPLE_BYTES
        parts = [self._passage(records[number]).data for number in _spread(len(records), _SAMPLED_PARTS)]
        for path in (trees[number] for number in _spread(len(trees), _SAMPLED_PARTS)):
            forms = re.findall(r"^\d+\t([^\t]+)", opening(path, self.settings.encoding), re.MULTILINE)
            parts.append(" ".join(forms).encode())
        ends = list(accumulate(-(-len(part) // size) for part in parts))
        places = ((bisect(ends, place), place) for place in _spread(ends[-1], _SAMPLED))
        found = (
            memoryview(parts[part])[(place - [0, *ends][part]) * size :][:size] for part, place in places
        )
        return [" ".join(str(each, "utf-8", "ignore").split()) for each in found]


def _tokenised(passages: Iterable[Passage], tokenizer: Tokenizer) -> Iterator[Block]:
    """A paragraph is a sentence. Each sign leaves a gap, so that no phrase spans it."""
    pages = Pages()
    chunks = Chunks(lambda new: pages.numbers(tokenizer.words_and_gaps(as_text(new))))

    def begun() -> Iterator[Callable[[], Block]]:
        for data, documents in passages:
            yield partial(_block, chunks.prepared(np.frombuffer(data, np.uint8)), documents, *pages.added())
            if not pages.size:
                chunks.forget()

    return threaded_map(operator.call, begun(), 1)


def _block(encode: Callable[[], Array], documents: list[Document], forms: list[str], base: int) -> Block:
    ids = np.append(encode(), np.int32(BREAK))
    lengths = np.diff(np.flatnonzero(ids == BREAK), prepend=-1) - 1
    return Block(forms, ids[ids != BREAK], lengths, documents=documents, base=base).select(lengths > 0)


def _spread(size: int, most: int) -> list[int]:
    return [number * size // min(size, most) for number in range(min(size, most))]
