"""A look at a corpus before it is read: what its files are, and what seems amiss."""

from collections import Counter
from pathlib import Path

import regex

from embedtool.corpus.prose.pages import KINDS
from embedtool.corpus.reading import kinds
from embedtool.errors import EmbedtoolError
from embedtool.io.files import name_files
from embedtool.io.progress import log
from embedtool.settings.options import Idle
from embedtool.settings.stages import TextSettings

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
_LONGEST_MEAN_WORD = 8  # in those scripts
_QUOTED_SHARE = 0.02  # of a corpus, which examples and quotations may take up


def idle_on(files: list[Path], settings: TextSettings) -> list[Idle]:
    """The settings that these files leave without effect."""
    found = [kinds.kind_of(path, settings) for path in files]
    has_fields = kinds.ARCHIVE in found or any(map(kinds.has_fields, found))
    are_pages = found and all(kind in KINDS.values() for kind in found)
    return [
        (
            not has_fields,
            "on text that is neither JSON Lines nor a table with it",
            ["text_field", "id_field"],
        ),
        (are_pages, "on marked-up documents", ["lines"]),
        (
            found and all(kind == kinds.CONLLU for kind in found),
            "on CoNLL-U",
            ["lines", "tokenized", "compounds"],
        ),
    ]


def describe(files: list[Path], settings: TextSettings) -> str:
    """How the files are read, for a message."""

    def shown(kind: kinds.Kind) -> str:
        if isinstance(kind, str):
            return f"{kind} (the field {settings.text_field or 'text'})" if kinds.has_fields(kind) else kind
        heading = kind.header.cells[kind.place].strip() if kind.header.cells else kind.place + 1
        return f"a table (the column {heading})"

    counts = Counter(shown(kinds.kind_of(path, settings)) for path in files)
    names = (f"{name} ({count:,})" if len(counts) > 1 else name for name, count in counts.most_common())
    return f"{name_files(files)} as {' and '.join(names)}"


def check_spaced(sample: list[str], name: object) -> None:
    """Refuse a corpus whose words nothing separates, and warn if a good part of it is so."""
    if (unspaced := sum(map(_is_unspaced, sample))) > _QUOTED_SHARE * len(sample):
        message = (
            "has no spaces between its words, so it needs segmenting. Put spaces between them and give "
            "--tokenized, or let a parser find them: `embedtool build CORPUS --lang CODE`."
        )
        if needs_segmenting(sample):
            raise EmbedtoolError(f"{name} {message}")
        log.warning(f"About {unspaced / len(sample):.0%} of {name} {message}")


def needs_segmenting(sample: list[str]) -> bool:
    return 2 * sum(map(_is_unspaced, sample)) > len(sample)


def _is_unspaced(text: str) -> bool:
    runs = [
        count for chunk in text.split() if not chunk.isascii() and (count := len(UNSPACED.findall(chunk)))
    ]
    return sum(runs) > max(_LONGEST_MEAN_WORD * len(runs), sum(map(str.isalpha, text)) / 3)
