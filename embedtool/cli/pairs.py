"""Train and use a ranker of emotion-cause pairs, or of links between argument components."""

import argparse
from functools import partial

import embedtool
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import Parser, add_actions, add_count, add_output, add_run, add_settings
from embedtool.cli.tagger import add_predicting, add_scoring, add_training, check_predicting
from embedtool.pairs.render import crossval_table, score_table
from embedtool.settings.tasks import EXTRACTION, PairSettings, TagFileSettings

_DATA = "ECPE files, JSON Lines, or essays as column files or brat"


def configure(parser: Parser) -> None:
    add_actions(
        parser,
        train=(_train_arguments, _train),
        predict=(_predict_arguments, _predict),
        score=(partial(add_scoring, data=_DATA), _score),
        crossval=(_crossval_arguments, _crossval),
    )


def _add_settings(parser: Parser, only: tuple[str, ...] | None = None) -> None:
    text = "sentiment words, one a line, in place of the emotion head"
    parser.add_argument("--lexicon", metavar="FILE", default=argparse.SUPPRESS, help=text)
    add_settings(parser, PairSettings, only)


def _train_arguments(parser: Parser) -> None:
    add_training(parser, _DATA)
    parser.add_argument("--vectors", help="a stage, a file or random (default: the run's last stage)")
    add_output(parser, "MODEL", "the model's file", required=True)
    _add_settings(parser)


def _train(arguments: Arguments) -> Shown:
    """Train a ranker, and show its scores on dev."""
    record = call(embedtool.train_pairs, arguments, PairSettings).record
    return record, f"On dev, {score_table(record['dev'])}"


def _predict_arguments(parser: Parser) -> None:
    add_predicting(parser, _DATA)
    _add_settings(parser, EXTRACTION)


def _predict(arguments: Arguments) -> Shown:
    """Find the pairs of clauses, or link the components that essays already mark."""
    check_predicting(arguments)
    ranker = call(embedtool.PairRanker.load, arguments, path=arguments.model)
    return call(embedtool.predict_pairs, arguments, TagFileSettings, model=ranker), ""


def _score(arguments: Arguments) -> Shown:
    """Score predicted pairs or links."""
    scores = call(embedtool.score_pairs, arguments, TagFileSettings)
    return scores, score_table(scores)


def _fold_numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def _crossval_arguments(parser: Parser) -> None:
    text = "a folder of foldN_train and foldN_test files, or data to split"
    parser.add_argument("data", nargs="+", metavar="DATA", help=text)
    add_count(parser, "--folds", 10, "to split into")
    parser.add_argument(
        "--only", type=_fold_numbers, default=(), metavar="N,...", help="run just these folds"
    )
    text = "a stage, a file or random (default: word2vec on each fold's training text)"
    parser.add_argument("--vectors", help=text)
    add_output(parser, "DIR", "default: pairs-crossval", default="pairs-crossval")
    add_run(parser)
    _add_settings(parser)


def _crossval(arguments: Arguments) -> Shown:
    """Cross-validate. The same command resumes after a stop."""
    summary = call(embedtool.crossval_pairs, arguments, PairSettings)
    return summary, crossval_table(summary)
