import gzip
import re

import pytest
from helpers import random_vectors, toy_text, write
from hypothesis import given
from hypothesis import strategies as st

from embedtool import EmbedtoolError, Run
from embedtool.graphs.lexicons.ontology import read_ontology
from embedtool.graphs.semgcn.graph import WordGraph
from embedtool.settings.stages import RELATIONS

OBO = """format-version: 1.2

[Term]
id: X:1
name: chien
synonym: "toutou" EXACT []
synonym: "loup" RELATED []
is_a: X:2 ! canidé

[Term]
id: X:2
name: canidé
[Term]
id: X:3
name: chat
synonym: "loup" EXACT []
is_obsolete: true
"""
TURTLE = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:1> skos:prefLabel "chien"@fr, "chat"@en ; skos:altLabel "toutou"@fr-CA ; skos:related <urn:3> .
<urn:2> skos:prefLabel "canidé" ; skos:narrower <urn:1> .
<urn:3> skos:prefLabel "loup"@fr .
"""
RDF = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept rdf:about="urn:1"><prefLabel xml:lang="fr">chien</prefLabel><altLabel>toutou</altLabel>
<altLabel xml:lang="en">chat</altLabel><broader rdf:resource="urn:2"/></Concept>
<Concept rdf:about="urn:2"><prefLabel xml:lang="fr">canidé</prefLabel></Concept>
</rdf:RDF>
"""
OMW = """# A sample\tfra
02084071-n\tfra:lemma\tchien
02084071-n\tfra:lemma\ttoutou
02084071-n\tfra:def\t0\tchat
02083346-n\tlemma\tcanidé
"""


def lmf(dog, canine, relation=""):
    entries = "".join(
        f'<LexicalEntry id="e{n}"><Lemma writtenForm="{word}" partOfSpeech="n"/>'
        f'<Sense id="s{n}" synset="{synset}"/></LexicalEntry>\n'
        for n, (word, synset) in enumerate([("chien", dog), ("toutou", dog), ("canidé", canine)])
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource><Lexicon id="x" label="x" language="fr" email="" license="" version="1">
{entries}<Synset id="{dog}" ili="">{relation}</Synset><Synset id="{canine}" ili=""/>
</Lexicon></LexicalResource>
"""


LMF = lmf("a", "b", '<SynsetRelation relType="hypernym" target="b"/>')
FILES = [OBO, TURTLE, RDF, OMW, LMF, lmf("omw-fr-02084071-n", "omw-fr-02083346-n")]
NAMES = ["obo", "turtle", "rdf", "omw", "lmf", "lmf without relations"]
VECTORS = random_vectors(["chien", "toutou", "canidé", "loup", "chat"])


@pytest.mark.parametrize("content", FILES, ids=NAMES)
@pytest.mark.parametrize("is_clean", [True, False])
def test_every_format_gives_the_same_graph(content, is_clean):
    saved = gzip.compress(("\ufeff" + content.replace("\n", "\r\n")).encode())
    path, graph = write("a.txt", content) if is_clean else write("a.gz", saved), WordGraph(VECTORS)
    graph.add_wordnet(read_ontology(path, "fr").table, RELATIONS)
    found = {name: sorted(zip(*edges.nonzero(), strict=True)) for name, edges in graph.relations.items()}
    assert found == {
        "synonym": [(0, 1), (1, 0)],
        "antonym": [],
        "hypernym": [(0, 2), (1, 2)],
        "hyponym": [(2, 0), (2, 1)],
    }


@pytest.mark.parametrize("content", FILES, ids=NAMES)
def test_an_ontology_is_no_lexicon(cli, content):
    VECTORS.save("v.vec")
    assert "--ontology" in cli(f"semgcn v.vec --lexicon synonym={write('a', content)}", status=1).err


@pytest.mark.parametrize(
    ("content", "lang", "message"),
    [
        ("chien,toutou\n", "fr", "--lexicon"),
        (OBO.replace("name: chien", "chien"), "fr", "line 5"),
        (OMW + "chien\n", "fr", "line 6"),
        (OMW.encode("cp1252"), "fr", "line 5.*Save it as UTF-8"),
        (TURTLE[:-9], "fr", "not valid Turtle"),
        (RDF[:-9], "fr", "not valid RDF/XML"),
        (LMF[:-9], "fr", "not valid WN-LMF"),
        (LMF, "de", "no labels in 'de'.*fr"),
        (TURTLE, None, "several languages.*en, fr"),
        ("format-version: 1.2\n", "fr", "no concept"),
    ],
    ids=range(10),
)
def test_a_bad_file_is_refused_with_its_cause(content, lang, message):
    with pytest.raises(EmbedtoolError, match=message):
        read_ontology(write("a", content), lang)


@given(st.lists(st.from_regex(r'[a-zé"\\,!{]{1,4}( [a-z!]{1,3})?', fullmatch=True), min_size=1, unique=True))
def test_terms_are_read_as_written(terms):
    escaped = [re.sub(r'["\\!{]', r"\\\g<0>", term) for term in terms]
    obo = "[Term]\nid: 1\n" + "".join(f'synonym: "{term}" EXACT []\n' for term in escaped)
    omw = "".join(f"02084071-n\tlemma\t{term}\n" for term in terms)
    for content in (obo, omw):
        assert read_ontology(write("a", content), None).table.lemmas == terms


def test_build_joins_an_ontologys_terms_and_says_what_it_found(cli):
    write("toy.txt", toy_text(3000))
    write("a.obo", OBO.replace("chien", "Wild cat").replace("toutou", "hot tea").replace("canidé", "beast"))
    shown = cli("build toy.txt -C 16 --ontology a.obo --wordnet none --sample 0 --suite simlex").err
    assert "2 of its 3 terms have a vector, and 2 edges" in shown
    before, after = (Run("embedtool-run").vectors(stage) for stage in ("syngcn", "semgcn"))
    assert after.cosine("wild_cat", "hot_tea") > before.cosine("wild_cat", "hot_tea") + 0.1
    cli("word2vec toy.txt --terms a.obo --run other --epochs 1")
    assert "wild_cat" in Run("other").vectors("word2vec")
