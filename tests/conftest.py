import fcntl
import gc
import json
import os
import socket
import string
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import toy_conllu, toy_text, write
from hypothesis import settings

from embedtool.cli import main
from embedtool.graphs.parsing import worker
from embedtool.io.files import write_text

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

os.environ.setdefault("LOKY_MAX_CPU_COUNT", "1")  # pytest fills the cores, so a test of threads names them
gc.set_threshold(100_000)  # with torch and its kin loaded, a full collection takes a second

_MIRROR = os.environ.get("EMBEDTOOL_DATA")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("EMBEDTOOL_DATA", raising=False)
    monkeypatch.setenv("EMBEDTOOL_CACHE", str(tmp_path / ".cache"))


@pytest.fixture
def mirror():
    if not _MIRROR:
        pytest.skip("needs a mirror of the benchmarks in EMBEDTOOL_DATA")
    return _MIRROR


@pytest.fixture
def cli(capsys):
    """Runs a command, given as one string and any further arguments, and checks its exit status."""

    def run(command, *arguments, status=0):
        capsys.readouterr()
        outcome = Outcome(main([*command.split(), *map(str, arguments)]), *capsys.readouterr())
        assert outcome.status == status, outcome.err
        return outcome

    return run


@pytest.fixture
def text():
    return write("toy.txt", toy_text(1500))


@pytest.fixture
def parses():
    return write("toy.conllu", toy_conllu(1500))


@pytest.fixture
def plain_report(monkeypatch):
    """Drawing the report's charts takes longer than the rest of a toy build."""

    def write_report(path, *_):
        write_text(path, "<!doctype html><title>embedtool report</title>")

    monkeypatch.setattr("embedtool.eval.report.page.write_report", write_report)


@pytest.fixture
def trained(cli, text, parses):
    """The default run folder, with all three stages."""
    cli("word2vec toy.txt -C 16 --sample 0")
    cli("syngcn --parses toy.conllu --sample 0 --epochs 2")
    cli("semgcn --epochs 2")
    return Path("embedtool-run")


@pytest.fixture(autouse=True)
def _parsers_in_this_process(request, monkeypatch):
    """A new process takes seconds to import Stanza or spaCy, so only the tests of `processes` start any."""
    if "processes" not in request.keywords:
        worker._teacher.cache_clear()
        worker._parser.cache_clear()
        monkeypatch.setattr(worker, "_worker_pool", lambda size: worker.thread_pool(1))


@pytest.fixture(scope="session")
def stanza_model(tmp_path_factory):
    """It is trained once for all of pytest's processes."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "stanza"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "models/resources.json").exists():
            from tiny_stanza import train_pipeline

            train_pipeline(folder)
    return folder / "models"


@pytest.fixture(scope="session")
def _spacy_model():
    pytest.importorskip(
        "en_core_web_sm", reason="needs spaCy's model: python -m spacy download en_core_web_sm"
    )


@pytest.fixture(params=["fast", "stanza", "spacy"])
def parser_flags(request):
    if request.param == "fast":
        return []
    if request.param == "spacy":
        request.getfixturevalue("_spacy_model")
        return ["--parser", "spacy"]
    return ["--model", str(request.getfixturevalue("stanza_model"))]


@pytest.fixture
def bert():
    """A tiny untrained BERT whose pieces are letters, with a window of 30."""
    transformers = pytest.importorskip("transformers", reason="needs the contextual extra")
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained("bert")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=32, **sizes)
    transformers.BertModel(config).save_pretrained("bert")
    return "bert"


@pytest.fixture
def closed_port():
    """A loopback port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
