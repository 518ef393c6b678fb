"""From raw text to refined vectors, scores and a report. Only what changed is redone."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, flags_of
from embedtool.cli.flags import Parser, add_output, add_preset, add_replace, add_run, add_settings
from embedtool.cli.screen import closing_screen
from embedtool.io.guard import check_outputs
from embedtool.settings.build import PER_MODEL, SECTIONS, BuildSettings, sections_of

if TYPE_CHECKING:
    from embedtool.pipeline.building import Build

_GRAPH_MODELS = ("syngcn", "semgcn")


def configure(parser: Parser) -> None:
    parser.add_argument("corpus", nargs="+", type=Path, metavar="CORPUS", help="files or folders")
    parser.add_argument(
        "--parses", nargs="+", action="extend", metavar="PATH", help="use this CoNLL-U, and parse nothing"
    )
    parser.add_argument("--update", action="store_true", help="add CORPUS to the run, and keep its space")
    add_replace(parser)
    parser.add_argument("--config", metavar="FILE.toml", help="settings, which flags override")
    add_output(parser, "FILE", "the vectors (default: vectors.vec in the run)", default=argparse.SUPPRESS)
    add_preset(parser, best="the best vectors, in about twice the time")
    add_run(parser)
    for section, kind in SECTIONS.items():
        shared = [setting.name for setting in fields(kind) if section in sections_of(setting.name)]
        add_settings(parser, kind, shared, title=section)
        if section in _GRAPH_MODELS:
            add_settings(parser, kind, PER_MODEL, title=f"{section} training", prefix=f"{section}_")
    add_settings(parser, SECTIONS["texts"], ["dim"], title="texts alone", prefix="texts_")


def run(arguments: Arguments) -> Shown:
    flags: dict[str, Any] = {
        name: value for kind in SECTIONS.values() for name, value in flags_of(kind, arguments).items()
    }
    flags |= {model: flags_of(SECTIONS[model], arguments, f"{model}_") for model in (*_GRAPH_MODELS, "texts")}
    flags |= {"preset": arguments.preset} if arguments.preset else {}
    settings = BuildSettings.from_config(arguments.config, **flags)
    named = (settings.export.output, settings.export.report)
    check_outputs([path for path in named if path and Path(path).exists()], arguments.config)
    return show(call(embedtool.build, arguments, settings=settings), arguments)


def show(result: "Build", arguments: Arguments) -> Shown:
    paths = {"vectors": str(result.vectors), "report": str(result.report)}
    scores = result.evaluation.to_dict() if result.evaluation else {"results": []}
    text = "" if arguments.json else closing_screen(result)
    return {"run": str(result.run.path), "steps": result.steps, **paths, **scores}, text
