from pathlib import Path

import pytest
import torch

from embedtool import EmbedtoolError, Tagger
from embedtool.neural.contextual import ContextualEncoder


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
