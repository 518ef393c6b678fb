"""From raw text to refined vectors, scores and a report. Only what changed is redone."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import embedtool
from embedtool.cli.common import add_preset, add_run, add_settings, flags_of, print_json
from embedtool.io.terminal import printable
from embedtool.settings.build import PER_MODEL, SECTIONS, BuildSettings, sections_of

if TYPE_CHECKING:
    from embedtool.pipeline.building import Build

_GRAPH_MODELS = ("syngcn", "semgcn")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", nargs="+", metavar="CORPUS", help="files or folders")
    parser.add_argument(
        "--parses", nargs="+", action="extend", metavar="PATH", help="use this CoNLL-U, and parse nothing"
    )
    parser.add_argument("--config", metavar="FILE.toml", help="settings, which flags override")
    parser.add_argument(
        "-o",
        "--output",
        default=argparse.SUPPRESS,
        metavar="FILE",
        help="the vectors (default: vectors.vec in the run)",
    )
    add_preset(parser)
    add_run(parser)
    for section in ("parse", "word2vec", "syngcn", "semgcn", "eval", "export"):
        kind = SECTIONS[section]
        shared = [setting.name for setting in fields(kind) if section in sections_of(setting.name)]
        add_settings(parser, kind, shared, title=section)
        if section in _GRAPH_MODELS:
            add_settings(parser, kind, PER_MODEL, title=f"{section} training", prefix=f"{section}_")


def run(arguments: argparse.Namespace) -> None:
    flags: dict[str, Any] = {
        name: value for kind in SECTIONS.values() for name, value in flags_of(kind, arguments).items()
    }
    flags |= {model: flags_of(SECTIONS[model], arguments, f"{model}_") for model in _GRAPH_MODELS}
    flags |= {"preset": arguments.preset} if arguments.preset else {}
    settings = BuildSettings.from_config(arguments.config, **flags)
    show(
        embedtool.build(arguments.corpus, settings, parses=arguments.parses, run=arguments.run),
        arguments.json,
    )


def show(result: "Build", as_json: bool) -> None:
    from embedtool.eval.render import to_text

    paths = {"vectors": str(result.vectors), "report": str(result.report) if result.report else None}
    if as_json:
        scores = result.evaluation.to_dict() if result.evaluation else {"results": []}
        print_json({"run": str(result.run.path), "steps": result.steps, **paths, **scores})
        return
    if result.evaluation:
        print(to_text(result.evaluation))
    for name, path in paths.items():
        if path:
            print(f"{name.capitalize()}: {printable(path)}")
