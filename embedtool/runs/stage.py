"""What a stage is: a function of a corpus, earlier vectors and settings, which knows nothing of the run."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from embedtool.corpus.core import Corpus
from embedtool.io.manifest import Record
from embedtool.runs.checkpoint import Checkpoint
from embedtool.vectors import Vectors
from embedtool.vectors.halves import is_rounded, rounded

Result: TypeAlias = tuple[Vectors, Record]  # the vectors, and figures for the manifest


class Growth(NamedTuple):
    """How a stage's corpus has grown since its `last` result, which it then goes on from."""

    last: Vectors
    last_start: Vectors | None
    earlier: Corpus
    added: Corpus


@dataclass(frozen=True)
class Job:
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    growth: Growth | None = None
    stored: Callable[[], Result | None] = lambda: None  # its previous result, current or not


@dataclass(frozen=True)
class Stage:
    name: str
    train: Callable[..., Result]  # of the corpus, the start, the settings, a `Job` and any further keywords
    reads: str  # which of the run's corpora: `text`, `trees` or `documents`
    files: Callable[[Any], list[Path]] = lambda settings: []  # the user's, that its settings name
    version: Callable[[Any], object] = lambda settings: None  # of any input that is no file
    check: Callable[[Any, int], object] = lambda settings, dim: None  # refuses what is sure to fail

    def result(
        self, corpus: Corpus | None, start: Vectors | None, settings: Any, job: Job, **given: object
    ) -> Result:
        """In half precision, unless it goes on from finer vectors, of which some may have to stay."""
        vectors, record = self.train(corpus, start, settings, job, **given)
        earlier = job.growth.last if job.growth else start
        if not vectors.is_for_texts and (not earlier or is_rounded(earlier.matrix)):
            vectors = copy(vectors)  # without what it has cached
            vectors.matrix = rounded(vectors.matrix)
        return vectors, record
