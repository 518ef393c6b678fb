"""A corpus that a Python caller gives: paths, texts or lists of tokens."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from embedtool.corpus.blocks import OWN_ID, Block, Document
from embedtool.corpus.reading.records import cleaned_text
from embedtool.corpus.reading.survey import UNSPACED
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths

Texts: TypeAlias = Paths | Iterable[str] | Iterable[Iterable[object]]

_BLOCK_TOKENS = 1 << 18
_PEEKED = 1000  # items, to tell paths from texts
_LIKE_A_PATH = re.compile(
    r"\S*(/\S*|\.[a-z]\w{,7})|.*\.(txt|csv|tsv|jsonl?|conllu?|gz|bz2|xz)", re.IGNORECASE
)


def told_apart(given: Texts) -> tuple[list[Path], Iterator[Any] | None, bool]:
    """The paths that `given` names, or else its items and whether they are lists of tokens.

    What looks like paths is never taken for text.
    """
    if isinstance(given, str | os.PathLike):
        return [Path(given)], None, False
    if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes) or hasattr(given, "columns"):
        raise EmbedtoolError(
            f"A corpus cannot be a {type(given).__name__}. Give paths, or a column of texts or token lists."
        )
    items: Iterator[Any] = iter(given)
    first = list(islice(items, _PEEKED))
    strings = [item for item in first if isinstance(item, str)]
    if any(isinstance(item, os.PathLike) for item in first) or (strings == first and _are_paths(strings)):
        return [Path(item) for item in chain(first, items)], None, False
    is_tokens = any(isinstance(item, Iterable) and not isinstance(item, str) for item in first)
    return [], chain(first, items), is_tokens


def _are_paths(strings: list[str]) -> bool:
    """A lone word may be either, so the other strings decide."""
    paths = [text for text in strings if _is_path(text)]
    texts = [text for text in strings if text.split() != [text] or UNSPACED.search(text)]
    return len(paths) >= sum(not _is_path(text) for text in texts)


def _is_path(text: str) -> bool:
    name = Path(text[:4096].replace("\0", " "))
    is_in_a_folder = len(name.parts) > 1 and name.parent != Path("/") and os.path.isdir(name.parent)  # noqa: PTH112
    return bool(text) and bool(_LIKE_A_PATH.fullmatch(text[:4096]) or is_in_a_folder or os.path.exists(name))  # noqa: PTH110


def _is_missing(item: object) -> bool:
    """As pandas and Arrow mark an empty cell."""
    return item is None or str(item) in ("nan", "<NA>")


def _wrong_item(number: int, item: object) -> EmbedtoolError:
    return EmbedtoolError(
        f"Item {number:,} of the corpus (from 0) is {item!r:.40}. Give only texts, or only lists of tokens."
    )


def texts_of(items: Iterator[Any]) -> Iterator[str]:
    for number, item in enumerate(items):
        if not isinstance(item, str) and not _is_missing(item):
            raise _wrong_item(number, item)
        yield cleaned_text(item) if isinstance(item, str) else ""


def token_blocks(items: Iterator[Any]) -> Iterator[Block]:
    sentences, size, documents = list[list[str]](), 0, list[Document]()
    for number, item in enumerate(items):
        if isinstance(item, str | bytes | Mapping) or not (isinstance(item, Iterable) or _is_missing(item)):
            raise _wrong_item(number, item)
        documents.append(Document(len(sentences), 0, f"{OWN_ID}{number}"))
        if isinstance(item, Iterable) and (tokens := list(item)):
            if isinstance(tokens[0], list | tuple | bytes):
                raise _wrong_item(number, tokens)
            sentences.append([str(token).replace("\0", " ") for token in tokens])
            size += len(tokens)
        if size >= _BLOCK_TOKENS:
            yield replace(Block.of(sentences), documents=documents)
            sentences, size, documents = [], 0, []
    yield replace(Block.of(sentences), documents=documents)
