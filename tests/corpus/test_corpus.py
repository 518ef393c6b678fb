import bz2
import json
from collections import Counter
from itertools import chain, compress

import numpy as np
import pytest
from helpers import CASES, numbered_words, toy_conllu, toy_text, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import Corpus, EmbedtoolError
from embedtool.corpus.blocks import BREAK
from embedtool.corpus.interner import Interner
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import keys_of, unusual
from embedtool.io import files


def decoded(corpus):
    return [
        line.split()
        for line in " ".join("\n" if i == BREAK else corpus.vocabulary.words[i] for i in corpus.ids).split(
            "\n"
        )
        if line.split()
    ]


def read(path, **settings):
    return decoded(numbered_words(path, **{"min_count": 1, **settings}))


@given(st.text("ab É.'-+\n\t\xa0\u3000猫", max_size=60), st.booleans())
def test_the_compiled_reader_equals_plain_python(text, tokenized):
    tokenizer = Tokenizer(tokenized=tokenized)
    corpus = numbered_words([f"x {text}\n"], min_count=1, tokenized=tokenized, lang="en")
    expected = list(filter(None, map(tokenizer.words, f"x {text}".split("\n"))))
    assert decoded(corpus) == expected
    assert dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts, strict=True)) == Counter(
        word for line in expected for word in line
    )


@pytest.mark.parametrize("lines", ["paragraph", "wrapped"])
def test_block_boundaries_change_nothing(monkeypatch, lines):
    path = write("text", toy_text(40).replace("dog.\n", "dog.\n\n").replace("\n", "\r\n"))
    whole = read(path, lines=lines)
    monkeypatch.setattr(files, "BLOCK_CHARACTERS", 7)
    monkeypatch.setattr("embedtool.corpus.reading.text._PASSAGE_BYTES", 1)
    assert read(path, lines=lines) == whole


def test_many_distinct_words():
    words = [f"w{i}" for i in range(50_000)]
    assert read(write("text", " ".join(words))) == [words]


def test_vocabulary_limits():
    path = write("text", "a b c a b a d")
    assert read(path, min_count=2) == [["a", "b", "a", "b", "a"]]
    assert read(path, max_vocab=1) == [["a"] * 3]


def test_every_kind_of_corpus_gives_the_same_words():
    text = toy_text(5)
    expected = read(write("plain.txt", text))
    records = "".join(json.dumps({"id": 1, "body": line}) + "\n" for line in text.splitlines())
    assert read(write("my côrpus/a.txt.bz2", bz2.compress(text.encode())).parent) == expected
    assert read(write("a.jsonl", records), text_field="body") == expected
    assert read(write("AA/wiki_00", f'<doc id="1" url="u" title="T">\n{text}</doc>\n')) == expected
    assert read(write("a.conllu", toy_conllu(5))) == [[*words, "."] for words in expected]


def test_bom_and_crlf():
    sentences = read(CASES / "corpus/bom_crlf.txt")
    assert (len(sentences), sum(sentence.count("the") for sentence in sentences)) == (2, 2)


def test_another_encoding_is_refused_until_it_is_named():
    with pytest.raises(EmbedtoolError, match=r"line 2.*--encoding"):
        read(CASES / "corpus/cp1252.txt")
    assert "café" in read(CASES / "corpus/cp1252.txt", encoding="cp1252")[1]


def test_a_missing_json_field_lists_the_fields():
    with pytest.raises(EmbedtoolError, match=r"line 1.*--text-field.*'body'"):
        read(write("a.jsonl", '{"body": "x"}\n'))


@given(st.lists(st.lists(st.text("abé字", max_size=12))), st.integers(0, 3000))
def test_the_interner_numbers_strings_as_a_dictionary_would(batches, more):
    interner, numbers = Interner(), {}
    for batch in [*batches, [f"{number:x}" * (number % 7) for number in range(more)], *batches]:
        bounds = np.cumsum([0, *(len(text.encode()) for text in batch)])
        data, before = np.frombuffer("".join(batch).encode(), np.uint8), len(numbers)
        ids, new = interner.add(data, bounds[:-1], bounds[1:])
        assert ids.tolist() == [numbers.setdefault(text, len(numbers)) for text in batch]
        assert new == list(numbers)[before:]


SENTENCES = st.lists(
    st.lists(st.sampled_from(["a", "A", "b", "it’s", "it's", "É", "é"]), min_size=1), min_size=1
)


@given(SENTENCES, SENTENCES, st.data())
def test_a_selection_of_a_grown_corpus_has_its_sentences_and_no_other_forms(first, second, data):
    both = first + second
    is_kept = data.draw(st.lists(st.booleans(), min_size=len(both), max_size=len(both)))
    whole = Corpus(first) + Corpus(second)
    part, kept = whole.select(np.array(is_kept)), list(compress(both, is_kept))
    assert list(part) == kept
    assert whole.counts() == Counter(chain(*both))
    assert {form for block in part.blocks() for form in block.forms} == set(chain(*kept))


@given(SENTENCES, SENTENCES, st.booleans())
def test_only_the_unusual_known_words_change_a_key(forms, known, keep_case):
    tokenizer, known = Tokenizer(keep_case=keep_case), set(chain(*known))
    assert keys_of(forms[0], tokenizer, unusual(known, tokenizer)) == keys_of(forms[0], tokenizer, known)
