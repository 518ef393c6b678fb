import configparser
import subprocess
import sys
from collections import Counter

from helpers import ROOT

import embedtool


def test_setup_cfg_lists_every_package():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    folders = {
        path.parent.relative_to(ROOT)
        for top in ("embedtool", "eval", "graphs")
        for path in (ROOT / top).rglob("*.py")
    }
    expected = {
        ".".join(("embedtool", *folder.parts[folder.parts[0] == "embedtool" :])) for folder in folders
    }
    assert set(config["options"]["packages"].split()) == expected


def test_no_folder_is_crowded():
    for top in ("embedtool", "eval", "graphs"):
        folders = Counter(
            path.parent for path in (ROOT / top).rglob("*.*") if "__pycache__" not in path.parts
        )
        assert [folder for folder, files in folders.items() if files > 15] == []
    assert len(list((ROOT / "embedtool").glob("[!_]*.py"))) <= 5


def test_every_public_name_exists():
    assert [getattr(embedtool, name).__name__ for name in embedtool.__all__] == embedtool.__all__


def test_help_imports_no_numerical_library():
    code = "import sys, embedtool.cli; embedtool.cli.build_parser().format_help(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "numba", "torch", "gensim", "nltk", "stanza"} & set(modules)


def test_native_windows_gets_a_message():
    code = """
import sys, argparse, rich_argparse, shutil, subprocess, tempfile
sys.platform = "win32"
sys.modules.update(fcntl=None, resource=None)
from embedtool.cli import main
sys.exit(main(["demo"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("error: embedtool does not run on native Windows")
