"""Refine vectors over dependency parses."""

import argparse
import signal
from typing import NoReturn

import embedtool
from embedtool.cli.calls import Arguments, Shown, call, run_stage, settings_from
from embedtool.cli.flags import Parser, add_preset, add_settings, add_stage_output
from embedtool.graphs.syngcn.distributed.launch import launched_leader, launched_ranks, lost_rank
from embedtool.settings.stages import ParseSettings, SynGCNSettings


def configure(parser: Parser) -> None:
    parser.add_argument(
        "--parses",
        nargs="*",
        action="extend",
        metavar="PATH",
        help="CoNLL-U files or folders (with none: the run's parses, made from its corpus if need be)",
    )
    parser.add_argument("--init", metavar="VECTORS", help="a stage, a file or random (default: word2vec)")
    parser.add_argument(
        "--distributed",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="under torchrun, train one model on all ranks (default: on)",
    )
    add_preset(parser)
    add_stage_output(parser)
    add_settings(parser, SynGCNSettings)
    add_settings(parser, ParseSettings, title="parsing, if the run has no parses")


def run(arguments: Arguments) -> Shown:
    if not (arguments.distributed and launched_ranks() > 1):
        return _run(arguments, leads=True)
    signal.signal(signal.SIGTERM, _stopped)  # which torchrun sends to the others when a rank dies
    try:
        return _run(arguments, launched_leader())
    finally:  # a rank that has noticed the death itself would else be stopped as it reports it
        signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _run(arguments: Arguments, leads: bool) -> Shown:
    parsing = settings_from(ParseSettings, arguments)
    if not leads:
        call(embedtool.train_syngcn, arguments, SynGCNSettings, parsing=parsing)
        return None, ""
    inputs = arguments.parses, parsing.treebank, parsing.model
    return run_stage("syngcn", arguments, embedtool.train_syngcn, SynGCNSettings, inputs, parsing=parsing)


def _stopped(*_: object) -> NoReturn:
    # A second signal would cut the message off. SIGKILL follows anyway.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise lost_rank("was stopped")
