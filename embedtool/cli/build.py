"""Train word and text vectors on your documents, and report on them."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, flags_of
from embedtool.cli.flags import (
    Parser,
    add_output,
    add_preset,
    add_replace,
    add_run,
    add_settings,
    shorten_help,
)
from embedtool.cli.screen import closing_screen
from embedtool.io.guard import check_outputs
from embedtool.settings.build import PER_MODEL, SECTIONS, BuildSettings, sections_of

if TYPE_CHECKING:
    from embedtool.pipeline.building import Build

_GRAPH_MODELS = ("syngcn", "semgcn")
_USUAL = {
    "help_all": "show every flag, and exit",
    "run": "the run folder (default: embedtool-run)",
    "update": "add CORPUS to the run, and keep its vector space",
    "replace": "start afresh, even if the run has other text",
    "output": "the word vectors (default: vectors.vec in the run)",
    "config": "read settings from this file",
    "include": "read only the files of a folder that match",
    "exclude": "skip the files of a folder that match",
    "text_field": "field or column of a record's text (default: text)",
    "lang": "language code (default: judged from the text)",
    "threads": "default: every usable core",
    "dim": "dimensions (default: 100 for words, 256 for texts)",
    "phrases": "give terms of several words their own vectors",
    "subwords": "give unseen and misspelt words vectors",
    "pretrained": "also learn from an encoder or a file of vectors",
    "ontology": "refine the words by an OBO, SKOS or OWL file",
    "lexicon": "refine them by your own pairs: synonym=FILE",
    "pairs": "also train the text vectors on pairs of texts",
    "suite": "benchmarks or files of your own to score on",
    "json": "print the result as one JSON object",
    "quiet": "show no progress",
}
_EXAMPLES = """Examples:
  embedtool build docs/ --exclude 'drafts/**'
  embedtool build faq.csv --text-field answer --phrases --run faq-run"""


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
    shorten_help(parser, _EXAMPLES, **_USUAL)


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
