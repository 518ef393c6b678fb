"""brat's standoff format: NAME.txt, with its annotations in NAME.ann."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from pathlib import Path

from embedtool.annotations.document import Document
from embedtool.annotations.labels import Span, tags_of
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.io.files import read_lines, read_whole
from embedtool.io.progress import log

_SPAN = re.compile(r"(T\S*)\s+(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\s(.*))?")
_RELATION = re.compile(r"R\S*\s+(\S+) Arg1:(\S+) Arg2:(\S+)")
_STANCE = re.compile(r"[AM]\S*\s+Stance (\S+) (\S+)")
_RELATION_NAMES = {"supports": "Support", "attacks": "Attack"}


@dataclass(frozen=True)
class _Annotation:
    line: int
    type: str
    fragments: list[tuple[int, int]]
    quote: str

    def fits(self, text: str) -> bool:
        found = " ".join(text[start:end] for start, end in self.fragments)
        return bool(found.split()) and found.split() == self.quote.split()


def read_brat(path: Path, encoding: str) -> Document:
    """`path` is the .ann file."""
    if not path.with_suffix(".txt").is_file():
        raise EmbedtoolError(f"{path} has no text. Put {path.with_suffix('.txt').name} beside it.")
    document = Document.from_text(path.stem, read_whole(path.with_suffix(".txt"), encoding))
    lines = [(number, line.strip()) for number, line in read_lines(path, encoding) if line.strip()]
    spans = _token_spans(path, document, _annotations(path, lines))
    for _, line in lines:
        if (match := _STANCE.match(line)) and match[1] in spans:
            spans[match[1]] = replace(spans[match[1]], relation=match[2])
        elif (match := _RELATION.match(line)) and match[2] in spans and match[3] in spans:
            relation = _RELATION_NAMES.get(match[1], match[1])
            spans[match[2]] = replace(spans[match[2]], relation=relation, target=spans[match[3]].start)
    ordered = sorted(spans.values(), key=lambda span: span.start)
    return replace(document, spans=ordered, tags=tags_of(ordered, len(document.offsets)))


def _annotations(path: Path, lines: list[tuple[int, str]]) -> dict[str, _Annotation]:
    found = {}
    for number, line in lines:
        match = _SPAN.fullmatch(line)
        if not match and not re.match(r"[RAMEN#*]\d*\s", line):
            raise line_error(path, number, f"{quoted(line)} is not brat's `T1<tab>TYPE START END<tab>TEXT`.")
        if match and match[1] in found:
            raise line_error(path, number, f"{match[1]} is used twice. Give each span its own ID.")
        if match:
            fragments = [(int(a), int(b)) for a, b in map(str.split, match[3].split(";"))]
            found[match[1]] = _Annotation(number, match[2], fragments, match[4] or "")
    return found


def _counted_text(path: Path, text: str, annotations: list[_Annotation]) -> str:
    """The text as its offsets count it. Tools differ over CR and the BOM, and the quotes tell which."""
    readings = [mark + body for mark in ("", "\ufeff") for body in (text, text.replace("\n", "\r\n"))]
    best = max(readings, key=lambda reading: sum(each.fits(reading) for each in annotations))
    for each in annotations:
        if not each.fits(best):
            found = best[each.fragments[0][0] : each.fragments[-1][1]]
            problem = f"the offsets give {quoted(found)}, not {quoted(each.quote)}"
            raise line_error(
                path, each.line, f"{problem}. Correct them, or restore the text that was labelled."
            )
    return best


def _token_spans(path: Path, document: Document, annotations: dict[str, _Annotation]) -> dict[str, Span]:
    counted = _counted_text(path, document.text, list(annotations.values()))
    starts, ends = [start for start, _ in document.offsets], [end for _, end in document.offsets]
    spans = {}
    for name, each in annotations.items():
        start, end = (
            offset - counted.count("\r", 0, offset) - counted.count("\ufeff", 0, min(offset, 1))
            for offset in (min(each.fragments)[0], max(each.fragments)[1])
        )
        spans[name] = Span(bisect_right(ends, start), bisect_left(starts, end), each.type)
        if len(each.fragments) > 1:
            rule = "is tagged as one span, from its first fragment's start to its last one's end"
            log.warning(f"{path}, line {each.line}: the discontinuous {name} {rule}.")
    taken: set[int] = set()
    for name, span in sorted(spans.items(), key=lambda item: item[1].start - item[1].end):
        if taken.isdisjoint(range(span.start, span.end)) and span.start < span.end:
            taken.update(range(span.start, span.end))
        else:
            log.warning(
                f"{path}, line {annotations[name].line}: {name} is left out: a longer span overlaps it."
            )
            del spans[name]
    return spans


def annotation_text(document: Document, spans: list[Span]) -> str:
    """A span that crosses a line's end is written in fragments, as brat does."""
    lines = []
    for number, span in enumerate(spans, 1):
        parts = list(re.compile(r"\S(.*\S)?").finditer(document.text, *document.characters(span)))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        lines.append(f"T{number}\t{span.type} {offsets}\t{' '.join(part[0] for part in parts)}\n")
    numbers = {span.start: number for number, span in enumerate(spans, 1)}
    names = {relation: name for name, relation in _RELATION_NAMES.items()}
    for number, span in enumerate(spans, 1):
        if span.relation and span.target is None:
            lines.append(f"A{number}\tStance T{number} {span.relation}\n")
        elif span.relation and span.target is not None:
            name = names.get(span.relation, span.relation)
            lines.append(f"R{number}\t{name} Arg1:T{number} Arg2:T{numbers[span.target]}\t\n")
    return "".join(lines)
