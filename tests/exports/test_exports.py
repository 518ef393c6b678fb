"""Each export is loaded by the tool that it is for."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import random_vectors, write

from embedtool import Vectors

LUCENE = [str(jar) for jar in Path("/usr/share/java").glob("lucene-*8*.jar")]


@pytest.fixture
def synonyms(cli):
    pairs = [("heart_attack", "mi"), ("a,b", "#c=>d"), ("increased", "decreased"), ("smoker", "non-smokers")]
    words = [word for pair in (*pairs, ("1990", "1991"), ("zig", "zag")) for word in pair]
    noise = 0.1 * random_vectors(words, 6).matrix
    Vectors([*words, "far"], [*np.repeat(np.eye(6), 2, axis=0) + noise, np.ones(6)]).save("v.npz")
    write("own.csv", "zig,zag\n")
    cli("semgcn v.npz --wordnet none --lexicon antonym=own.csv --epochs 1 --learning-rate 1e-9 --no-spread")
    cli("export -o synonyms.txt --format synonyms")


def test_synonyms_are_mutual_neighbours_that_are_no_known_antonyms(cli, synonyms):
    assert Path("synonyms.txt").read_text().splitlines()[2:] == ["heart attack, mi", r"a\,b, \#c\=>d"]
    cli("export v.npz -o synonyms.txt --format synonyms")
    assert "zig, zag" in Path("synonyms.txt").read_text()
    assert "0 pairs" in cli("export v.npz -o none.txt --format synonyms --threshold 1").err


@pytest.mark.skipif(not (LUCENE and shutil.which("javac")), reason="needs a JDK and Debian's liblucene8-java")
def test_lucene_reads_the_synonyms(synonyms):
    command = [
        "java",
        "-cp",
        ":".join(LUCENE),
        Path(__file__).with_name("Load.java"),
        "synonyms.txt",
        "mi a,b",
    ]
    assert set(subprocess.check_output(command, text=True).split()) == {
        "heart",
        "attack",
        "mi",
        "a,b",
        "#c=>d",
    }


@pytest.mark.parametrize("name", ["v2.npz", "v.vec", "v.kv"])
def test_smaller_files(cli, name):
    words = [f"w{n}" for n in range(200)]
    whole = Vectors(words, random_vectors(words, 64).matrix, np.arange(200))
    whole.save("v.npz")
    sizes = [
        cli(f"export v.npz -o {name} --max-vocab 50 --json {flag}").json["bytes"]
        for flag in ("", "--float16")
    ]
    found = Vectors.from_gensim(KeyedVectors.load(name)) if name == "v.kv" else Vectors.load(name)
    assert sizes[1] < 0.75 * sizes[0]
    assert found.words == words[150:]
    assert np.array_equal(found.matrix.astype(np.float16), whole.matrix[150:].astype(np.float16))
    assert "no float16" in cli("export v.npz -o v.bin --float16", status=1).err
