import base64
import csv
import io
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import TOPICS, random_vectors, write

from embedtool import Vectors
from embedtool.graphs.lexicons.typical import typical_terms

HOSTILE = ["<script>alert(1)</script>", "=1+1", "\x1b[31mred", "[bold]x", "$\\frac$", "_a|b"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data

    def charts(self):
        assert all(link.startswith("data:image/svg+xml;base64,") for link in self.links)
        return [ElementTree.fromstring(base64.b64decode(link.partition(",")[2])) for link in self.links]


@pytest.fixture
def hostile():
    """The arguments of an eval in which every name and word is dangerous somewhere."""
    random_vectors(HOSTILE).save("=1+1.npz")
    random_vectors(HOSTILE, seed=1).save("<script>.npz")
    write(
        "@pairs",
        "".join(f"{a}\t{b}\t{n}\n" for n, (a, b) in enumerate(pairwise(HOSTILE))),
    )
    write(
        "classes",
        "category\tword\n" + "".join(f"{HOSTILE[n % 3]}\t{word}\n" for n, word in enumerate(HOSTILE)),
    )
    write("questions", ": =2+2\n" + "\t".join(HOSTILE[:4]))
    return ["=1+1.npz", "<script>.npz", "--suite", "@pairs,classes,questions", "--sections"]


def test_words_stay_text_in_the_page(cli, hostile):
    cli("eval --report page.html", *hostile)
    page = Page("page.html")
    assert Path("page.html").read_text().count("<script") == 2  # its data and its own code
    assert HOSTILE[0] in page.text
    assert "\x1b" not in page.text
    assert HOSTILE[0] in "".join(page.charts()[-1].itertext())


def test_words_stay_text_in_csv(cli, hostile):
    rows = list(csv.DictReader(io.StringIO(cli("eval --format csv", *hostile).out)))
    assert (rows[0]["vectors"], rows[0]["suite"], rows[-1]["section"]) == ("'=1+1.npz", "'@pairs", "'=2+2")
    assert float(rows[1]["difference"]) == pytest.approx(float(rows[1]["score"]) - float(rows[0]["score"]))


def test_words_stay_text_in_markdown_and_the_terminal(cli, hostile):
    assert "| suite | =1+1.npz | \\<script\\>.npz |" in cli("eval --format markdown", *hostile).out
    shown = cli("similar =1+1 --vectors =1+1.npz").out
    assert "\x1b" not in shown
    assert all(word in shown for word in ("\\x1b[31mred", "[bold]x", HOSTILE[0]))


def test_the_report_of_a_run_has_every_part(cli, trained):
    write(
        "classes.csv",
        "".join(f"topic{n},{noun}\n" for n, topic in enumerate(TOPICS) for noun in topic["noun"]),
    )
    write("pairs.csv", "cat,tea,9\ncat,dog,1\ncar,bus,5\ncar,auto,8\n")
    cli("eval --suite classes.csv,pairs.csv --report page.html --words cat,nope")
    page = Page("page.html")
    scores, losses, word_map, gates = ("".join(chart.itertext()) for chart in page.charts())
    assert all(
        stage in chart for stage in ("word2vec", "syngcn", "semgcn") for chart in (scores, losses, word_map)
    )
    assert "nsubj" in gates
    assert all(part in page.text for part in ("no vector", "cat – tea", "too far", "no edge of the lexicon"))


def test_the_suffix_of_the_output_file_chooses_its_format(cli):
    shown = cli(
        "eval -o scores.csv --suite ws353", write("v.txt", "tiger 1 0\ncat 1 1\nbook 0 1\npaper 1 3\n")
    ).out
    assert "3/353" in shown
    assert "--oov skip" in shown
    assert Path("scores.csv").read_text().startswith("vectors,suite,")


def test_the_share_of_edges_is_of_the_covered_items(cli):
    random_vectors(["car", "auto", "tea", "fox"]).save("v.vec")
    write("pairs.csv", "car,auto,9\ncar,tea,2\nyak,gnu,5\nemu,elk,4\n")
    cli("semgcn v.vec --epochs 1")
    assert cli("eval --suite pairs.csv --json").json["results"][0]["graph_share"] == 0.5


def test_a_p_value_below_the_resolution_is_a_bound(cli):
    found, pairs = random_vectors(f"w{n}" for n in range(60)), list(pairwise(f"w{n}" for n in range(60)))
    found.save("right.vec")
    random_vectors(found, seed=1).save("wrong.vec")
    write("pairs.csv", "".join(f"{a},{b},{found.cosine(a, b):.4f}\n" for a, b in pairs))
    assert "p<0.002" in cli("eval right.vec wrong.vec --suite pairs.csv").out


def test_the_reports_examples_are_the_corpus_own_terms():
    words = ["which", "people", "would", "42", "placebo", "music", "randomized"]
    vectors = Vectors(words, np.eye(7), [900, 800, 700, 600, 300, 200, 100])
    assert typical_terms(vectors, 2) == ["placebo", "randomized"]
