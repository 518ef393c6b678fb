import json
from pathlib import Path

import pytest
from helpers import snapshot, write

TEXT = "I believe the wild cat chases a dog.\n\n  Firstly, the hot tea warms a soup.\n"
SPANS = [("MajorClaim", "the wild cat chases a dog"), ("Claim", "the hot tea warms a soup")]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_json_offsets_point_at_the_spans(cli, model, ending):
    cli("tagger predict", model, write("essay.txt", TEXT.replace("\n", ending)), "-o", "out.json")
    (document,) = json.loads(Path("out.json").read_text())["documents"]
    assert [
        (span["type"], document["text"][span["start"] : span["end"]]) for span in document["spans"]
    ] == SPANS


def test_predicted_columns_can_be_scored(cli, model, data):
    cli("tagger predict", model, "test.dat", "-o", "out.dat")
    assert cli("tagger score test.dat out.dat --json").json["component_f1"]["exact"]["f1"] > 0.9
    assert "component, half" in cli("tagger score test.dat out.dat").out


def test_brat_output_reads_back_and_trains(cli, model):
    for name in "abc":
        write(f"texts/{name}.txt", TEXT)
    cli("tagger predict", model, "texts", "-o", "brat", "--format", "brat")
    assert Path("brat/a.ann").read_text().splitlines()[0] == "T1\tMajorClaim 10 35\tthe wild cat chases a dog"
    flags = "--vectors random --epochs 1 --json -o model"
    assert cli(f"tagger train brat {flags}").json["sequences"] == 2
    assert cli(f"tagger train brat --unit paragraph {flags}").json["sequences"] == 4


def test_predictions_never_replace_their_input(cli, model):
    write("brat/a.txt", TEXT)
    write("brat/a.ann", "T1\tClaim 0 1\tI\n")
    before = snapshot("brat")
    assert "is an input" in cli("tagger predict", model, "brat", "-o", "brat", status=1).err
    assert snapshot("brat") == before


def test_the_page_shows_spans_and_attention_and_text_stays_text(cli, model):
    cli("tagger predict", model, write("<i>.txt", TEXT + "<script>&"), "-o", "out.html")
    page = Path("out.html").read_text()
    assert 'data-type="MajorClaim"' in page
    assert 'title="attention' in page
    assert "&lt;i&gt;" in page
    assert ">&lt;</span>" in page
    assert "<script" not in page
