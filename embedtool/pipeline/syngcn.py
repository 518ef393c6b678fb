"""The SynGCN stage."""

import time
from functools import partial

from embedtool.errors import EmbedtoolError
from embedtool.files import Paths, fingerprint
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.syngcn.parses import encode_parses
from embedtool.graphs.syngcn.trainer import fit_syngcn
from embedtool.pipeline.parsing import run_parses
from embedtool.pipeline.stages import RunLike, Source, as_run, load, origin, scratch_folder, train_stage
from embedtool.progress import log
from embedtool.run import Run
from embedtool.settings import ParseSettings, SynGCNSettings
from embedtool.vectors import Vectors


def train_syngcn(
    parses: Paths | None = None,
    settings: SynGCNSettings | None = None,
    *,
    init: Source | None = None,
    run: RunLike | None = None,
    parsing: ParseSettings | None = None,
) -> Vectors:
    """Refine `init` over CoNLL-U. It may be "random", and defaults to the run's word2vec.

    Without `parses`, the run's are used, and if it has none its corpus is parsed as `parsing` says.
    """
    settings, folder = settings or SynGCNSettings(), as_run(run)
    files = None if parses is None else find_parses(parses)
    if settings.device != "cpu":
        from embedtool.devices import torch_device

        torch_device(settings.device)
    source = _start_source(init, folder, settings)
    with scratch_folder(folder) as scratch:
        start = None if source is None else load(source, folder, settings)
        if start and settings.dim not in (start.vectors.dim, SynGCNSettings.dim):
            log.warning(
                f"Training {start.vectors.dim} dimensions, as the start has. --dim is for --init random."
            )
        files = files or run_parses(folder, parsing)
        started = time.perf_counter()
        encoded = encode_parses(files, start.vectors if start else (), settings, scratch)
        facts = {
            "read_seconds": time.perf_counter() - started,
            "inputs": [fingerprint(path) for path in files] if folder else [],
            "start": origin(source, folder),
        }
        log.info(f"Read {encoded.sentences:,} sentences, {len(encoded.forms):,} tokens.")
        train = partial(fit_syngcn, encoded, start, settings)
        return train_stage(folder, "syngcn", train, settings, start and vars(start), **facts)


def _start_source(init: Source | None, run: Run | None, settings: SynGCNSettings) -> Source | None:
    if init is not None or settings.random_start:
        return None if isinstance(init, str) and init == "random" else init
    if not run or "word2vec" not in run.stages():
        where = f"{run.path} has no word2vec stage" if run else "SynGCN has no vectors"
        raise EmbedtoolError(
            f"{where} to start from. Run `embedtool word2vec` first, or give --init FILE or --init random."
        )
    return "word2vec"
