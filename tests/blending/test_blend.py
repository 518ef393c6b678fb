import shutil

import numpy as np
import pytest
import torch
from helpers import TOPICS, mean_cosine, random_vectors, topic_gap

import embedtool
from embedtool import BlendSettings, EmbedtoolError, Run, Vectors
from embedtool.blending import encoding
from embedtool.compute.arrays import unit_rows
from embedtool.runs.checkpoint import Checkpoint

WORDS = [f"w{n}" for n in range(3000)]


@pytest.fixture
def views():
    """Sixty classes of words. The corpus and the source each see them through noise, in axes of their own."""
    random = np.random.default_rng(0)
    classes = np.arange(len(WORDS)) % 60
    own, other = (
        random.normal(size=(60, dim))[classes] + 0.9 * random.normal(size=(len(WORDS), dim))
        for dim in (20, 30)
    )
    return own, other, 10**9 // np.arange(1, len(WORDS) + 1) ** 3 + 200


def purity(vectors, words=WORDS):
    found = vectors.nearest_each(words, 10)
    return np.mean(
        [
            int(w[1:]) % 60 == int(word[1:]) % 60
            for word, near in zip(words, found, strict=True)
            for w, _ in near
        ]
    )


def test_the_blend_beats_both_parents_at_the_dimension_asked_for(views):
    own, other = Vectors(WORDS, views[0], views[2]), Vectors(WORDS, views[1])
    blended = embedtool.blend(other, own, BlendSettings(dim=40))
    assert (blended.words, blended.dim) == (WORDS, 40)
    assert purity(blended) > max(purity(own), purity(other)) + 0.03
    assert embedtool.blend(other, own).dim == 50
    with pytest.raises(EmbedtoolError, match="50 dimensions together"):
        embedtool.blend(other, own, BlendSettings(dim=51))


def test_a_frequent_word_follows_the_corpus_and_a_rare_one_the_source(views):
    own, other, counts = views
    counts[2941] = 3
    own[[1, 2941]], other[[1, 2941]] = own[1::60].mean(axis=0), other[2::60].mean(axis=0)
    blended = embedtool.blend(Vectors(WORDS, other), Vectors(WORDS, own, counts))
    frequent, rare = (
        [mean_cosine(blended, [(word, other) for other in WORDS[60 + kind : 900 : 60]]) for kind in (1, 2)]
        for word in ("w1", "w2941")
    )
    assert frequent[0] > frequent[1] + 0.2
    assert rare[1] > rare[0] + 0.2


def test_words_of_one_side_are_mapped_into_the_joint_space(views):
    own = Vectors(WORDS[:2700], views[0][:2700], views[2][:2700])
    other = Vectors([word.upper() for word in WORDS[300:]], views[1][300:])
    assert len(embedtool.blend(other, own)) == 2700
    other = Vectors(WORDS[300:], other.matrix)
    whole = embedtool.blend(other, own, BlendSettings(whole_vocabulary=True))
    assert whole.words == WORDS
    assert whole.counts[2700:].sum() == 0
    assert min(purity(whole, WORDS[:300]), purity(whole, WORDS[2700:])) > 0.5  # chance is 1 in 60


@pytest.fixture
def source():
    words = [word for topic in TOPICS for part in topic.values() for word in part]
    matrix = np.repeat(np.eye(3, 8), 10, axis=0) + 0.1 * random_vectors(words, 8).matrix
    Vectors(words, matrix).save("source.vec")


def test_the_stage_lies_between_syngcn_and_semgcn(cli, trained, source):
    assert Run().stages() == ["word2vec", "syngcn", "semgcn"]
    assert cli("blend source.vec -C 12 --json").json["start"]["stage"] == "syngcn"
    assert Run().stages() == ["word2vec", "syngcn", "blend"]
    assert cli("semgcn --epochs 1 --json").json["start"]["stage"] == "blend"
    assert topic_gap(Run().vectors("blend")) > 0.3


def test_build_blends_only_while_it_is_asked_to(cli, text, parses, source):
    command = (
        "build toy.txt --parses toy.conllu -C 12 --syngcn-epochs 1 --semgcn-epochs 1 --suite ws353 --json"
    )
    assert cli(command, "--pretrained", "source.vec").json["steps"]["blend"] == "done"
    assert set(cli(command, "--pretrained", "source.vec").json["steps"].values()) == {"up to date"}
    assert "blend" not in cli(command).json["steps"]
    assert Run().stages() == ["word2vec", "syngcn", "semgcn"]
    assert Run().record("semgcn")["start"]["stage"] == "syngcn"


@pytest.mark.parametrize("name", ["glove.txt", "glove.6B.vec.gz", "a/b/c", "./model", "embedtool-run/model"])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(cli, trained, name):
    assert "no such file or folder" in cli(f"blend {name}", status=1).err


def test_a_source_in_another_language_is_refused():
    with pytest.raises(EmbedtoolError, match="has 0 of"):
        embedtool.blend(random_vectors(["un", "deux", "trois"]), random_vectors(["one", "two", "three"]))


def test_a_word_alone_is_the_mean_of_its_pieces(bert):
    side = encoding.encode_words(bert, ["cat", "a_b", "x", "猫"], None, None, BlendSettings(), Checkpoint())
    encoder = encoding._Encoder(bert, "cpu")
    for row, text in enumerate(["cat", "a b", "x"]):
        with torch.no_grad():
            pieces = encoder._model(**encoder._tokenizer(text, return_tensors="pt")).last_hidden_state[
                0, 1:-1
            ]
        np.testing.assert_allclose(side.matrix[row], unit_rows(pieces.mean(dim=0).numpy()), atol=1e-5)
    assert (side.is_known.tolist(), side.is_general.tolist()) == ([1, 1, 1, 0], [0, 0, 1, 0])


def test_encoding_uses_the_corpus_resumes_and_is_kept(cli, trained, bert, monkeypatch):
    monkeypatch.setattr(encoding, "_BLOCK", 5)
    monkeypatch.setattr("embedtool.runs.checkpoint._is_due", lambda *_: True)
    add, calls = encoding._Encoder.add, []

    def counted(self, sums, texts, rows):
        calls.append(texts)
        if len(calls) == 3:
            raise KeyboardInterrupt
        add(self, sums, texts, rows)

    monkeypatch.setattr(encoding._Encoder, "add", counted)
    cli("blend bert", status=130)
    assert "Resuming" in cli("blend bert").err
    assert calls[3] == calls[2]
    assert len(calls[-1][0]) > 5
    first, done = Run().vectors("blend"), len(calls)
    cli("blend bert -C 6")
    cli("blend bert")
    assert len(calls) == done
    assert np.array_equal(Run().vectors("blend").matrix, first.matrix)
    (trained / Run().record("blend")["file"]).unlink()
    cli("blend bert")
    np.testing.assert_allclose(Run().vectors("blend").matrix, first.matrix, atol=1e-3)


def test_a_moved_run_still_gives_its_sentences_to_the_encoder(cli, text, bert):
    cli("parse toy.txt --run first")
    cli("word2vec first/parses -C 8 --epochs 1 --run first")
    shutil.copytree("first", "second")
    cli("blend bert --run first")
    expected = Run("first").vectors("blend").matrix
    shutil.rmtree("first")
    assert "encoded alone" not in cli("blend bert --run second").err
    np.testing.assert_allclose(Run("second").vectors("blend").matrix, expected, atol=1e-5)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_encodes_as_a_cpu_does(bert):
    found = [
        encoding.encode_words(bert, ["cat", "dog"], lambda: None, BlendSettings(device=device), Checkpoint())
        for device in ("cpu", "cuda")
    ]
    np.testing.assert_allclose(found[0].matrix, found[1].matrix, atol=1e-3)
