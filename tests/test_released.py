"""What the latest release documented stays. `released/` lists its names, parameters and flags."""

import argparse
import inspect
import json
from functools import cache, reduce

import pytest
from helpers import ROOT

import embedtool
from embedtool.cli import build_parser

RELEASES = [json.loads(path.read_text()) for path in sorted((ROOT / "tests/released").glob("*.json"))]
ENTRIES = [entry for release in RELEASES for entry in release.items()]


@cache
def command(*words):
    if not words:
        return build_parser()
    [actions] = [
        each for each in command(*words[:-1])._actions if isinstance(each, argparse._SubParsersAction)
    ]
    return actions.choices[words[-1]]


@pytest.mark.parametrize(("name", "flags"), [entry for entry in ENTRIES if " " in entry[0]])
def test_a_command_keeps_its_flags(name, flags):
    assert set(flags) <= set(command(*name.split()[1:])._option_string_actions)


@pytest.mark.parametrize(("name", "released"), [entry for entry in ENTRIES if " " not in entry[0]])
def test_a_name_keeps_its_parameters(name, released):
    assert name.split(".")[0] in embedtool.__all__
    value = reduce(getattr, name.split("."), embedtool)
    if not callable(value) or name.endswith("Error"):
        assert released == []
        return
    parameters = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
    assert set(released) <= {each.name for each in parameters}
    by_position = [each.name for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    assert by_position[: len(released)] == released[: len(by_position)]
    added = [each for each in parameters if each.name not in released and each.kind != each.VAR_KEYWORD]
    assert all(each.default is not each.empty for each in added)
