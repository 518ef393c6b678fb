"""Reading an ontology or a wordnet, in the format that its start shows."""

import re
from pathlib import Path
from typing import NamedTuple

from embedtool.errors import EmbedtoolError
from embedtool.graphs.lexicons import formats
from embedtool.graphs.lexicons.concepts import Concepts, tabulate
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.io.files import ENCODING_REMEDY, reading

_SIGNS = {
    "WN-LMF": rb"<LexicalResource[\s>]",
    "RDF/XML": rb"<(\w+:)?RDF\s[^>]*xmlns",
    "OBO": rb"^(format-version:|\[Term\]\s*$)",
    "Turtle": rb"^\s*((@prefix|PREFIX)\s+[\w.-]*:\s*<|(@base|BASE)\s+<|<\w+:\S+>\s+(a\s|<\w+:))",
    "OMW tab": rb"^\d{8}-[nvasr]\t([\w-]+:)?lemma\t",
}
_START = 1 << 16  # bytes


class Ontology(NamedTuple):
    table: WordNet
    format: str

    @property
    def is_wordnet(self) -> bool:
        """Or else it is a domain's own, whose terms mostly have one sense."""
        return self.format in ("WN-LMF", "OMW tab")


def ontology_format(path: Path) -> str | None:
    with reading(path) as file:
        start = file.read(_START).translate(None, b"\0").replace(b"\r", b"\n").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return next((name for name, sign in _SIGNS.items() if re.search(sign, start, re.MULTILINE)), None)


def read_ontology(path: Path, lang: str | None) -> Ontology:
    """`lang` chooses among labels in several languages."""
    try:
        concepts = _read_concepts(path, format := ontology_format(path), lang)
    except EmbedtoolError as error:
        raise EmbedtoolError(
            str(error).replace(ENCODING_REMEDY, "Save it as UTF-8, as its format asks.")
        ) from error
    table = tabulate(concepts)
    if not table.lemmas:
        raise EmbedtoolError(
            f"{path}, read as {format}, has no concept with a label. Check that it is whole."
        )
    return Ontology(table, str(format))


def _read_concepts(path: Path, format: str | None, lang: str | None) -> Concepts:
    match format:
        case "OBO":
            return formats.read_obo(path)
        case "RDF/XML" | "Turtle":
            return formats.read_rdf(path, format, lang)
        case "WN-LMF":
            return formats.read_lmf(path, lang)
        case "OMW tab":
            return formats.read_omw(path, lang)
    raise EmbedtoolError(
        f"{path} is no ontology in a format that embedtool reads: {', '.join(_SIGNS)}. Export it as one of "
        "those. For a table of related words, give --lexicon RELATION=FILE."
    )
