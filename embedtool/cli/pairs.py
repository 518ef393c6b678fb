"""Train and use a ranker of emotion-cause pairs, or of links between argument components."""

import argparse
from typing import Any

import embedtool
from embedtool.cli.common import TAG_FILES, add_actions, add_run, add_settings, run_action, settings_from
from embedtool.pairs.render import crossval_table, score_table
from embedtool.settings.tasks import EXTRACTION, PairSettings, TagFileSettings

run = run_action
_DATA = "ECPE files, JSON Lines, or essays as column files or brat"


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(
        parser,
        train=(_train_arguments, _train),
        predict=(_predict_arguments, _predict),
        score=(_score_arguments, _score),
        crossval=(_crossval_arguments, _crossval),
    )


def _add_lexicon(parser: argparse.ArgumentParser) -> None:
    text = "sentiment words, one a line, in place of the emotion head"
    parser.add_argument("--lexicon", metavar="FILE", default=argparse.SUPPRESS, help=text)


def _train_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("train", nargs="+", metavar="TRAIN", help=_DATA)
    parser.add_argument("--dev", nargs="+", help="data for early stopping (default: a tenth of TRAIN)")
    parser.add_argument("--vectors", help="a stage, a file or random (default: the run's last stage)")
    parser.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model's file")
    add_run(parser)
    _add_lexicon(parser)
    add_settings(parser, PairSettings)


def _train(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Train a ranker, and show its scores on dev."""
    ranker = embedtool.train_pairs(
        arguments.train,
        settings_from(PairSettings, arguments),
        dev=arguments.dev,
        vectors=arguments.vectors,
        output=arguments.output,
        run=arguments.run,
    )
    return ranker.record, f"On dev, {score_table(ranker.record['dev'])}"


def _predict_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("input", nargs="+", metavar="INPUT", help=_DATA)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a file, or a folder for brat")
    _add_lexicon(parser)
    add_settings(parser, PairSettings, (*TAG_FILES, *EXTRACTION, "threads", "device"))


def _predict(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Find the pairs of clauses, or link the components that essays already mark."""
    written = embedtool.predict_pairs(
        embedtool.PairRanker.load(arguments.model, device=getattr(arguments, "device", "cpu")),
        arguments.input,
        settings_from(TagFileSettings, arguments),
        output=arguments.output,
        **{name: getattr(arguments, name, None) for name in EXTRACTION},
    )
    return written, ""


def _score_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help=_DATA)
    parser.add_argument("predicted", metavar="PREDICTED", help="the same documents, with predicted pairs")
    add_settings(parser, TagFileSettings, TAG_FILES)


def _score(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Score predicted pairs or links."""
    scores = embedtool.score_pairs(
        arguments.gold, arguments.predicted, settings_from(TagFileSettings, arguments)
    )
    return scores, score_table(scores)


def _fold_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def _crossval_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="+",
        metavar="DATA",
        help="a folder of foldN_train and foldN_test files, or data to split",
    )
    parser.add_argument("--folds", type=int, default=10, metavar="N", help="to split into (default: 10)")
    parser.add_argument(
        "--only", type=_fold_numbers, default=(), metavar="N,...", help="run just these folds"
    )
    parser.add_argument(
        "--vectors", help="a stage, a file or random (default: word2vec on each fold's training text)"
    )
    parser.add_argument(
        "-o", "--output", default="pairs-crossval", metavar="DIR", help="default: pairs-crossval"
    )
    add_run(parser)
    _add_lexicon(parser)
    add_settings(parser, PairSettings)


def _crossval(arguments: argparse.Namespace) -> tuple[dict[str, Any], str]:
    """Cross-validate. The same command resumes after a stop."""
    summary = embedtool.crossval_pairs(
        arguments.data,
        settings_from(PairSettings, arguments),
        output=arguments.output,
        vectors=arguments.vectors,
        folds=arguments.folds,
        only=arguments.only,
        run=arguments.run,
    )
    return summary, crossval_table(summary)
