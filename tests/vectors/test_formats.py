import contextlib
import gzip
import re
import tempfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from helpers import CASES, random_vectors, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import EmbedtoolError, Vectors

READABLE = ["word2vec", "word2vec-bin", "glove", "npz", "projector", "tagger"]
ANIMALS = {"cat": [1, 2, 3], "dog": [4, 5, 6], "fox": [7, 8, 9]}
SAMPLE = random_vectors(["the", "Café", "猫", "1", "#", '"'], dim=5)


def content(vectors):
    return dict(zip(vectors.words, vectors.matrix.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bom_crlf.vec", ANIMALS),
        ("glove_headerless.txt", ANIMALS),
        ("with_header.vec.gz", ANIMALS),
        ("glove_spaces_in_keys.txt", {"new york": [1, 2, 3], ". . .": [4, 5, 6], "route 66": [7, 8, 9]}),
        ("space_key.vec", {" ": [4, 5, 6], "fox": [7, 8, 9]}),
        ("duplicates.vec", {"cat": [1, 2, 3]}),
        ("cased.txt", {"Polish": [1, 0, 0], "polish": [0, 2, 0]}),
        ("binary_newline.bin", {"cat": [1, 2, 3], "café": [7, 8, 9]}),
        ("binary_cut_utf8.bin", {"caf\ufffd": [4, 5, 6], "caf": [7, 8, 9]}),
    ],
)
def test_files_as_found_in_the_wild(name, expected):
    found = content(Vectors.load(CASES / "vectors" / name))
    assert {word: found[word] for word in expected} == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("header_too_high.vec", "says 4 vectors, but the file has 3.*--ignore-header-count"),
        ("nan.vec", "line 3.*'dog'"),
        ("cut_download.vec", "line 4: expected 3 values.*found 1"),
    ],
)
def test_damaged_files_are_refused(name, message):
    with pytest.raises(EmbedtoolError, match=message):
        Vectors.load(CASES / "vectors" / name)


def test_a_wrong_header_can_be_overridden():
    assert len(Vectors.load(CASES / "vectors/header_too_high.vec", ignore_header_count=True)) == 3


def test_a_pickle_is_never_opened():
    SAMPLE.save("model.kv")
    with pytest.raises(EmbedtoolError, match="pickle"):
        Vectors.load("model.kv")


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz"])
@pytest.mark.parametrize("format", READABLE)
def test_round_trip_is_exact(format, suffix):
    SAMPLE.save(f"vectors{suffix}", format)
    assert content(Vectors.load(f"vectors{suffix}")) == content(SAMPLE)


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [("v.vec", None, {}), ("v.bin.gz", None, {"binary": True}), ("v.txt", "glove", {"no_header": True})],
)
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_gensim_reads_our_exports(name, format, options):
    SAMPLE.save(name, format)
    assert content(Vectors.from_gensim(KeyedVectors.load_word2vec_format(name, **options))) == content(SAMPLE)


def test_gensim_and_numpy_read_their_own_formats():
    SAMPLE.save("v.kv", "gensim")
    SAMPLE.save("v.npz")
    assert content(Vectors.from_gensim(KeyedVectors.load("v.kv"))) == content(SAMPLE)
    with np.load("v.npz") as archive:
        assert content(Vectors(archive["words"].tolist(), archive["vectors"])) == content(SAMPLE)


@pytest.mark.parametrize("binary", [False, True])
def test_we_read_gensims_files(binary):
    SAMPLE.to_gensim().save_word2vec_format("theirs", binary=binary)
    assert content(Vectors.load("theirs")) == content(SAMPLE)


def test_the_tagger_format_has_no_header_and_single_spaces():
    Vectors(["a", "b"], [[1, 2.5], [3, 4]]).save("v.txt.gz", "tagger")
    assert gzip.decompress(Path("v.txt.gz").read_bytes()) == b"a 1 2.5\nb 3 4\n"


def test_a_refused_export_names_the_key_and_keeps_the_old_file():
    vectors, path = random_vectors(["", "paris"]), write("v.txt", "old")
    with pytest.raises(EmbedtoolError, match="the key ''"):
        vectors.save(path, "tagger")
    assert path.read_text() == "old"
    vectors.save(path, "tagger", skip_unwritable=True)
    assert Vectors.load(path).words == ["paris"]


@pytest.mark.parametrize("command", ["export v.npz", "semgcn v.npz --method retrofit"])
@pytest.mark.parametrize("name", ["out.vec", "out.bin"])
def test_gensim_reads_a_key_with_a_space_whoever_writes_it(cli, command, name):
    random_vectors(["new york", "car", "auto", "new_york", "12\xa0500"]).save("v.npz")
    assert "1 keys are left out" in cli(f"{command} -o {name}").err
    loaded = KeyedVectors.load_word2vec_format(name, binary=name.endswith("bin"))
    assert loaded.index_to_key == ["new_york", "car", "auto", "12_500"]
    assert loaded.cosine_similarities(Vectors.load("v.npz")["new york"], loaded[["new_york"]]) > 0.999


def test_the_projectors_words_are_no_formulas_and_come_back():
    vectors = random_vectors(["=1+1", "@home", "+x", "-y", '"=2"', "'=3", "'s", "a=b"])
    vectors.save("v.tsv")
    cells = Path("v.metadata.tsv").read_text().splitlines()
    assert cells == [*(f"'{word}" for word in vectors.words[:6]), "'s", "a=b"]
    assert content(Vectors.load("v.tsv")) == content(vectors)


@given(
    st.lists(st.text(max_size=4), min_size=1, max_size=4, unique=True),
    st.integers(2, 4),
    st.sampled_from(READABLE),
)
def test_any_keys_come_back_or_are_refused(words, dim, format):
    vectors = random_vectors(words, dim)
    with tempfile.TemporaryDirectory() as folder:
        try:
            vectors.save(Path(folder, "v"), format)
        except EmbedtoolError:
            assert not list(Path(folder).iterdir())
        else:
            expected = {}
            for word, row in content(vectors).items():
                expected.setdefault(word if format in ("npz", "projector") else re.sub(r"\s", "_", word), row)
            assert content(Vectors.load(Path(folder, "v"))) == expected


@given(st.sampled_from(READABLE), st.integers(0, 400), st.binary(max_size=3), st.booleans())
def test_damage_gives_our_error_or_sound_vectors(format, position, junk, is_cut):
    with tempfile.TemporaryDirectory() as folder:
        SAMPLE.save(path := Path(folder, "v"), format)
        data = path.read_bytes()
        path.write_bytes(data[:position] + junk + (b"" if is_cut else data[position + 1 :]))
        with contextlib.suppress(EmbedtoolError):
            assert np.isfinite(Vectors.load(path).matrix).all()
