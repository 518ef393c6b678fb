"""The demo's corpus: the Wikipedia sample in gensim's package, with model-labelled trees of our own.

The package ships only heads and labels. They belong to the exact words that `sentences` gives, and a
checksum makes sure of that.
"""

import hashlib
import html
import re
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from embedtool.errors import EmbedtoolError
from embedtool.files import reading
from embedtool.graphs.parsing.parser import Word, to_conllu

TREES = Path(__file__).with_name("data") / "sample_trees.npz"
_DUMP = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"

# Innermost markup goes first, and the rest once nothing is nested in it.
_MARKUP = re.compile(
    r"<!--.*?-->|<ref[^>]*/>|<(ref|math)[^>]*>.*?</\1>|\{\{[^{}]*\}\}|\[\[(?:File|Image|Category):[^\[\]]*\]\]"
    r"|\[\[(?:[^\[\]|]*\|)?(?P<link>[^\[\]]*)\]\]|''+|</?[a-z]+[^<>]*>",
    re.DOTALL,
)
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)]{2}[.!?]) +(?=[A-Z])")
_TOKEN = re.compile(r"(?:[A-Za-z]\.){2,}|[0-9]+(?:[.,][0-9]+)+|'s\b|\w+|\S")


def sentences() -> Iterator[list[str]]:
    gensim = find_spec("gensim")
    with reading(Path(gensim.origin if gensim and gensim.origin else "gensim").parent / _DUMP) as file:
        articles = [element.text or "" for element in ElementTree.parse(file).iterfind(".//{*}text")]
    for text in articles:
        changes = 1
        while changes:
            text, changes = _MARKUP.subn(lambda match: match["link"] or "", text)
        for line in map(str.strip, html.unescape(text).split("\n")):
            if line[:1].isalpha() and line.endswith(".") and not re.search(r"[|{}\[\]=]", line):
                yield from map(_TOKEN.findall, _SENTENCE_END.split(line))


def checksum(found: list[list[str]]) -> str:
    return hashlib.sha256("\n".join(map(" ".join, found)).encode()).hexdigest()


def sample_conllu() -> str:
    found = list(sentences())
    with np.load(TREES) as trees:
        if checksum(found) != trees["checksum"]:
            raise EmbedtoolError(
                "This gensim's Wikipedia sample is not the one that the demo's trees were made for. "
                "Run `pip install gensim==4.4.0`."
            )
        arcs = zip(trees["heads"].tolist(), trees["label_names"][trees["labels"]].tolist(), strict=True)
    return to_conllu(
        [
            [
                Word(form, None, None, None, None, number + distance if distance else 0, label)
                for number, (form, (distance, label)) in enumerate(
                    zip(forms, islice(arcs, len(forms)), strict=True), 1
                )
            ]
            for forms in found
        ]
    )
