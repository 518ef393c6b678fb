"""Tagged documents as JSON, columns, brat or a page."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from embedtool.errors import EmbedtoolError
from embedtool.files import write_text
from embedtool.tagger.brat import annotation_text
from embedtool.tagger.document import Document
from embedtool.tagger.labels import Span
from embedtool.terminal import printable

_COLOURS = ("#e69f00", "#cc3311", "#0072b2", "#009e73", "#cc79a7", "#56b4e9", "#882255", "#999933")


def to_json(documents: Sequence[Document]) -> str:
    return (
        json.dumps({"documents": [each.to_dict() for each in documents]}, ensure_ascii=False, indent=1) + "\n"
    )


def to_columns(documents: Sequence[Document], unit: str) -> str:
    """Index, token and tag."""
    lines = []
    for document in documents:
        pairs = list(zip(document.tokens, document.tags, strict=True))
        for part in document.sequences(unit):
            lines += [f"{number}\t{token}\t{tag}\n" for number, (token, tag) in enumerate(pairs[part], 1)]
            lines.append("\n")
    return "".join(lines)


def _marked(document: Document, has_spans: bool) -> list[Span]:
    """With plain tags, each token is a span."""
    return list(document.spans) if has_spans else [Span(i, i + 1, tag) for i, tag in enumerate(document.tags)]


def brat_outputs(documents: Sequence[Document], output: Path) -> list[Path]:
    """The .ann file of each document. `output` is a folder, or the .ann file of a single one."""
    if output.suffix == ".ann" and len(documents) > 1:
        raise EmbedtoolError(f"{output} can hold one document, not {len(documents):,}. Give -o a folder.")
    paths = [output] if output.suffix == ".ann" else [output / f"{each.name}.ann" for each in documents]
    if len(set(paths)) < len(paths):
        raise EmbedtoolError("Two inputs have the same name, so their brat files would too. Rename one.")
    for path, document in zip(paths, documents, strict=True):
        text = path.with_suffix(".txt")
        if text.exists() and text.read_bytes().rstrip(b"\n") != document.text.encode().rstrip(b"\n"):
            raise EmbedtoolError(
                f"The brat output would replace {text} with other bytes. Give -o another place."
            )
    return paths


def write_brat(documents: Sequence[Document], paths: Sequence[Path], has_spans: bool) -> None:
    for document, path in zip(documents, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.with_suffix(".txt").exists():
            write_text(path.with_suffix(".txt"), document.text)
        write_text(path, annotation_text(document, _marked(document, has_spans)))


def to_html(documents: Sequence[Document], tags: Sequence[str], has_spans: bool) -> str:
    types = sorted({tag[2:] for tag in tags if tag[2:]} if has_spans else tags)
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "\n".join(map(printable, str(value).replace("\t", " ").split("\n"))),
    )
    return environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        colours={name: _COLOURS[number % len(_COLOURS)] for number, name in enumerate(types)},
        documents=[(each.name, _stretches(each, _marked(each, has_spans))) for each in documents],
        has_attention=any(each.attention for each in documents),
    )


def _stretches(document: Document, spans: Sequence[Span]) -> list[tuple[str | None, list[dict[str, Any]]]]:
    """The type (or None) and the words of each span, and of the text between spans."""
    owners = {place: span for span in spans for place in range(span.start, span.end)}
    words: list[dict[str, Any]] = [
        {
            "before": document.text[document.offsets[i - 1][1] if i else start : start],
            "text": document.text[start:end],
        }
        for i, (start, end) in enumerate(document.offsets)
    ]
    if document.attention:
        strengths = np.abs(document.attention)
        shades = (strengths - strengths.min()) / max(np.ptp(strengths), 1e-6)
        for word, scale, shade in zip(words, document.attention, shades, strict=True):
            word.update(attention=f"{scale:.3f}", shade=f"{0.3 * shade:.2f}")
    return [
        (span.type if span else None, [words[place] for place in places])
        for span, places in groupby(range(len(words)), owners.get)
    ]
