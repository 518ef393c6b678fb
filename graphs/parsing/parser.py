"""What the parsers have in common."""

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


class Parser(Protocol):
    language: str
    on_gpu: bool

    def parse(self, pieces: list[str]) -> tuple[list[list[Word]], int]:
        """The sentences, and the number of cuts that were made inside overlong ones."""


def to_conllu(sentences: list[list[Word]]) -> str:
    lines = []
    for sentence in sentences:
        for number, (form, lemma, upos, xpos, feats, head, label) in enumerate(sentence, 1):
            tags = f"{lemma or '_'}\t{upos or '_'}\t{xpos or '_'}\t{feats or '_'}"
            lines.append(f"{number}\t{form}\t{tags}\t{head}\t{label}\t_\t_\n")
        lines.append("\n")
    return "".join(lines)
