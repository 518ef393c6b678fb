"""Coreference in the layout of CoNLL-2012, and that task's three measures (Pradhan et al. 2014)."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.eval.downstream.outcomes import Measure, ratio
from embedtool.io.files import read_lines

_BRACKET = re.compile(r"(\()?(\d+)(\))?")
_LAYOUT = "CoNLL-2012 has a token a line, with the word in the fourth column and its chains in the last."


class Chains(NamedTuple):
    name: str
    sentences: list[list[str]]
    mentions: list[tuple[int, int]]  # first and last token, in the document's order
    chains: list[int]  # of each mention


class _Document:
    def __init__(self, path: Path, line: int) -> None:
        self.path, self.name, self.size = path, f"{path}:{line}", 0
        self.sentences: list[list[str]] = [[]]
        self.opened: dict[str, list[tuple[int, int]]] = defaultdict(list)  # by chain: token and line
        self.mentions: dict[tuple[int, int], int] = {}

    def add(self, number: int, line: str) -> None:
        cells = [cell.strip() for cell in line.split("\t")] if "\t" in line.strip() else line.split()
        if len(cells) < 4 or not cells[3]:
            raise line_error(self.path, number, f"there is no word in the fourth column. {_LAYOUT}")
        marks = cells[-1] if len(cells) > 4 else ""
        for mark in filter(None, re.split(r"\||(?=\()|(?<=\))", marks)) if marks not in "-_" else ():
            if not (found := _BRACKET.fullmatch(mark)) or not (found[1] or found[3]):
                raise line_error(self.path, number, f"{quoted(marks)} is not like (3, 3) or (3). {_LAYOUT}")
            if found[1]:
                self.opened[found[2]].append((self.size, number))
            if found[3] and not self.opened[found[2]]:
                raise line_error(self.path, number, f"a mention of chain {found[2]} ends that never began.")
            if found[3]:
                self.mentions.setdefault((self.opened[found[2]].pop()[0], self.size), int(found[2]))
        self.sentences[-1].append(cells[3])
        self.size += 1

    def finish(self) -> list[Chains]:
        for chain, places in self.opened.items():
            if places:
                raise line_error(
                    self.path, places[0][1], f"a mention of chain {chain} begins and never ends."
                )
        spans = sorted(self.mentions, key=lambda span: (span[0], -span[1]))
        chains = [self.mentions[span] for span in spans]
        return [Chains(self.name, list(filter(None, self.sentences)), spans, chains)] if spans else []


def read_chains(path: Path, encoding: str) -> list[Chains]:
    """The documents that have a mention."""
    found, document = list[Chains](), _Document(path, 1)
    for number, line in read_lines(path, encoding):
        if (line := line.lstrip("\ufeff")).startswith(("#begin", "#end", "# begin", "# end")):
            found, document = found + document.finish(), _Document(path, number)
        elif not line.strip():
            document.sentences.append([])
        elif not line.startswith("#"):
            document.add(number, line)
    if not (found := found + document.finish()):
        raise EmbedtoolError(f"{path} has no mention. {_LAYOUT}")
    return found


def chain_counts(gold: Sequence[int], found: Sequence[int]) -> list[float]:
    """For MUC, B³ and CEAF-e, the numerator and denominator of recall and then of precision."""
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (gold, found))
    shared = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(shared, (rows, columns), 1)
    keys, responses, size = shared.sum(axis=1)[:, None], shared.sum(axis=0), len(rows)
    links, alike = size - np.count_nonzero(shared), 2 * shared / (keys + responses)
    matched = alike[linear_sum_assignment(alike, maximize=True)].sum()
    counts: list[Any] = [
        *(links, size - len(keys), links, size - len(responses)),
        *((shared**2 / keys).sum(), size, (shared**2 / responses).sum(), size),
        *(matched, len(keys), matched, len(responses)),
    ]
    return list(map(float, counts))


def _f1(first: int) -> Measure:
    def measure(units: Array, weights: Array) -> Array:
        recall, precision = (ratio(at, at + 1)(units, weights) for at in (first, first + 2))
        return np.asarray(2 * recall * precision / np.maximum(recall + precision, 1e-12))

    return measure


def _mean(units: Array, weights: Array) -> Array:
    return np.asarray(np.mean([_f1(first)(units, weights) for first in (0, 4, 8)], axis=0))


MEASURES = {"mean F1": _mean, "MUC": _f1(0), "B³": _f1(4), "CEAF-e": _f1(8)}
