"""The manual's examples run as they are printed, and its links lead somewhere."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from essays import essays, write_columns
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from helpers import ROOT, toy_text, write
from stories import stories, write_ecpe

import embedtool
from embedtool import Run, Vectors, __version__
from embedtool.cli import build_parser

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
STAGES = ["word2vec", "syngcn", "semgcn"]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^(embedtool .*)", re.M)
INSTALLING = re.compile(r"^(make|source|pip|git|test -d rfcs) .*\n", re.M)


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
            if language != "sh":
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


def test_the_readme_the_tutorial_and_the_how_tos(follow, news):
    """News stories with some of Rust's terms stand in for the RFCs, which would have to be downloaded."""
    for library in ("spacy", "faiss", "sentence_transformers"):
        pytest.importorskip(library, reason=f"needs {library}")
    terms = "The borrow checker knows each lifetime, trait, struct and enum of a crate or package in Cargo"
    for number, story in enumerate(news.read_text().splitlines()[:40]):
        name = f"{number:04}-story" if number else "0141-lifetime-elision"
        write(f"rfcs/text/{name}.md", f"# Story\n\n{story} {terms} {number}.\n")
    write(
        "rfcs/text/0141-lifetime-elision.md",
        "# Elision\n\nLifetimes are elided if undefined behavior (UB).\n",
    )
    assert "1. 0141-lifetime-elision.md" in follow("README.md")
    assert list(Run().stages()) == STAGES
    assert "(2, 256)" in follow("docs/tutorial.md")
    assert Path("synonyms.txt").read_text().startswith("# Synonyms")
    assert "rated.csv" in follow("docs/terms.md")
    assert "trait" in KeyedVectors.load_word2vec_format("vectors.bin", binary=True)
    assert "['0141-lifetime-elision.md', " in follow("docs/search.md")
    follow("docs/synonyms.md")
    assert "crate, package" in Path("synonyms.txt").read_text()
    assert re.search(r"\['tools'\].*TF-IDF", follow("docs/classifying.md"), re.S)
    assert "1. frobnicator.md" in follow("docs/growing.md")


def test_the_papers_and_the_pair_ranker(follow):
    write("corpus.txt", toy_text(200))
    for name in ("train", "dev", "test"):
        write_columns(f"{name}.dat", essays(4))
        write_ecpe(f"fold1_{name}.txt", stories(12))
    assert "simlex" in follow("docs/papers.md")
    assert Run("paper-run").vectors("semgcn").dim == 300
    assert Path("predicted.dat").is_file()
    follow("docs/pairs.md")
    assert Path("predicted.txt").is_file()


def test_the_examples_for_clusters_are_commands():
    page = (ROOT / "docs/scaling.md").read_text()
    lines = re.findall(r"(?:^|-m -- )embedtool (.*)", "".join(code for _, code in BLOCK.findall(page)), re.M)
    assert len(lines) > 4
    assert all(build_parser().parse_args(shlex.split(line, comments=True)).command for line in lines)


def test_the_manual_is_short():
    assert sum(len(page.read_text().split()) for page in PAGES if page.name != "CHANGELOG.md") <= 24_000


def test_builds_help_is_short_and_help_all_has_every_flag(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = {}
    for flag in ("--help", "--help-all"):
        with pytest.raises(SystemExit):
            build_parser().parse_args(["build", flag])
        shown[flag] = capsys.readouterr().out
    assert len(shown["--help"].splitlines()) <= 70
    assert shown["--help"].count("  embedtool build ") == 2
    assert ["--syngcn-epochs" in each for each in shown.values()] == [False, True]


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
