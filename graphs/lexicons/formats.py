"""The formats of ontologies, each through its field's library. Their standards all ask for UTF-8."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from embedtool.corpus.languages import same_language
from embedtool.errors import EmbedtoolError, line_error, quoted, reason
from embedtool.graphs.lexicons.concepts import Concepts, with_princeton_relations
from embedtool.io.files import read_lines, read_whole, reading

_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_EXACT = {"synonym": _QUOTED + r"\s+EXACT\b(?!\s+obsolete)", "exact_synonym": _QUOTED}
_OMW_HEADER = re.compile(r"#[^\t]*\t([a-z]{2,3}(?:[-_]\w+)*)\s*(?:\t|$)")
_OMW_ROW = re.compile(r"(\d{8}-[nvasr])\t([^\t]+)\t([^\t]*)")


def _damaged(path: Path, format: str, error: BaseException) -> EmbedtoolError:
    return EmbedtoolError(f"{path} is not valid {format} ({reason(error)}). Correct it, or get it again.")


def read_obo(path: Path) -> Concepts:
    """Names, exact synonyms and is_a, of the terms that are not obsolete."""
    from obonet.read import get_sections

    lines = ["format-version: 1.4"]
    numbers: dict[str, int] = {}
    for number, line in read_lines(path):
        if line := line.strip():  # obonet takes a blank line, and only that, for the end of a stanza
            lines += [""] * line.startswith("[") + [line]
            numbers.setdefault(line, number)
    try:
        terms = get_sections(iter(lines))[1]
    except ValueError as error:
        line = str(error).rpartition("\n")[2]
        raise line_error(
            path, numbers[line], f"expected `tag: value`, not {quoted(line)}. Correct it."
        ) from error
    concepts = Concepts([])
    for number, term in enumerate(terms):
        if term.get("is_obsolete") != "true":
            name = term.get("id", str(number))
            found = (re.match(sign, each) for tag, sign in _EXACT.items() for each in term.get(tag, ()))
            labels = [term.get("name", ""), *(match[1] for match in found if match)]
            concepts.labels.extend((name, re.sub(r"\\(.)", r"\1", label)) for label in labels)
            concepts.broader.extend((name, each.partition("!")[0].strip()) for each in term.get("is_a", ()))
    return concepts


def read_rdf(path: Path, format: str, lang: str | None) -> Concepts:
    """SKOS and SKOS-XL, and OWL classes as the OBO ontologies publish them."""
    from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef

    with reading(path) as file:
        data = file.read() if format == "RDF/XML" else read_whole(path)
    try:
        graph = Graph().parse(data=data, format="xml" if format == "RDF/XML" else "turtle")
    except Exception as error:  # rdflib has no one error for a damaged file
        raise _damaged(path, format, error) from error
    xl = Namespace("http://www.w3.org/2008/05/skos-xl#")
    exact = URIRef("http://www.geneontology.org/formats/oboInOwl#hasExactSynonym")
    named = SKOS.prefLabel | SKOS.altLabel | (xl.prefLabel | xl.altLabel) / xl.literalForm | exact
    classes = set(graph.subjects(RDF.type, OWL.Class)) | set(graph.subjects(RDF.type, SKOS.Concept))
    labels = [
        *graph.subject_objects(named),
        *(x for x in graph.subject_objects(RDFS.label) if x[0] in classes),
    ]
    unused = {concept for concept, value in graph.subject_objects(OWL.deprecated) if str(value) == "true"}
    unused |= {
        each for kind in (SKOS.ConceptScheme, SKOS.Collection) for each in graph.subjects(RDF.type, kind)
    }
    texts = [
        (concept, text) for concept, text in labels if isinstance(text, Literal) and concept not in unused
    ]
    wanted = _chosen_languages(path, (text.language for _, text in texts), lang)
    broader = graph.subject_objects(SKOS.broader | ~SKOS.narrower | RDFS.subClassOf)
    labelled = sorted((str(text), str(concept)) for concept, text in texts if text.language in wanted)
    return Concepts([(concept, text) for text, concept in labelled], [(str(a), str(b)) for a, b in broader])


def _chosen_languages(path: Path, tags: Iterable[str | None], lang: str | None) -> set[str | None]:
    """Untagged labels always count. With no `lang`, the file may have only one language."""
    found = set(tags)
    named = sorted(filter(None, found))
    wanted = {tag for tag in named if same_language(tag, lang or named[0])}
    if (lang and named and not wanted and None not in found) or (not lang and len(wanted) < len(named)):
        problem = f"has no labels in {quoted(lang)}" if lang else "has labels in several languages"
        raise EmbedtoolError(f"{path} {problem}. Give --lang with one of: {', '.join(named)}.")
    return {None, *wanted}


def read_lmf(path: Path, lang: str | None) -> Concepts:
    """A wordnet with no hierarchy of its own gets that of WordNet 3.0, as the Open Multilingual ones need."""
    from wn import lmf

    with tempfile.NamedTemporaryFile() as plain:  # wn takes only the path of an uncompressed file
        plain.write(read_whole(path).encode())
        plain.flush()
        try:
            lexicons: list[Any] = lmf.load(plain.name, progress_handler=None)["lexicons"]
        except Exception as error:  # wn checks a file with assertions too
            raise _damaged(path, "WN-LMF", error.__cause__ or error) from error
    wanted = _chosen_languages(path, (each["language"] for each in lexicons), lang)
    lexicons = [each for each in lexicons if each["language"] in wanted]
    entries = [entry for each in lexicons for entry in each.get("entries", ()) if "lemma" in entry]
    senses = [
        (entry["lemma"].get("writtenForm", ""), sense)
        for entry in entries
        for sense in entry.get("senses", ())
    ]
    synsets = [synset for each in lexicons for synset in each.get("synsets", ())]
    homes = {sense["id"]: sense.get("synset", "") for _, sense in senses}

    def related(*names: str) -> list[tuple[str, str]]:
        return [
            (homes.get(each["id"], each["id"]), homes.get(link["target"], link["target"]))
            for each in [*synsets, *(sense for _, sense in senses)]
            for link in each.get("relations", ())
            if link["relType"] in names
        ]

    concepts = Concepts(
        [(homes[sense["id"]], term) for term, sense in senses],
        related("hypernym") + [(b, a) for a, b in related("hyponym")],
        related("antonym"),
        [
            (form.get("writtenForm", ""), entry["lemma"].get("writtenForm", ""))
            for entry in entries
            for form in entry.get("forms", ())
        ],
    )
    return concepts if concepts.broader else with_princeton_relations(concepts)


def read_omw(path: Path, lang: str | None) -> Concepts:
    """Rows like `02084071-n`, `fra:lemma`, `chien`. Definitions and examples are passed over.

    A row that names no language has that of the header.
    """
    rows, declared = [], None
    for number, line in read_lines(path):
        if header := _OMW_HEADER.match(line):
            declared = declared or header[1]
        elif line.strip() and not line.startswith("#"):
            if not (row := _OMW_ROW.match(line.lstrip())):
                problem = "expected a synset such as 02084071-n, a type and a word, with tabs between them"
                raise line_error(path, number, f"{problem}. Correct it, or start the line with #.")
            tag, _, kind = row[2].rpartition(":")
            if kind == "lemma" and row[3].strip() not in ("GAP!", "PSEUDOGAP!"):
                rows.append((tag or declared, row[1].replace("s", "a"), row[3]))
    wanted = _chosen_languages(path, (tag for tag, _, _ in rows), lang)
    return with_princeton_relations(Concepts([(synset, term) for tag, synset, term in rows if tag in wanted]))
