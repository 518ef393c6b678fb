"""Paragraphs that repeat from file to file, such as a licence or a footer, count once.

Only the first file that has one keeps it. Each source records what it was the first to have, so text that is
added later loses just what it would have lost if all had been read together.
"""

from collections.abc import Iterable
from functools import cache
from hashlib import blake2b
from itertools import chain, pairwise
from typing import Any

_LONGEST = 2_000_000  # of a document. A longer file is a whole corpus
_SHORTEST = {True: 40, False: 80}  # characters in a page, and in plain text, whose lines may be records
_MOST_KEPT = 200_000  # paragraphs. What is repeated all over a corpus is among its first ones
_MARKS, _DIGITS = 8, 16


def _digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=_DIGITS // 2).hexdigest()


def _listed(digests: str) -> list[str]:
    return [digests[start : start + _DIGITS] for start in range(0, len(digests), _DIGITS)]


class Boilerplate:
    def __init__(self, earlier: Iterable[dict[str, Any]] = ()) -> None:
        """`earlier` has the sources of the text that this is added to."""
        self.dropped = 0
        self._owners: dict[str, dict[str, Any] | None] = {
            digest: source for source in earlier for digest in _listed(source.get("paragraphs", ""))
        }

    def without(self, blocks: Iterable[str], source: dict[str, Any], is_page: bool) -> Iterable[str]:
        """A document less what another has. `source` gains its `paragraphs`, and `marks` to know it by."""
        rest, read, size = iter(blocks), list[str](), 0
        for block in rest:
            read.append(block)
            if (size := size + len(block)) > _LONGEST:
                return chain(read, rest)
        lines = list(map(str.strip, "".join(read).split("\n")))
        repeats = self._repeats(list(filter(None, lines)), source, _SHORTEST[is_page])
        self.dropped += sum(line in repeats for line in lines)
        # The others keep their numbers, which may be their ids.
        return ["\n".join(line * (line not in repeats) for line in lines)] if repeats else read

    def _repeats(self, lines: list[str], source: dict[str, Any], shortest: int) -> set[str]:
        digests = [_digest(line) if len(line) >= shortest else "" for line in lines]
        pairs = cache(lambda: {_digest(one + other) for one, other in pairwise(lines)})

        def is_continued(owner: dict[str, Any] | None) -> bool:
            """A file that has grown keeps all its text, for `unseen` to compare with what it was."""
            return bool(
                owner and (owner["path"] == source["path"] or pairs() >= set(_listed(owner["marks"])))
            )

        known = {digest for digest in digests if digest in self._owners}
        repeats = {digest for digest in known if not is_continued(self._owners[digest])}
        own = [digest for digest in dict.fromkeys(digests) if digest and digest not in known]
        own = own[: max(_MOST_KEPT - len(self._owners), 0)]
        self._owners |= dict.fromkeys([*known - repeats, *own])
        if own:
            places = range(0, len(lines) - 1, len(lines) // _MARKS + 1)
            source.setdefault("marks", "".join(_digest(lines[at] + lines[at + 1]) for at in places))
            source["paragraphs"] = source.get("paragraphs", "") + "".join(own)
        return {line for line, digest in zip(lines, digests, strict=True) if digest in repeats}
