"""Guessing from their spelling which words may be forms of one, in any language that has suffixes."""

from collections import defaultdict
from collections.abc import Iterator

Words = dict[int, str]  # by row
_SHORTEST_STEM = 3


def guess_lemmas(forms: Words, lemmas: Words, endings: tuple[int, int]) -> Iterator[tuple[int, list[int]]]:
    """Each form's lemmas of the same stem. `endings` are a lemma's and a form's at their longest."""
    rows = defaultdict(list)
    for row, word in lemmas.items():
        for stem in _stems(word, endings[0]):
            rows[stem].append(row)
    for form, word in forms.items():
        yield form, [row for stem in _stems(word, endings[1]) for row in rows.get(stem, ())]


def _stems(word: str, longest_ending: int) -> list[str]:
    """The ending is all letters, and no longer than the stem."""
    shortest = max(_SHORTEST_STEM, len(word) - longest_ending, -(-len(word) // 2))
    return [
        word[:size] for size in range(shortest, len(word) + 1) if size == len(word) or word[size:].isalpha()
    ]
