"""Generated documents with pairs. Cue words tell where the pairs are, so a ranker can learn them."""

import random

from essays import write_columns
from helpers import toy_sentences, write


def story(rng, count):
    """Clauses, and one (emotion, cause) pair from 1."""
    clauses = [words[1:6] for words in toy_sentences(count, rng.random())]
    emotion = rng.randrange(count)
    cause = rng.randint(max(emotion - 2, 0), min(emotion + 2, count - 1))
    clauses[emotion].append(rng.choice(["glad", "angry"]))
    clauses[cause].insert(0, "because")
    return clauses, [(emotion + 1, cause + 1)]


def stories(count, seed=0):
    rng = random.Random(seed)
    return [story(rng, rng.randint(1, 7)) for _ in range(count)]


def ecpe_text(documents, columns="null,null"):
    lines = []
    for name, (clauses, pairs) in enumerate(documents, 1):
        lines += [f"{name} {len(clauses)}", " " + ", ".join(f"({a},{b})" for a, b in pairs)]
        lines += [f"{number},{columns},{' '.join(words)}" for number, words in enumerate(clauses, 1)]
    return "\n".join(lines) + "\n"


def write_ecpe(path, documents):
    return write(path, ecpe_text(documents))


def argued_essay(rng):
    """(token, label) pairs. A premise points to the claim before it, or after "Since" to the one after."""
    parts = [("I believe", "MajorClaim")]
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.4:
            parts.append(("Since", "Premise:1:Support"))
        parts.append(rng.choice([("Firstly ,", "Claim:For"), ("Admittedly ,", "Claim:Against")]))
        for distance in range(1, rng.randint(1, 3)):
            opening, relation = rng.choice([("For example", "Support"), ("However", "Attack")])
            parts.append((opening, f"Premise:-{distance}:{relation}"))
    pairs = []
    for (opening, label), words in zip(parts, toy_sentences(len(parts), rng.random()), strict=True):
        pairs += [(word, "O") for word in opening.split()]
        pairs += [("the", f"B-{label}"), *((word, f"I-{label}") for word in words[1:6]), (".", "O")]
    return pairs


def write_argued(path, count, seed=0):
    rng = random.Random(seed)
    return write_columns(path, [argued_essay(rng) for _ in range(count)])
