"""Which files of a folder or an archive are read, and what their documents are called."""

import io
import json
import shutil
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import random_vectors, write

from embedtool import Corpus, EmbedtoolError

READ = {
    "a.md": "# Cat\n\nA dog.",
    "guide/b.html": "<p>A fox</p>",
    "guide/c.txt": "A cat\nA dog",
    "rows.csv": "id,text\nx7,A cat\n,A dog\n",
    "rows.jsonl": '{"_id": 5, "key": "=1+\\n1", "text": "A fox"}',
    "wiki_00": '<doc id="31" title="T">\nA cat\n</doc>\n',
}
IDS = ["a.md", "guide/b.html", "guide/c.txt", "x7", "rows.csv:3", "5", "31"]
SKIPPED = {
    "pic.png": b"\x89PNG\0\xff",
    "pic.svg": "<svg>gone</svg>",
    "paper.pdf": b"%PDF\xff",
    "guide/make.py": "gone = 1",
    "config.json": '{\n "gone": 1\n}',
    "figures.csv": "year,gone\n1,2\n",
    "program": b"\x7fELF\0",
    "sample.zip": b"PK",
    **dict.fromkeys(["Makefile", "requirements.txt", "node_modules/x/a.md", "__MACOSX/a.txt"], "gone"),
}


@pytest.fixture
def docs(monkeypatch):
    monkeypatch.setattr("embedtool.corpus.reading.text.judged_language", lambda *_: "en")  # its model is slow
    for name, content in {**READ, **SKIPPED, ".git/a.txt": "gone"}.items():
        write(f"docs/{name}", content)
    return Path("docs")


def ids(paths, **settings):
    return [name for name, _ in Corpus(paths, **settings).documents()]


def test_a_folder_gives_its_text_and_says_what_it_skipped(docs, cli):
    shown = cli("word2vec docs --min-count 1 --epochs 1 -C 4 -o docs/out.txt").err
    [line] = [line for line in shown.splitlines() if "skipping" in line]
    assert all(part in line for part in ("Markdown (1)", "skipping 12 files", "pdftotext", "--text-field"))
    assert set(Corpus(docs).counts()) == {"A", "Cat", "cat", "dog", "fox"}
    assert ids(docs) == IDS


def test_ids_and_the_digest_do_not_depend_on_where_the_folder_is(docs):
    moved = shutil.copytree(docs, Path("else/where").resolve())
    assert (ids(moved), Corpus(moved).digest) == (IDS, Corpus(docs).digest)
    assert ids(["docs/a.md", "else/where/a.md"]) == ["docs/a.md", "else/where/a.md"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"include": "*.md,*.py"}, ["a.md", "guide/make.py"]),
        ({"include": "guide/**"}, ["guide/b.html", "guide/c.txt"]),
        ({"include": "docs/guide", "exclude": "*.txt"}, ["guide/b.html"]),
        ({"exclude": ["guide", "rows.*", "wiki*"]}, ["a.md"]),
        ({"include": "*.jsonl", "id_field": "key"}, ["=1+\n1"]),
    ],
)
def test_globs_and_the_field_of_the_id(docs, settings, expected):
    assert ids(docs, **settings) == expected


@pytest.mark.parametrize(
    ("path", "settings", "cause"),
    [
        ("docs/pic.png", {}, "a picture"),
        ("docs/paper.pdf", {}, "pdftotext"),
        ("docs/figures.csv", {}, "--text-field"),
        ("docs/sample.zip", {}, "cannot be unpacked"),
        ("docs/rows.csv", {"id_field": "key"}, "no field 'key'"),
        ("docs", {"include": "*.rst"}, r"no text.* outside --include \*.rst"),
        ("docs", {"include": "fig*"}, "--text-field"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(docs, path, settings, cause):
    with pytest.raises(EmbedtoolError, match=cause):
        Corpus(path, **settings)


def test_a_named_file_is_never_skipped(docs):
    assert ids("docs/guide/make.py", exclude="*.py") == ["make.py"]


@pytest.mark.parametrize("format", ["zip", "gztar"])
def test_an_archive_is_read_as_its_folder(docs, format):
    path = Path(shutil.make_archive("packed", format, docs))
    assert Corpus(path).counts() == Corpus(docs).counts()
    assert ids(path, include="*.md,*.csv") == [f"{path.name}/a.md", "x7", f"{path.name}/rows.csv:3"]
    write("docs/a.md", b"caf\xe9")
    with pytest.raises(EmbedtoolError, match=rf"{path.name}/a\.md, line 1"):
        Corpus(shutil.make_archive("packed", format, docs))


def test_an_archive_writes_nothing_outside_and_follows_no_link(tmp_path):
    with tarfile.open("a.tar", "w") as tar:
        for name in ("a.txt", f"../..{tmp_path}/out.txt"):
            (member := tarfile.TarInfo(name)).size = 3
            tar.addfile(member, io.BytesIO(b"cat"))
        link = tarfile.TarInfo("b.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path / "secret", "gone"))
        tar.addfile(link)
    assert Corpus("a.tar", lang="en").counts() == {"cat": 1}
    assert not Path("out.txt").exists()


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.tar.gz"])
def test_an_archive_that_expands_too_far_is_refused(monkeypatch, name):
    monkeypatch.setattr("embedtool.io.archives.SMALL_ARCHIVE", 1000)
    text = write("a.txt", "a " * 500_000)
    with (
        tarfile.open(name, "w:gz")
        if "tar" in name
        else zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as file
    ):
        file.add(text) if "tar" in name else file.write(text)
    with pytest.raises(EmbedtoolError, match="over 200 times"):
        Corpus(name)


def test_embed_gives_a_row_and_an_id_for_each_document(docs, cli):
    (vectors := random_vectors(["a", "cat", "dog", "fox"])).save("v.npz")
    texts = ["cat a dog", "a fox", "a cat a dog", "a cat", "a dog", "a fox", "a cat"]
    for _ in range(2):  # its outputs are in the folder
        assert (
            cli("embed docs --per file --vectors v.npz -o docs/o.npy --json").json["ids"] == "docs/o.ids.json"
        )
        assert json.loads(Path("docs/o.ids.json").read_text())["ids"] == IDS
        np.testing.assert_allclose(np.load("docs/o.npy"), vectors.embed(texts), atol=1e-6)
    cli("embed docs --include guide --vectors v.npz -o o.npy")
    assert json.loads(Path("o.ids.json").read_text())["ids"] == [
        "guide/b.html",
        "guide/c.txt:1",
        "guide/c.txt:2",
    ]


def test_the_ids_replace_no_file_of_the_users(docs, cli):
    random_vectors(["cat"]).save("v.npz")
    own = write("o.ids.json", "[1]")
    assert "o.ids.json would be replaced" in cli("embed docs --vectors v.npz -o o.npy", status=1).err
    assert (own.read_text(), Path("o.npy").exists()) == ("[1]", False)
