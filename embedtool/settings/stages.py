"""The settings of every stage."""

import codecs
from dataclasses import dataclass
from typing import Any, ClassVar

from embedtool.compute.resources import MAX_DIM
from embedtool.errors import EmbedtoolError
from embedtool.settings.options import Idle, Settings, option

DEFAULT_RUN = "embedtool-run"
DEMO_RUN = "embedtool-demo"
FORMATS = ("word2vec", "word2vec-bin", "glove", "gensim", "npz", "projector", "tagger")
EXPORTS = (*FORMATS, "spacy", "model2vec", "synonyms")
PER = ("line", "file")  # what `embed` takes for a document in plain text
SYNONYM_COSINE, SYNONYM_WORDS = 0.5, 50_000
RELATIONS = ("synonym", "antonym", "hypernym", "hyponym")
TASKS = ("similarity", "categorization", "analogy")


@dataclass(frozen=True, kw_only=True)
class CommonSettings(Settings):
    seed: int = option(1, "seed of all random choices", high=2**32 - 1)
    threads: int | None = option(
        None, "threads or processes (default: every usable core)", low=1, high=1024, incidental=True
    )
    encoding: str = option("utf-8", "encoding of text inputs")

    def _check(self) -> None:
        try:
            codecs.lookup(self.encoding)
        except LookupError as error:
            raise EmbedtoolError(f"--encoding {self.encoding!r} is unknown. Try utf-8 or cp1252.") from error


@dataclass(frozen=True, kw_only=True)
class VectorFileSettings(CommonSettings):
    ignore_header_count: bool = option(False, "read a vector file whose header gives the wrong count")


@dataclass(frozen=True, kw_only=True)
class TextSettings(CommonSettings):
    lines: str = option(
        "auto",
        "paragraph: a line is a paragraph; wrapped: only a blank line ends one; auto: as each file looks",
        choices=("auto", "paragraph", "wrapped"),
    )
    text_field: str | None = option(None, "field or column of the text in JSON or a table (default: text)")
    id_field: str | None = option(None, "field or column of a record's id (default: id, _id, or its line)")
    include: tuple[str, ...] = option((), "read only the files of a folder that match; may be repeated")
    exclude: tuple[str, ...] = option((), "skip the files of a folder that match; may be repeated")
    tokenized: bool = option(False, "split on white space only and drop nothing (word2vec, the fast parser)")
    lang: str = option("en", "language code")
    compounds: bool = option(True, "keep IL-6, mg/kg and C++ whole (word2vec, the fast parser)")


@dataclass(frozen=True, kw_only=True)
class Word2VecSettings(VectorFileSettings, TextSettings):
    _PRESETS: ClassVar[dict[str, dict[str, Any]]] = {"best": {"dim": 200, "epochs": 10}}

    dim: int = option(100, "features of each vector", low=1, high=MAX_DIM)
    window: int = option(5, "most words on each side of the centre", low=1, high=1000)
    epochs: int = option(
        5,
        "passes over the corpus (default: 5, and up to 20 for a small one)",
        low=1,
        high=100_000,
        fitted=True,
    )
    negative: int = option(5, "negative samples for each window", low=1, high=1000)
    sample: float = option(
        1e-4,
        "frequency above which words are subsampled; 0 keeps all (default: 1e-4, more for a small corpus)",
        high=0.999,
        fitted=True,
    )
    min_count: int = option(5, "drop words that occur fewer times", low=1)
    max_vocab: int | None = option(None, "keep only this many of the most frequent words", low=1)
    architecture: str = option("skipgram", "what predicts what", choices=("skipgram", "cbow"))
    loss: str = option(
        "negative",
        "softmax needs the native engine, and hierarchical the gensim engine",
        choices=("negative", "softmax", "hierarchical"),
    )
    learning_rate: float = option(
        0.025,
        "first rate, which falls linearly (default: 0.025, or 0.05 with n-grams)",
        low=1e-9,
        fitted=True,
    )
    keep_case: bool = option(False, "do not lower-case")
    engine: str = option("native", "whose trainer to use", choices=("native", "gensim"))
    ngrams: bool = option(False, "train character n-grams too, for better vectors (on in build)", fitted=True)
    subwords: bool = option(
        False, "train n-grams and keep them, so that an unseen word gets a vector", fitted=True
    )
    phrases: bool = option(False, "find terms of up to four words, and give each a vector")
    terms: tuple[str, ...] = option(
        (), "give a vector to each term of this file, one a line; may be repeated"
    )
    skip_bad_sentences: bool = option(False, "skip and count malformed sentences of CoNLL-U")

    @property
    def has_ngrams(self) -> bool:
        return self.ngrams or self.subwords

    def _check(self) -> None:
        super()._check()
        if self.engine == "native" and self.loss == "hierarchical":
            raise EmbedtoolError("--loss hierarchical needs --engine gensim.")
        if self.has_ngrams and self.loss == "softmax":
            asked = "--subwords" if self.subwords else "--ngrams"
            raise EmbedtoolError(f"The full softmax trains no subwords. Leave out {asked} or --loss.")
        if self.engine == "gensim" and self.loss == "softmax":
            raise EmbedtoolError("gensim has no full softmax. Use --engine native, or --loss hierarchical.")

    def _idle(self) -> list[Idle]:
        return [
            (self.subwords, "with --subwords", ["ngrams"]),
            (self.loss != "negative", f"with --loss {self.loss}", ["negative"]),
            (self.tokenized, "with --tokenized", ["compounds"]),
        ]


@dataclass(frozen=True, kw_only=True)
class ParseSettings(TextSettings):
    parser: str = option(
        "auto",
        "auto is fast for English, and else stanza, which on a large corpus only teaches fast",
        choices=("auto", "fast", "stanza", "spacy"),
    )
    model: str | None = option(
        None, "a file of the fast parser, or Stanza's or spaCy's model by name or folder (default: by --lang)"
    )
    teacher: str | None = option(
        None, "train the fast parser on a sample that this parser parses", choices=("stanza", "spacy")
    )
    treebank: tuple[str, ...] = option((), "train the fast parser on these files or folders of CoNLL-U")
    shard_size: int = option(250_000, "characters of text in each output file", low=100, high=10**8)
    device: str | None = option(
        None, "torch device, such as cpu or cuda (Stanza's default: any GPU)", incidental=True
    )
    ray: str | None = option(None, "parse on the Ray cluster at HOST:PORT, or auto", incidental=True)

    def _check(self) -> None:
        super()._check()
        if self.treebank and (self.teacher or self.model):
            raise EmbedtoolError("--treebank trains a new model, so leave out --teacher and --model.")
        if self.parser in ("stanza", "spacy") and (self.teacher or self.treebank):
            raise EmbedtoolError(
                f"--teacher and --treebank train the fast parser, so leave out --parser {self.parser}."
            )

    def _idle(self) -> list[Idle]:
        return [
            (self.parser in ("stanza", "spacy"), f"with --parser {self.parser}", ["tokenized", "compounds"]),
            (self.tokenized, "with --tokenized", ["compounds"]),
            (
                not (self.parser == "auto" or self.teacher or self.treebank),
                "unless a parser learns",
                ["seed"],
            ),
            (
                "spacy" in (self.parser, self.teacher)
                or (self.parser == "fast" and not (self.teacher or self.model)),
                "on a parser other than Stanza",
                ["device"],
            ),
        ]


@dataclass(frozen=True, kw_only=True)
class SynGCNSettings(VectorFileSettings):
    _PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            "random_start": True,
            "dim": 300,
            "max_vocab": 150_000,
            "activation": "relu",
            "negative": 100,
            "optimizer": "adam",
            "learning_rate": 1e-3,
            "layer_learning_rate": 1e-3,
            "decay": False,
            "layer_init": "xavier",
            "topical": 0.0,
            "reach": 0,
            "output_weight": 0.0,
            "form_weight": 0.0,
            "passage_weight": 0.0,
            "centre": False,
        }
    }

    epochs: int = option(
        10, "passes over the parses (default: 2, or 10 from a random start)", low=1, high=100_000, fitted=True
    )
    topical: float = option(
        0.35, "share of the start in a frequent word's result, from 0 for none to 1 for it alone", high=1
    )
    reach: int = option(
        10, "with one layer, each word also sees one word from this far away; 0 is parses alone", high=1000
    )
    output_weight: float = option(
        1.4, "weight of a word's output vector in the result, beside 1 for its input"
    )
    form_weight: float = option(0.2, "weight of a word's other forms in the result, as of walked in walk")
    passage_weight: float = option(1.0, "scales the weight of the passages in which a word occurs")
    centre: bool = option(True, "remove the direction that all trained vectors share")
    random_start: bool = option(False, "start from random vectors unless --init is given")
    min_count: int = option(5, "a word with no start vector needs this many occurrences", low=1)
    max_vocab: int | None = option(None, "add no word with no start vector beyond this size", low=1)
    dim: int = option(100, "features of each vector, with --init random", low=1, high=MAX_DIM)
    layers: int = option(1, "graph layers", low=1, high=8)
    gates: bool = option(True, "let each edge's gate discount it")
    activation: str = option("none", "function applied to a layer's sum", choices=("none", "relu", "tanh"))
    shared_weights: bool = option(False, "one set of weights for all labels")
    negative: int = option(256, "negative samples", low=1, high=8192)
    negative_group: int = option(192, "words that share one set of negatives", low=1, high=8192)
    sample: float = option(
        1e-4,
        "frequency above which predicted words are subsampled (default: by the size of the parses)",
        high=0.999,
        fitted=True,
    )
    optimizer: str = option("adagrad", "optimiser of the word vectors", choices=("adagrad", "adam"))
    learning_rate: float = option(
        0.15,
        "first rate of the word vectors (default: 0.25, or 0.15 from a random start)",
        low=1e-9,
        fitted=True,
    )
    layer_learning_rate: float = option(
        4e-3, "first rate of the layers (default: 0.008, or 0.004 from a random start)", fitted=True
    )
    decay: bool = option(True, "lower both rates linearly to 0")
    layer_init: str = option("identity", "first weights of the layers", choices=("identity", "xavier"))
    keep_case: bool = option(False, "do not lower-case the forms that the start vectors lack")
    skip_bad_sentences: bool = option(False, "skip and count malformed sentences")
    device: str = option("cpu", "torch device, such as cpu or cuda")  # not incidental: it picks the engine
    engine: str = option(
        "auto", "auto uses the fused CPU kernels where they apply", choices=("auto", "torch")
    )
    sync_every: int = option(
        64, "under torchrun, the most batches that a rank trains between exchanges", low=1, incidental=True
    )

    @property
    def is_fused(self) -> bool:
        needs = (self.engine, self.device, self.layers, self.optimizer, self.layer_init)
        return needs == ("auto", "cpu", 1, "adagrad", "identity")

    def _idle(self) -> list[Idle]:
        return [(self.layers > 1, "with several --layers", ["reach"])]


@dataclass(frozen=True, kw_only=True)
class BlendSettings(VectorFileSettings):
    pretrained: str | None = option(
        None, "blend in this file of vectors, or this Hugging Face encoder by its name or folder"
    )
    dim: int = option(200, "features of each blended vector", low=1, high=MAX_DIM)
    whole_vocabulary: bool = option(False, "also keep the words that only the pretrained file has")
    device: str = option("cpu", "torch device of an encoder, such as cpu or cuda", incidental=True)


@dataclass(frozen=True, kw_only=True)
class TextVectorSettings(TextSettings):
    dim: int = option(256, "features of each text's vector", low=1, high=MAX_DIM)
    steps: int | None = option(None, "batches of 512 spans (default: by the size of the corpus)", low=1)
    word_weight: float = option(
        1.0, "scales the share of the run's word vectors; 0 leaves them out", high=100
    )
    pairs: tuple[str, ...] = option((), "also train on this table of related texts; may be repeated")
    pretrained: str | None = option(None, "also learn from this Hugging Face encoder, by its name or folder")
    device: str = option("cpu", "torch device of an encoder, such as cpu or cuda", incidental=True)

    def _idle(self) -> list[Idle]:
        return [(self.tokenized, "with --tokenized", ["compounds"])]


@dataclass(frozen=True, kw_only=True)
class SuiteSettings(VectorFileSettings):
    score_column: str | None = option(None, "name or number (from 1) of a similarity file's ratings")
    data_dir: str | None = option(
        None, "mirror of the benchmarks (default: EMBEDTOOL_DATA, or download)", incidental=True
    )


@dataclass(frozen=True, kw_only=True)
class SemGCNSettings(SuiteSettings):
    _PRESETS: ClassVar[dict[str, dict[str, Any]]] = {
        "paper": {
            "loss": "predict",
            "learning_rate": 1e-3,
            "sense_weights": False,
            "spread": False,
            "own_synonyms": False,
        }
    }

    method: str = option(
        "semgcn", "retrofit is the synonym-averaging baseline", choices=("semgcn", "retrofit")
    )
    relations: tuple[str, ...] = option(
        RELATIONS, "the relations to take from WordNet and ontologies", choices=RELATIONS
    )
    wordnet: str | None = option(
        None, "folder of another WordNet, or none (default: the bundled 3.0, for English)"
    )
    lexicon: tuple[str, ...] = option((), "add the pairs of a file; may be repeated")
    ontology: tuple[str, ...] = option(
        (), "add an ontology or wordnet: OBO, SKOS, OWL, WN-LMF or OMW tab; may be repeated"
    )
    own_synonyms: bool = option(True, "add the abbreviations that the run's text defines, and its spellings")
    lang: str | None = option(None, "language code (default: the run's)")
    freeze: tuple[str, ...] = option((), "terms to leave where they are, or files that list them")
    hold_out: tuple[str, ...] = option((), "suites or files whose pairs are removed from the graph")
    loss: str = option(
        "attract", "attract and repel, or the paper's prediction of the word", choices=("attract", "predict")
    )
    anchor: float = option(4.0, "how firmly the attract loss holds each word to its start")
    epochs: int = option(12, "passes over the graph's words", low=1, high=100_000)
    learning_rate: float = option(0.002, "first rate of the word vectors, which falls linearly", low=1e-9)
    gates: bool = option(True, "let each edge count only as far as the corpus supports its sense")
    shared_weights: bool = option(False, "one set of weights for all relations")
    self_loop: bool = option(True, "give each word an edge to itself")
    sense_weights: bool = option(True, "weight each edge by how common its two senses are")
    spread: bool = option(True, "also move the inflected forms of the graph's words")
    device: str = option("cpu", "torch device, such as cpu or cuda", incidental=True)

    def _check(self) -> None:
        super()._check()
        for entry in self.lexicon:
            relation, _, path = entry.partition("=")
            if relation not in RELATIONS or not path:
                raise EmbedtoolError(
                    f"--lexicon needs RELATION=FILE, not {entry!r}. The relations are {', '.join(RELATIONS)}."
                )

    def _idle(self) -> list[Idle]:
        training = ["loss", "anchor", "epochs", "learning_rate", "spread", "device"]
        layer = ["gates", "shared_weights", "self_loop", "sense_weights"]
        return [
            (self.loss == "predict", "with --loss predict", ["anchor"]),
            (self.method == "retrofit", "with --method retrofit", training + layer),
            (not self.hold_out, "without --hold-out", ["score_column", "data_dir"]),
        ]

    @property
    def lexicon_files(self) -> list[tuple[str, str]]:
        """(relation, path) for each lexicon."""
        return [(relation, path) for relation, _, path in (entry.partition("=") for entry in self.lexicon)]


@dataclass(frozen=True, kw_only=True)
class EvalSettings(SuiteSettings):
    task: str | None = option(None, "task of a benchmark file (default: told from its rows)", choices=TASKS)
    oov: str = option(
        "skip",
        "an item with an unknown word is skipped, scores zero, or gets the mean vector",
        choices=("skip", "zero", "mean"),
    )
    analogy_vocab: int = option(300_000, "analogies use only this many of the first words", low=1)
    analogy_method: str = option("3cosadd", "the method that gives `score`", choices=("3cosadd", "3cosmul"))
    keep_case: bool = option(False, "match words without folding case")
    controls: bool = option(
        False,
        "beside each graph stage, score its start with the same finishing steps (on in build)",
        fitted=True,
    )
    device: str = option("cpu", "torch device for the analogies, such as cuda", incidental=True)
