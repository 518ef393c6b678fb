"""Whole documents with their ids, as `embed` takes them."""

import json
from collections.abc import Iterator
from pathlib import Path

from embedtool.corpus.blocks import document_id
from embedtool.corpus.reading.finding import IDS_SUFFIX, Found
from embedtool.corpus.reading.sources import opened, texts_in
from embedtool.corpus.spool import SCRATCH, Records
from embedtool.io.files import without_compression, writing
from embedtool.settings.stages import TextSettings

_BATCH_CHARACTERS = 1 << 20
_IDS_START = b'{"made_by": "embedtool", "ids": [\n'


def ids_beside(vectors: Path) -> Path:
    return vectors.with_name(without_compression(vectors).name.removesuffix(".npy") + IDS_SUFFIX)


def holds_ids(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(len(_IDS_START)) == _IDS_START


class Listing:
    """They are read once, into a file with no name in `folder`. So bad input is found before any work."""

    def __init__(self, found: Found, settings: TextSettings, by_line: bool, folder: Path) -> None:
        self.count, lent = 0, SCRATCH.set(folder)
        try:
            self._records = Records.of(self._read(found, settings, by_line))
        finally:
            SCRATCH.reset(lent)

    def _read(self, found: Found, settings: TextSettings, by_line: bool) -> Iterator[bytes]:
        """A record is a batch's ids as JSON, and then its texts. NUL is in neither."""
        ids, texts, size = list[str](), list[str](), 0
        for file in opened(found.files, settings):
            file_id = found.id_of(found.files[file.source])
            for name, text in texts_in(file, settings, by_line):
                if size >= _BATCH_CHARACTERS:
                    yield self._packed(ids, texts)
                    ids, texts, size = [], [], 0
                ids.append(document_id(file_id, name))
                texts.append(text)
                size += len(text) + len(ids[-1])
        if ids:
            yield self._packed(ids, texts)

    def _packed(self, ids: list[str], texts: list[str]) -> bytes:
        self.count += len(ids)
        listed = json.dumps(ids, ensure_ascii=False, separators=(",\n", ":"))[1:-1]
        return "\0".join([listed, *texts]).encode(errors="backslashreplace")

    def texts(self) -> Iterator[str]:
        return (text for record in self._records for text in record.decode().split("\0")[1:])

    def write_ids(self, path: Path) -> None:
        """As JSON, with an id a line."""
        with writing(path) as file:
            file.write(_IDS_START)
            for number, record in enumerate(self._records):
                file.write(b",\n" * bool(number) + record.partition(b"\0")[0])
            file.write(b"\n]}\n")
