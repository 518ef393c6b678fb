"""Train and use a tagger of argument components, entities or parts of speech."""

import argparse
from dataclasses import fields
from typing import Any

import embedtool
from embedtool.cli.common import TAG_FILES, add_actions, add_run, add_settings, run_action, settings_from
from embedtool.errors import EmbedtoolError
from embedtool.settings.options import comma_separated, value_from_text
from embedtool.settings.tasks import INPUT_FORMATS, OUTPUT_FORMATS, TagFileSettings, TaggerSettings
from embedtool.tagger.render import comparison_table, score_tables

run = run_action
_VECTORS = "a stage, a file, random or none"


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(
        parser,
        train=(_train_arguments, _train),
        predict=(_predict_arguments, _predict),
        score=(_score_arguments, _score),
        compare=(_compare_arguments, _compare),
    )


def _add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", nargs="+", metavar="TRAIN", help="column files, CoNLL-U or a brat folder")
    parser.add_argument("--dev", nargs="+", help="data for early stopping (default: a tenth of TRAIN)")
    add_run(parser)
    add_settings(parser, TaggerSettings)


def _train_arguments(parser: argparse.ArgumentParser) -> None:
    _add_training(parser)
    parser.add_argument("--vectors", help=f"{_VECTORS} (default: the run's last stage)")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model's file")


def _train(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Train a tagger, and show its scores on dev."""
    tagger = embedtool.train_tagger(
        arguments.train,
        settings_from(TaggerSettings, arguments),
        dev=arguments.dev,
        vectors=arguments.vectors,
        output=arguments.output,
        run=arguments.run,
    )
    return tagger.record, f"On dev, {score_tables(tagger.record['dev'])}"


def _predict_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("input", nargs="+", metavar="INPUT", help="raw text, column files or a brat folder")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or a folder for brat")
    parser.add_argument(
        "--format", choices=OUTPUT_FORMATS, help="default: by the suffix of OUT, or else the input's layout"
    )
    parser.add_argument("--input-format", choices=INPUT_FORMATS, help="default: told from the first file")
    parser.add_argument("--contextual", metavar="NAME_OR_DIR", help="the model's encoder, if it has moved")
    parser.add_argument(
        "--links", metavar="MODEL", help="a model of `pairs train`, which links the components"
    )
    add_settings(parser, TaggerSettings, (*TAG_FILES, "threads", "device"))


def _predict(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Tag raw text or column files."""
    device = getattr(arguments, "device", "cpu")
    written = embedtool.predict_tags(
        embedtool.Tagger.load(arguments.model, device=device, contextual=arguments.contextual),
        arguments.input,
        settings_from(TagFileSettings, arguments),
        output=arguments.output,
        format=arguments.format,
        input_format=arguments.input_format,
        links=arguments.links,
    )
    return written, ""


def _score_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help="a column file or a brat folder")
    parser.add_argument("predicted", metavar="PREDICTED", help="the same tokens, with predicted labels")
    add_settings(parser, TagFileSettings, TAG_FILES)


def _score(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Score predicted tags, components and relations."""
    scores = embedtool.score_tags(
        arguments.gold, arguments.predicted, settings_from(TagFileSettings, arguments)
    )
    return scores, score_tables(scores)


def _compare_arguments(parser: argparse.ArgumentParser) -> None:
    _add_training(parser)
    parser.add_argument("--test", nargs="+", help="data that is scored, and never selects")
    parser.add_argument(
        "--vectors",
        nargs="+",
        action="extend",
        type=comma_separated,
        help=f"each {_VECTORS} (default: all stages)",
    )
    parser.add_argument(
        "--vary", action="append", default=[], metavar="SETTING=A,B", help="try these values; may be repeated"
    )
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="runs of each setting (default: 3)")
    parser.add_argument(
        "--search",
        type=int,
        default=0,
        metavar="N",
        help="random draws of hidden size, dropout and batch size",
    )
    parser.add_argument(
        "-o", "--output", default="tagger-comparison", metavar="DIR", help="default: tagger-comparison"
    )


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


def _compare(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Compare vectors or settings over several seeds. The same command resumes after a stop."""
    summary = embedtool.compare_taggers(
        arguments.train,
        settings_from(TaggerSettings, arguments),
        output=arguments.output,
        dev=arguments.dev,
        test=arguments.test,
        vectors=arguments.vectors and [name for names in arguments.vectors for name in names],
        vary=_varied(arguments.vary),
        seeds=arguments.seeds,
        search=arguments.search,
        run=arguments.run,
    )
    return summary, comparison_table(summary)
