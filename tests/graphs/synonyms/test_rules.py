"""Each kind of evidence, and what must not count as one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from embedtool.corpus.languages import language_of
from embedtool.graphs.synonyms.definitions import find_definitions
from embedtool.graphs.synonyms.given import lexicon_rules
from embedtool.graphs.synonyms.spellings import is_clipping, is_misspelling


def definitions(text, lang="en"):
    return list(find_definitions([text], language_of(lang).function_words))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We measured the mean heart rate (HR) daily.", ("HR", "heart rate")),
        ("Read the Code of Conduct (CoC).", ("CoC", "code of conduct")),
        ("Two randomised controlled trials (RCTs; see below)", ("RCT", "randomised controlled trials")),
        ("an analysis of variance ( ANOVA ) ,", ("ANOVA", "analysis of variance")),
        ("The GIL (global interpreter lock) is held.", ("GIL", "global interpreter lock")),
        ('high-density lipoprotein ("HDL")', ("HDL", "high density lipoprotein")),
        ("The drug was given in the United States (FDA).", None),
        ("It fell. Rate (FR) rose.", None),
        ("Call open (2), or read(RD).", None),
        ("the large and very heavy device (LD)", None),
        ("as said (see the ABC)", None),
    ],
)
def test_definitions(text, expected):
    assert definitions(text) == [expected] * bool(expected)


def test_definitions_in_other_languages():
    assert definitions("l'Organisation mondiale de la santé (OMS)", "fr") == [
        ("OMS", "organisation mondiale de la santé")
    ]
    assert definitions("валовой внутренний продукт (ВВП)", "ru") == [("ВВП", "валовой внутренний продукт")]


@given(
    st.lists(
        st.sampled_from(["heart", "rate", "of", " ", " ", " (", ")", "HR", "H-R", "İß", "_", "-", "'", ","])
    )
)
def test_a_definition_has_its_letters_in_order(parts):
    for short, long in definitions("".join(parts)):
        letters = iter(long)
        assert all(letter in letters for letter in short.lower().replace("-", "").replace("i̇", "i"))


@pytest.mark.parametrize(
    ("short", "long", "holds"),
    [
        ("repo", "repository", True),
        ("ptr", "pointer", True),
        ("stdlib", "standard library", True),
        ("i18n", "internationalization", True),
        ("i17n", "internationalization", False),
        ("src", "subdirectory", False),
        ("args", "argument syntax", False),
    ],
)
def test_clippings(short, long, holds):
    assert is_clipping(short, long.split()) == holds


def test_misspellings():
    assert all(
        map(is_misspelling, ["recieved", "occurence", "seperate"], ["received", "occurrence", "separate"])
    )
    assert not any(map(is_misspelling, ["dysphasia", "form", "patients"], ["dysphagia", "from", "patient"]))


def test_a_lexicons_terms_share_a_rule_only_if_all_are_paired():
    pairs = [("a", "b"), ("b", "c"), ("C", "a"), ("bank", "shore"), ("bank", "lender")]
    assert [rule.terms for rule in lexicon_rules(pairs, "")] == [
        ("a", "b", "c"),
        ("bank", "shore"),
        ("bank", "lender"),
    ]
