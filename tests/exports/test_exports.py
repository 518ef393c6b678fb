"""Each export is loaded by the tool that it is for."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import random_vectors, snapshot, write

from embedtool import Vectors
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.vectors.notes import Notes

KEYS = [
    "the",
    "hba1c",
    "mi",
    "n't",
    "do",
    "il-6",
    "il",
    "heart",
    "attack",
    "heart_attack",
    "l'",
    "homme",
    "μg",
    "3.5",
    "vs",
]
LUCENE = [str(jar) for jar in Path("/usr/share/java").glob("lucene-*8*.jar")]


@pytest.fixture
def vectors():
    made = Vectors(KEYS, random_vectors(KEYS).matrix, np.arange(len(KEYS), 0, -1))
    made._notes = Notes(Tokenizer())
    made.save("v.npz")
    return made


def test_spacy_finds_cased_spellings(cli, vectors):
    spacy = pytest.importorskip("spacy", reason="needs the spacy extra")
    cli("export v.npz -o nlp --format spacy")
    nlp = spacy.load("nlp")
    found = [token.vector for token in nlp("The HbA1c vs. MI don’t IL-6 µg")]
    assert np.array_equal(
        found, [vectors[key] for key in ("the", "hba1c", "vs", "mi", "do", "n't", "il-6", "μg")]
    )
    assert not nlp("zebra")[0].has_vector
    assert nlp.vocab.strings[nlp.vocab.vectors.most_similar(vectors["mi"][None])[0][0, 0]] == "mi"
    nlp.to_disk("again")
    assert spacy.load("again")("MI")[0].has_vector


@pytest.mark.parametrize(("lang", "flags"), [("en", ""), ("fr", "--float16")])
def test_model2vec_and_sentence_transformers_give_embeds_vectors(cli, vectors, lang, flags):
    model2vec = pytest.importorskip("model2vec", reason="needs model2vec")
    transformers = pytest.importorskip("sentence_transformers", reason="needs sentence-transformers")
    vectors._notes = Notes(Tokenizer(lang=lang))
    vectors.save("v.npz")
    cli(f"export v.npz -o model --format model2vec {flags}")
    texts = [
        "The HEART  attack (IL-6) don’t",
        "heart, attack: 3.5 µg zebra",
        "L'homme IL-7",
        "the" if flags else "",  # in float16, their own normalising makes NaN of an empty text
        "mi " * 600 + "il",
    ]
    for model in (
        model2vec.StaticModel.from_pretrained("model"),
        transformers.SentenceTransformer("model", device="cpu"),
    ):
        np.testing.assert_allclose(model.encode(texts), vectors.embed(texts), atol=1e-2 if flags else 1e-4)


def test_a_folder_replaces_only_an_untouched_export(cli, vectors):
    command = "export v.npz --format model2vec -o"
    for _ in range(2):
        assert cli(f"{command} model --json").json["bytes"] > 1000
    write("model/notes.txt", "mine")
    before = snapshot(".")
    for name in ("model", ".", "v.npz"):
        cli(f"{command} {name}", status=1)
    assert snapshot(".") == before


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
