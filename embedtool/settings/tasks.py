"""The settings of the tagger, the pair ranker and the downstream tasks."""

from dataclasses import dataclass

from embedtool.compute.resources import MAX_DIM
from embedtool.settings.options import Idle, option
from embedtool.settings.stages import CommonSettings, VectorFileSettings

RANDOM, NO_VECTORS = "random", "none"
EXTRACTION = ("lexicon", "top", "threshold")  # what chooses among ranked emotion-cause pairs
ACTIVATIONS = ("sigmoid", "linear", "tanh", "relu", "softmax")
INPUT_FORMATS = ("columns", "brat", "text")
OUTPUT_FORMATS = ("json", "conll", "brat", "html")
DOWNSTREAM = {
    "tags": "column files, CoNLL-U or brat",
    "qa": "SQuAD's JSON",
    "coref": "CoNLL-2012",
    "sts": "a table of rated sentence pairs",
    "classify": "a table of labelled texts",
    "search": "a folder in BEIR's layout",
}
DOWNSTREAM_FOLDER = "downstream-runs"


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(VectorFileSettings):
    epochs: int = option(100, "most passes over the training data", low=1, high=100_000)
    patience: int = option(10, "stop after this many epochs without a better dev score", low=1)
    learning_rate: float = option(0.003, "rate of Adam", low=1e-9, high=10)
    device: str = option("cpu", "torch device, such as cpu or cuda", incidental=True)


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
    excerpts: bool = option(True, "also train on the paragraphs of essays, for use on short texts")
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

    def _idle(self) -> list[Idle]:
        return [(self.attention == "none", "without --attention", ["activation", "attention_position"])]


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

    def _idle(self) -> list[Idle]:
        return [
            (self.positions != "kernel", f"with --positions {self.positions}", ["sigma"]),
            (not self.graph_layers, "with --graph-layers 0", ["heads"]),
        ]


@dataclass(frozen=True, kw_only=True)
class DownstreamSettings(TrainingSettings, TagFileSettings):
    epochs: int = option(
        10, "most passes over the data (default: by the task)", low=1, high=100_000, fitted=True
    )
    patience: int = option(5, "stop after this many epochs without a better dev score", low=1)
    dim: int = option(100, "features of each vector, with --vectors random", low=1, high=MAX_DIM)
    label_column: str | None = option(None, "column of the labels or ratings, by its name or from 1")
    text_field: str | None = option(None, "column of the texts to classify, by its name or from 1")
