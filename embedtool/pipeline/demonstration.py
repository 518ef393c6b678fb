"""The demo."""

from embedtool.errors import EmbedtoolError
from embedtool.eval.suites import BUNDLED
from embedtool.io.demo_text import paragraphs
from embedtool.io.files import write_text
from embedtool.io.layout import DEMO_TEXT
from embedtool.io.progress import log
from embedtool.pipeline.building import Build, build
from embedtool.pipeline.sources import RunLike
from embedtool.runs.draft import drafted
from embedtool.runs.folder import Run
from embedtool.settings.build import BuildSettings
from embedtool.settings.stages import DEMO_RUN


def demo(*, run: RunLike = DEMO_RUN, seed: int = 1, threads: int | None = None) -> Build:
    """`build` on a small sample of Wikipedia. It needs no network."""
    folder = Run(run)
    settings = BuildSettings.from_config(seed=seed, threads=threads, suite=BUNDLED, hold_out=BUNDLED)
    corpus = folder.path / DEMO_TEXT
    if folder.stages() and not any(corpus.with_suffix(suffix).exists() for suffix in (".txt", ".conllu")):
        raise EmbedtoolError(
            f"{folder.path} holds your own results, which the demo would replace. Name another --run."
        )
    log.info("Reading the Wikipedia sample that comes with gensim. A first run also compiles the kernels.")
    with drafted(folder):
        write_text(corpus, "".join(f"{paragraph}\n" for paragraph in paragraphs()))
    result = build(corpus, settings, run=folder)
    log.warning(
        f"So small a corpus ({folder.record('word2vec')['tokens']:,} tokens) gives weak vectors: "
        "good ones take ten million or more. For your own text, run `embedtool build CORPUS`."
    )
    return result
