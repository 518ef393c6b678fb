"""A document of segments with linked pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]  # (emotion, cause) or (premise, target), from 0


@dataclass(frozen=True)
class Segmented:
    name: str
    segments: Sequence[Sequence[str]]
    pairs: Mapping[Pair, str] = field(default_factory=dict)  # with each one's label, which may be empty
    types: Sequence[str] = ()  # of each segment; clauses have none
    stances: Mapping[int, str] = field(default_factory=dict)  # labels of single segments
    place: str = ""  # its file and line, for messages
