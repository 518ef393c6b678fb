"""Cutting a corpus into pieces that a parser can take whole, and grouping them into shards.

The cuts depend only on the text and the settings, so a resumed job finds the same shards.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from embedtool.corpus.blocks import Document
from embedtool.corpus.reading.text import Passage, Text

MAX_SENTENCE_CHARACTERS = 2_000
MAX_PIECE_CHARACTERS = 10_000

_CONTROLS = re.compile("[\x01-\x08\x0e-\x1f\x7f-\x9f\u200b]")
_SENTENCE_END = re.compile(r"""[.!?…।؟]+["'”’»)\]]* |[。！？]+""")


@dataclass
class Shard:
    pieces: list[str] = field(default_factory=list)
    characters: int = 0
    splits: int = 0  # cuts inside a sentence
    documents: list[Document] = field(default_factory=list)  # each starts at a piece


def read_shards(text: Text, size: int) -> Iterator[Shard]:
    """Each has at least `size` characters, but the last."""
    shard = Shard()
    for piece, is_split, documents in _pieces(text.passages()):
        shard.documents += [each._replace(start=len(shard.pieces)) for each in documents]
        shard.pieces.append(piece)
        shard.characters += len(piece)
        shard.splits += is_split
        if shard.characters >= size:
            yield shard
            shard = Shard()
    if shard.pieces:
        yield shard


def spread_sample(shards: Iterable[Shard], share: float) -> Iterator[str]:
    """Pieces from all over the corpus, with that share of its characters."""
    owed = 0.0
    for piece in (piece for shard in shards for piece in shard.pieces):
        if owed >= 0:
            yield piece
            owed -= len(piece)
        owed += share * len(piece)


def cleaned(line: str) -> str:
    """With composed accents, single spaces between its words, and no control characters."""
    if "  " in line or not line.isprintable():  # no white space but the plain space is printable
        line = " ".join(_CONTROLS.sub(" ", line).replace("\N{SOFT HYPHEN}", "").split())
    return unicodedata.normalize("NFC", line.strip())


def _pieces(passages: Iterable[Passage]) -> Iterator[tuple[str, bool, list[Document]]]:
    """Paragraphs or parts of long ones, whether each stops inside a sentence, and the documents it opens."""
    pending, opened = "", list[Document]()
    for passage in passages:
        lines, starts = (
            f"{pending} {passage.text}".split("\n"),
            {each.start: each for each in passage.documents},
        )
        for number, line in enumerate(lines, 1):
            opened += [starts[number - 1]] if number - 1 in starts else []
            text, start = cleaned(line), 0
            # The last line goes on in the next block, so only cuts that its rest can't change are made.
            reserve = 0 if number < len(lines) else 2 * MAX_PIECE_CHARACTERS
            while len(text) - start > reserve:
                end, is_split = _piece_end(text, start)
                if piece := text[start:end].strip():
                    yield piece, is_split, opened
                    opened = []
                start = end
            pending = text[start:]


def _piece_end(text: str, start: int) -> tuple[int, bool]:
    position, last = start, start + MAX_PIECE_CHARACTERS - MAX_SENTENCE_CHARACTERS
    while len(text) - position > MAX_SENTENCE_CHARACTERS:
        limit = position + MAX_SENTENCE_CHARACTERS
        if (stop := text.rfind(". ", position, min(limit, last))) >= 0:  # far quicker than the pattern
            position = stop + 2
            continue
        sentence_end = _SENTENCE_END.search(text, position, limit)
        if not sentence_end:
            return text.rfind(" ", position, limit) + 1 or limit, True
        position = sentence_end.end()
        if position > last:
            return position, False
    return len(text), False
