"""What the reader and the coreference model share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from embedtool.neural.loop import hold_out
from embedtool.neural.words import WordInput, random_vectors, report_coverage, words_to_learn
from embedtool.settings.tasks import DownstreamSettings
from embedtool.vectors import Vectors

Item = TypeVar("Item")
_WORD_DROPOUT = 0.05


def word_input(
    vectors: Vectors | str, trained: list[str], others: list[str], settings: DownstreamSettings
) -> WordInput:
    """Random vectors also cover the `others`, the tokens of dev and test."""
    if isinstance(vectors, Vectors):
        report_coverage(vectors, trained)
    else:
        vectors = random_vectors(trained + others, settings.dim, settings.seed)
    words = WordInput(vectors.words, words_to_learn(trained, vectors, tune=False), vectors.dim, _WORD_DROPOUT)
    words.fill(vectors)
    return words


def with_dev(
    train: Sequence[Item], dev: Sequence[Item] | None, group: Callable[[Item], str]
) -> tuple[Sequence[Item], Sequence[Item]]:
    """Without `dev`, a tenth of the groups is held out."""
    if dev:
        return train, dev
    names = list(dict.fromkeys(map(group, train)))
    held = {names[place] for place in hold_out(len(names), "--train")[1]}
    return [each for each in train if group(each) not in held], [
        each for each in train if group(each) in held
    ]
