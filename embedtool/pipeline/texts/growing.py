"""Growing the text vectors in a second process, since an update's other stages seldom fill two cores."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from embedtool.compute.workers import process_pool, thread_count
from embedtool.corpus.core import Corpus
from embedtool.io.layout import TEXTS
from embedtool.io.manifest import Record
from embedtool.runs.draft import Draft, stored_result
from embedtool.runs.folder import Run
from embedtool.runs.stage import Growth, Job
from embedtool.settings.options import changed
from embedtool.settings.stages import TextVectorSettings
from embedtool.stages import stage_named

_FEWEST_KEYS = 20_000  # with fewer, starting the process takes longer than the work
_MOST_BYTES = 30_000_000  # of the added corpus, which the process gets a copy of


@contextmanager
def texts_growing(draft: Draft, added: Corpus, settings: TextVectorSettings) -> Iterator[None]:
    """The draft takes it after the `with` block. Its pairs and its teacher are in its rows by now."""
    last = draft.record(TEXTS)
    kept = {name: last["settings"][name] for name in ("dim", "lang", "compounds", "tokenized")}
    settings = changed(settings, kept | {"pairs": (), "pretrained": None})
    with _begun(draft.path, added, settings, last["vocabulary"]) as result:
        yield
        documents, start = draft.corpus("documents"), last.get("start")
        draft.train(stage_named(TEXTS), settings, documents, None, start, grown_elsewhere=result)


@contextmanager
def _begun(
    run: Path, added: Corpus, settings: TextVectorSettings, keys: int
) -> Iterator[Callable[[], Record]]:
    threads = thread_count(settings.threads)
    if threads == 1 or keys < _FEWEST_KEYS or len(added.records.data) > _MOST_BYTES:
        yield partial(_grown, run, added, settings)
        return
    bare = Corpus.of_records(added.records, added.sentences, added.sources, added.name)
    with process_pool(1, "Give --threads 1.") as pool:
        pool.submit(os.nice, 10)  # so that it takes only the time that they leave
        yield pool.submit(_grown, run, bare, replace(settings, threads=threads // 2)).result


def _grown(run: Path, added: Corpus, settings: TextVectorSettings) -> Record:
    """It goes on from the run as that is published."""
    earlier = Run(run).corpus("documents")
    assert earlier
    growth = Growth(Run(run).vectors(TEXTS), None, earlier, added)
    return stored_result(run, stage_named(TEXTS), None, None, settings, Job(growth=growth))
