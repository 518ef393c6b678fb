import pytest
from helpers import CASES, random_vectors, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import EmbedtoolError
from embedtool.graphs.lexicons import reader
from embedtool.graphs.lexicons.wordnet import WordNet
from embedtool.graphs.lexicons.wordnet_reader import read_wordnet
from embedtool.graphs.semgcn.graph import WordGraph
from embedtool.settings.stages import RELATIONS

PAIRS = [("happy", "glad"), ("sad", "gloomy")]


def read_lexicon(path, relation="synonym"):
    return reader.read_lexicon(path, relation=relation).pairs


def edges(graph):
    words = graph.vectors.words
    return {
        name: {(words[i], words[j]) for i, j in zip(*m.nonzero(), strict=True)}
        for name, m in graph.relations.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "happy glad\nsad gloomy",
        "My list;\nWord;Synonym\nhappy;glad\n;\nsad;gloomy\n",
        ',word1,word2\n0,"happy",glad\n1,sad,gloomy\n',
        "happy\tglad\t0.9\nsad\tgloomy\t0.5\n",
        "[JJ] ||| happy ||| glad ||| a=1 ||| 0-0 ||| Equivalence\n[JJ] ||| sad ||| gloomy ||| a=2\n",
    ],
)
def test_lexicon_layouts(text):
    assert read_lexicon(write("lexicon", text)) == PAIRS


def test_lexicons_as_found_in_the_wild():
    assert read_lexicon(CASES / "lexicon/bom_blank_line.txt") == PAIRS
    assert {("happy", "glad"), ("happy", "cheerful")} < set(read_lexicon(CASES / "lexicon/repeated_head.txt"))
    assert {("b12", "cobalamin"), ("Polish", "Slavic"), ("polish", "shine")} < set(
        read_lexicon(CASES / "lexicon/digits_and_case.txt")
    )


def test_a_list_of_single_words_is_refused():
    with pytest.raises(EmbedtoolError, match="no pairs"):
        read_lexicon(write("lexicon", "happy\nsad\n"))


def test_the_bundled_wordnet_keeps_directions():
    graph = WordGraph(random_vectors(["dog", "canine", "hot", "cold", "car", "automobile"]))
    graph.add_wordnet(WordNet.bundled(), RELATIONS)
    assert edges(graph) == {
        "synonym": {("car", "automobile"), ("automobile", "car")},
        "antonym": {("hot", "cold"), ("cold", "hot")},
        "hypernym": {("dog", "canine")},
        "hyponym": {("canine", "dog")},
    }


@pytest.mark.parametrize(
    ("form", "lemma"), [("walked", "walk"), ("mice", "mouse"), ("bigger", "big"), ("news", "news")]
)
def test_the_likeliest_reading_of_a_form(form, lemma):
    assert max(WordNet.bundled().readings(form), key=lambda reading: reading[1])[0] == lemma


def test_holding_out_ignores_order_and_case():
    graph = WordGraph(random_vectors(["Dog", "dog", "animal", "cat"]))
    graph.add_pairs("hypernym", [("dog", "animal"), ("cat", "animal")], RELATIONS)
    assert graph.hold_out([("ANIMAL", "Dog")]) == 2
    assert (edges(graph)["hypernym"], edges(graph)["hyponym"]) == ({("cat", "animal")}, {("animal", "cat")})


def test_another_wordnet_is_read_through_nltk():
    synsets = ["00000000 00 n 02 hund 0 köter 0 001 @ 00000100 n 0000 | x", "00000100 00 n 01 tier 0 000 | y"]
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            write(f"de/{name}", "").chmod(0o644)
    write("de/data.noun", b"".join(line.encode().ljust(99) + b"\n" for line in synsets))
    write("de/index.noun", "hund n 1 0 1 0 00000000\nköter n 1 0 1 0 00000000\ntier n 1 0 1 0 00000100\n")
    write("de/noun.exc", "hunde hund\n")
    folder = write("de/lexnames", "00 noun.all 1\n").parent
    wordnet, graph = read_wordnet(folder), WordGraph(random_vectors(["hund", "köter", "tier"]))
    graph.add_wordnet(wordnet, ["synonym", "hypernym"])
    assert edges(graph)["hypernym"] == {("hund", "tier"), ("köter", "tier")}
    assert ("hund", "köter") in edges(graph)["synonym"]
    assert [lemma for lemma, _ in wordnet.readings("hunde")] == ["hund"]


@pytest.mark.parametrize(
    "text", ["hypernym,word\nanimal,dog\n", "word,hypernym,Remarks\ndog,animal,checked\n"]
)
def test_a_header_says_which_columns_are_the_pair(text):
    assert read_lexicon(write("a.csv", text)) == [("dog", "animal")]


def test_solr_lines_and_labelled_pairs():
    assert len(read_lexicon(CASES / "lexicon/search_synonyms.txt")) == 5
    found = read_lexicon(CASES / "lexicon/labelled_pairs.tsv", "antonym")
    assert found == [("hot", "cold"), ("fast", "slow"), ("warm", "cold")]


@given(
    *(st.lists(st.from_regex(rf"{c}( ?[a-z]){{1,4}}", fullmatch=True), min_size=1, max_size=3) for c in "ab")
)
def test_an_arrow_relates_each_on_its_left_to_each_on_its_right(left, right):
    found = read_lexicon(write("lexicon", f"{', '.join(left)} => {','.join(right)}"))
    assert set(found) == {(a, b) for a in left for b in right}


def test_only_the_rows_of_the_relation_are_read(caplog):
    assert read_lexicon(write("a.csv", "word1,word2,relation\nhot,cold,ant\ncar,auto,syn\n")) == [
        ("car", "auto")
    ]
    assert "passed over 1 rows" in caplog.text
    with pytest.raises(EmbedtoolError, match="'kind'"):
        read_lexicon(CASES / "lexicon/relation_column.csv")


@pytest.mark.parametrize(
    ("text", "cause"),
    [('car,"auto\nbus"\n', "line break"), ("word,synonym\n", "no pairs"), ("hot,,1\nfast,,0\n", "no pairs")],
)
def test_an_ambiguous_or_empty_lexicon_is_refused(text, cause):
    with pytest.raises(EmbedtoolError, match=cause):
        read_lexicon(write("a.csv", text))


def test_an_odd_label_does_not_turn_the_others_into_words():
    rows = "hot,cold,1\nhot,warm,0\nfast,slow,{}\n"
    assert read_lexicon(write("a.csv", rows.format("n/a"))) == [("hot", "cold")]
    with pytest.raises(EmbedtoolError, match=r"line 3.*#DIV/0!"):
        read_lexicon(write("a.csv", rows.format("#DIV/0!")))
