"""A trained parser, and its file."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError, check_format
from embedtool.graphs.parsing.fast import transitions, windows
from embedtool.graphs.parsing.fast.perceptron import Classifier, make_classifier, scratch_for
from embedtool.graphs.parsing.fast.tokens import HINT, LABEL, PARAGRAPH, SPACE, TAG, Tokens
from embedtool.io.files import reading, writing

FORMAT_VERSION = 1
ENGLISH = Path(__file__).parents[2] / "data" / "parser-en.npz"
TAGGERS = {"hinter": (HINT, True), "tagger": (TAG, False)}  # the column that each fills, and if backwards


def spans_ending(is_last: Array) -> Array:
    """(first, end) of each run of tokens."""
    ends = np.flatnonzero(is_last) + 1
    return np.column_stack([np.append(0, ends[:-1]), ends])


def may_end_sentence(tokens: Tokens) -> Array:
    """A sentence ends inside a paragraph only at a space, and only after a sign."""
    possible: Array = (tokens.follows == SPACE) & tokens.ends_in_sign
    return possible


@dataclass(kw_only=True)
class Model:
    language: str
    labels: list[str]
    tags: dict[str, int]  # the number of classes of each tagger
    features: dict[str, str]
    segmenter: dict[str, Any] | None = None  # the settings of the teacher that finds the words, if one must
    about: dict[str, Any] = field(default_factory=dict)  # its sources and scores, for people to read
    classifiers: dict[str, Classifier] = field(default_factory=dict)

    def classes(self, name: str) -> int:
        return {**self.tags, "splitter": 2, "mover": len(transitions.MOVES), "labeller": len(self.labels)}[
            name
        ]

    def classifier(self, name: str, weights: Array) -> Classifier:
        slots = transitions.SLOTS if name in ("mover", "labeller") else windows.SLOTS
        return make_classifier(self.features[name], slots, self.classes(name), weights)

    def split(self, tokens: Tokens) -> Array:
        """The span of each sentence."""
        splitter, is_last = self.classifiers["splitter"], tokens.follows == PARAGRAPH
        answers, asked = is_last.astype(np.int32), may_end_sentence(tokens)
        paragraphs = spans_ending(is_last)
        windows.classify(
            splitter, scratch_for(splitter), tokens.rows, paragraphs, asked, LABEL, False, answers, None
        )
        return spans_ending(answers)

    def parse(self, rows: Array, sentences: Array) -> tuple[Array, Array]:
        """Each token's distance to its head and its label, or 0 and -1 for a root. `rows` gets the tags."""
        everyone, (tags, heads, labels) = np.ones(len(rows), np.bool_), np.zeros((3, len(rows)), np.int32)
        rows[:, HINT:] = 0
        for name, (column, backwards) in TAGGERS.items():
            tagger = self.classifiers[name]
            windows.classify(
                tagger, scratch_for(tagger), rows, sentences, everyone, column, backwards, tags, None
            )
            rows[:, column] = tags + 1
        mover, labeller = self.classifiers["mover"], self.classifiers["labeller"]
        scratches = scratch_for(mover), scratch_for(labeller)
        transitions.parse_sentences(mover, labeller, scratches, rows, sentences, heads, labels, None)
        return heads, labels

    def save(self, path: Path) -> None:
        description = {each.name: getattr(self, each.name) for each in fields(self)}
        arrays: dict[str, Any] = {name: each.weights for name, each in description.pop("classifiers").items()}
        text = json.dumps({"format_version": FORMAT_VERSION, **description})
        with writing(path) as file:
            np.savez_compressed(file, description=np.frombuffer(text.encode(), np.uint8), **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with reading(path) as file:
            content = io.BytesIO(file.read())
        try:
            with np.load(content) as arrays:
                description = json.loads(arrays["description"].tobytes())
                check_format(path, description.pop("format_version"), FORMAT_VERSION)
                model = cls(**description)
                for name in ("splitter", *TAGGERS, "mover", "labeller"):
                    model.classifiers[name] = model.classifier(
                        name, arrays[name].astype(np.int8, casting="no")
                    )
                return model
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise EmbedtoolError(
                f"{path} is not a model of the fast parser, or is damaged. --model needs a file that "
                "--teacher or --treebank wrote, or a model of Stanza's or spaCy's by name or as a folder."
            ) from error
