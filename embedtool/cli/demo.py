"""Run every stage offline on a small sample of Wikipedia."""

import argparse

import embedtool
from embedtool.cli.build import show
from embedtool.cli.common import add_run, add_settings, flags_of
from embedtool.settings.stages import DEMO_RUN, CommonSettings


def configure(parser: argparse.ArgumentParser) -> None:
    add_run(parser, DEMO_RUN)
    add_settings(parser, CommonSettings, ("seed", "threads"))


def run(arguments: argparse.Namespace) -> None:
    show(embedtool.demo(run=arguments.run, **flags_of(CommonSettings, arguments)), arguments.json)
