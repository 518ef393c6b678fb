"""Time embedtool against gensim or spaCy on your machine, in alternating runs."""

import argparse
from typing import Any

from embedtool.cli.common import add_command, add_run, add_settings, print_json, settings_from
from embedtool.errors import EmbedtoolError
from embedtool.settings import SHARED_WITH_GENSIM, EvalSettings, SynGCNSettings, Word2VecSettings
from embedtool.terminal import table


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="benchmarks", metavar="BENCHMARK", dest="benchmark", required=True)

    def add(name: str, text: str) -> argparse.ArgumentParser:
        command = add_command(commands, name, text)
        command.add_argument("--runs", type=int, default=3, metavar="N", help="runs of each side (default: 3)")
        return command

    word2vec = add("word2vec", "Training against gensim's corpus_file mode, with both sets of scores.")
    word2vec.add_argument("corpus", nargs="+", metavar="CORPUS", help="text, split on white space as it stands")
    add_settings(word2vec, Word2VecSettings, (*SHARED_WITH_GENSIM, "encoding"))
    add_settings(word2vec, EvalSettings, ("analogy_vocab",))


def run(arguments: argparse.Namespace) -> None:
    if arguments.runs < 1:
        raise EmbedtoolError(f"--runs must be at least 1, not {arguments.runs}.")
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
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) and value < 1000 else f"{value:,.0f}"


def _measure(arguments: argparse.Namespace) -> dict[str, Any]:
    from embedtool.eval.bench.word2vec import bench_word2vec
    from embedtool.files import find_files

    settings, scoring = settings_from(Word2VecSettings, arguments), settings_from(EvalSettings, arguments)
    return bench_word2vec(find_files(arguments.corpus), settings, arguments.runs, scoring)
