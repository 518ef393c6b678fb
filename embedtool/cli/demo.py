"""Run every stage offline on a small sample of Wikipedia."""

import embedtool
from embedtool.cli.build import show
from embedtool.cli.calls import Arguments, Shown, call
from embedtool.cli.flags import Parser, add_run, add_settings
from embedtool.settings.stages import DEMO_RUN, CommonSettings


def configure(parser: Parser) -> None:
    add_run(parser, DEMO_RUN)
    add_settings(parser, CommonSettings, ("seed", "threads"))


def run(arguments: Arguments) -> Shown:
    return show(call(embedtool.demo, arguments), arguments)
