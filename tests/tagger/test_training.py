from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from essays import essays, write_columns
from helpers import write

from embedtool import EmbedtoolError, Tagger
from embedtool.neural import storage

TEXT = "I believe the wild cat chases a dog. Once the unseen tea warms a soup."
LEARN = {"epochs": 20, "learning_rate": 0.02, "dropout": 0.1}


@pytest.mark.parametrize(
    "settings",
    [{}, {"crf": False, "characters": False}, {"vectors": "none"}, {"vectors": "random", "tune": True}],
)
def test_training_learns_the_components(train, settings):
    record = train(**LEARN, **settings).record
    assert record["losses"][-1] < record["losses"][0] / 4
    assert record["dev"]["component_f1"]["exact"]["f1"] > 0.9


def test_training_stops_early_and_keeps_the_best_epoch(train):
    record = train(**{**LEARN, "epochs": 100}, patience=2).record
    assert len(record["dev_scores"]) == record["best_epoch"] + 2 < 100
    assert record["dev"]["macro_f1"] == max(record["dev_scores"])


def test_a_seed_repeats(train):
    assert train(seed=3).record["losses"] == train(seed=3).record["losses"] != train(seed=4).record["losses"]


@pytest.mark.parametrize("tune", [False, True])
def test_vectors_move_only_if_tuned_and_unseen_words_keep_theirs(train, vectors, tune):
    train(tune=tune).save("model")
    words = Tagger.load("model")._network.words
    cat, unseen = words(torch.from_numpy(words.encode(["Cat", "unseen"]))).detach().numpy()
    expected = {word: 4 * vectors[word] / np.linalg.norm(vectors[word]) for word in ("cat", "unseen")}
    assert np.allclose(unseen, expected["unseen"], atol=1e-5)
    assert np.allclose(cat, expected["cat"], atol=1e-5) != tune


@pytest.mark.parametrize("attention", ["none", "word", "context"])
def test_a_reloaded_model_predicts_the_same(train, attention):
    tagger = train(attention=attention)
    tagger.save("model")
    assert Tagger.load("model").predict(TEXT * 20) == tagger.predict(TEXT * 20)
    assert "words.table" in safetensors.torch.load_file("model")


def test_other_files_are_refused_as_models(model, monkeypatch):
    for content in (b"", b"not a model", model.read_bytes()[:-100]):
        with pytest.raises(EmbedtoolError, match="not a tagger model"):
            Tagger.load(write("bad", content))
    monkeypatch.setattr(storage, "FORMAT_VERSION", 0)
    with pytest.raises(EmbedtoolError, match="newer embedtool"):
        Tagger.load(model)


def test_parts_of_speech_from_conllu(cli, parses):
    flags = "--vectors random --hidden 16 --epochs 2 --threads 1"
    assert cli(f"tagger train toy.conllu {flags} -o pos --json").json["dev"]["accuracy"] > 0.99
    cli("tagger predict pos toy.conllu -o out.conllu")
    assert Path("out.conllu").read_text().split() == parses.read_text().split()


def test_bad_data_stops_before_training_and_keeps_the_old_model(cli, data):
    write("model", "old")
    write_columns("bad.dat", [*essays(3), [("Parks", "B-Claim"), ("help", "I_Claim")]])
    outcome = cli("tagger train train.dat --dev bad.dat --vectors random -o model", status=1)
    assert "bad.dat, line" in outcome.err
    assert "Epoch" not in outcome.err
    assert "is an input" in cli("tagger train train.dat --vectors random -o train.dat", status=1).err
    assert Path("model").read_text() == "old"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_model_trained_on_a_gpu_runs_on_a_cpu(train):
    tagger = train(**LEARN, device="cuda", attention="context")
    tagger.save("model")
    assert Tagger.load("model").predict(TEXT)["spans"] == tagger.predict(TEXT)["spans"] != []
