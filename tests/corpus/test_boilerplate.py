"""What repeats from file to file counts once, however the files come to a run."""

import json
from pathlib import Path

import pytest
from helpers import toy_text, write

from embedtool import Corpus, Run

FOOTER = "Everything on these pages belongs to the millers of the valley, who grant no licence at all."


def page(number, sentences=12):
    own = f"Page {number} tells at some length how the wheel was mended in the spring after the great flood."
    return "\n\n".join([own, "Summary", *toy_text(sentences, seed=number).splitlines(), FOOTER, ""])


@pytest.mark.parametrize("suffix", ["md", "txt"])
def test_a_long_paragraph_counts_in_its_first_file_only(suffix):
    for number in range(3):
        write(f"docs/{number}.{suffix}", page(number))
    counts = Corpus("docs").counts()
    assert (counts["millers"], counts["Summary"], counts["flood"], counts["The"]) == (1, 3, 3, 36)


def test_syngcn_reads_the_folder_again_as_word2vec_did(cli):
    for number in range(2):
        write(f"docs/{number}.page", page(number))
    cli("word2vec docs --include *.page -C 4 --epochs 1")
    assert cli("syngcn --parses --epochs 1 --json").json["sentences"] == 2 * 14 + 1


def test_records_lines_and_tokens_are_no_boilerplate():
    for name in "ab":
        write(f"docs/{name}.jsonl", f"{json.dumps({'text': FOOTER})}\n" * 2)
        write(f"tokens/{name}.txt", f"{FOOTER}\n" * 2)
    corpora = (
        Corpus("docs"),
        Corpus("tokens", tokenized=True),
        Corpus([FOOTER] * 4),
        Corpus(["tokens/a.txt"] * 2),
    )
    assert [corpus.counts()["millers"] for corpus in corpora] == [4] * 4


@pytest.mark.parametrize(
    ("command", "suffix"),
    [("word2vec", "txt"), ("build --syngcn-epochs 1 --method retrofit --suite s.csv", "md")],
)
def test_an_update_counts_as_a_rebuild_does(cli, command, suffix):
    write("s.csv", "cat,dog,9\ncat,car,1\ncar,auto,8\n")
    for number in range(4):
        write(f"docs/{number}.{suffix}", page(number))
    write(f"docs/drafts/a.{suffix}", "Gone.")
    cli(f"{command} docs --exclude drafts -C 4 --epochs 1 --min-count 1")
    for number in (0, 1):  # the first to have the footer, and one that lost it
        write(f"docs/{number}.{suffix}", f"{page(number)}\nA heron came to pond {number}.")
    write(f"docs/4.{suffix}", page(4))
    cli("build docs --update --suite s.csv --epochs 1")
    write(f"more/0.{suffix}", page(5, sentences=0))  # mostly boilerplate, and with an id that the run has
    write(f"more/all.{suffix}", Path(f"docs/4.{suffix}").read_text() + "\nAn otter swam by.")
    cli("build more --update --suite s.csv --epochs 1")
    grown = Run().corpus().counts()
    Path(f"docs/4.{suffix}").unlink()
    cli(f"{command} docs more --exclude drafts -C 4 --epochs 1 --run again")
    assert grown == Run("again").corpus().counts()
    assert (grown["millers"], grown["heron"], grown["Summary"], grown["Gone"]) == (1, 2, 6, 0)
