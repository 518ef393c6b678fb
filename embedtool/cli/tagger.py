"""Train and use a tagger of argument components, entities or parts of speech."""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import Parser, add_actions, add_count, add_output, add_run, add_settings
from embedtool.errors import EmbedtoolError
from embedtool.io.guard import check_outputs
from embedtool.settings.options import comma_separated, value_from_text
from embedtool.settings.stages import DEFAULT_RUN
from embedtool.settings.tasks import INPUT_FORMATS, OUTPUT_FORMATS, TagFileSettings, TaggerSettings
from embedtool.tagger.render import comparison_table, score_tables

_DATA = "column files, CoNLL-U or a brat folder"
_VECTORS = "a stage, a file, random or none"
_FILE_SETTINGS = ("token_column", "label_column", "encoding")


def configure(parser: Parser) -> None:
    add_actions(
        parser,
        train=(_train_arguments, _train),
        predict=(_predict_arguments, _predict),
        score=(partial(add_scoring, data=_DATA), _score),
        compare=(_compare_arguments, _compare),
    )


def add_training(parser: Parser, data: str) -> None:
    parser.add_argument("train", nargs="+", metavar="TRAIN", help=data)
    parser.add_argument("--dev", nargs="+", help="data for early stopping (default: a tenth of TRAIN)")
    add_run(parser)


def add_predicting(parser: Parser, data: str) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("input", nargs="+", metavar="INPUT", help=data)
    add_output(parser, "OUT", "a file, or a folder for brat", required=True)
    add_settings(parser, TaggerSettings, (*_FILE_SETTINGS, "threads", "device"))


def check_predicting(arguments: Arguments) -> None:
    """It names no run, but must not replace what the default one was made from."""
    check_outputs([arguments.output] if Path(arguments.output).is_file() else [], run=DEFAULT_RUN)


def add_scoring(parser: Parser, data: str) -> None:
    parser.add_argument("gold", metavar="GOLD", help=data)
    parser.add_argument("predicted", metavar="PREDICTED", help="the same text, with predicted labels")
    add_settings(parser, TagFileSettings, _FILE_SETTINGS)


def _train_arguments(parser: Parser) -> None:
    add_training(parser, _DATA)
    parser.add_argument("--vectors", help=f"{_VECTORS} (default: the run's last stage)")
    add_output(parser, "MODEL", "the model's file", required=True)
    add_settings(parser, TaggerSettings)


def _train(arguments: Arguments) -> Shown:
    """Train a tagger, and show its scores on dev."""
    record = call(embedtool.train_tagger, arguments, TaggerSettings).record
    return record, f"On dev, {score_tables(record['dev'])}"


def _predict_arguments(parser: Parser) -> None:
    add_predicting(parser, "raw text, column files or a brat folder")
    parser.add_argument(
        "--format", choices=OUTPUT_FORMATS, help="default: by OUT's suffix, or else the input"
    )
    parser.add_argument("--input-format", choices=INPUT_FORMATS, help="default: told from the first file")
    parser.add_argument("--contextual", metavar="NAME_OR_DIR", help="the model's encoder, if it has moved")
    parser.add_argument("--links", metavar="MODEL", help="a model of `pairs train`, to link the components")


def _predict(arguments: Arguments) -> Shown:
    """Tag raw text or column files."""
    check_predicting(arguments)
    tagger = call(embedtool.Tagger.load, arguments, path=arguments.model)
    return call(embedtool.predict_tags, arguments, TagFileSettings, model=tagger), ""


def _score(arguments: Arguments) -> Shown:
    """Score predicted tags, components and relations."""
    scores = call(embedtool.score_tags, arguments, TagFileSettings)
    return scores, score_tables(scores)


def _compare_arguments(parser: Parser) -> None:
    add_training(parser, _DATA)
    parser.add_argument("--test", nargs="+", help="data that is scored, and never selects")
    text = f"each {_VECTORS} (default: all stages)"
    parser.add_argument("--vectors", nargs="+", action="extend", type=comma_separated, help=text)
    text = "try these values; may be repeated"
    parser.add_argument("--vary", action="append", default=[], metavar="SETTING=A,B", help=text)
    add_count(parser, "--seeds", 3, "runs of each setting")
    add_count(parser, "--search", 0, "random draws of hidden size, dropout and batch size")
    add_output(parser, "DIR", "default: tagger-comparison", default="tagger-comparison")
    add_settings(parser, TaggerSettings)


def _varied(entries: list[str]) -> dict[str, list[Any]]:
    known, varied = {setting.name: setting for setting in fields(TaggerSettings)}, dict[str, list[Any]]()
    for entry in entries:
        name, _, values = entry.partition("=")
        if (setting := known.get(name.strip().replace("-", "_"))) is None:
            raise EmbedtoolError(f"--vary needs SETTING=A,B, such as attention=none,word, not {entry!r}.")
        varied.setdefault(setting.name, []).extend(
            value_from_text(setting, v) for v in comma_separated(values)
        )
    return varied


def _compare(arguments: Arguments) -> Shown:
    """Compare vectors or settings over several seeds. The same command resumes after a stop."""
    vectors = arguments.vectors and [name for names in arguments.vectors for name in names]
    vary = _varied(arguments.vary)
    summary = call(embedtool.compare_taggers, arguments, TaggerSettings, vectors=vectors, vary=vary)
    return summary, comparison_table(summary)
