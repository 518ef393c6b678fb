"""`embedtool parse --parser spacy` against bare spaCy: the same model, components, batches and cores."""

import tempfile
from pathlib import Path
from typing import Any

from embedtool.corpus.sources import read_text
from embedtool.eval.bench.timing import Figures, alternate, timed_process
from embedtool.eval.bench.word2vec import write_plain
from embedtool.settings import ParseSettings
from embedtool.workers import thread_count


def bench_parsing(files: list[Path], settings: ParseSettings, runs: int) -> dict[str, Any]:
    """Whole processes are timed. Ours also writes the shards."""
    model = settings.model or ""
    threads = thread_count(settings.threads)
    with tempfile.TemporaryDirectory() as folder:
        corpus = write_plain(
            (block for path in files for block in read_text(path, settings)), Path(folder, "corpus")
        )

        def timed(module: str, *arguments: object) -> Figures:
            printed, process = timed_process(module, *arguments)
            seconds = process["process_seconds"]
            return {"process_seconds": seconds, "tokens_per_second": printed["tokens"] / seconds}

        flags = [
            "--parser=spacy",
            f"--lang={settings.lang}",
            f"--model={model}",
            f"--threads={threads}",
            "--json",
        ]
        contenders = {
            "embedtool": lambda run: timed(
                "embedtool", "parse", corpus, *flags, "--run", Path(folder, str(run))
            ),
            "spacy": lambda run: timed(
                "embedtool.eval.bench.spacy_peer", corpus, settings.lang, model, threads
            ),
        }
        result = alternate(contenders, runs)
    return {**result, "speedup": result["spacy"]["process_seconds"] / result["embedtool"]["process_seconds"]}
