"""The fast parser against bare spaCy on the same cores, in tokens a second."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from embedtool.bench.timing import Figures, alternate, timed_process
from embedtool.bench.word2vec import write_plain
from embedtool.compute.workers import thread_count
from embedtool.corpus.languages import same_language
from embedtool.corpus.reading.text import Text
from embedtool.graphs.parsing.choice import model_file
from embedtool.graphs.parsing.pieces import read_shards, spread_sample
from embedtool.io.files import Paths
from embedtool.io.progress import log
from embedtool.settings.stages import ParseSettings

_SLICE_CHARACTERS = 10_000_000  # enough for spaCy's start-up to be a few per cent of its time


def bench_parsing(corpus: Paths, settings: ParseSettings, runs: int) -> dict[str, Any]:
    """Whole processes are timed. Ours parses all the text and writes the shards; spaCy counts a slice."""
    own_model, threads = model_file(settings), thread_count(settings.threads)
    text, spacy_model = Text(corpus, settings), "" if own_model else settings.model or ""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = write_plain((each.text for each in text.passages()), folder / "corpus")
        share = _SLICE_CHARACTERS / max(
            sum(shard.characters for shard in read_shards(text, settings.shard_size)), 1
        )
        pieces = spread_sample(read_shards(text, settings.shard_size), share)
        part = write_plain((f"{piece}\n" for piece in pieces), folder / "slice")

        def timed(module: str, *arguments: object) -> Figures:
            printed, process = timed_process(module, *arguments)
            seconds, tokens = process["process_seconds"], printed["tokens"]
            return {"tokens": tokens, "process_seconds": seconds, "tokens_per_second": tokens / seconds}

        def ours(text: Path, run: str, *flags: str) -> Figures:
            shutil.rmtree(folder / run, ignore_errors=True)
            common = ["--parser=fast", f"--lang={settings.lang}", f"--threads={threads}", "--json"]
            return timed("embedtool", "parse", text, "--run", folder / run, *common, *flags)

        log.info("An untimed run compiles the fast parser, and trains it if there is no model.")
        flags = [f"--model={own_model}"] if own_model else []
        if own_model or same_language(settings.lang, "en"):
            ours(part, "first", *flags)
        else:
            ours(part, "first", "--teacher=spacy", f"--model={spacy_model}")
            flags = [f"--model={folder / 'first' / 'parses'}"]
        contenders = {
            "embedtool": lambda run: ours(whole, "timed", *flags),
            "spacy": lambda run: timed(
                "embedtool.bench.spacy_peer", part, settings.lang, spacy_model, threads
            ),
        }
        result = alternate(contenders, runs)
    return {
        **result,
        "speedup": result["embedtool"]["tokens_per_second"] / result["spacy"]["tokens_per_second"],
    }
