"""Parsing with Stanza."""

import sys
import traceback
from bisect import bisect
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

import stanza
from stanza.models.common.utils import default_device
from stanza.pipeline.core import UnsupportedProcessorError
from stanza.resources.common import DEFAULT_MODEL_DIR, request_file

from embedtool.errors import EmbedtoolError, reason
from embedtool.graphs.parsing.parser import Teacher, Word, token_texts
from embedtool.neural.devices import explaining_memory, torch_device
from embedtool.settings.stages import ParseSettings

MAX_SENTENCE_WORDS = 400  # the parser's memory grows with the square of this
_PROCESSORS = "tokenize,pos,lemma,depparse"  # Stanza adds mwt for the languages that need it
_SPLITTING = ("tokenize", "mwt")
_CPU_BATCHES = {"depparse_batch_size": 1000, "pos_batch_maximum_tokens": 1000}  # words; 5000 suit a GPU
_CLIENTS = ("requests", "huggingface_hub", "httpx")


def _load(settings: ParseSettings) -> Any:
    is_folder = settings.model is not None and Path(settings.model).is_dir()
    device = str(torch_device(settings.device)) if settings.device else default_device()
    options = {
        "dir": settings.model if is_folder else DEFAULT_MODEL_DIR,
        "package": "default" if is_folder else settings.model or "default",
        "processors": _PROCESSORS,
        "device": device,
        "logging_level": "CRITICAL",
        **(_CPU_BATCHES if device == "cpu" else {}),
    }
    # Stanza raises a dozen kinds of exception for a missing or damaged model.
    try:
        return stanza.Pipeline(settings.lang, download_method=None, **options)
    except Exception as error:
        is_missing = isinstance(error, FileNotFoundError) or _is_of_download(error)
        if not is_missing or isinstance(error, UnsupportedProcessorError):
            raise _load_error(settings, options["dir"], error) from error
        if is_folder:
            raise EmbedtoolError(
                f"{settings.model} holds no Stanza parser for --lang {settings.lang} ({_reason(error)}). "
                "--model needs the folder that has resources.json and a folder for the language."
            ) from error
    print(f"Downloading Stanza's {settings.lang} model to {DEFAULT_MODEL_DIR}.", file=sys.stderr)
    try:
        return stanza.Pipeline(settings.lang, **options)
    except Exception as error:
        if not _is_of_download(error):
            raise _load_error(settings, options["dir"], error) from error
        raise EmbedtoolError(
            f"Cannot download Stanza's model for --lang {settings.lang} ({_reason(error)}). When online, run "
            f"""`python -c "import stanza; stanza.download('{settings.lang}', model_dir='DIR')"` """
            "and give --model DIR; or use --parser spacy, --teacher spacy or --treebank."
        ) from error


def _is_of_download(error: BaseException) -> bool:
    """The Hub's client has no one class of error, and transformers wraps them for a model with an encoder."""
    return (
        isinstance(error, ConnectionError | TimeoutError)
        or type(error).__module__.startswith(_CLIENTS)
        or any(frame.f_code is request_file.__code__ for frame, _ in traceback.walk_tb(error.__traceback__))
        or (error.__cause__ is not None and _is_of_download(error.__cause__))
    )


def _lacking(processor: str, settings: ParseSettings) -> EmbedtoolError:
    return EmbedtoolError(
        f"Stanza's model {settings.model or 'default'} for --lang {settings.lang} has no {processor} "
        "processor, so it cannot parse. Name another with --model, or give --treebank."
    )


def _load_error(settings: ParseSettings, folder: object, error: Exception) -> EmbedtoolError:
    if isinstance(error, UnsupportedProcessorError):
        return _lacking(error.processor, settings)
    if isinstance(error, MemoryError) or "memory" in str(error).lower():
        remedy = "Close other programs, or give fewer --threads or another --device."
    else:
        remedy = "Check --lang and --model. If a file there is damaged, delete it and get it again."
    return EmbedtoolError(
        f"Stanza cannot load its model for --lang {settings.lang} from {folder} ({_reason(error)}). {remedy}"
    )


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {reason(error)}"


class StanzaParser(Teacher):
    def __init__(self, settings: ParseSettings) -> None:
        self._nlp = _load(settings)
        # Stanza passes over a processor that the package lacks.
        if missing := [name for name in ("tokenize", "depparse") if name not in self._nlp.processors]:
            raise _lacking(missing[0], settings)
        self.language = self._nlp.processors["tokenize"].config["lang"]
        self.on_gpu = str(self._nlp.device) != "cpu"

    @explaining_memory()
    def _split(self, pieces: list[str]) -> list[list[list[tuple[str, str]]]]:
        """The sentences of each piece."""
        text, starts = "\n\n".join(pieces) + "\n", list(accumulate(len(piece) + 2 for piece in pieces))
        stages = [stage for stage in _SPLITTING if stage in self._nlp.processors]
        found: list[list[list[tuple[str, str]]]] = [[] for _ in pieces]
        for sentence in self._nlp(text, processors=stages).sentences:
            if forms := _forms(sentence, text):
                found[bisect(starts, sentence.tokens[0].start_char)].append(forms)
        return found

    def segment(self, pieces: list[str]) -> list[str]:
        split = self._split(pieces)
        return ["\n".join(" ".join(form for form, _ in forms) for forms in sentences) for sentences in split]

    @explaining_memory()
    def parse(self, pieces: list[str]) -> tuple[list[list[list[Word]]], int]:
        """Tokenising comes first and alone, so that an overlong sentence is cut before it is parsed."""
        whole, most = self._split(pieces), MAX_SENTENCE_WORDS
        cut = [
            [forms[at : at + most] for forms in each for at in range(0, len(forms), most)] for each in whole
        ]
        parts = list(chain.from_iterable(cut))
        rows = [[{"id": n, "text": form[:100]} for n, (form, _) in enumerate(forms, 1)] for forms in parts]
        stages = [stage for stage in self._nlp.processors if stage not in _SPLITTING]
        sentences = (
            [
                Word(form, word.lemma, word.upos, word.xpos, word.feats, word.head, word.deprel, text)
                for (form, text), word in zip(forms, sentence.words, strict=True)
            ]
            for forms, sentence in zip(parts, self._nlp(stanza.Document(rows), stages).sentences, strict=True)
        )
        return [list(islice(sentences, len(each))) for each in cut], len(parts) - sum(map(len, whole))


def _forms(sentence: Any, text: str) -> list[tuple[str, str]]:
    """Each word's form and text. Stanza replaces a very long token by <UNK>, so its own text is not used."""
    found: list[tuple[str, str]] = []
    for token in sentence.tokens:
        spelt, after = " ".join(text[token.start_char : token.end_char].split()), text[token.end_char]
        forms = [spelt] if len(token.words) == 1 else [" ".join(word.text.split()) for word in token.words]
        if forms := list(filter(None, forms)):
            found += zip(forms, token_texts(spelt, forms, after if after.isspace() else ""), strict=True)
    return found
