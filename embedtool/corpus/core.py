"""The one form in which the stages see text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.workers import threaded_map
from embedtool.corpus.blocks import SIGN, Block, document_id
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.text import Text
from embedtool.corpus.spool import Records
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import count_pages
from embedtool.settings.options import changed
from embedtool.settings.stages import Word2VecSettings


class Corpus:
    """Tokens as they are written, in sentences and documents, and their trees if they are parsed.

    It is a sequence of compressed blocks in one memory-mapped file, and grows by appending more.
    """

    text: Text | None = None  # what it was made from, if that was by the constructor
    skipped = 0  # malformed sentences of CoNLL-U

    def __init__(self, texts: Texts | Text, settings: Word2VecSettings | None = None, **changes: Any) -> None:
        """Of paths, or of any iterable of texts or of token lists, which is read once."""
        settings = changed(settings or Word2VecSettings(), changes)
        self.text = text = texts if isinstance(texts, Text) else Text(texts, settings)
        self.sentences = 0
        self.records = Records.of(self._packed(text.blocks()))
        self.sources, self.name = text.sources, str(text)

    def _packed(self, blocks: Iterable[Block]) -> Iterator[bytes]:
        """Another thread compresses each block while the next is read."""
        for data, sentences in threaded_map(lambda block: (block.packed(), len(block.lengths)), blocks, 1):
            self.sentences += sentences
            yield data

    @classmethod
    def of(cls, blocks: Iterable[Block], sources: list[dict[str, Any]], name: str) -> Self:
        """`sources` has a fingerprint of each input, and `name` stands for them in messages."""
        corpus = cls.of_records(Records.of(()), 0, sources, name)
        corpus.records = Records.of(corpus._packed(blocks))
        return corpus

    @classmethod
    def of_records(cls, records: Records, sentences: int, sources: list[dict[str, Any]], name: str) -> Self:
        corpus = cls.__new__(cls)
        corpus.records, corpus.sentences, corpus.sources, corpus.name = records, sentences, sources, name
        return corpus

    def __repr__(self) -> str:
        return f"<Corpus: {self.sentences:,} sentences of {self.name}>"

    def __iter__(self) -> Iterator[list[str]]:
        """The tokens of each sentence, or of each paragraph of text that is not parsed."""
        for block, forms in self.mapped(lambda forms: np.array(forms, object)):
            for start, length in zip(block.firsts.tolist(), block.lengths.tolist(), strict=True):
                yield [form for form in forms[start : start + length].tolist() if form != SIGN]

    def blocks(self) -> Iterator[Block]:
        return threaded_map(Block.unpacked, self.records, 1)

    def mapped(self, values_of: Callable[[list[str]], Array]) -> Iterator[tuple[Block, Array]]:
        """Each block with a value for each of its tokens. `values_of` meets each form once in a page."""
        table = values_of([])
        for block in self.blocks():
            table = np.concatenate([table[: block.base], values_of(block.forms)])
            yield block, table.take(block.ids)

    @property
    def digest(self) -> str:
        """Of its content, and not of the names of its files."""
        return self.records.digest

    def counts(self) -> Counter[str]:
        """Of all its tokens, as they are written."""
        found = Counter[str]()
        for words, counts in count_pages(self.blocks(), Tokenizer(tokenized=True, keep_case=True)):
            found.update(dict(zip(words, counts.tolist(), strict=True)))
        return found

    def documents(self) -> list[tuple[str, int]]:
        """Each document's id, and the number of its first sentence."""
        found, before = [], 0
        for block in self.blocks():
            for start, source, name in block.documents:
                file = self.sources[source]
                found.append(
                    (document_id(file.get("id") or Path(file["path"] or "").name, name), before + start)
                )
            before += len(block.lengths)
        return found

    def select(self, is_kept: Array) -> "Corpus":
        """Those of its sentences, with only the forms that they use."""

        def blocks() -> Iterator[Block]:
            before, page, numbers = 0, list[str](), np.zeros(0, np.int32)
            for block in self.blocks():
                page[block.base :] = block.forms
                numbers = np.pad(numbers[: block.base], (0, len(block.forms)), constant_values=-1)
                kept = block.select(is_kept[before : (before := before + len(block.lengths))])
                base, new = int(numbers.max(initial=-1)) + 1, np.unique(kept.ids[numbers[kept.ids] < 0])
                numbers[new] = base + np.arange(len(new))
                yield replace(
                    kept, forms=[page[old] for old in new.tolist()], ids=numbers[kept.ids], base=base
                )

        return Corpus.of(blocks(), self.sources, self.name)

    def __add__(self, other: "Corpus") -> "Corpus":
        def moved(block: Block) -> bytes:
            documents = [each._replace(source=each.source + len(self.sources)) for each in block.documents]
            return replace(block, documents=documents).packed()

        records = Records.of(each for part in (self.records, map(moved, other.blocks())) for each in part)
        return Corpus.of_records(
            records, self.sentences + other.sentences, self.sources + other.sources, other.name
        )
