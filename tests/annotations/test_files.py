import gzip

import pytest
from essays import write_tags
from helpers import CASES, tree_conllu, write

from embedtool import EmbedtoolError, TagFileSettings
from embedtool.annotations.brat import read_brat
from embedtool.annotations.labelled import read_labelled

CLEAN = "Parks\tB-Claim\nhelp\tI-Claim\n\nYes\tO\n"


def read(path, **settings):
    return [(d.tokens, list(d.tags)) for d in read_labelled(path, TagFileSettings(**settings)).documents]


def test_relations_on_labels_leave_the_components_plain():
    (document,) = read_labelled(CASES / "tagger/essay_relations.dat", TagFileSettings()).documents
    assert len(document.tokens) == 7
    assert [(span.type, span.start, span.end) for span in document.spans] == [
        ("Claim", 0, 2),
        ("Premise", 3, 6),
    ]


def components(name):
    document = read_brat(CASES / "tagger" / f"{name}.ann", "utf-8")
    return [(span.type, " ".join(document.tokens[span.start : span.end])) for span in document.spans]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", "  ").replace("\n\n", " \n \n\n").rstrip(),
        "token\tlabel\n" + CLEAN,
        "-DOCSTART- -X- O\n\nParks NNS I-Claim\nhelp VBP I-Claim\n\nYes UH O\n",
        "# id = 1\n1\tParks\t_\t_\tB-Claim:For\n2\thelp\t_\t_\tI-Claim:For\n1\tYes\t_\t_\tO\n",
        "Parks\tB-Claim\nhelp\tE-Claim\n\nYes\tO\n",
    ],
)
def test_layouts_read_as_the_clean_file(text):
    expected = [(["Parks", "help"], ["B-Claim", "I-Claim"]), (["Yes"], ["O"])]
    assert read(write("a.txt", text)) == read(write("b.gz", gzip.compress(CLEAN.encode()))) == expected


def test_iob1_keeps_neighbouring_spans_apart():
    assert read(write_tags("a", "I-X I-X B-X I-Y O I-X"))[0][1] == ["B-X", "I-X", "B-X", "B-Y", "O", "B-X"]


def test_a_hash_or_a_space_can_be_in_a_token():
    tokens, _ = read(CASES / "tagger/hash_and_space_tokens.conll")[0]
    assert tokens == ["Rule", "#", "1", "saves", "10 000", "trees"]


def test_a_conllu_column_is_chosen_by_name():
    path = write(
        "a.conllu",
        "1-2\tcats\t_\t_\t_\t_\t_\t_\t_\t_\n" + tree_conllu(["cat", "s"], [0, 1], ["root", "case"]),
    )
    assert read(path, label_column="deprel") == [(["cat", "s"], ["root", "case"])]
    with pytest.raises(EmbedtoolError, match="holds only `_`"):
        read(path)


def test_every_bad_label_is_named_with_its_line():
    with pytest.raises(EmbedtoolError, match=r"line 3: the label '0'.*line 4: the label is missing"):
        read(CASES / "tagger/bad_label.conll")


@pytest.mark.parametrize("name", ["brat_crlf_lf_offsets", "brat_crlf_raw_offsets"])
def test_brat_offsets_may_count_carriage_returns_or_not(name):
    assert components(name) == [("Claim", "Parks help"), ("Premise", "trees cool streets")]


def test_adjacent_and_discontinuous_brat_spans():
    assert components("brat_adjacent") == [("Premise", "Trees give shade"), ("Premise", "ponds store rain")]
    assert components("brat_discontinuous") == [("Claim", "Parks , we think , help cities")]


def test_brat_text_that_was_edited_is_refused():
    write("brat/a.txt", "Big parks help.")
    write("brat/a.ann", "T1\tClaim 0 10\tParks help\n")
    with pytest.raises(EmbedtoolError, match=r"a\.ann, line 1: the offsets give"):
        read("brat")


def test_a_claim_with_both_a_target_and_a_stance_is_a_claim():
    """The essays' dev file has one."""
    path = write_tags("a.dat", "B-Claim:1:Support:For I-Claim:1:Support:For B-Claim:For")
    assert read(path)[0][1] == ["B-Claim", "I-Claim", "B-Claim"]


def test_a_spreadsheets_quotes_are_not_part_of_the_tokens():
    assert read(write("a.tsv", '"1"\t"Parks"\t"B-Claim"\n"2"\t""""\t"O"\n')) == [
        (["Parks", '"'], ["B-Claim", "O"])
    ]


def test_a_first_column_of_other_numbers_is_not_taken_for_tokens():
    path = write("a.tsv", "1.0\tParks\tB-Claim\n2.0\thelp\tI-Claim\n")
    with pytest.raises(EmbedtoolError, match="--token-column"):
        read(path)
    assert read(path, token_column=2) == [(["Parks", "help"], ["B-Claim", "I-Claim"])]


def test_a_blank_line_within_the_numbering_is_reported(caplog):
    assert len(read(write("a.tsv", "1\tParks\tB-Claim\n\n2\thelp\tO\n"))) == 2
    assert "line 3: a blank line starts a new sequence" in caplog.text
