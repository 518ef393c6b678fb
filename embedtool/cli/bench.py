"""Time embedtool against gensim, spaCy or itself on your machine, in alternating runs."""

import argparse
from typing import Any

from embedtool.cli.common import (
    READING,
    add_command,
    add_run,
    add_settings,
    flags_of,
    print_json,
    settings_from,
)
from embedtool.cli.eval import add_suites
from embedtool.errors import EmbedtoolError
from embedtool.io.terminal import table
from embedtool.settings.stages import (
    SHARED_WITH_GENSIM,
    EvalSettings,
    ParseSettings,
    SynGCNSettings,
    Word2VecSettings,
)


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="benchmarks", metavar="BENCHMARK", dest="benchmark", required=True)

    def add(name: str, text: str) -> argparse.ArgumentParser:
        command = add_command(commands, name, text)
        command.add_argument(
            "--runs", type=int, default=3, metavar="N", help="runs of each side (default: 3)"
        )
        return command

    word2vec = add("word2vec", "Training against gensim's corpus_file mode, with both sets of scores.")
    word2vec.add_argument(
        "corpus", nargs="+", metavar="CORPUS", help="text, split on white space as it stands"
    )
    add_settings(word2vec, Word2VecSettings, (*SHARED_WITH_GENSIM, "encoding"))
    add_settings(word2vec, EvalSettings, ("analogy_vocab",))

    syngcn = add("syngcn", "One SynGCN epoch against one gensim skip-gram epoch on the same words.")
    syngcn.add_argument("paths", nargs="*", metavar="PATH", help="CoNLL-U (default: the run's parses)")
    syngcn.add_argument(
        "--parses", nargs="*", default=[], metavar="PATH", help="the same, as `syngcn` spells it"
    )
    add_run(syngcn)
    add_settings(syngcn, SynGCNSettings, ("dim", "min_count", "threads", "encoding"))

    analogies = add("eval", "The Google analogies against gensim's evaluator.")
    analogies.add_argument(
        "vectors", nargs="?", metavar="VECTORS", help="a stage or a file (default: the last stage)"
    )
    add_run(analogies)
    add_settings(analogies, EvalSettings, ("analogy_vocab", "threads", *READING))

    parsing = add("parse", "The fast parser against bare spaCy, in tokens a second.")
    parsing.add_argument("corpus", nargs="+", metavar="CORPUS", help="raw text")
    add_settings(parsing, ParseSettings, ("model", "lang", "lines", "text_field", "threads", "encoding"))

    scale = add("scale", "A stage's time and memory on a corpus, and on that corpus repeated.")
    scale.add_argument("stage", choices=["word2vec", "syngcn"])
    scale.add_argument("paths", nargs="+", metavar="PATH", help="text, or for syngcn CoNLL-U")
    scale.add_argument("--times", type=int, default=10, metavar="N", help="repetitions (default: 10)")
    scale.add_argument(
        "--epochs", type=int, default=argparse.SUPPRESS, metavar="N", help="(default: the stage's)"
    )
    add_settings(scale, Word2VecSettings, ("dim", "min_count", "max_vocab", "threads", "encoding"))

    ranks = add("ranks", "SynGCN under torchrun against one process, with a thread each, and their scores.")
    ranks.add_argument("paths", nargs="*", metavar="PATH", help="CoNLL-U (default: the run's parses)")
    ranks.add_argument("--ranks", type=int, default=2, metavar="N", help="processes (default: 2)")
    add_suites(ranks, "simlex")
    add_run(ranks)
    add_settings(ranks, SynGCNSettings, ("epochs", "dim", "min_count", "sync_every", "encoding"))
    add_settings(ranks, EvalSettings, ("analogy_vocab", "data_dir"))


def run(arguments: argparse.Namespace) -> None:
    for name in ("runs", "times", "ranks"):
        if (count := getattr(arguments, name, 1)) < 1:
            raise EmbedtoolError(f"--{name} must be at least 1, not {count}.")
    result = _measure(arguments)
    if arguments.json:
        print_json(result)
        return
    sides = list(result["runs"])
    figures = dict.fromkeys(name for side in sides for name in result[side])
    rows = [[name, *(_shown(result[side].get(name)) for side in sides)] for name in figures]
    print(table([[f"median of {arguments.runs}", *sides], *rows]), end="\n\n")
    for name, value in result.items():
        if name not in (*sides, "runs"):
            print(f"{name.replace('_', ' ')}: {_shown(value)}")


def _shown(value: Any) -> str:
    return (
        ""
        if value is None
        else f"{value:.4g}"
        if isinstance(value, float) and value < 1000
        else f"{value:,.0f}"
    )


def _measure(arguments: argparse.Namespace) -> dict[str, Any]:
    from embedtool.bench import inputs as benchmarks

    scoring, runs = settings_from(EvalSettings, arguments), arguments.runs
    if arguments.benchmark == "word2vec":
        return benchmarks.word2vec(
            arguments.corpus, settings_from(Word2VecSettings, arguments), scoring, runs
        )
    if arguments.benchmark == "syngcn":
        parses = arguments.paths + arguments.parses
        return benchmarks.syngcn(parses, settings_from(SynGCNSettings, arguments), arguments.run, runs)
    if arguments.benchmark == "scale":
        changes = flags_of(Word2VecSettings, arguments)
        return benchmarks.scale(arguments.stage, arguments.paths, changes, arguments.times, runs)
    if arguments.benchmark == "ranks":
        changes, suites = flags_of(SynGCNSettings, arguments), arguments.suite or ["simlex"]
        return benchmarks.ranks(
            arguments.paths, changes, arguments.ranks, suites, scoring, arguments.run, runs
        )
    if arguments.benchmark == "eval":
        return benchmarks.analogies(arguments.vectors, scoring, arguments.run, runs)
    return benchmarks.parsing(arguments.corpus, settings_from(ParseSettings, arguments), runs)
