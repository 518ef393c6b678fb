"""The synonyms file, and what SemGCN and the report make of its pairs."""

import itertools
import json
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import made_up, random_vectors, write

from embedtool import Run, Vectors

LUCENE = [str(jar) for jar in Path("/usr/share/java").glob("lucene-*8*.jar")]
# The terms of a group are used in the same contexts.
SAME = [
    ["GIL", "global interpreter lock"],
    ["ANOVA", "analysis of variance"],
    ["MRO", "method resolution order"],
    ["repo", "repository"],
    ["stdlib", "standard library"],
    ["filesystem", "file system"],
    ["behaviour", "behavior"],
    ["physician", "clinician"],
]
HARMFUL = [
    ["ipv4", "ipv6"],
    ["safe", "unsafe"],
    ["walk", "walked"],
    ["filled", "filed"],
    ["minsize", "maxsize"],
]
SAID = [
    "the global interpreter lock (GIL) is held",
    "by an analysis of variance (ANOVA) we saw",
    "acute lymphoblastic leukemia (ALL) is rare, and all of all know it all",
    *["the heart rate (HR) rose"] * 3,
    *["the hazard ratio (HR) fell"] * 3,
    *["the body mass index (BMI) rose"] * 7,
    *["her BMI fell"] * 5,
    "the total lung capacity (TLC) is only ever given with its definition",
    *["a brain machine interface (BMI) broke"] * 2,
]


def rules(path="synonyms.txt"):
    return [line for line in Path(path).read_text().splitlines() if line and not line.startswith("#")]


def used(groups, uses=120):
    rng = random.Random(0)
    for _, (number, terms) in itertools.product(range(uses), enumerate(groups)):
        around = [made_up(10 * number + rng.randrange(6)) for _ in range(6)]
        yield " ".join([*around[:3], rng.choice(terms), *around[3:]])


@pytest.fixture
def exported(cli):
    write("text.txt", "".join(f"{line}.\n" for line in [*used(SAME + HARMFUL), *SAID * 3]))
    write("own.csv", 'k8s,kubernetes\nvitamin a,retinol\n"x,y",c#d\n')
    cli("word2vec text.txt -C 32 --sample 0 --lang en")
    cli("semgcn --wordnet none --lang en --method retrofit --lexicon synonym=own.csv")
    cli("export -o synonyms.txt --format synonyms")


def test_the_text_gives_the_evidence(exported):
    assert set(rules()) >= {
        "k8s, kubernetes",
        r"x\,y, c\#d",
        "behavior, behaviour",
        "gil, global interpreter lock",
        "anova, analysis variance",
        "body mass index => body mass index, bmi",
        "filesystem, file system",
        "mro => mro, method resolution order",
        "repo => repo, repository",
        "stdlib => stdlib, standard library",
    }
    words = set(" ".join(rules()).replace(",", " ").split())
    assert words.isdisjoint(["all", "hr", "tlc", "vitamin", *itertools.chain(*HARMFUL)])
    text = Path("synonyms.txt").read_text()
    assert "# defined abbreviation: 3 definitions; analysis of variance\nanova" in text
    assert text.index("k8s") < text.index("gil,") < text.index("repo =>")


def test_the_threshold_holds_only_for_what_rests_on_vectors(cli, exported):
    cli("export embedtool-run -o few.txt --format synonyms --threshold 1 --run elsewhere")
    assert {"k8s, kubernetes", "gil, global interpreter lock"} <= set(rules("few.txt"))
    assert "repo => repo, repository" not in rules("few.txt")


def test_words_that_the_text_lists_together_are_siblings(cli):
    for listed in (0, 30):
        write("text.txt", "".join(f"{line}\n" for line in [*used(SAME), *["a repo or repository"] * listed]))
        cli("word2vec text.txt -C 32 --sample 0 --lang en")
        write("s.csv", "gil,mro\n")
        cli("semgcn --wordnet none --lang en --method retrofit --lexicon synonym=s.csv")
        cli("export -o synonyms.txt --format synonyms")
        assert ("repo => repo, repository" in rules()) == (not listed)


def test_a_bare_file_gives_what_spelling_and_vectors_support(cli):
    pairs = [
        ("configuration", "config"),
        ("color", "colour"),
        ("email", "e-mail"),
        ("cat", "dog"),
        ("1990", "1991"),
    ]
    words = [word for pair in [*pairs, ("smoker", "non-smoker")] for word in pair]
    Vectors(words, np.repeat(np.eye(6), 2, axis=0) + 0.1 * random_vectors(words, 6).matrix).save("v.vec")
    cli("export v.vec -o synonyms.txt --format synonyms")
    assert rules() == ["color, colour", "email, e mail", "config => config, configuration"]


@pytest.mark.skipif(not (LUCENE and shutil.which("javac")), reason="needs a JDK and Debian's liblucene8-java")
def test_lucene_takes_the_file_with_stop_words_and_finds_by_it(exported):
    pairs = ["anova", "An analysis of variance", "Analysis of Variance", "ANOVA", "body mass index", "BMI"]
    pairs += ["bmi", "body mass index", "repo", "Repositories", "safe", "unsafe"]
    command = ["java", "-cp", ":".join(LUCENE), Path(__file__).with_name("Load.java"), "synonyms.txt", *pairs]
    assert subprocess.check_output(command, text=True).split() == ["1", "1", "1", "0", "1", "0"]


def test_semgcn_joins_the_abbreviations_but_for_those_that_the_report_tests_on(cli):
    names = ["".join(each) for each in itertools.product("bdfg", "kmnp", "vzr")]
    longs = {
        name.upper(): " ".join(f"{letter}{made_up(n)}" for letter in name) for n, name in enumerate(names)
    }
    uses = used([[term] for pair in longs.items() for term in pair], 8)
    write("text.txt", "".join(f"{line}.\n" for line in [*uses, *(f"{b} ({a})" for a, b in longs.items())]))
    cli("word2vec text.txt -C 32 --sample 0 --lang de --window 1 --epochs 40")
    assert "28 pairs" in cli("semgcn").err
    start, refined = Run().vectors("word2vec"), Run().vectors("semgcn")
    tested = dict(json.loads(refined.state["abbreviations"].tobytes()))

    def rank(vectors, is_tested):
        asked = {
            long: short.lower() for short, long in longs.items() if (short.lower() in tested) == is_tested
        }
        return np.median([list(dict(vectors.nearest(long, 1000))).index(asked[long]) for long in asked])

    assert len(tested) == 20
    assert 2 * rank(refined, False) < min(rank(start, False), rank(refined, True))
    own = cli("eval --suite ws353 --report report.html --json").json["own"]
    assert [(each["vectors"], each["covered"]) for each in own["results"]] == [
        ("word2vec", 20),
        ("semgcn", 20),
    ]
    page = Path("report.html").read_text()
    assert page.index("Typical terms") < page.index("20 abbreviations of the text") < page.index("Next step")
    assert "nothing to refine" in cli("semgcn --no-own-synonyms", status=1).err
