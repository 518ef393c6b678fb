"""Which parser and which model the settings stand for."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from embedtool.corpus.languages import same_language
from embedtool.corpus.reading.text import Text
from embedtool.errors import EmbedtoolError
from embedtool.io.layout import PARSER_FILE
from embedtool.settings.options import given, with_defaults
from embedtool.settings.stages import ParseSettings

CHOICE = ("parser", "model", "teacher", "treebank")


def model_file(settings: ParseSettings) -> Path | None:
    """The fast parser's model, if `model` names one. Stanza's and spaCy's are packages or folders."""
    if not settings.model:
        return None
    path = Path(settings.model)
    if (path / PARSER_FILE).is_file():
        return path / PARSER_FILE
    return path if path.is_file() or path.suffix == ".npz" else None


def with_full_paths(settings: ParseSettings) -> ParseSettings:
    """So that a later command finds the fast parser's files from any working folder."""
    file, treebank = model_file(settings), tuple(str(Path(path).resolve()) for path in settings.treebank)
    return replace(settings, model=str(file.resolve()) if file else settings.model, treebank=treebank)


def portable(settings: ParseSettings) -> ParseSettings:
    """So that a cluster's workers, and a model that was taught, find Stanza's or spaCy's folder."""
    is_folder = settings.model and Path(settings.model).is_dir()
    return replace(settings, model=str(Path(str(settings.model)).resolve())) if is_folder else settings


def resolved(settings: ParseSettings) -> ParseSettings:
    """`auto` is left only where it means Stanza, if time allows."""
    file, learns = model_file(settings), settings.teacher or settings.treebank
    if file and (learns or settings.parser in ("stanza", "spacy")):
        raise EmbedtoolError(
            f"--model {settings.model} is a file, so it can only be the fast parser's. To parse with it, "
            "leave out --parser, --teacher and --treebank. Stanza's and spaCy's models are names or folders."
        )
    if settings.parser in ("stanza", "spacy"):
        return settings
    if file or learns or (not settings.model and same_language(settings.lang, "en")):
        return replace(with_full_paths(settings), parser="fast")
    if settings.parser == "fast" and settings.model:
        raise EmbedtoolError(
            f"--model {settings.model} is no file of the fast parser. Check the path. If it is a model of "
            "Stanza's or spaCy's to learn from, add --teacher stanza or --teacher spacy."
        )
    if settings.parser == "fast":
        raise EmbedtoolError(
            f"The fast parser comes with English alone. For --lang {settings.lang}, give --teacher stanza, "
            "--teacher spacy, --treebank PATH, or --model with a file that one of those wrote."
        )
    return settings


def has_parser(text: Text, settings: ParseSettings) -> bool:
    """Whether it is English, or its language or a parser was named. No model is downloaded unasked."""
    is_named = (
        text.named_language
        or settings.parser != "auto"
        or any(getattr(settings, each) for each in CHOICE[1:])
    )
    return bool(is_named) or (same_language(text.language, "en") if text.language else not text.is_tokens)


def language_remedy(text: Text) -> str:
    code = text.language or "CODE"
    return f"To parse it, give --lang {code}, which downloads Stanza's model, or --lang en if it is English."


def checked_language(text: Text, settings: ParseSettings) -> ParseSettings:
    """With the text's own, for which there must be a parser."""
    if not has_parser(text, settings):
        found = f"{text} is in {text.language or 'no language'}"
        raise EmbedtoolError(f"{found}, and the bundled parser is for English. {language_remedy(text)}")
    return with_defaults(settings, lang=text.rules["lang"], tokenized=text.rules["tokenized"])


def unlike(settings: ParseSettings, earlier: dict[str, Any]) -> set[str]:
    """The given settings that differ from those of earlier parses."""
    before = stored(earlier["settings"])
    return {
        name for name, value in given(with_full_paths(settings)).items() if value != getattr(before, name)
    }


def stored(settings: dict[str, Any]) -> ParseSettings:
    """A record's settings. Those that it lacks have their defaults."""
    return ParseSettings(**settings)


def as_before(settings: ParseSettings, earlier: dict[str, Any]) -> ParseSettings | None:
    """`auto` is content with the parser of an earlier job, unless the settings ask for another model."""
    before = stored(earlier["settings"])
    if settings.parser != "auto" or settings.teacher or settings.treebank:
        return None
    if settings.model not in (None, before.model):
        return None
    # Whoever stops a slow job and then drops --parser wants the fast one.
    was_stopped = "done" in earlier and len(earlier["done"]) < earlier["shards"]
    if was_stopped and resolved(settings).parser == "fast":
        return None
    return replace(settings, **{name: getattr(before, name) for name in CHOICE})


def teacher_of(settings: ParseSettings) -> ParseSettings:
    return replace(settings, parser=settings.teacher or "stanza", teacher=None)
