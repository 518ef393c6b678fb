import pytest
from helpers import CASES, write

from embedtool import EmbedtoolError
from embedtool.eval.readers import read_benchmark


def read(text, **options):
    return read_benchmark(write("suite", text), "suite", **options)


@pytest.mark.parametrize("name", ["header.csv", "semicolon_decimal_comma.csv", "pos_suffix.txt"])
def test_similarity_files_as_spreadsheets_save_them(name):
    benchmark = read_benchmark(CASES / "benchmarks" / name, name)
    assert (len(benchmark.items), benchmark.items[0], benchmark.ratings[0]) == (5, ("cat", "dog"), 9.5)


def test_the_original_simlex_layout():
    benchmark = read("word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\nold\tnew\tA\t1.58\t2.72\t0.41\n")
    assert (benchmark.items, benchmark.ratings) == ([("old", "new")], [1.58])


def test_an_ambiguous_score_column_names_the_option():
    with pytest.raises(EmbedtoolError, match="--score-column"):
        read("a,b,ann,bob\ncat,dog,1,2\n")
    assert read("a,b,ann,bob\ncat,dog,1,2\n", score_column="bob").ratings == [2]


def test_a_bad_rating_names_its_line():
    with pytest.raises(EmbedtoolError, match="line 3"):
        read("cat dog 1\ncar bus 2\ntea cup lots\n")


def test_a_bad_rating_just_below_the_header_is_not_passed_over():
    with pytest.raises(EmbedtoolError, match="line 2"):
        read("word1,word2,score\ncat,dog,#DIV/0!\ncar,bus,8\ntree,leaf,6\n")


def test_classes_that_differ_only_in_case_are_one():
    assert read("category,word\nAnimal,cat\nanimal,dog\nplant,oak\n").groups == ["Animal", "Animal", "plant"]


def test_categories_with_an_index_and_a_blank_word():
    benchmark = read_benchmark(CASES / "benchmarks/categories.csv", "c")
    assert (benchmark.task, benchmark.groups) == ("categorization", ["animal", "animal", "drink", "drink"])


def test_analogies_with_and_without_sections():
    assert read(": one\nbig bigger old older\n: two\nman men ox oxen\n").groups == ["one", "two"]
    assert len(read_benchmark(CASES / "benchmarks/analogy_no_section.txt", "a").items) == 2


@pytest.mark.parametrize("text", ["9.0,cat,dog\n2.0,tea,bus\n", "score,a,b\n9,cat,dog\n2,tea,bus\n"])
def test_scores_may_come_first(text):
    assert (read(text).items, read(text).ratings) == ([("cat", "dog"), ("tea", "bus")], [9, 2])


def test_categories_may_have_a_column_of_remarks():
    assert read("word,category,Remarks\ncat,animal,checked\ntea,drink,new\n").groups == ["animal", "drink"]


def test_an_empty_column_and_an_unrated_pair_are_passed_over(caplog):
    found = read("word1,word2,checked,score\ncat,dog,,9\ncar,bus,,\ntea,cup,,4\n")
    assert (found.items, found.ratings) == ([("cat", "dog"), ("tea", "cup")], [9, 4])
    assert "passed over 1 pairs with no rating" in caplog.text


def test_ratings_with_a_column_of_words_missing_are_no_classes():
    with pytest.raises(EmbedtoolError, match="missing column"):
        read("word1,score\ncat,9.0\ncar,8.5\ntea,2.0\n")
