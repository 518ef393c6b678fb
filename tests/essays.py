"""Generated essays. Only the words around a clause tell which kind of component it is."""

import random

from helpers import toy_sentences, write

OPENINGS = {
    "MajorClaim": ["I", "believe"],
    "Claim": ["Firstly", ","],
    "Premise": ["For", "example"],
    "": ["Once"],
}


def essay(rng, clauses):
    """(token, tag) pairs."""
    pairs = []
    for words in toy_sentences(clauses, rng.random()):
        kind = rng.choice(list(OPENINGS))
        tags = [f"B-{kind}", *[f"I-{kind}"] * 5] if kind else ["O"] * 6
        pairs += [(word, "O") for word in OPENINGS[kind]]
        pairs += [*zip(["the", *words[1:6]], tags, strict=True), (".", "O")]
    return pairs


def essays(count, seed=0):
    rng = random.Random(seed)
    return [essay(rng, rng.randint(2, 5)) for _ in range(count)]


def write_columns(path, documents):
    blocks = ["".join(f"{n}\t{token}\t{tag}\n" for n, (token, tag) in enumerate(d, 1)) for d in documents]
    return write(path, "\n".join(blocks))


def write_tags(path, *sequences):
    """Each sequence is a string of tags."""
    return write_columns(path, [[("w", tag) for tag in tags.split()] for tags in sequences])
