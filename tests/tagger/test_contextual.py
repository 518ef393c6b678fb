import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from helpers import write

from embedtool import BlendSettings, EmbedtoolError, Tagger, Vectors
from embedtool.blending.encoding import encode_words
from embedtool.compute.arrays import unit_rows
from embedtool.neural import contextual
from embedtool.neural.contextual import ContextualEncoder
from embedtool.runs.checkpoint import Checkpoint

WORDS = ["a", "cat"]


def test_a_words_features_are_the_mean_of_its_pieces(bert):
    encoder = ContextualEncoder(bert, torch.device("cpu"))
    ids = encoder._tokenizer("a cat", return_tensors="pt")["input_ids"]
    layers = torch.cat(encoder._model(ids, output_hidden_states=True).hidden_states)
    expected = torch.nn.functional.layer_norm(layers[:, 2:5].mean(dim=(0, 1)), [8])
    torch.testing.assert_close(encoder(["a", "cat"])[1], expected, atol=1e-3, rtol=0)


def test_every_word_beyond_the_window_gets_features(bert):
    features = ContextualEncoder(bert, torch.device("cpu"))(["cat", "dog"] * 100)
    assert features.std(dim=1).min() > 0.5


def test_a_model_finds_its_encoder_again(train, bert):
    tagger = train(contextual=bert, attention="word", epochs=1)
    tagger.save("model")
    expected = tagger.predict("I believe the cat.")
    assert Tagger.load("model").predict("I believe the cat.") == expected
    Path(bert).rename("moved")
    assert Tagger.load("model", contextual="moved").predict("I believe the cat.") == expected
    with pytest.raises(EmbedtoolError, match="--contextual"):
        Tagger.load("model")


@pytest.fixture
def publish(bert, monkeypatch):
    """Makes new weights the latest commit of own/bert, in the cache of a Hub that is offline."""
    import transformers
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(Path("hub").resolve()))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)

    def commit(revision):
        folder = shutil.copytree(bert, f"hub/models--own--bert/snapshots/{revision}")
        transformers.BertModel(transformers.BertConfig.from_pretrained(bert)).save_pretrained(folder)
        write("hub/models--own--bert/refs/main", revision)
        return revision

    return commit


def give_prompt(folder, chosen="query"):
    config = {"prompts": {"query": "ask me ", "passage": "z "}, "default_prompt_name": chosen}
    write(f"{folder}/config_sentence_transformers.json", json.dumps(config))


def encoded(name, words, **options):
    own = Vectors(words, np.ones((len(words), 2)))
    return encode_words(name, words, None, own, BlendSettings(), Checkpoint(), **options).matrix


def test_a_tagger_keeps_to_the_revision_that_it_was_trained_on(train, publish, bert):
    first = publish("a" * 40)
    tagger = train(contextual="own/bert", epochs=1)
    tagger.save("model")
    publish("b" * 40)
    for moved in (None, "own/bert"):
        torch.testing.assert_close(
            Tagger.load("model", contextual=moved)._encoder(WORDS), tagger._encoder(WORDS)
        )
    assert tagger.record["encoder"]["revision"] == first


def test_a_tagger_with_no_record_of_its_encoder_gets_the_latest_and_no_prompt(train, publish):
    latest = publish("a" * 40)
    tagger = train(contextual="own/bert", epochs=1)
    del tagger.record["encoder"]
    tagger.save("model")
    give_prompt(f"hub/models--own--bert/snapshots/{latest}")
    torch.testing.assert_close(Tagger.load("model")._encoder(WORDS), tagger._encoder(WORDS))


def test_a_blend_encodes_with_the_revision_that_it_is_given(publish, bert):
    first, before = publish("a" * 40), encoded("own/bert", WORDS)
    second = publish("b" * 40)
    assert (contextual.encoder_revision("own/bert"), contextual.encoder_revision(bert)) == (second, None)
    np.testing.assert_array_equal(encoded("own/bert", WORDS, revision=first), before)
    assert not np.allclose(encoded("own/bert", WORDS), before)
    with pytest.raises(EmbedtoolError, match="Cannot load the encoder own/other"):
        contextual.encoder_revision("own/other")


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_cpu_computes_in_single_precision(bert, dtype):
    contextual.load_encoder(bert, "")[1].to(dtype).save_pretrained(bert)
    assert contextual.load_encoder(bert, "")[1].dtype == torch.float32


def test_the_default_prompt_is_read_and_is_no_part_of_a_word(bert):
    plain = ContextualEncoder(bert, torch.device("cpu"))
    give_prompt(bert)
    prompted = ContextualEncoder(bert, torch.device("cpu"))
    torch.testing.assert_close(prompted(WORDS), plain(["ask", "me", *WORDS])[2:])
    assert prompted(WORDS * 50).std(dim=1).min() > 0.5
    with torch.no_grad():
        pieces = plain._model(**plain._tokenizer("ask me cat", return_tensors="pt")).last_hidden_state[
            0, 6:-1
        ]
    np.testing.assert_allclose(encoded(bert, ["cat"])[0], unit_rows(pieces.mean(dim=0).numpy()), atol=1e-5)


def test_a_prompt_that_is_not_the_default_is_not_given(bert):
    give_prompt(bert, None)
    assert not ContextualEncoder(bert, torch.device("cpu")).prompt
    give_prompt(bert, "other")
    with pytest.raises(EmbedtoolError, match="default prompt"):
        ContextualEncoder(bert, torch.device("cpu"))
