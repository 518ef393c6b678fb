"""Telling new text from text that was parsed before, by hashes of its paragraphs."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.graphs.parsing.pieces import read_shards
from embedtool.io.files import writing
from embedtool.settings.stages import ParseSettings

_FILE = ".paragraphs"
_MOSTLY = 0.5  # a file with less of its text seen only repeats headings and the like


def hashes_of(pieces: Iterable[str]) -> bytes:
    return b"".join(hashlib.blake2b(piece.encode(), digest_size=8).digest() for piece in pieces)


def remember(folder: Path, hashes: bytes) -> None:
    with writing(folder / _FILE) as file:
        file.write(hashes)


class Seen:
    def __init__(self, folders: Iterable[Path], settings: ParseSettings) -> None:
        stored = [np.fromfile(path, "<u8") for folder in folders if (path := folder / _FILE).is_file()]
        self._hashes, self._settings = np.sort(np.concatenate([np.zeros(1, "<u8"), *stored])), settings

    def _marked(self, path: Path) -> Iterator[tuple[str, bool]]:
        for shard in read_shards([path], self._settings):
            hashes = np.frombuffer(hashes_of(shard.pieces), "<u8")
            found: Array = self._hashes[np.searchsorted(self._hashes, hashes, "right") - 1] == hashes
            yield from zip(shard.pieces, found.tolist(), strict=True)

    def new_part(self, path: Path, spare: Path) -> Path | None:
        """The file itself, or if most of it was seen, what is left of it, written to `spare`."""
        sizes = [0, 0]
        for piece, is_seen in self._marked(path):
            sizes[is_seen] += len(piece)
        if sizes[True] <= _MOSTLY * sum(sizes):
            return path
        if not sizes[False]:
            return None
        with spare.open("w", encoding=self._settings.encoding, errors="replace") as file:
            file.writelines(f"{piece}\n\n" for piece, is_seen in self._marked(path) if not is_seen)
        return spare
