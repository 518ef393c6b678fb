import numpy as np
import pytest

spacy = pytest.importorskip("spacy", reason="needs the spacy extra")


def keys_found(cli, text):
    """Each token's key, or None. It must be the same once the pipeline is saved again."""
    cli("export v.npz -o nlp --format spacy")
    nlp = spacy.load("nlp")
    nlp.to_disk("again")
    first, second = ([token.vector for token in each(text)] for each in (nlp, spacy.load("again")))
    assert np.array_equal(first, second)
    names = nlp.vocab.vectors.most_similar(np.array(first))[0][:, 0]
    return [nlp.vocab.strings[name] if row.any() else None for name, row in zip(names, first, strict=True)]


def test_capitals_and_other_spellings_find_their_keys(cli, saved):
    keys = "the hba1c vs dr mi do n't il-6 μg mrna dvds iphone mcdonald postgresql istanbul istanbul οδος"
    saved(" ".join(dict.fromkeys(keys.split())) + " phone donald sql")
    text = "The HbA1c vs. Dr. MI don’t IL-6 µg mRNA DVDs iPhone McDonald PostgreSQL İstanbul İSTANBUL ΟΔΟΣ"
    assert keys_found(cli, f"{text} zebra") == [*keys.split(), None]


def test_any_capitals_will_do_in_the_export_itself(cli, saved):
    vectors = saved("heart attack")
    cli("export v.npz -o nlp --format spacy")
    assert np.array_equal(spacy.load("nlp")("hEaRt")[0].vector, vectors["heart"])


def test_turkish_capitals(cli, saved):
    saved("izmir türkiye", lang="tr")
    assert keys_found(cli, "İzmir İZMİR TÜRKİYE") == ["izmir", "izmir", "türkiye"]


@pytest.mark.parametrize("lang", ["zh", "ja", "en", "unknown"])
@pytest.mark.parametrize("space", ["", " "])
def test_text_without_spaces_is_cut_into_the_longest_keys(cli, saved, lang, space):
    saved("我 我们 喜欢 北京 北京大学 大学 的 t恤 python コーヒー", lang=lang, tokenized=True)
    text = space.join(["我们", "喜欢", "北京大学", "的", "T恤", "\uff0c", "Python", "的", "コーヒー", "。"])
    found = [key for key in keys_found(cli, text) if key]
    assert found == ["我们", "喜欢", "北京大学", "的", "t恤", "python", "的", "コーヒー"]
