"""The kinds of corpus file, each read as plain text with a paragraph a line."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from embedtool.errors import line_error
from embedtool.io.files import format_suffix, read_blocks, read_lines
from embedtool.io.progress import log
from embedtool.settings.options import Idle
from embedtool.settings.stages import TextSettings

CONLLU_SUFFIXES = (".conllu", ".conll", ".conllx")
_CONLLU_START = re.compile(r"(\s*#.*\n)*\s*1(-\d+)?(\t[^\t\n]+){9}[ \t]*\n")
_WIKI_TAG = re.compile(r"^(<doc id=.*>|</doc>)[ \t]*$", re.MULTILINE)
_WIKI_JSON = re.compile(r'\{"id": .*"title": .*"text": ')
_LINE_BREAKS = re.compile(r"\n\s*")
_BLOCK_CHARACTERS = 1 << 20


def _opening(path: Path, encoding: str) -> str:
    return next(read_blocks(path, encoding, len), (1, ""))[1][:50_000]


def is_conllu(path: Path, encoding: str) -> bool:
    return format_suffix(path) in CONLLU_SUFFIXES or bool(_CONLLU_START.match(_opening(path, encoding)))


def _is_json(path: Path, opening: str, settings: TextSettings) -> bool:
    named_field = settings.text_field is not None and opening.startswith("{")
    return format_suffix(path) in (".jsonl", ".ndjson") or named_field or bool(_WIKI_JSON.match(opening))


def idle_on(files: list[Path], settings: TextSettings) -> list[Idle]:
    """The settings that these files leave without effect."""
    are_json = (_is_json(path, _opening(path, settings.encoding).lstrip(), settings) for path in files)
    return [
        (settings.text_field and not any(are_json), "on text that is not JSON Lines", ["text_field"]),
        (all(is_conllu(path, settings.encoding) for path in files), "on CoNLL-U", ["lines", "tokenized"]),
    ]


def read_text(path: Path, settings: TextSettings) -> Iterator[str]:
    """Blocks of text in which LF ends a paragraph. A block may end inside a paragraph, but not in a word."""
    opening = _opening(path, settings.encoding).lstrip()
    if _is_json(path, opening, settings):
        blocks = _json_blocks(path, settings.text_field or "text", settings.encoding)
    elif _WIKI_TAG.match(opening):
        blocks = (_WIKI_TAG.sub("", block) for _, block in read_blocks(path, settings.encoding))
    else:
        blocks = (block for _, block in read_blocks(path, settings.encoding, _before_last_word))
    for block in blocks:
        text = block.replace("\ufeff", "")  # files joined with `cat` keep their BOMs
        yield _LINE_BREAKS.sub(_unwrap, text) if settings.lines == "wrapped" else text
    yield "\n"


def _before_last_word(text: str) -> int:
    end = len(text.rstrip())
    return max(text.rfind(space, 0, end) for space in " \t\n\u3000") + 1


def _unwrap(breaks: re.Match[str]) -> str:
    return "\n" if breaks[0].count("\n") > 1 else " "


def _json_blocks(path: Path, field: str, encoding: str) -> Iterator[str]:
    texts: list[str] = []
    size = 0
    for number, line in read_lines(path, encoding):
        if line.strip():
            texts.append(_json_text(path, number, line, field) + "\n\n")
            size += len(texts[-1])
        if size > _BLOCK_CHARACTERS:
            yield "".join(texts)
            texts, size = [], 0
    yield "".join(texts)


def _json_text(path: Path, number: int, line: str, field: str) -> str:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise line_error(path, number, f"not JSON ({error}). JSON Lines has one object a line.") from error
    if not isinstance(record, dict) or not isinstance(record.get(field), str):
        fields = ", ".join(map(repr, record)) if isinstance(record, dict) else "none"
        problem = f"no text in the field {field!r}. Name the right one with --text-field (found: {fields})."
        raise line_error(path, number, problem)
    # JSON escapes can spell characters that no text file holds.
    return re.sub("[\0\ud800-\udfff]", " ", re.sub("\r\n?", "\n", record[field]))


def warn_if_wrapped(files: list[Path], settings: TextSettings) -> None:
    """Hard-wrapped prose has lines of about one width, which mostly stop in the middle of a sentence."""
    if settings.lines == "wrapped":
        return
    for path in files[:20]:
        text = _opening(path, settings.encoding)
        lines = [line.strip() for line in text.split("\n")[:500] if line.strip()]
        width = max(map(len, lines), default=0)
        broken = sum(
            len(line) > 0.5 * width and line[-1] not in ".!?" and following[0].islower()
            for line, following in pairwise(lines)
        )
        is_prose = re.search(r"[a-z][.!?] +[A-Z]", text) is not None
        if is_prose and width <= 132 and broken >= 0.3 * len(lines):
            log.warning(
                f"{path} looks hard-wrapped, but each line is being read as a paragraph. "
                "If its sentences run on from line to line, give --lines wrapped."
            )
            return
