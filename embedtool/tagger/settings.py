"""The tagger's settings. This module is light, so that `--help` can import it."""

from dataclasses import dataclass

from embedtool.neural.settings import TrainingSettings
from embedtool.options import option
from embedtool.resources import MAX_DIM
from embedtool.settings import CommonSettings

RANDOM, NO_VECTORS = "random", "none"
ACTIVATIONS = ("sigmoid", "linear", "tanh", "relu", "softmax")
INPUT_FORMATS = ("columns", "brat", "text")
OUTPUT_FORMATS = ("json", "conll", "brat", "html")


@dataclass(frozen=True, kw_only=True)
class TagFileSettings(CommonSettings):
    token_column: int | None = option(None, "column of the tokens, from 1 (default: after any index)", low=1)
    label_column: str | None = option(
        None, "column of the labels, from 1, or a name in CoNLL-U (default: the last, or UPOS)"
    )


@dataclass(frozen=True, kw_only=True)
class TaggerSettings(TrainingSettings, TagFileSettings):
    hidden: int = option(100, "units of the BiLSTM in each direction", low=1, high=4096)
    layers: int = option(1, "layers of the BiLSTM", low=1, high=8)
    characters: bool = option(True, "add a CNN over each word's characters")
    crf: bool = option(True, "score whole tag sequences with a CRF")
    tune: bool = option(False, "also train the vectors of the training words")
    position: bool = option(True, "tell the network how far through its sequence each token is")
    sentences: bool = option(True, "add a BiLSTM over the sentences of each sequence")
    repeats: bool = option(True, "tell the network where else in its sequence each word occurs")
    attention: str = option("none", "what scales each token", choices=("none", "word", "context"))
    activation: str = option("sigmoid", "function inside the attention", choices=ACTIVATIONS)
    attention_position: str = option(
        "before", "attention goes before or after the BiLSTM", choices=("before", "after")
    )
    contextual: str | None = option(None, "join the frozen features of a Hugging Face encoder")
    dropout: float = option(0.25, "share of the BiLSTM's inputs and outputs that is dropped", high=0.95)
    word_dropout: float = option(0.05, "share of words that training treats as unknown", high=0.95)
    adversarial: float = option(0.5, "also train on inputs moved this far the worst way (0: off)", high=100)
    batch_size: int | None = option(None, "sequences in a step (default: by their length)", low=1)
    dim: int = option(100, "features of each vector, with --vectors random", low=1, high=MAX_DIM)
    unit: str | None = option(
        None,
        "what one sequence is in brat and raw text (default: essay, or what column files' lengths suggest)",
        choices=("essay", "paragraph", "sentence"),
    )
