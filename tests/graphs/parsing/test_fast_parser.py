import random
import shutil
from itertools import chain
from pathlib import Path

import conllu
import numpy as np
import pytest
from gensim.test.utils import datapath
from helpers import CASES, checked_trees, letters, toy_conllu, tree_conllu, write
from hypothesis import given
from hypothesis import strategies as st
from plain_parser import plain_conllu

from embedtool import EmbedtoolError, Run
from embedtool.corpus.reading.conllu import ConlluReader, _unmasked
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.graphs.parsing.fast import tokens
from embedtool.graphs.parsing.fast.examples import make_examples
from embedtool.graphs.parsing.fast.model import ENGLISH, Model
from embedtool.graphs.parsing.fast.parser import FastParser
from embedtool.graphs.parsing.fast.training import agreement, train_model
from embedtool.graphs.parsing.fast.treebank import read_treebank
from embedtool.graphs.parsing.parser import Word
from embedtool.graphs.parsing.pieces import cleaned
from embedtool.io.spelling import plain

NEWS = [cleaned(line) for line in Path(datapath("lee_background.cor")).read_text().splitlines()]
PARTS = [*"ab É.,!?'’-_#1 中。😀\u0301\u200d\u00a0\t\u0600/+", "n't", "can", "not", "U.S.", "The ", ". "]


@pytest.fixture(scope="module")
def english():
    return Model.load(ENGLISH)


def parsed(model, pieces, tokenized=False, compounds=True):
    return FastParser(model, tokenized, compounds=compounds).trees(pieces, True).conllu.decode()


def test_the_compiled_parser_decides_as_plain_python_does(english):
    pieces = [*NEWS[:6], "Été, 3.5 µg/mL (n = 12)… “Yes!” " * 3 + "word " * 120 + "end", "."]
    assert parsed(english, pieces, compounds=False) == plain_conllu(english, pieces)


def test_a_compound_is_one_node_with_the_arc_of_its_head(english):
    [tree] = checked_trees(parsed(english, ["The well-known drug lowered IL-6."]))
    arcs = [(word["form"], word["head"]) for word in tree]
    assert arcs == [("The", 3), ("well-known", 3), ("drug", 4), ("lowered", 0), ("IL-6", 4), (".", 4)]


@given(st.lists(st.lists(st.sampled_from(PARTS) | st.characters(codec="utf-8")).map("".join)), st.booleans())
def test_any_text_becomes_trees_and_loses_nothing(english, lines, tokenized):
    pieces = [*filter(None, (cleaned(line.replace("\0", "")) for line in lines)), "End"]
    forms = [word["form"] for tree in checked_trees(parsed(english, pieces, tokenized)) for word in tree]
    assert "".join(forms) == letters("".join(pieces))
    assert not tokenized or forms == " ".join(pieces).split()


def test_it_sees_the_words_that_word2vec_sees(english):
    pieces = [*NEWS, "I can’t, cannot and won't. AT&T's o'clock: 1,000.5 well-known U.S. naïve"]
    forms = [plain(word["form"]) for tree in conllu.parse(parsed(english, pieces)) for word in tree]
    assert [form for form in forms if any(map(str.isalnum, form))] == Tokenizer(keep_case=True).words(
        " ".join(pieces)
    )


def test_forgetting_its_forms_changes_nothing(english, monkeypatch):
    expected = parsed(english, NEWS[:9])
    monkeypatch.setattr(tokens, "_MAX_FORMS", 50)
    parser = FastParser(english, False)
    assert "".join(parser.trees([piece], True).conllu.decode() for piece in NEWS[:9]) == expected


def test_the_english_model_is_small_and_knows_english(english):
    assert ENGLISH.stat().st_size <= 15_000_000
    text = "Dr. Jones gave the patients 2.5 mg of aspirin. The compiler rejects invalid programs."
    arcs = [
        {(word["form"], word["deprel"], tree[word["head"] - 1]["form"]) for word in tree}
        for tree in conllu.parse(parsed(english, [text]))
    ]
    assert len(arcs) == 2
    assert {("Jones", "nsubj", "gave"), ("the", "det", "patients"), ("aspirin", "pobj", "of")} <= arcs[0]
    assert {("invalid", "amod", "programs"), ("The", "det", "compiler")} <= arcs[1]


def random_sentences(count, seed):
    """Verbs come last. Nouns are mostly new words, and a particle says what its noun belongs to."""
    rng = random.Random(seed)

    def phrase(particle, depth):
        noun = [
            "".join(rng.choices("bcdfgh", k=5)),
            None,
            {"ga": "nsubj", "o": "obj", "no": "nmod"}[particle],
        ]
        words = phrase("no", depth + 1) if rng.random() < 0.5 and depth < 3 else []
        if words:
            words[-2][1] = noun
        return [*words, noun, [particle, noun, "case"]]

    for _ in range(count):
        verb, words = [rng.choice(["miru", "taberu"]), None, "root"], []
        for particle in rng.sample(["ga", "o"], rng.randint(1, 2)):
            words += phrase(particle, 0)
            words[-2][1] = verb
        words += [verb, ["!", verb, "punct"]]
        ids = {id(word): number for number, word in enumerate(words, 1)}
        yield [
            Word(form, *[None] * 4, ids.get(id(head), 0), label, f"{form} ") for form, head, label in words
        ]


def test_it_learns_a_language_and_the_threads_change_nothing():
    models = [train_model(make_examples(random_sentences(300, 0), False), "xx", 1, n) for n in (1, 3)]
    unseen = make_examples(random_sentences(100, 1), False)
    scores = agreement(models[0], unseen)
    assert min(scores["uas"], scores["las"], scores["sentence_f1"]) > 0.98
    for name, classifier in models[0].classifiers.items():
        assert np.array_equal(classifier.weights, models[1].classifiers[name].weights)
        classifier.weights[:] = 0
    assert max(agreement(models[0], unseen)[name] for name in ("uas", "las", "sentence_f1")) < 0.6


def test_the_hinter_learns_parts_of_speech_if_there_are_any():
    tagged = list(read_treebank(write("toy.conllu", toy_conllu(60))))
    plain_trees = [[word._replace(upos=None, xpos=None) for word in words] for words in tagged]
    for sentences, expected in ((tagged, [0, 1, 2, 3, 0, 2, 6]), (plain_trees, [0, 1, 2, 3, 0, 5, 6])):
        examples = make_examples(sentences, False)
        train_model(examples, "xx", 1, 1).parse(examples.tokens.rows, examples.sentences)
        hints = examples.tokens.rows[:7, tokens.HINT].tolist()
        assert [hints.index(hint) for hint in hints] == expected


def test_a_teachers_tree_is_carried_over_to_our_tokens():
    words = [
        ("L'", 2, "det"),
        ("homme ", 3, "nsubj"),
        ("dort ", 0, "root"),
        ("peut-être", 3, "adv"),
        (".", 3, "punct"),
    ]
    examples = make_examples([[Word(text.strip(), *[None] * 4, *arc, text) for text, *arc in words]], False)
    names = [*examples.label_names, "root"]
    assert [(head, names[label]) for head, label in zip(examples.heads, examples.labels, strict=True)] == [
        (1, "nsubj"),  # L'homme
        (0, "root"),
        (2, "dep"),  # peut
        (1, "punct"),
        (-3, "adv"),  # être
        (-4, "punct"),
    ]


@st.composite
def treebanks(draw):
    forms = st.lists(st.sampled_from([part for part in PARTS if part not in "\t_"]), min_size=1, max_size=3)
    sentences = draw(
        st.lists(st.lists(forms.map("".join).filter(str.strip), min_size=1), min_size=1, max_size=4)
    )
    trees = []
    for words in sentences:
        order = draw(st.permutations(range(1, len(words) + 1)))
        heads = {word: order[draw(st.integers(0, n - 1))] if n else 0 for n, word in enumerate(order)}
        trees.append((words, [heads[n] for n in sorted(heads)], draw(st.booleans())))
    return trees


@given(treebanks(), st.booleans(), st.booleans())
def test_any_treebank_is_read_and_gives_trees_over_our_tokens(tmp_path_factory, trees, glued, tokenized):
    text = ""
    for forms, heads, has_range in trees:
        text += "# newpar\n" + f"1-2\tdu{chr(9) * 8}".replace("\t" * 8, "\t_" * 8 + "\n") * (
            has_range and len(forms) > 1
        )
        text += tree_conllu(forms, heads, ["x"] * len(forms))
    text = text.replace("\t_\n", "\tSpaceAfter=No\n") if glued else text
    sentences = list(read_treebank(write(tmp_path_factory.mktemp("bank") / "a.conllu", text)))
    assert [[word.head for word in words] for words in sentences] == [heads for _, heads, _ in trees]
    examples = make_examples(sentences, tokenized)
    assert len(examples.sentences) == len(trees)
    for first, end in examples.sentences:
        heads = [int(step and n + step) for n, step in enumerate(examples.heads[first:end], 1)]
        checked_trees(tree_conllu(["w"] * len(heads), heads, ["x"] * len(heads)))


@pytest.mark.parametrize("name", ["mwt_empty_node", "bom_crlf_no_final_blank", "spaced_forms"])
def test_a_treebank_is_read_as_the_conllu_package_reads_it(name):
    path = CASES / f"conllu/{name}.conllu"
    expected = [
        [(word["form"], word["head"], word["deprel"]) for word in tree if isinstance(word["id"], int)]
        for tree in conllu.parse(path.read_text("utf-8-sig"))
    ]
    assert [[(w.form, w.head, w.label) for w in words] for words in read_treebank(path)] == expected


@pytest.mark.parametrize(
    "folder", sorted((CASES.parent / "stored_parsers").iterdir()), ids=lambda path: path.name
)
def test_a_stored_model_parses_as_it_did(cli, folder):
    cli("parse -o out --model", folder / "model.npz", folder / "text.txt")
    assert Path("out/part-000000.conllu").read_bytes() == (folder / "expected.conllu").read_bytes()


def test_a_damaged_or_foreign_model_is_refused():
    whole = Path(shutil.copyfile(CASES.parent / "stored_parsers/1/model.npz", "whole.npz")).read_bytes()
    np.savez("vectors.npz", words=["a"], vectors=[[1.0]])
    np.save("array.npy", [1])
    others = [Path(name).read_bytes() for name in ("vectors.npz", "array.npy")]
    for content in (b"", b"text", whole[:-40], whole[:900] + bytes(99) + whole[999:], *others):
        Path("model.npz").write_bytes(content)
        with pytest.raises(EmbedtoolError, match="not a model of the fast parser"):
            Model.load(Path("model.npz"))


def as_words(block):
    labels = [block.label_names[label] for label in block.labels]
    return list(block.sentences()), labels, block.heads.tolist()


@given(st.lists(st.lists(st.sampled_from([*PARTS, *NEWS[:2]])).map("".join)))
def test_the_trees_as_arrays_are_those_of_the_conllu(english, pieces):
    made = FastParser(english, False).trees([*filter(None, map(cleaned, pieces)), "End"], True)
    Path("a.conllu").write_bytes(made.conllu)
    read = map(as_words, ConlluReader("utf-8", skip_bad=False).read(Path("a.conllu")))
    assert [list(chain(*column)) for column in zip(*read, strict=True)] == list(
        as_words(_unmasked(made.block))
    )


def test_a_build_writes_and_reads_no_conllu(cli, text, monkeypatch):
    monkeypatch.delattr(ConlluReader, "read")
    cli("build toy.txt -C 8 --wordnet none --suite simlex")
    assert "wolf" in Run().vectors("syngcn")
    assert not list(Path().rglob("*.conllu"))


def test_a_build_takes_the_shards_that_parse_made_as_they_were_edited(cli, text):
    cli("parse toy.txt")
    [shard] = Path("embedtool-run/parses").glob("*.conllu")
    shard.write_text(shard.read_text().replace("wolf", "lynx"))
    assert (
        cli("build toy.txt -C 8 --wordnet none --suite simlex --json").json["steps"]["parse"] == "up to date"
    )
    assert "lynx" in Run().vectors("syngcn")
