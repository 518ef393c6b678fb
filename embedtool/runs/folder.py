"""The run folder: results that never change, and a manifest that names the current ones."""

from pathlib import Path
from typing import TYPE_CHECKING

from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike
from embedtool.io.layout import ALL_STAGES, TEXTS
from embedtool.io.manifest import Record, read_manifest, stages_in
from embedtool.io.progress import log
from embedtool.settings.stages import DEFAULT_RUN
from embedtool.vectors import Vectors

if TYPE_CHECKING:
    from embedtool.corpus.core import Corpus


class Run:
    """A folder of stages. It only reads: every change is made through a `Draft`."""

    def __init__(self, path: PathLike = DEFAULT_RUN) -> None:
        self.path = Path(path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def manifest(self) -> Record:
        return read_manifest(self.path)

    def stages(self, *, include_stale: bool = False) -> list[str]:
        """The stored stages of word vectors, in order. One is stale once an earlier one was redone."""
        return stages_in(self.manifest, include_stale)

    @property
    def has_texts(self) -> bool:
        """Whether it has text vectors that are not stale, as they are once the run has other text."""
        return not self.manifest["stages"].get(TEXTS, {"stale": True})["stale"]

    def record(self, stage: str) -> Record:
        """A stage's entry in the manifest: settings, inputs, versions, losses and timings."""
        record: Record | None = self.manifest["stages"].get(stage)
        if record is None:
            remedy = (
                f"Run `embedtool {stage}` first"
                if stage in ALL_STAGES
                else f"Choose from {', '.join(ALL_STAGES)}"
            )
            raise EmbedtoolError(f"{self.path} has no {stage} stage. {remedy}, or name another --run.")
        return record

    def vectors(self, stage: str) -> Vectors:
        record = self.record(stage)
        if record["stale"]:
            log.warning(f"The {stage} stage is stale: an earlier stage was redone after it.")
        return self.read(stage, record)

    def read(self, stage: str, record: Record) -> Vectors:
        path = self.path / Path(record["file"]).name
        try:
            return Vectors.load(path)
        except EmbedtoolError as error:
            raise EmbedtoolError(f"{path} is missing or damaged. Run `embedtool {stage}` again.") from error

    def corpus(self, role: str = "text") -> "Corpus | None":
        """word2vec's `text`, SynGCN's `trees`, or the `documents` as they are written."""
        from embedtool.runs.corpora import open_corpus  # numba is slow to import

        return open_corpus(self.path, self.manifest, role)
