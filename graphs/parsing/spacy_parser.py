"""Parsing with spaCy."""

import importlib
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.parser import Teacher, Word
from embedtool.settings.stages import ParseSettings

UNUSED_COMPONENTS = ["attribute_ruler", "lemmatizer", "ner", "senter", "trainable_lemmatizer"]
TAGGERS = ["morphologizer", "tagger"]  # used only to teach
BATCH_PIECES = 32  # small batches stay in the processor's cache


def load_spacy(settings: ParseSettings, exclude: list[str]) -> Any:
    if not find_spec("spacy"):
        raise EmbedtoolError("spaCy is not installed. Run `pip install spacy`, or use stanza in its place.")
    import spacy

    name = settings.model or f"{settings.lang}_core_{'web' if settings.lang in ('en', 'zh') else 'news'}_sm"
    if not (Path(name).is_dir() or spacy.util.is_package(name)):
        _download(name)
    try:
        nlp = spacy.load(name if spacy.util.is_package(name) else Path(name), exclude=exclude)
    except (OSError, ValueError, ImportError) as error:
        raise EmbedtoolError(
            f"spaCy cannot load {name} ({error}). --model needs a name, or the folder of a config.cfg."
        ) from error
    if "parser" not in nlp.pipe_names:
        raise EmbedtoolError(f"The spaCy model {name} has no parser. Name another with --model.")
    return nlp


def _download(name: str) -> None:
    print(f"Downloading the spaCy model {name}.", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "spacy", "download", name], capture_output=True).returncode:
        raise EmbedtoolError(
            f"The spaCy model {name} is not installed and could not be downloaded. Check --lang and --model. "
            f"When online, run `python -m spacy download {name}`; or give its folder as --model DIR."
        )
    importlib.invalidate_caches()


class SpacyParser(Teacher):
    on_gpu = False

    def __init__(self, settings: ParseSettings) -> None:
        self._nlp = load_spacy(settings, UNUSED_COMPONENTS)
        self.language = self._nlp.lang

    def parse(self, pieces: list[str]) -> tuple[list[list[list[Word]]], int]:
        return self._sentences(pieces, TAGGERS), 0

    def lesson(self, pieces: list[str]) -> list[list[Word]]:
        return [words for sentences in self._sentences(pieces, []) for words in sentences]

    def _sentences(self, pieces: list[str], disabled: list[str]) -> list[list[list[Word]]]:
        # Without a zone, spaCy keeps every distinct string it has seen.
        with self._nlp.memory_zone():
            documents = self._nlp.pipe(pieces, batch_size=BATCH_PIECES, disable=disabled)
            return [list(map(_words, document.sents)) for document in documents]

    def segment(self, pieces: list[str]) -> list[str]:
        with self._nlp.memory_zone():
            return [" ".join(" ".join(t.text for t in self._nlp.make_doc(piece)).split()) for piece in pieces]


def _words(sentence: Any) -> list[Word]:
    words, before, last = [], sentence.start - 1, len(sentence.doc) - 1
    for token in sentence:
        head = token.head.i
        head, label = (0, "root") if head == token.i else (head - before, token.dep_)
        form, after = token.text, "\n" if token.i == last else token.whitespace_
        words.append(Word(form, None, token.pos_, token.tag_, None, head, label, form + after))
    return words
