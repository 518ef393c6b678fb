"""Tagged documents as JSON, columns, brat or a page."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from embedtool.annotations.brat import annotation_text
from embedtool.annotations.document import Document
from embedtool.errors import EmbedtoolError
from embedtool.io.files import fingerprint, read_whole, write_text
from embedtool.io.guard import check_unnamed

_WRITTEN = ".predicted"  # the digests of the .ann files that embedtool wrote in a folder


def to_json(documents: Sequence[Document]) -> str:
    return (
        json.dumps({"documents": [each.to_dict() for each in documents]}, ensure_ascii=False, indent=1) + "\n"
    )


def full_labels(document: Document, absolute: bool) -> list[str]:
    """The tags, with any relations. A target is its first token from 1, or else its distance in spans."""
    labels, places = list(document.tags), {span.start: place for place, span in enumerate(document.spans)}
    for span in document.spans:
        ending = f":{span.relation}" if span.relation else ""
        if span.target is not None:
            ending = f":{span.target + 1 if absolute else places[span.target] - places[span.start]}{ending}"
        labels[span.start : span.end] = [tag + ending for tag in labels[span.start : span.end]]
    return labels


def to_columns(documents: Sequence[Document], unit: str, absolute: bool) -> str:
    """Index, token and label."""
    lines = []
    for document in documents:
        pairs = list(zip(document.tokens, full_labels(document, absolute), strict=True))
        for part in document.sequences(unit):
            lines += [f"{number}\t{token}\t{tag}\n" for number, (token, tag) in enumerate(pairs[part], 1)]
            lines.append("\n")
    return "".join(lines)


def _written(folder: Path) -> set[str]:
    return set(read_whole(folder / _WRITTEN).split()) if (folder / _WRITTEN).is_file() else set()


def brat_outputs(documents: Sequence[Document], output: Path) -> list[Path]:
    """The .ann file of each document. `output` is a folder, or the .ann file of a single one."""
    if output.suffix == ".ann" and len(documents) > 1:
        raise EmbedtoolError(f"{output} can hold one document, not {len(documents):,}. Give -o a folder.")
    paths = [output] if output.suffix == ".ann" else [output / f"{each.name}.ann" for each in documents]
    if len(set(paths)) < len(paths):
        raise EmbedtoolError("Two inputs have the same name, so their brat files would too. Rename one.")
    return paths


def check_brat(documents: Sequence[Document], paths: Sequence[Path], output: Path) -> None:
    """Refuse to replace annotations that are not predictions, or to leave some beside another text."""
    written = _written(paths[0].parent)
    for path, document in zip(paths, documents, strict=True):
        if path != output:
            check_unnamed(path, lambda found: fingerprint(found)["sha256"] in written)
        text = path.with_suffix(".txt")
        if text.exists() and text.read_bytes().rstrip(b"\n") != document.text.encode().rstrip(b"\n"):
            raise EmbedtoolError(
                f"The brat output would replace {text} with other bytes. Give -o another place."
            )


def write_brat(documents: Sequence[Document], paths: Sequence[Path], has_spans: bool) -> None:
    texts, folder = [annotation_text(each, each.marked(has_spans)) for each in documents], paths[0].parent
    folder.mkdir(parents=True, exist_ok=True)
    digests = _written(folder) | {hashlib.sha256(text.encode()).hexdigest() for text in texts}
    write_text(folder / _WRITTEN, "".join(f"{digest}\n" for digest in sorted(digests)))
    for document, path, text in zip(documents, paths, texts, strict=True):
        if not path.with_suffix(".txt").exists():
            write_text(path.with_suffix(".txt"), document.text)
        write_text(path, text)
