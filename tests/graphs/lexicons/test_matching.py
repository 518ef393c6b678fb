"""Which keys the terms of real ontologies, wordnets and lexicons find."""

import numpy as np
import pytest
from helpers import random_vectors, write

from embedtool import EmbedtoolError, SemGCNSettings, train_semgcn
from embedtool.compute.resources import MAX_CORE_TERMS
from embedtool.corpus.languages import language_of, same_language
from embedtool.graphs.lexicons.concepts import Concepts, tabulate
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.graphs.semgcn.graph import WordGraph
from embedtool.settings.stages import RELATIONS

FILLERS = [f"x{n}" for n in range(100)]


def obo(name, *synonyms):
    return f"[Term]\nid: {name}\nname: {name}\n" + "".join(f'synonym: "{s}" EXACT []\n' for s in synonyms)


def omw(tag, *lemmas, kind="lemma"):
    return f"# A sample\t{tag}\n" + "".join(f"02084071-n\t{kind}\t{lemma}\n" for lemma in lemmas)


def lmf(tag, *lemmas, version="1.1", attributes=""):
    entries = "".join(
        f'<LexicalEntry id="e{n}"{attributes}><Lemma writtenForm="{lemma}" partOfSpeech="n"/>'
        f'<Sense id="s{n}" synset="a"/></LexicalEntry>\n'
        for n, lemma in enumerate(lemmas)
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-{version}.dtd">
<LexicalResource><Lexicon id="x" label="x" language="{tag}" email="" license="" version="1">
{entries}<Synset id="a" ili=""/></Lexicon></LexicalResource>
"""


def joined(graph):
    return {graph.vectors.words[row] for row in graph.pairs().ravel()}


@pytest.fixture(params=["ontology", "lexicon"])
def bound(request):
    """The keys that a concept's terms join, through either kind of file."""

    def find(vectors, terms, *lang):
        graph = WordGraph(vectors, *lang)
        if request.param == "ontology":
            graph.add_wordnet(read_ontology(write("a", obo(*terms)), None).table, RELATIONS, True)
        else:
            graph.add_pairs("synonym", read_lexicon(write("a", ", ".join(terms))).pairs, RELATIONS)
        return joined(graph)

    return find


def test_an_abbreviation_finds_no_everyday_word(bound):
    vectors = random_vectors(["can", "all", "cold", "dishes", "copd", "illness", *FILLERS], 200)
    vectors["all"][:] += vectors["can"]
    assert bound(vectors, ["illness", "CAN", "ALL", "CoLD", "DISHES", "COPD"]) == {"illness", "copd"}


def test_an_abbreviation_finds_its_own_key_among_cased_ones(bound):
    vectors = random_vectors(["all", "Can", "ALL", "illness", *FILLERS], 200)
    assert bound(vectors, ["illness", "ALL", "CAN"]) == {"illness", "ALL"}


def test_the_corpus_may_show_that_a_word_is_the_abbreviation(bound):
    vectors = random_vectors(["pet", "cat", "tomography", *FILLERS], 200)
    vectors["pet"][:] += vectors["tomography"]
    assert bound(vectors, ["tomography", "PET", "CAT"]) == {"tomography", "pet"}


def test_capitals_show_nothing_in_a_file_that_has_no_other_letters(bound):
    assert bound(random_vectors(["car", "wagon", *FILLERS], 200), ["CAR", "WAGON"]) == {"car", "wagon"}


@pytest.mark.parametrize("lang", ["de", None])
def test_in_another_language_the_frequent_words_are_the_everyday_ones(bound, lang):
    vectors = random_vectors(["als", *FILLERS, "leiden", "copd"], 200)
    assert bound(vectors, ["leiden", "ALS", "COPD"], lang) == {"leiden", "copd"}


def test_training_does_not_draw_the_everyday_word_in():
    start = random_vectors(["all", "copd", "illness", *FILLERS], 200)
    path = str(write("a.obo", obo("illness", "ALL", "COPD")))
    found = train_semgcn(start, SemGCNSettings(wordnet="none", ontology=path, lang="en"))
    assert found.cosine("all", "illness") < start.cosine("all", "illness") + 0.03
    assert found.cosine("copd", "illness") > start.cosine("copd", "illness") + 0.1


@pytest.mark.parametrize("format", [omw, lmf])
@pytest.mark.parametrize(
    ("tag", "lang", "lemmas", "keys"),
    [
        ("heb", "he", ["כֶּלֶב", "!גּוּר"], ["כלב", "גור"]),
        ("heb", "he", ["כֶּלֶב", "גּוּר"], ["כֶּלֶב", "גור"]),
        ("arb", "ar", ["كَلْبٌ", "أَسَـد"], ["كلب", "أسد"]),
        ("cmn-Hans", "zh", ["好看+的", "汉+语"], ["好看", "好看的", "汉语"]),
        ("rus", "ru", ["соба\u0301ка", "пёс"], ["собака", "пёс"]),
        ("hin", "hi", ["कुत्ता", "C++"], ["कुत्ता", "c++"]),
    ],
    ids=["hebrew", "pointed text", "arabic", "chinese", "russian", "marks that are written"],
)
def test_a_wordnets_lemmas_match_running_text(format, tag, lang, lemmas, keys):
    graph = WordGraph(random_vectors([*keys, "other"]))
    graph.add_wordnet(read_ontology(write("a", format(tag, *lemmas)), lang).table, RELATIONS)
    assert joined(graph) == set(keys)


@pytest.mark.parametrize("content", [omw("fra", "chien"), omw("", "chien", kind="fra:lemma")])
def test_a_tab_file_in_another_language_is_refused(content):
    with pytest.raises(EmbedtoolError, match=r"no labels in 'de'.*fra"):
        read_ontology(write("a", content), "de")


def test_a_tab_file_of_several_languages_gives_the_runs():
    content = omw("", "chien", kind="fra:lemma") + omw("", "Hund", kind="deu:lemma")
    assert read_ontology(write("a", content), "de").table.lemmas == ["Hund"]


def test_language_tags_are_compared_by_their_language():
    same = (
        "zh cmn-Hans zh_TW qcn, ar arb, ms zsm, id ind, de ger deu de-CH, he iw, no nob, nn, en English, yue"
    )
    tags = [(number, tag) for number, group in enumerate(same.split(",")) for tag in group.split()]
    assert all(same_language(a, b) == (i == j) for i, a in tags for j, b in tags)
    assert language_of("fre_CA") is language_of("fr") != language_of("no such tag")


def test_the_latest_version_of_wn_lmf_is_read():
    content = lmf("fr", "chien", "toutou", version="1.4", attributes=' index="a"')
    assert read_ontology(write("a", content), "fr").table.lemmas == ["chien", "toutou"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "aa, bb, cc\ndd => ee\n"),
        ("a.txt", "#no, x, y\naa,bb,cc\ndd,ee\n"),
        ("a.csv", "aa, bb, cc\ndd, ee\n"),
    ],
)
def test_solrs_synonyms_are_all_related(name, text):
    star = {("aa", "bb"), ("aa", "cc"), ("dd", "ee")}
    for relation in RELATIONS:
        found = {
            pair for pair in read_lexicon(write(name, text), relation=relation).pairs if pair[0] != "#no"
        }
        assert found == (star | {("bb", "cc")} if relation == "synonym" else star)


def test_an_escaped_comma_shows_a_solr_file():
    assert read_lexicon(write("a.txt", "1\\,000, thousand\n")).pairs == [("1,000", "thousand")]


@pytest.mark.parametrize("text", ["aa,bb,cc", "aa\tbb\tcc", "word, synonym, synonym\naa, bb, cc"])
def test_a_table_relates_only_its_first_word(text):
    assert read_lexicon(write("a.csv", text)).pairs == [("aa", "bb"), ("aa", "cc")]


def test_the_edges_of_large_concepts_grow_only_with_their_size():
    labels = [(concept, f"{concept}{n}") for n in range(500) for concept in "abc"]
    graph = WordGraph(random_vectors(term for _, term in labels))
    graph.add_wordnet(tabulate(Concepts(labels, [("a", "b")], [("a", "c")])), RELATIONS, True)
    assert len(joined(graph)) == len(labels)
    assert all(0 < size <= 2 * MAX_CORE_TERMS * len(labels) for size in graph.sizes().values())
    assert graph.sizes()["hypernym"] == MAX_CORE_TERMS**2


@pytest.mark.parametrize("joint", [", ", " => "])
def test_the_pairs_of_a_long_line_grow_only_with_its_length(joint):
    line = joint.join(", ".join(f"{side}{n}" for n in range(500)) for side in "ab")
    pairs = read_lexicon(write("a.txt", line)).pairs
    assert len(np.unique(pairs)) == 1000 < len(pairs) <= 1000 * MAX_CORE_TERMS


@pytest.mark.parametrize("separator", [", ", "\t"])
def test_a_long_first_line_is_no_header(separator):
    words = ["word", "term", "item", "left", *FILLERS]
    pairs = read_lexicon(write("a.txt", f"{separator.join(words)}\naa{separator}bb")).pairs
    assert {("aa", "bb"), *(("word", other) for other in words[1:])} <= set(pairs)
