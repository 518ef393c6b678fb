import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from essays import write_tags
from helpers import write
from stories import stories, write_argued, write_ecpe

import embedtool

ESSAY = (
    "I believe the wild cat chases a dog. Since the hot tea warms a soup. "
    "Admittedly, the fast car tows a bus. However the tame fox bites a wolf.\n"
)


@pytest.fixture
def predict(cli, essay_models):
    tagger, links = essay_models
    return lambda input, output: cli("tagger predict", tagger, input, "--links", links, "-o", output)


@pytest.mark.parametrize("output", ["out.dat", "out.abs"])
def test_links_between_gold_components_beat_both_rules(cli, essay_models, output):
    cli("pairs predict", essay_models[1], write_argued("test.dat", 30, seed=2), "-o", output)
    scores = cli(f"pairs score test.dat {output} --json").json
    assert scores["pair"]["f1"] > 0.95
    assert max(rule["f1"] for rule in scores["baselines"].values()) < 0.7
    assert cli(f"tagger score test.dat {output} --json").json["relation_f1"]["exact"]["f1"] > 0.95


def test_tokens_become_a_whole_structure(cli, predict):
    predict(write_argued("test.dat", 30, seed=2), "out.dat")
    assert cli("tagger score test.dat out.dat --json").json["relation_f1"]["exact"]["f1"] > 0.9


def test_a_raw_essay_as_json_and_brat(predict):
    predict(write("essay.txt", ESSAY), "out.json")
    (document,) = json.loads(Path("out.json").read_text())["documents"]
    assert [(span["type"], span.get("relation"), span.get("target")) for span in document["spans"]] == [
        ("MajorClaim", None, None),
        ("Premise", "Support", 2),
        ("Claim", "Against", None),
        ("Premise", "Attack", 2),
    ]
    predict("essay.txt", "out.ann")
    assert Path("out.ann").read_text().splitlines()[4:] == [
        "R2\tsupports Arg1:T2 Arg2:T3\t",
        "A3\tStance T3 Against",
        "R4\tattacks Arg1:T4 Arg2:T3\t",
    ]
    assert embedtool.score_pairs("out.ann", "out.ann")["pair"]["tp"] == 2


def test_the_page_draws_a_tree_and_keeps_text_as_text(predict):
    predict(write("essay.txt", ESSAY + "<b>"), "out.html")
    page = Path("out.html").read_text()
    tree = ElementTree.fromstring(page[page.index('<ul class="tree">') : page.index("</body>")])
    assert [b.text for b in tree.findall("li/div/b")] == ["MajorClaim"]
    assert [b.text for b in tree.findall("li/ul/li/div/b")] == ["Claim · Against"]
    assert [b.text for b in tree.findall("li/ul/li/ul/li/div/b")] == ["Premise · Support", "Premise · Attack"]
    assert "&lt;b&gt;" in re.sub("</?mark[^>]*>", "", page)


def test_links_never_form_a_cycle_and_reach_a_distant_claim(train):
    chain = "B-Claim:For B-Premise:-1:Support B-Premise:-1:Support B-Premise:-1:Attack"
    ranker = train(write_tags("train.dat", *[chain] * 10), epochs=1, max_distance=1)
    write_tags("in.dat", "B-Premise " * 5 + "B-MajorClaim B-Claim", "B-Premise", "O")
    embedtool.predict_pairs(ranker, "in.dat", output="out.json")
    essay, lone, empty = (each["spans"] for each in json.loads(Path("out.json").read_text())["documents"])
    for place in range(5):
        for _ in essay:
            place = essay[place].get("target", place)
        assert place == 6
    assert ("target" in lone[0], empty) == (False, [])


def test_the_rules_by_hand():
    gold = write_tags("a.dat", "B-Claim:For B-Premise:-1:Support B-Premise:-2:Support B-Premise:-3:Attack")
    rules = embedtool.score_pairs(gold, gold)["baselines"]
    assert (rules["previous_component"]["tp"], rules["first_claim"]["tp"]) == (1, 3)


def test_a_model_of_the_other_task_is_refused(cli, model, essay_models):
    tagger, links = essay_models
    essay, clauses = write("essay.txt", ESSAY), write_ecpe("a.txt", stories(2))
    assert "links none" in cli("tagger predict", tagger, essay, "--links", model, "-o", "x", status=1).err
    assert "for the links task" in cli("pairs predict", links, clauses, "-o", "x", status=1).err
    assert "not a pairs model" in cli("pairs predict", tagger, clauses, "-o", "x", status=1).err
