"""Each limit is tried in a process that has 6 GB of address space and three minutes."""

import gzip

import pytest
from essays import write_tags
from helpers import tree_conllu, write

from embedtool import Run

CAP = 6 * 10**9
INPUTS = {
    "words": lambda: " ".join(f"w{n}" for n in range(30_000)),
    "billion": lambda: "1000000000 300\ncat 1 2 3\n",
    "wide": lambda: "cat" + " 1" * 16_385,
    "line.gz": lambda: gzip.compress(b"a" * 60_000_000, 1),
    "key.gz": lambda: gzip.compress(b"1 2\nkey \0\0\0\0\0\0\0\0" + b"a" * 60_000_000, 1),
    "labels": lambda: "".join(tree_conllu("ab", [0, 1], ["root", f"l{n}"]) for n in range(1001)),
    "forms": lambda: "".join(tree_conllu([f"a{n}", "b"], [0, 1], ["root", "dep"]) for n in range(30_000)),
}
REFUSALS = {
    "word2vec words -C 16385": "at most 16,384",
    "word2vec words --min-count 1 -C 16384": "the limit here is",
    "word2vec words --min-count 1 -C 1000 --engine gensim --subwords": "n-grams of 1000 dimensions",
    "word2vec words --min-count 1 --loss softmax": "up to 20,000 words",
    "word2vec line.gz": "line 1: over 50,000,000 characters",
    "similar cat --vectors line.gz": "line 1: over 50,000,000 characters",
    "similar cat --vectors key.gz": "entry 2: the key has no end",
    "similar cat --vectors billion": "1,000,000,000 vectors",
    "similar cat --vectors wide": "1 to 16,384 values",
    "syngcn --parses labels --init random": "more than 1,000 dependency labels",
    "syngcn --parses forms --init random --min-count 1 -C 16384": "the limit here is",
    "syngcn --parses forms --init random -C 16384": "edge types of 16384 dimensions would take",
    "tagger train tags --dev tags --vectors random -o model": "from 2 to 1,000",
}


@pytest.mark.parametrize("command", REFUSALS)
def test_a_limit_is_refused_with_its_cause(child, command):
    write_tags("tags", " ".join(f"t{n}" for n in range(1001)))
    for name in INPUTS.keys() & set(command.split()):
        write(name, INPUTS[name]())
    outcome = child(command, memory=CAP)
    assert outcome.returncode == 1
    assert REFUSALS[command] in outcome.stderr.splitlines()[-1]


@pytest.mark.parametrize("opening", ["<script>", "<style a=b> ", "<!--", "<! "])
def test_a_line_of_unclosed_tags_is_read(child, opening):
    """In quadratic time, each would outlast the child's three minutes."""
    write("page", f"{opening * 500_000}\n{'the cat sat ' * 5}")
    assert child("word2vec page -C 4 --epochs 1", memory=CAP).returncode == 0
    assert "cat" in Run().vectors("word2vec")


@pytest.mark.parametrize("command", ["word2vec text", "syngcn --parses trees --init random"])
def test_a_token_too_long_for_a_word_is_counted_and_gets_no_vector(child, command):
    tokens = ["a" * 1000, "b" * 1001, "c" * 3_000_000]
    write("text", " ".join(tokens))
    write("trees", tree_conllu(tokens, [0, 1, 1], ["root", "dep", "dep"]))
    assert "2 tokens of" in child(f"{command} --min-count 1", memory=CAP).stderr
    assert Run().vectors(command.split()[0]).words == tokens[:1]
