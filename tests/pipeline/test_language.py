"""Text in another language is not taken for English."""

import random

import pytest
from helpers import toy_text, write

from embedtool import Run, Vectors

SENTENCES = {
    "fr": "L'homme regarde la rivière depuis le pont. Les enfants jouent dans le jardin de l'école. Elle a "
    "acheté du pain et du fromage au marché. Nous partirons demain matin avant le lever du soleil.",
    "de": "Der Mann schaut von der Brücke auf den Fluss. Die Kinder spielen im Garten der Schule. Sie hat "
    "auf dem Markt Brot und Käse gekauft. Wir werden morgen früh vor Sonnenaufgang abreisen.",
    "ru": "Мужчина смотрит на реку с моста. Дети играют в школьном саду. Она купила на рынке хлеб и сыр. Мы "
    "уедем завтра утром до восхода солнца.",
}
BUILD = "build text.txt -C 4 --epochs 1 --no-ngrams --syngcn-epochs 1 --method retrofit --no-controls --json"


def prose(lang, count=200):
    sentences, rng = SENTENCES[lang].removesuffix(".").split(". "), random.Random(0)
    return "".join(f"{'. '.join(rng.sample(sentences, 3))}.\n" for _ in range(count))


@pytest.mark.parametrize("lang", SENTENCES)
def test_a_build_skips_what_needs_english_and_still_gives_vectors(cli, lang):
    write("text.txt", prose(lang))
    result = cli(f"{BUILD} -q")
    [line] = result.err.splitlines()
    assert f"--lang {lang}" in line
    assert Run().stages() == ["word2vec"]
    assert Vectors.load(result.json["vectors"]).words == Run().vectors("word2vec").words
    assert Run().vectors("word2vec").tokenizer.lang == lang


def test_the_language_is_judged_from_all_over_the_text(cli):
    write("text.txt", toy_text(100) + prose("fr"))
    write("own.csv", "pain,fromage\n")
    result = cli(f"{BUILD} --lexicon synonym=own.csv")
    assert Run().stages() == ["word2vec", "semgcn"]
    assert {"l'", "homme"} <= set(Run().vectors("semgcn"))
    assert "is in fr" in result.err


def test_a_large_share_of_another_language_is_reported(cli, plain_report):
    write("text.txt", toy_text(1500) + prose("de", 120))
    assert "seems to be in de" in cli(BUILD).err
    assert "syngcn" in Run().stages()


def test_parse_refuses_unless_the_language_is_named(cli):
    write("text.txt", prose("fr"))
    assert "--lang fr" in cli("parse text.txt", status=1).err
    assert "seems to be in fr" in cli("parse text.txt --lang en").err
