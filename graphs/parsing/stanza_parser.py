"""Parsing with Stanza."""

import sys
from pathlib import Path
from typing import Any

import stanza
from stanza.resources.common import DEFAULT_MODEL_DIR

from embedtool.devices import torch_device
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.parser import Word
from embedtool.settings import ParseSettings

MAX_SENTENCE_WORDS = 400  # the parser's memory grows with the square of this
_PROCESSORS = "tokenize,pos,lemma,depparse"  # Stanza adds mwt for the languages that need it


def _load(settings: ParseSettings) -> Any:
    is_folder = settings.model is not None and Path(settings.model).is_dir()
    options = {
        "dir": settings.model if is_folder else DEFAULT_MODEL_DIR,
        "package": "default" if is_folder else settings.model or "default",
        "processors": _PROCESSORS,
        "device": settings.device and str(torch_device(settings.device)),
    }
    # Stanza raises a dozen kinds of exception for a missing or damaged model.
    try:
        return stanza.Pipeline(settings.lang, download_method=None, logging_level="CRITICAL", **options)
    except Exception as error:
        if is_folder:
            raise EmbedtoolError(
                f"{settings.model} holds no Stanza parser for --lang {settings.lang} ({_reason(error)}). "
                "--model needs the folder that has resources.json and a folder for the language."
            ) from error
    print(f"Downloading Stanza's {settings.lang} model to {DEFAULT_MODEL_DIR}.", file=sys.stderr)
    try:
        return stanza.Pipeline(settings.lang, logging_level="CRITICAL", **options)
    except Exception as error:
        raise EmbedtoolError(
            f"Cannot get Stanza's model for --lang {settings.lang} ({_reason(error)}). When online, run "
            f"""`python -c "import stanza; stanza.download('{settings.lang}', model_dir='DIR')"` """
            "and give --model DIR; or use --parser spacy."
        ) from error


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:160]}"


class StanzaParser:
    def __init__(self, settings: ParseSettings) -> None:
        self._nlp = _load(settings)
        self.language: str = self._nlp.processors["tokenize"].config["lang"]
        self.on_gpu = str(self._nlp.device) != "cpu"

    def parse(self, pieces: list[str]) -> tuple[list[list[Word]], int]:
        """Tokenising comes first and alone, so that an overlong sentence is cut before it is parsed."""
        text, stages = "\n\n".join(pieces), list(self._nlp.processors)
        splitting = [stage for stage in stages if stage in ("tokenize", "mwt")]
        whole = [_forms(sentence, text) for sentence in self._nlp(text, processors=splitting).sentences]
        parts = [
            forms[first : first + MAX_SENTENCE_WORDS]
            for forms in whole
            for first in range(0, len(forms), MAX_SENTENCE_WORDS)
        ]
        rows = [
            [{"id": number, "text": form[:100]} for number, form in enumerate(forms, 1)] for forms in parts
        ]
        document = self._nlp(stanza.Document(rows), processors=[s for s in stages if s not in splitting])
        sentences = [
            [
                Word(form, word.lemma, word.upos, word.xpos, word.feats, word.head, word.deprel)
                for form, word in zip(forms, sentence.words, strict=True)
            ]
            for forms, sentence in zip(parts, document.sentences, strict=True)
        ]
        return sentences, len(parts) - len(whole)


def _forms(sentence: Any, text: str) -> list[str]:
    """Stanza replaces a very long token by <UNK>, so a token of one word is taken from the text."""
    forms = []
    for token in sentence.tokens:
        is_single = len(token.words) == 1
        forms += (
            [text[token.start_char : token.end_char]] if is_single else [word.text for word in token.words]
        )
    return [" ".join(form.split()) for form in forms if form.strip()]
