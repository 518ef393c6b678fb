"""The manual's examples run as they are printed, and its links lead somewhere."""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import ROOT, write

import embedtool
from embedtool import Run, Vectors, __version__

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
STAGES = ["word2vec", "syngcn", "semgcn"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(embedtool .*)", re.M)
INSTALLING = re.compile(r"^(make|source|pip) .*\n", re.M)


@pytest.fixture
def follow(cli, capsys, monkeypatch):
    """Runs a page's blocks in order, less the lines that install, and returns what they print.

    embedtool's commands run in this process, since a new one takes seconds to start.
    """
    monkeypatch.setattr("embedtool.graphs.syngcn.epochs._FEWEST_BATCHES", 10)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(page):
        printed = ""
        for language, code in BLOCK.findall((ROOT / page).read_text()):
            if language == "python":
                exec(code, {})
                printed += capsys.readouterr().out
                continue
            for part in COMMAND.split(INSTALLING.sub("", code.replace("\\\n", ""))):
                if part.startswith("embedtool"):
                    printed += cli("", *shlex.split(part, comments=True)[1:]).out
                elif part.strip():
                    printed += subprocess.check_output(["bash", "-ec", part], env=env, text=True)
        return printed

    return run


def test_the_command_is_installed():
    shown = subprocess.check_output([Path(sys.executable).with_name("embedtool"), "--version"], text=True)
    assert shown.split() == ["embedtool", __version__]


@pytest.fixture
def news():
    stories = Path(datapath("lee_background.cor")).read_text().splitlines(keepends=True)
    return write("corpus.txt", "".join(stories[:100]))


@pytest.mark.usefixtures("news")
def test_the_readme(follow):
    assert "simlex" in follow("README.md")
    assert list(Run().stages()) == STAGES
    assert Path("embedtool-run/report.html").is_file()
    assert Vectors.load("vectors.txt.gz").words == Run().vectors("semgcn").words


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_says_which_python_it_needs(tmp_path):
    command = ["make", "demo", "PYTHON=false", f"VENV={tmp_path / 'env'}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "needs Python 3.11, 3.12 or 3.13" in done.stderr


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_readmes_two_commands_run_the_demo_and_the_tests():
    commands = re.findall(r"^make .*", (ROOT / "README.md").read_text(), re.M)
    plans = [
        subprocess.check_output([*shlex.split(line, comments=True), "-n"], cwd=ROOT) for line in commands
    ]
    assert [b"embedtool demo" in plans[0], b"pytest" in plans[1]] == [True, True]


def test_the_tutorial(follow):
    pytest.importorskip("spacy", reason="needs the spacy extra")
    printed = follow("docs/tutorial.md")
    assert all(part in printed for part in ("(100,) [(", "police OR ", "['sport']", "torch.Size([1, 100])"))
    assert list(Run().stages()) == list(Run("second-run").stages()) == STAGES
    assert "troops" in KeyedVectors.load_word2vec_format("vectors.bin", binary=True)
    assert "my-pairs" in Path("report.html").read_text()
    scores = json.loads(Path("second-run/scores.json").read_text())["results"]
    assert [(row["covered"], row["graph_share"]) for row in scores if row["vectors"] == "semgcn"] == [(8, 0)]


@pytest.mark.usefixtures("news")
def test_coming_from_gensim(follow):
    assert follow("docs/gensim.md").count("('") == 3
    assert Vectors.load("vectors.bin").words == KeyedVectors.load("vectors.kv").index_to_key


def test_the_first_python_example_has_three_lines(news, capsys):
    code = BLOCK.search((ROOT / "docs/api.md").read_text())[2]
    exec(code, {"texts": news.read_text().splitlines()})
    assert (len(list(filter(None, code.splitlines()))), capsys.readouterr().out.count("('")) == (3, 3)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", BLOCK.sub("", target.read_text()), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("name", [name for name in embedtool.__all__ if name.islower()])
def test_each_parameter_of_a_function_is_described(name):
    page, parameters = (
        (ROOT / "docs/api.md").read_text(),
        inspect.signature(getattr(embedtool, name)).parameters,
    )
    signature, text = re.search(rf"^### `{name}\((.*?)\)`(.*?)^#", page, re.M | re.S).groups()
    assert re.findall(r"\w+", signature) == list(parameters)
    described = re.findall(r"\w+", " ".join(re.findall(r"^- (`.*?`):", text, re.M)))
    assert set(described) == set(parameters) - {
        "run",
        "settings",
        "changes",
        "encoding",
        "ignore_header_count",
    }


def test_every_table_of_the_results_can_be_asked_for():
    done = subprocess.run(
        [sys.executable, ROOT / "docs/reproduce.py"], capture_output=True, text=True, check=False
    )
    names, page = done.stderr.partition(": ")[2].split(), (ROOT / "docs/results.md").read_text()
    assert len(names) > 10
    assert [name for name in names if f"`{name}`" not in page.partition("## Reproducing")[0]] == []
