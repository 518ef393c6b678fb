"""What the parsers have in common."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol


class Word(NamedTuple):
    """The columns of CoNLL-U from FORM to DEPREL. An empty or missing value is written as `_`."""

    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    head: int
    label: str
    text: str = ""  # what it stands for in the text, with the space or the paragraph's LF that follows


def token_texts(token: str, forms: list[str], after: str) -> list[str]:
    """A token's text, shared among its words. The first has all unless they spell it, as do and n't do."""
    if "".join(forms) == token:
        return [*forms[:-1], forms[-1] + after]
    return [token + after, *[""] * (len(forms) - 1)]


class Parsed(NamedTuple):
    conllu: bytes
    tokens: int
    sentences: int
    splits: int  # cuts that were made inside overlong sentences
    companion: bytes = b""  # the same trees as arrays


class Parser(Protocol):
    language: str
    on_gpu: bool

    def conllu(self, pieces: list[str]) -> Parsed: ...


class Teacher(ABC):
    """A parser that the fast one can learn from."""

    language: str
    on_gpu: bool

    @abstractmethod
    def parse(self, pieces: list[str]) -> tuple[list[list[Word]], int]:
        """The sentences, and the number of cuts that were made inside overlong ones."""

    @abstractmethod
    def segment(self, pieces: list[str]) -> list[str]:
        """Lines with a space between any two words. No sentence spans two lines."""

    def lesson(self, pieces: list[str]) -> list[list[Word]]:
        """The sentences, with parts of speech if the model has them."""
        return self.parse(pieces)[0]

    def conllu(self, pieces: list[str]) -> Parsed:
        sentences, splits = self.parse(pieces)
        return Parsed(to_conllu(sentences).encode(), sum(map(len, sentences)), len(sentences), splits)


def to_conllu(sentences: list[list[Word]]) -> str:
    lines = []
    for sentence in sentences:
        for number, (form, lemma, upos, xpos, feats, head, label, _) in enumerate(sentence, 1):
            tags = f"{lemma or '_'}\t{upos or '_'}\t{xpos or '_'}\t{feats or '_'}"
            lines.append(f"{number}\t{form}\t{tags}\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)
