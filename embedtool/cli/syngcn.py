"""Refine vectors over dependency parses."""

import argparse
import signal
from functools import partial
from typing import NoReturn

import embedtool
from embedtool.cli.common import add_preset, add_settings, add_stage_output, run_stage, settings_from
from embedtool.graphs.syngcn.distributed.launch import launched_leader, launched_ranks, lost_rank
from embedtool.settings.stages import ParseSettings, SynGCNSettings


def configure(parser: argparse.ArgumentParser) -> None:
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


def run(arguments: argparse.Namespace) -> None:
    settings, parsing = settings_from(SynGCNSettings, arguments), settings_from(ParseSettings, arguments)
    is_shared = arguments.distributed and launched_ranks() > 1
    train = partial(
        embedtool.train_syngcn,
        arguments.parses or None,
        settings,
        init=arguments.init,
        run=arguments.run,
        parsing=parsing,
        distributed=is_shared,
    )
    if is_shared:
        signal.signal(signal.SIGTERM, _stopped)  # which torchrun sends to the others when a rank dies
    if is_shared and not launched_leader():
        train()
    else:
        run_stage("syngcn", arguments, train)


def _stopped(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise lost_rank("was stopped")
