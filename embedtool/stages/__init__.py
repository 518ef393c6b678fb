"""The stages. Each is a module of its name in `STAGES`, which declares it as `STAGE`."""

from importlib import import_module

from embedtool.runs.stage import Stage


def stage_named(name: str) -> Stage:
    stage: Stage = import_module(f"{__name__}.{name}").STAGE
    return stage
