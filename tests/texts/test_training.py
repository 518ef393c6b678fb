"""What text vectors learn, and how they are stored, grown and exported."""

import json
import random
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath
from helpers import made_up, topical_documents, toy_text, write

from embedtool import EmbedtoolError, Run, TextEmbedder, Vectors, train_texts
from embedtool.compute.arrays import unit_rows

DOCUMENTS = list(topical_documents(400))
NEWS = Path(datapath("lee_background.cor")).read_text().splitlines()
CODE = ["Call readConfigFile or parse_http_header.", "The IL-6 level (mg/kg) isn’t in XMLParser's İstanbul."]
BUILD = "build -C 16 --epochs 1 --syngcn-epochs 1 --method retrofit --lang en --suite ws353 --no-controls"


@pytest.fixture(scope="module")
def news():
    return train_texts(NEWS + CODE, dim=64, steps=60)


def cosine(vectors, first, second):
    return float(np.dot(*vectors.embed([first, second])))


def test_training_beats_its_own_start_on_sentences_that_it_never_saw():
    firsts, _, rests = zip(*(story.partition(". ") for story in NEWS), strict=True)
    ranks = []
    for vectors in (train_texts(rests, dim=12, steps=steps) for steps in (1, 150)):
        cosines = vectors.embed(firsts) @ vectors.embed(rests).T
        ranks.append(np.mean(1 / (cosines >= cosines.diagonal()[:, None]).sum(axis=1)))
    assert ranks[1] > ranks[0] + 0.01


def test_the_stage_reports_on_spans_that_it_held_out(cli):
    shown = cli("texts --dim 32 --steps 40", write("news.txt", "\n".join(NEWS))).out
    record = Run().record("texts")
    assert record["losses"][-1] < record["losses"][0]
    assert f"{record['held_out']['spans']} held-out spans" in shown
    assert all(0.2 < score < 0.9 for score in record["held_out"]["mrr"].values())


def test_a_word_finds_the_documents_of_its_topic_that_lack_it():
    vectors = train_texts(DOCUMENTS, dim=12, steps=30)
    for topic, word in enumerate(made_up(100 * topic) for topic in range(8)):
        lacking = [number for number, text in enumerate(DOCUMENTS) if word not in text]
        cosines = vectors.embed(DOCUMENTS)[lacking] @ vectors.embed(word)[0]
        assert {lacking[place] % 8 for place in np.argsort(-cosines)[:4]} == {topic}


def test_forms_share_a_row_and_identifiers_have_their_parts(news):
    assert "palestinianed" not in news
    assert cosine(news, "palestinians", "Palestinianed") == pytest.approx(1)
    assert cosine(news, "readConfigFile", "read config file") > 0.7
    assert cosine(news, "header_parse", "parse header") == pytest.approx(1)
    assert not news.embed("zzyzx qqq").any()


def test_the_leading_dimensions_say_the_most(news):
    energy = (news.embed(NEWS) ** 2).mean(axis=0)
    assert energy[:16].sum() > 2 * energy[-16:].sum()


def test_a_file_and_a_pipeline_keep_them_as_they_are(news):
    news.save("texts.npz")
    assert np.array_equal(TextEmbedder("texts.npz").fit().transform(CODE), news.embed(CODE))


def test_both_libraries_give_the_same_vectors(cli, news):
    model2vec = pytest.importorskip("model2vec", reason="needs model2vec")
    transformers = pytest.importorskip("sentence_transformers", reason="needs sentence-transformers")
    news.save("texts.npz")
    cli("export texts.npz -o model --format model2vec")
    rng, between = (
        random.Random(0),
        [*" " * 8, *"-_/'’.,(#", "s ", "ed ", "ings ", "'s ", "x ", "é ", " ##s ", ""],
    )
    typed = ["".join(rng.choice(news.words) + rng.choice(between) for _ in range(4)) for _ in range(2000)]
    texts = [*NEWS[:50], *CODE, "", *typed, *map(str.title, typed[:200])]
    for model in (
        model2vec.StaticModel.from_pretrained("model"),
        transformers.SentenceTransformer("model", device="cpu"),
    ):
        errors = np.abs(model.encode(texts) - news.embed(texts)).max(axis=1)
        assert [text for text, error in zip(texts, errors, strict=True) if not error < 1e-4] == []


def test_token_lists_keep_their_tokens():
    baskets = [[f"SKU_{n % 2}{k}", f"sku_{n % 2}{k + 1}s"] for n in range(40) for k in range(3)]
    assert set(train_texts(baskets, dim=4)) == {token for basket in baskets for token in basket}


@pytest.mark.parametrize("texts", [["One text only"], ["a b", "a b"], ["word one", "...", ""]])
def test_a_tiny_corpus_gives_vectors(texts):
    assert np.linalg.norm(train_texts(texts).embed(texts[0])) == pytest.approx(1)


def test_a_corpus_without_words_is_refused():
    with pytest.raises(EmbedtoolError, match="no words"):
        train_texts(["... !", "? ?"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pairs.csv", "My FAQ,,,\nid,Answer,,Question\n1,{1},,{0}\n2,{3},,{2}\n"),
        ("pairs.tsv", "{}\t{}\r\n\r\n{}\t{}\r\n"),
        ("pairs.jsonl", '{{"query": "{}", "positive": "{}"}}\n{{"query": "{}", "positive": "{}"}}\n'),
    ],
)
def test_pairs_teach_words_that_no_document_has(name, content):
    write(name, content.format("refund please", DOCUMENTS[0], "password reset", DOCUMENTS[3]))
    vectors = train_texts(DOCUMENTS, dim=16, steps=40, pairs=name)
    nearest = (vectors.embed(["refunds", "password"]) @ vectors.embed(DOCUMENTS).T).argmax(axis=1)
    assert (nearest % 8).tolist() == [0, 3]
    assert "question" not in vectors


@pytest.mark.parametrize(("content", "problem"), [("a b,c\nd,\n", "line 2"), ("just words\n", "two columns")])
def test_bad_pairs_are_refused_before_any_work(cli, text, content, problem):
    assert problem in cli("build toy.txt --pairs", write("pairs.csv", content), status=1).err
    assert not Run().stages()


def test_a_teacher_draws_the_cosines_towards_its_own(bert):
    from embedtool import TextVectorSettings
    from embedtool.neural.sentences import encode_texts
    from embedtool.runs.checkpoint import Checkpoint

    texts = [" ".join(story.split()[:5]) for story in NEWS]
    wanted = encode_texts(bert, texts, TextVectorSettings(), Checkpoint())
    wanted = unit_rows(wanted - wanted.mean(axis=0))
    found = [train_texts(texts, dim=32, pretrained=name).embed(texts) for name in (None, bert)]
    alone, taught = (
        np.corrcoef((each @ each.T).ravel(), (wanted @ wanted.T).ravel())[0, 1] for each in found
    )
    assert taught > max(0.7, alone + 0.3)


def test_word_vectors_add_what_the_documents_lack(cli):
    write("a.txt", toy_text(300) + "Zebras graze.\nOkapis browse.\n")
    rows = np.random.default_rng(0).normal(size=(41, 32))
    Vectors(["zebras", "okapis", *map(made_up, range(40))], rows[[0, *range(41)]]).save("general.vec")
    cli(
        "semgcn general.vec --wordnet none --method retrofit --lexicon synonym="
        + str(write("s.csv", "zebras,okapis\n"))
    )
    found = [
        cosine(train_texts("a.txt", run=Run(), word_weight=weight), "zebras", "okapis") for weight in (0, 50)
    ]
    assert found[1] > found[0] + 0.3


@pytest.mark.parametrize("in_a_second_process", [False, True])
def test_an_update_adds_words_and_keeps_the_space(cli, plain_report, monkeypatch, in_a_second_process):
    if in_a_second_process:
        monkeypatch.setattr("embedtool.pipeline.texts.growing._FEWEST_KEYS", 0)
        monkeypatch.setattr("embedtool.stages.texts._grow", None)  # in this process only
    write("a.txt", "".join(f"{each}\n" for each in DOCUMENTS))
    write("b.txt", "".join(f"Quokka {each}\n" for each in list(topical_documents(80, seed=1))[::8]))
    cli(f"{BUILD} a.txt")
    before = Run().vectors("texts")
    cli("build b.txt --update --suite ws353 --threads 2")
    after = Run().vectors("texts")
    assert after.words[: len(before)] == before.words
    assert (before.embed(DOCUMENTS) * after.embed(DOCUMENTS)).sum(axis=1).min() > 0.98
    assert (after.embed(DOCUMENTS) @ after.embed("quokkas")[0]).argmax() % 8 == 0
    assert cli("search quokka -n 1 --json").json["results"][0]["hits"][0]["id"].startswith("b.txt:")


def test_only_commands_on_texts_take_them(cli, text, plain_report):
    cli(f"{BUILD} toy.txt --texts-dim 12")
    assert Run().stages() == ["word2vec", "syngcn", "semgcn"]
    for source in ("", "--vectors embedtool-run"):
        assert cli(f"embed toy.txt -o rows.npy --json {source}").json["dim"] == 12
    assert cli("embed toy.txt -o rows.npy --json --vectors semgcn").json["dim"] == 16
    assert TextEmbedder(run="embedtool-run").fit().vectors_.dim == 12
    cli("export -o model --format model2vec")
    cli("export -o words.vec")
    assert json.loads(Path("model/config.json").read_text())["hidden_dim"] == 12
    assert Vectors.load("words.vec").dim == Vectors.load("embedtool-run").dim == 16
    assert list(cli("similar cat --json").json["neighbours"]["cat"]) == Run().stages()


def test_they_are_stale_once_the_run_has_other_text(cli, text):
    cli("word2vec toy.txt -C 8")
    cli("texts --dim 4")
    cli("word2vec toy.txt -C 6 --no-compounds")
    assert Run().has_texts
    cli("word2vec --replace -C 6", write("other.txt", toy_text(100, seed=1)))
    assert cli("embed toy.txt -o rows.npy --json").json["dim"] == 6
    assert "embedtool texts" in cli("search cat", status=1).err


def test_documents_of_their_own_are_not_replaced_unasked(cli, text):
    cli("texts --dim 4", write("own.txt", toy_text(100, seed=1)))
    for command in ("texts toy.txt", "build toy.txt"):
        assert "--replace" in cli(command, status=1).err
    assert "is an input" in cli("embed toy.txt -o own.txt", status=1).err
    cli("word2vec toy.txt -C 8")
    assert cli("search cat --json").json["results"][0]["hits"][0]["id"].startswith("own.txt:")
