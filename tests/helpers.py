"""A toy language whose structure training must find, and other shared test data."""

import itertools
import random
from pathlib import Path

import conllu
import numpy as np

from embedtool import Corpus, SynGCNSettings, Vectors, Word2VecSettings
from embedtool.graphs.syngcn.parses import number_parses
from embedtool.pipeline.corpora import imported
from embedtool.word2vec.keys import Keys

CASES = Path(__file__).parent / "cases"
STORED = Path(__file__).parent / "stored"
ROOT = Path(__file__).parent.parent
TOPICS = [
    {
        "adj": ["wild", "tame", "furry"],
        "noun": ["cat", "dog", "fox", "wolf"],
        "verb": ["chases", "bites", "hunts"],
    },
    {
        "adj": ["fast", "slow", "quick"],
        "noun": ["car", "auto", "bus", "truck"],
        "verb": ["tows", "passes", "rams"],
    },
    {
        "adj": ["hot", "cold", "sweet"],
        "noun": ["tea", "coffee", "soup", "milk"],
        "verb": ["warms", "spoils", "thins"],
    },
]
TREE = [("DET", 3, "det"), ("ADJ", 3, "amod"), ("NOUN", 4, "nsubj"), ("VERB", 0, "root")]
TREE += [("DET", 6, "det"), ("NOUN", 4, "obj"), ("PUNCT", 4, "punct")]


def toy_sentences(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        topic = rng.choice(TOPICS)
        adj, noun, verb, other = (rng.choice(topic[part]) for part in ("adj", "noun", "verb", "noun"))
        yield ["The", adj, noun, verb, "a", other, "."]


def sentence_text(words):
    return " ".join(words[:-1]) + "."


def toy_text(count, seed=0):
    return "".join(sentence_text(words) + "\n" for words in toy_sentences(count, seed))


def toy_conllu(count, seed=0):
    lines = []
    for words in toy_sentences(count, seed):
        lines.append(f"# text = {sentence_text(words)}")
        for number, (word, (tag, head, label)) in enumerate(zip(words, TREE, strict=True), 1):
            misc = "SpaceAfter=No" if number == 6 else "_"
            lines.append(f"{number}\t{word}\t{word.lower()}\t{tag}\t{tag}\t_\t{head}\t{label}\t_\t{misc}")
        lines.append("")
    return "\n".join(lines) + "\n"


def tree_conllu(forms, heads, labels):
    rows = enumerate(zip(forms, heads, labels, strict=True), 1)
    return (
        "".join(f"{n}\t{form}\t_\t_\t_\t_\t{head}\t{label}\t_\t_\n" for n, (form, head, label) in rows) + "\n"
    )


def numbered_words(path, **settings):
    """A corpus as word2vec trains on it."""
    settings = Word2VecSettings(**settings)
    return Keys(Corpus(path, settings), None, [], settings).numbered


def numbered_parses(path, **settings):
    """A corpus as SynGCN trains on it."""
    settings = SynGCNSettings(**settings)
    return number_parses(imported(path, settings), None, settings)


def shards(folder):
    return {path.name: path.read_text() for path in sorted(Path(folder).glob("*.conllu"))}


def checked_trees(text):
    """The sentences, once the conllu package has read them and found each to be one tree."""
    sentences = conllu.parse(text)
    for sentence in sentences:
        reached = [word["id"] for word in sentence if word["head"] == 0]
        assert len(reached) == 1
        for head in reached:
            reached += [word["id"] for word in sentence if word["head"] == head]
        assert sorted(reached) == list(range(1, len(sentence) + 1))
        assert all(word["form"].strip() for word in sentence)
    return sentences


def trees(folder):
    return checked_trees("".join(shards(folder).values()))


def letters(text):
    return "".join(text.split())


def mean_cosine(vectors, pairs):
    return float(np.mean([vectors.cosine(*pair) for pair in pairs]))


def topic_gap(vectors):
    """How much closer the nouns of one topic are than nouns of two."""
    same = [pair for topic in TOPICS for pair in itertools.combinations(topic["noun"], 2)]
    other = [
        pair for a, b in itertools.combinations(TOPICS, 2) for pair in itertools.product(a["noun"], b["noun"])
    ]
    return mean_cosine(vectors, same) - mean_cosine(vectors, other)


def random_vectors(words, dim=16, seed=0):
    words = list(words)
    return Vectors(words, np.random.default_rng(seed).normal(size=(len(words), dim)))


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def topical_documents(count, seed=0, length=40):
    """Made-up words. Document n is on topic n % 8, in one of its two wordings, and has a name of its own."""
    rng = random.Random(seed)
    for number in range(count):
        topic, wording = number % 8, number // 8 % 2
        own = [made_up(100 * topic + n) for n in (*range(10), *range(10 + 10 * wording, 20 + 10 * wording))]
        words = rng.choices([*own, "the", "of", *(made_up(900 + n) for n in range(8))], k=length)
        yield " ".join([made_up(1000 + number), *words]).capitalize() + "."


def made_up(number):
    """A word that no stemmer shortens."""
    return "".join("bdfgkmnpvz"[int(digit)] + "o" for digit in f"{number:04}") + "k"
