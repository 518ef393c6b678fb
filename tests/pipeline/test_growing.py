"""An update has the counts of a rebuild, and keeps all else as the run has it."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from gensim.test.utils import datapath
from helpers import toy_conllu, toy_text, write

from embedtool import Run, Vectors

NEWS = Path(datapath("lee_background.cor")).read_text().splitlines(keepends=True)
SMALL = "-C 4 --epochs 1"
BUILD = f"build {SMALL} --no-ngrams --syngcn-epochs 1 --method retrofit --suite pairs.txt --no-controls"
UPDATE = "build --update --epochs 1 --syngcn-epochs 1 --suite pairs.txt"


@pytest.fixture(autouse=True)
def _texts(plain_report):
    """All have the same heading, which a rebuild counts each time."""
    for name, start in {"a.txt": 0, "b.txt": 20, "c.txt": 40}.items():
        write(name, "".join(["The news of the day\n", *NEWS[start : start + 20]]))
    write("pairs.txt", "police army 9\npolice said 1\nsaid says 8\n")


def counts(run="embedtool-run"):
    vectors = Run(run).vectors("word2vec")
    return dict(zip(vectors, vectors.counts.tolist(), strict=True))


def joined(*names):
    return write("joined.txt", "".join(Path(name).read_text() for name in names))


@pytest.mark.parametrize("command", [BUILD, f"word2vec {SMALL}"])
def test_a_file_that_contains_earlier_text_adds_only_the_rest(cli, command):
    cli(command, "a.txt", "b.txt")
    cli(UPDATE, joined("a.txt", "c.txt"))
    cli(command, "a.txt", "b.txt", "c.txt", "--run", "rebuilt")
    assert counts() == counts("rebuilt")
    part = write("part.txt", "".join(NEWS[22:30]))
    assert "already has the text" in cli(UPDATE, part).err


def test_a_folder_that_has_one_more_file_and_one_that_grew(cli):
    shutil.copytree(".", "docs", ignore=shutil.ignore_patterns("c.txt", "pairs.txt"))
    cli(f"word2vec docs {SMALL}")
    shutil.copy("c.txt", "docs")
    write("docs/a.txt", Path("a.txt").read_text() + NEWS[99])
    cli(UPDATE, "docs")
    cli(f"word2vec docs {SMALL} --run rebuilt")
    assert counts() == counts("rebuilt")
    assert (
        cli("syngcn --parses --epochs 1 --json").json["tokens"]
        == cli("parse docs -o p --json").json["tokens"]
    )


def test_a_table_with_no_header_that_has_grown_and_was_sorted(cli):
    def table(lines):
        with Path("t.csv").open("w") as file:
            csv.writer(file).writerows(enumerate(map(str.strip, lines)))

    table(NEWS[:60])
    cli(BUILD, "t.csv", "--text-field", 2)
    table(sorted(NEWS[:80]))
    cli(UPDATE, "t.csv", "--text-field", 2)
    cli(BUILD, "t.csv", "--text-field", 2, "--run", "rebuilt")
    assert counts() == counts("rebuilt")


def test_text_that_was_only_parsed_is_still_new(cli):
    cli(BUILD, "a.txt")
    cli("parse b.txt -o bp")
    before = Run().record("word2vec")["tokens"]
    assert "already has" not in cli(UPDATE, "b.txt", "--parses", "bp").err
    assert Run().record("word2vec")["tokens"] > 1.5 * before
    assert cli("syngcn --parses --epochs 1 --json").json["tokens"] > 1.5 * before


@pytest.mark.parametrize("flags", ["", "--terms terms.txt"])
def test_small_updates_gain_the_words_of_a_rebuild(cli, flags):
    write("terms.txt", "prime minister\nunited states\nnew south wales\n")
    cli(f"word2vec a.txt {SMALL} {flags}")
    names = [write(f"{start}.txt", "".join(NEWS[start : start + 4])) for start in range(20, 40, 4)]
    for name in names:
        cli(UPDATE, name)
    cli(f"word2vec {SMALL} {flags} --run rebuilt a.txt", *names)
    assert counts() == counts("rebuilt")


def test_a_word_that_qualifies_learns_from_its_earlier_sentences_too(cli):
    write("toy.txt", toy_text(1500) + "The wild lynx hunts a fox.\nThe furry cat bites a lynx.\n" * 20)
    cli("build toy.txt -C 16 --no-ngrams --sample 0 --min-count 41 --wordnet none --suite pairs.txt")
    cli("build --update --sample 0 --syngcn-sample 0 --suite pairs.txt", write("new.txt", "Lynx\n"))
    for stage in ("word2vec", "syngcn"):
        vectors = Run().vectors(stage)
        assert (
            vectors.cosine("lynx", "wolf") > max(vectors.cosine("lynx", far) for far in ("bus", "tea")) + 0.1
        )


def test_text_with_no_word_of_the_run_still_counts(cli):
    cli(BUILD, "a.txt")
    for number in range(1, 6):
        assert "zyx" not in Run().vectors("semgcn")
        cli(UPDATE, write(f"{number}.txt", f"zyx q{number}\n"))
    assert counts()["zyx"] == 5
    assert "zyx" in Run().vectors("semgcn")


def test_a_run_that_was_cut_keeps_its_bar(cli):
    cli(f"word2vec a.txt b.txt {SMALL} --max-vocab 50")
    cli(UPDATE, write("new.txt", NEWS[99]))
    assert 50 <= len(counts()) < 55


def test_bare_parses_has_the_text_that_was_added_as_conllu(cli):
    cli(BUILD, "a.txt")
    before = Run().record("syngcn")["sentences"]
    cli(UPDATE, write("new.conllu", toy_conllu(50)))
    assert cli("syngcn --parses --epochs 1 --json").json["sentences"] == before + 50


def test_earlier_outputs_follow_their_own_stages(cli):
    cli(BUILD, "a.txt", "--wordnet", "none", "-o", "out.bin", "--report", "r.html")
    cli("semgcn --method retrofit -o sem.vec")
    cli("export -o snapshot.vec")
    Path("r.html").write_text(Path("r.html").read_text() + "old")
    result = cli(UPDATE, "b.txt", "--json").json
    assert (Path(result["vectors"]).name, Path(result["report"]).read_text()[-3:] != "old") == (
        "out.bin",
        True,
    )
    for name, stage in {"out.bin": "syngcn", "sem.vec": "semgcn"}.items():
        assert Vectors.load(name).matrix.tolist() == Run().vectors(stage).matrix.tolist()
    assert len(Vectors.load("snapshot.vec")) < len(Vectors.load("out.bin"))
    kept = Path("out.bin").read_bytes()
    cli(UPDATE, "c.txt", "--run", shutil.copytree("embedtool-run", "copy"))
    cli(UPDATE, "c.txt", "-o", "second.bin")
    assert Path("out.bin").read_bytes() == kept


def test_the_runs_own_file_keeps_its_stage(cli):
    cli(BUILD, "a.txt", "--wordnet", "none")
    cli("semgcn --method retrofit")
    cli(UPDATE, "b.txt")
    assert (
        Vectors.load("embedtool-run/vectors.vec").matrix.tolist() == Run().vectors("syngcn").matrix.tolist()
    )
    cli(f"word2vec a.txt b.txt {SMALL}")
    assert "syngcn stage, which is stale" in cli(UPDATE, "c.txt", status=1).err


def test_the_flags_of_the_new_text_leave_the_tokeniser_alone(cli):
    cli(BUILD, "a.txt")
    tokenizer = Run().vectors("semgcn").tokenizer
    cli(UPDATE, write("new.txt", "x.y z " * 9), "--tokenized")
    cli(UPDATE, write("newer.txt", "p.q z " * 9))
    assert Run().vectors("semgcn").tokenizer == tokenizer
    assert {"x.y", "p.q", "q"} & counts().keys() == {"x.y", "q"}


def test_the_runs_files_are_found_from_another_folder_and_after_a_move(cli):
    write("own.csv", "police,said\n")
    cli(BUILD, "a.txt", "--lexicon", "synonym=own.csv", "--wordnet", "none")
    os.chdir(write("else/where/pairs.txt", Path("pairs.txt").read_text()).parent)
    cli(UPDATE, "../../b.txt", "--run", "../../embedtool-run")
    os.chdir(shutil.copytree("../..", "../../../moved-" + Path("../..").resolve().name))
    cli(UPDATE, "c.txt")
    assert Run().record("semgcn")["edges"]["synonym"] == 2
    assert Run().record("semgcn")["inputs"][-1]["path"] == str(Path("own.csv").resolve())


def test_a_word_with_an_underscore_is_no_term(cli):
    cli(f"word2vec {SMALL}", write("old.txt", "the user_id of a user is an id\n" * 9))
    assert "terms" not in cli(UPDATE, write("new.txt", "the user id of the user_id\n" * 2)).err
    assert counts()["user_id"] == 11
