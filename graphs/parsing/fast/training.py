"""Training the parser's classifiers, each on what the ones before it really predict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.workers import threaded_map
from embedtool.graphs.parsing.fast.examples import Examples
from embedtool.graphs.parsing.fast.features import FEATURES
from embedtool.graphs.parsing.fast.model import TAGGERS, Model, may_end_sentence, spans_ending
from embedtool.graphs.parsing.fast.perceptron import Classifier, Lesson, scratch_for, table_room
from embedtool.graphs.parsing.fast.tokens import LABEL, PARAGRAPH
from embedtool.graphs.parsing.fast.transitions import parse_sentences
from embedtool.graphs.parsing.fast.windows import classify
from embedtool.io.progress import progress

_TAGS = 48
_FOLDS = 4
_BATCHES = 100  # of a pass. The weights after each are averaged
_MARGIN = 1.0  # for each feature
_DROPPED = 0.05
_TABLES = {"splitter": 1 << 18, "hinter": 2 << 20, "tagger": 3 << 20, "mover": 6 << 20, "labeller": 1 << 20}
_WEIGHTS_A_TOKEN = 100
_TRANSITION_STEPS = 10  # for the progress bar: the time that a token takes, beside 1 in a tagger
_CLIPPED = 1e-4


class _Learner:
    def __init__(self, model: Model, name: str, tokens: int) -> None:
        size = min(_TABLES[name], _WEIGHTS_A_TOKEN * tokens) + table_room(model.classes(name))
        self.classifier = model.classifier(name, np.zeros(size, np.int16))
        self.scratch, self._late_sums = scratch_for(self.classifier), np.zeros(size, np.float32)

    def lesson(self, done: float, seed: int) -> Lesson:
        margin = _MARGIN * len(self.classifier.templates)
        return Lesson(self._late_sums, done, margin, int(_DROPPED * 2**32), seed)

    def finished(self) -> Classifier:
        """With the mean of its weights over training, in 8 bits. A few of the largest are clipped."""
        mean = self.classifier.weights - self._late_sums
        sizes = np.abs(mean[mean != 0])
        scale = 127 / np.quantile(sizes, 1 - _CLIPPED) if len(sizes) else 0
        return self.classifier._replace(weights=np.rint(mean * scale).clip(-127, 127).astype(np.int8))


@dataclass
class _Training:
    model: Model
    examples: Examples
    passes: int
    seed: int
    threads: int
    advance: Callable[[int], None]

    def batches(self, spans: Array, steps_a_token: int = 1) -> Iterator[tuple[Array, float, int]]:
        """Shuffled spans, the share of training that is done, and a seed."""
        random = np.random.default_rng(self.seed)
        for number in range(self.passes):
            batches = np.array_split(random.permutation(spans), min(_BATCHES, len(spans)))
            for step, batch in enumerate(batches):
                yield batch, (number + step / len(batches)) / self.passes, int(random.integers(1 << 62))
                self.advance(steps_a_token * int(np.diff(batch).sum()))

    def fit_windows(self, name: str, spans: Array, asked: Array, answers: Array) -> Classifier:
        learner, rows = _Learner(self.model, name, len(answers)), self.examples.tokens.rows
        column, backwards = TAGGERS.get(name, (LABEL, False))
        for batch, done, seed in self.batches(spans):
            lesson = learner.lesson(done, seed)
            classify(
                learner.classifier, learner.scratch, rows, batch, asked, column, backwards, answers, lesson
            )
        return learner.finished()

    def fit_splitter(self) -> None:
        tokens, answers = self.examples.tokens, self.examples.is_last.astype(np.int32)
        paragraphs = spans_ending(tokens.follows == PARAGRAPH)
        self.model.classifiers["splitter"] = self.fit_windows(
            "splitter", paragraphs, may_end_sentence(tokens), answers
        )

    def fit_tagger(self, name: str, tags: Array) -> None:
        """A tagger knows its own examples too well, so a fold's tags come from one that has not seen it."""
        sentences, rows = self.examples.sentences, self.examples.tokens.rows
        folds = np.arange(len(sentences)) * _FOLDS // len(sentences)
        everyone, predicted, (column, backwards) = (
            np.ones(len(rows), np.bool_),
            np.zeros_like(tags),
            TAGGERS[name],
        )

        def fit_without(fold: int) -> Classifier:
            tagger = self.fit_windows(name, sentences[folds != fold], everyone, tags)
            unseen = sentences[folds == fold]
            classify(tagger, scratch_for(tagger), rows, unseen, everyone, column, backwards, predicted, None)
            return tagger

        self.model.classifiers[name], *_ = threaded_map(fit_without, range(-1, _FOLDS), self.threads)
        rows[:, column] = predicted + 1

    def fit_transitions(self) -> None:
        rows, heads, labels = self.examples.tokens.rows, self.examples.heads, self.examples.labels
        mover, labeller = (_Learner(self.model, name, len(rows)) for name in ("mover", "labeller"))
        scratches = mover.scratch, labeller.scratch
        for batch, done, seed in self.batches(self.examples.sentences, _TRANSITION_STEPS):
            lessons = mover.lesson(done, seed), labeller.lesson(done, seed + 1)
            parse_sentences(
                mover.classifier, labeller.classifier, scratches, rows, batch, heads, labels, lessons
            )
        self.model.classifiers |= {"mover": mover.finished(), "labeller": labeller.finished()}


def _classes(values: Array) -> Array:
    """Numbered by frequency. The rarest share the last class."""
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    tags: Array = np.minimum(ranks, _TAGS - 1).astype(np.int32)[kinds]
    return tags


def train_model(examples: Examples, language: str, seed: int, threads: int, passes: int = 0) -> Model:
    """A token's hint is its part of speech, and its tag is its role: its label and the side of its head.

    Without parts of speech, the hint is a first guess at the role. The result does not depend on `threads`.
    """
    roles, tokens = _classes(2 * examples.labels + (examples.heads > 0)), len(examples.heads)
    tags = {"hinter": _classes(examples.parts) if examples.parts.any() else roles, "tagger": roles}
    classes = {name: int(each.max()) + 1 for name, each in tags.items()}
    model = Model(language=language, labels=examples.label_names, tags=classes, features=FEATURES)
    passes = passes or int(np.clip(round(8_000_000 / tokens), 4, 12))
    steps = (1 + _FOLDS * len(TAGGERS) + _TRANSITION_STEPS) * passes * tokens
    with progress("Training the parser", steps, "steps") as advance:
        training = _Training(model, examples, passes, seed, threads, advance)
        training.fit_splitter()
        for name in TAGGERS:
            training.fit_tagger(name, tags[name])
        training.fit_transitions()
    return model


def agreement(model: Model, examples: Examples) -> dict[str, float]:
    """The shares of tokens with the right head (UAS) and also label (LAS), given the examples' sentences.

    Punctuation counts. `sentence_f1` is for the sentences that the model itself finds.
    """
    sentences = examples.sentences
    heads, labels = model.parse(examples.tokens.rows, sentences)
    names, wanted = (np.array([*each, ""]) for each in (model.labels, examples.label_names))
    attached = heads == examples.heads
    found = {*map(tuple, model.split(examples.tokens).tolist())}
    return {
        "tokens": len(heads),
        "uas": float(attached.mean()),
        "las": float((attached & (names[labels] == wanted[examples.labels])).mean()),
        "sentence_f1": 2 * len(found & {*map(tuple, sentences.tolist())}) / (len(found) + len(sentences)),
    }
