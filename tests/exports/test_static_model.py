"""The real libraries must give `embed`'s vectors."""

import random

import numpy as np
import pytest

model2vec = pytest.importorskip("model2vec", reason="needs model2vec")

PERSIAN = "می\u200cخواهم"
LOWER = f"""the heart attack risk heart_attack heart_attack_risk user id user_id snake_case il 6 il-6
il-6_risk do n't 's s crohn crohn's_risk can not new york new_york based york-based mg/kg kg c c++ u.s. 3.5
10 10-20 μg l' l homme dit peut-être istanbul οδος σ {PERSIAN} mass x² . & risk_&_mass"""
CASED = f"{LOWER} The US us Us Paris PARIS İstanbul Istanbul New York New_York IL-6 US-based ΟΔΟΣ"
BETWEEN = [*" " * 14, *"--//'’.,()+#_–²&\n\0\xa0\xad\u200c\ufeffΣ", "'s", "n't", "-il", "zebra", "  ", ""]


def texts_of(keys, count):
    rng = random.Random(0)

    def typed():
        word = rng.choice(keys).replace("_", rng.choice("  -_"))
        word = rng.choice([word, word, word.upper(), word.title(), word.replace("i", "İ")])
        return word + rng.choice(BETWEEN) + rng.choice(["", "", rng.choice(BETWEEN)])

    return ["".join(typed() for _ in range(rng.randrange(7))) for _ in range(count)]


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"lang": "fr"},
        {"compounds": False},
        {"tokenized": True},
        {"keep_case": True},
        {"keep_case": True, "lang": "fr"},
        {"keep_case": True, "tokenized": True},
    ],
    ids=str,
)
def test_any_text_gets_embeds_vector(cli, saved, rules):
    vectors = saved(CASED if "keep_case" in rules else LOWER, **rules)
    cli("export v.npz -o model --format model2vec")
    texts = texts_of(vectors.words, 3000)
    found = model2vec.StaticModel.from_pretrained("model").encode(texts)
    errors = np.abs(found - vectors.embed(texts)).max(axis=1)
    assert [text for text, error in zip(texts, errors, strict=True) if not error < 1e-4] == []


def test_a_key_is_one_token(cli, saved):
    saved(LOWER)
    cli("export v.npz -o model --format model2vec")
    tokenizer = model2vec.StaticModel.from_pretrained("model").tokenizer
    found = tokenizer.encode(f"user_id snake_case İstanbul ΟΔΟΣ {PERSIAN} Heart-attack").tokens
    assert found == ["user_id", "snake_case", "istanbul", "οδος", PERSIAN, "heart_attack"]


def test_a_phrase_outlasts_its_words_in_a_cut_vocabulary(cli, saved):
    vectors = saved("heart_attack the heart attack")
    cli("export v.npz -o model --format model2vec --max-vocab 2")
    model = model2vec.StaticModel.from_pretrained("model")
    assert len(model.embedding) == 3
    found = model.encode(["heart attack", "the heart"])
    np.testing.assert_allclose(found, vectors.embed(["heart attack", "the"]), atol=1e-4)


@pytest.mark.parametrize("flags", ["", "--float16"])
def test_both_libraries_agree_on_empty_and_long_texts(cli, saved, flags):
    transformers = pytest.importorskip("sentence_transformers", reason="needs sentence-transformers")
    vectors = saved(LOWER)
    cli(f"export v.npz -o model --format model2vec {flags}")
    texts = [
        "",
        "zebra!",
        "The HEART  attack (IL-6) don’t",
        "heart, attack: 3.5 µg",
        "c " * 600 + "mass " * 600,
    ]
    for model in (
        model2vec.StaticModel.from_pretrained("model"),
        transformers.SentenceTransformer("model", device="cpu"),
    ):
        np.testing.assert_allclose(model.encode(texts), vectors.embed(texts), atol=2e-3 if flags else 1e-4)
