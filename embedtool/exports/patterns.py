"""A vocabulary as a regular expression, since other tools store no code of ours."""

import re
from collections.abc import Iterable
from itertools import groupby
from os.path import commonprefix


def any_of(keys: Iterable[str]) -> str:
    """It tries the longest first. It is a trie, so that a match takes no longer for more keys."""
    ordered = sorted(set(keys))
    if not ordered:
        return "(?!)"
    start = commonprefix(ordered)  # noqa: RUF071
    rests = [key[len(start) :] for key in ordered if key != start]
    branches = "|".join(any_of(group) for _, group in groupby(rests, lambda rest: rest[0]))
    return re.escape(start) + (f"(?:{branches}){'?' * (ordered[0] == start)}" if rests else "")
