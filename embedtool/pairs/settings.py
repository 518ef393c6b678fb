"""The pair ranker's settings. This module is light, so that `--help` can import it."""

from dataclasses import dataclass

from embedtool.neural.settings import TrainingSettings
from embedtool.options import option
from embedtool.resources import MAX_DIM
from embedtool.tagger.settings import TagFileSettings


@dataclass(frozen=True, kw_only=True)
class PairSettings(TrainingSettings, TagFileSettings):
    hidden: int = option(100, "units of the BiLSTM in each direction", low=1, high=4096)
    graph_layers: int = option(2, "layers of graph attention", high=8)
    heads: int = option(4, "heads of each graph layer", low=1, high=64)
    positions: str = option("kernel", "how distances are embedded", choices=("kernel", "plain", "none"))
    sigma: float = option(1.0, "width of the kernel over distances", low=1e-3, high=1000)
    max_distance: int = option(12, "most segments between the two of a pair", low=1, high=1000)
    loss: str | None = option(
        None,
        "the ranking loss (default: cross-entropy, or softmax for argument links)",
        choices=("cross-entropy", "margin", "softmax"),
    )
    clause_losses: bool = option(True, "also train the two heads on each segment")
    characters: bool = option(True, "add a CNN over each word's characters")
    tune: bool = option(False, "also train the vectors of the training words")
    dropout: float = option(0.3, "share of each layer's inputs that is dropped", high=0.95)
    word_dropout: float = option(0.1, "share of words that training treats as unknown", high=0.95)
    batch_size: int = option(8, "documents in a step", low=1)
    patience: int = option(5, "stop after this many epochs without a better dev score", low=1)
    dim: int = option(100, "features of random vectors, and of those crossval trains", low=1, high=MAX_DIM)
    top: int = option(3, "most emotion-cause pairs in a document", low=1)
    threshold: float = option(0.5, "confidence that a pair after the first needs", high=1)
    lexicon: str | None = option(None, "file of sentiment words (default: the emotion head decides)")
