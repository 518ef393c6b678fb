"""Time embedtool against its peers on your machine, in alternating runs."""

import argparse
from typing import Any

from embedtool.cli.calls import Arguments, Shown, call, settings_from
from embedtool.cli.eval import add_suites
from embedtool.cli.flags import READING, Parser, add_command, add_count, add_run, add_settings, add_vectors
from embedtool.errors import EmbedtoolError
from embedtool.io.terminal import table
from embedtool.settings.stages import (
    EvalSettings,
    ParseSettings,
    SynGCNSettings,
    TextSettings,
    VectorFileSettings,
    Word2VecSettings,
)


def configure(parser: Parser) -> None:
    commands = parser.add_subparsers(title="benchmarks", metavar="BENCHMARK", dest="benchmark", required=True)

    def add(name: str, text: str) -> Parser:
        command = add_command(commands, name, text, run)
        add_count(command, "--runs", 3, "runs of each side")
        return command

    word2vec = add("word2vec", "Training against gensim's corpus_file mode, with both sets of scores.")
    word2vec.add_argument("corpus", nargs="+", metavar="CORPUS", help="text, split on white space only")
    add_settings(word2vec, Word2VecSettings, ("dim", "window", "epochs", "negative", "sample", "min_count"))
    add_settings(word2vec, Word2VecSettings, ("architecture", "subwords", "seed", "threads", "encoding"))
    add_suites(word2vec, "the bundled ones")
    add_settings(word2vec, EvalSettings, ("analogy_vocab", "data_dir"))

    syngcn = add("syngcn", "One SynGCN epoch against one gensim skip-gram epoch on the same words.")
    syngcn.add_argument("paths", nargs="*", metavar="PATH", help="CoNLL-U (default: the run's parses)")
    syngcn.add_argument(
        "--parses", nargs="*", default=[], metavar="PATH", help="the same, as `syngcn` spells it"
    )
    add_run(syngcn)
    add_settings(syngcn, SynGCNSettings, ("dim", "min_count", "threads", "encoding"))

    build = add("build", "A whole build against gensim's five skip-gram epochs, with each stage's share.")
    build.add_argument("corpus", nargs="+", metavar="CORPUS", help="files or folders, as for `build`")
    add_settings(build, Word2VecSettings, ("dim", "min_count", "lines", "text_field", "threads", "encoding"))

    analogies = add("eval", "The Google analogies against gensim's evaluator.")
    add_vectors(analogies)
    add_run(analogies)
    add_settings(analogies, EvalSettings, ("analogy_vocab", "threads", *READING))

    similar = add("similar", "One query, and a thousand at once, against gensim's most_similar.")
    add_vectors(similar)
    add_run(similar)
    add_settings(similar, EvalSettings, READING)

    embed = add("embed", "Text vectors against model2vec or an encoder.")
    embed.add_argument("texts", nargs="+", metavar="TEXTS", help="files with a text a line or a record")
    embed.add_argument("--vectors", help="a stage or a file (default: the text vectors)")
    embed.add_argument(
        "--model", metavar="NAME_OR_DIR", help="model2vec's (default: our export of the vectors)"
    )
    embed.add_argument(
        "--encoder", metavar="NAME_OR_DIR", help="time this one in sentence-transformers instead"
    )
    add_run(embed)
    add_settings(embed, ParseSettings, ("text_field", "encoding"))

    search = add("search", "Search against bm25s alone, on the run's documents.")
    search.add_argument("queries", nargs="+", metavar="QUERIES", help="files with a query a line or a record")
    add_run(search)
    add_settings(search, ParseSettings, ("text_field", "encoding"))

    parsing = add("parse", "The fast parser against bare spaCy, in tokens a second.")
    parsing.add_argument("corpus", nargs="+", metavar="CORPUS", help="raw text")
    add_settings(parsing, ParseSettings, ("model", "lang", "lines", "text_field", "threads", "encoding"))

    scale = add("scale", "A stage's time and memory on a corpus, and on that corpus repeated.")
    scale.add_argument("stage", choices=["word2vec", "syngcn"])
    scale.add_argument("paths", nargs="+", metavar="PATH", help="text, or for syngcn CoNLL-U")
    add_count(scale, "--times", 10, "repetitions")
    scale.add_argument(
        "--epochs", type=int, default=argparse.SUPPRESS, metavar="N", help="(default: the stage's)"
    )
    add_settings(scale, Word2VecSettings, ("dim", "min_count", "max_vocab", "threads", "encoding"))

    ranks = add("ranks", "SynGCN under torchrun against one process, with a thread each, and their scores.")
    ranks.add_argument("paths", nargs="*", metavar="PATH", help="CoNLL-U (default: the run's parses)")
    add_count(ranks, "--ranks", 2, "processes")
    add_suites(ranks, "simlex")
    add_run(ranks)
    add_settings(ranks, SynGCNSettings, ("epochs", "dim", "min_count", "sync_every", "encoding"))
    add_settings(ranks, EvalSettings, ("analogy_vocab", "data_dir"))


def run(arguments: Arguments) -> Shown:
    for name in ("runs", "times", "ranks"):
        if (count := getattr(arguments, name, 1)) < 1:
            raise EmbedtoolError(f"--{name} must be at least 1, not {count}.")
    result = _measure(arguments)
    sides = list(result["runs"])
    figures = dict.fromkeys(name for side in sides for name in result[side])
    rows = [[name, *(_shown(result[side].get(name)) for side in sides)] for name in figures]
    ratios = [
        f"{name.replace('_', ' ')}: {_shown(result[name])}" for name in result if name not in (*sides, "runs")
    ]
    return result, "\n".join([table([[f"median of {arguments.runs}", *sides], *rows]), "", *ratios])


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) and value < 1000 else f"{value:,.0f}"


def _measure(arguments: Arguments) -> dict[str, Any]:
    from embedtool.bench import analogies, building, parsing, queries, scaling, syngcn, texts, word2vec

    scoring = settings_from(EvalSettings, arguments)
    match arguments.benchmark:
        case "word2vec":
            return call(word2vec.bench_word2vec, arguments, Word2VecSettings, scoring=scoring)
        case "syngcn":
            return call(
                syngcn.bench_syngcn, arguments, SynGCNSettings, paths=arguments.paths + arguments.parses
            )
        case "build":
            return call(building.bench_build, arguments, Word2VecSettings)
        case "scale":
            return call(scaling.bench_scale, arguments, Word2VecSettings)
        case "ranks":
            return call(
                scaling.bench_ranks, arguments, SynGCNSettings, paths=arguments.paths, scoring=scoring
            )
        case "similar":
            return call(queries.bench_similar, arguments, VectorFileSettings)
        case "embed":
            return call(texts.bench_embed, arguments, TextSettings)
        case "search":
            return call(texts.bench_search, arguments, TextSettings)
        case "eval":
            return call(analogies.bench_analogies, arguments, EvalSettings)
    return call(parsing.bench_parsing, arguments, ParseSettings)
