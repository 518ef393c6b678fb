"""Whatever is done to a file, its reader gives a result or our own error."""

import contextlib
import gzip
import shutil
from pathlib import Path

import pytest
from helpers import CASES, STORED, numbered_parses, numbered_words, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from stories import ecpe_text, stories

import embedtool
from embedtool import EmbedtoolError, TagFileSettings
from embedtool.graphs.lexicons.reader import read_lexicon
from embedtool.pairs.data import read_sentiment_words

VECTORS = embedtool.Vectors.load(CASES / "benchmarks/_vectors.vec")
JUNK = [
    b"",
    b"\0",
    b"\xff",
    *(sign.encode() for sign in '\n\r\t ,;:"#-_.09²([{='),
    b"9" * 30,
    b"nan",
    b"\n\n",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 2, 8, 10**9]), st.sampled_from(JUNK)),
    min_size=1,
    max_size=3,
)
reusing_the_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)


def damaged(content, edits):
    for share, size, junk in edits:
        place = int(share * len(content))
        content = content[:place] + junk + content[place + size :]
    return content


def corpus(path):
    encoded = numbered_words(path, min_count=1)
    assert -1 <= encoded.ids.min() <= encoded.ids.max() < len(encoded.vocabulary.words)


def parses(path):
    """Kernels index with these numbers unchecked."""
    found = numbered_parses(path, min_count=1, skip_bad_sentences=path.stat().st_size % 2 == 0)
    assert all(row < len(found.vocabulary.words) for row in found.ids)
    assert all(0 <= label < len(found.label_names) for label in found.labels)
    for start, end in found.spans:
        assert all(start <= place + found.heads[place] < end for place in range(start, end))


def benchmark(path):
    embedtool.evaluate(VECTORS, [str(path)], embedtool.EvalSettings(threads=1))


def tags(path):
    embedtool.score_tags(path, path, TagFileSettings())


def pairs(path):
    embedtool.score_pairs(path, path)


def case(name):
    return (CASES / name).read_bytes()


READERS = {
    "corpus.txt": (corpus, case("corpus/hard_wrapped_prose.txt")),
    "corpus.txt.gz": (corpus, gzip.compress(b"the cat sat\n" * 9, mtime=0)),
    "corpus.jsonl": (corpus, b'{"text": "the cat"}\n{"text": "a \\u00e9"}\n'),
    "corpus.conllu": (corpus, case("conllu/mwt_empty_node.conllu")),
    "parses.conllu": (parses, case("conllu/mwt_empty_node.conllu")),
    "similarity.csv": (benchmark, case("benchmarks/header.csv")),
    "categories.csv": (benchmark, case("benchmarks/categories.csv")),
    "analogies.txt": (benchmark, case("benchmarks/analogy_oov.txt")),
    "lexicon.txt": (read_lexicon, case("lexicon/digits_and_case.txt")),
    "ppdb.txt": (read_lexicon, b"[NN] ||| car ||| auto ||| a=1\n[JJ] ||| big ||| large ||| a=2\n"),
    "sentiment.csv": (lambda path: read_sentiment_words(str(path), "utf-8"), b"word,score\nglad,1\nsad,-1\n"),
    "essay.dat": (tags, case("tagger/essay_relations.dat")),
    "links.dat": (pairs, case("tagger/essay_relations.dat")),
    "tags.conllu": (tags, case("conllu/mwt_empty_node.conllu")),
    "essay.ann": (tags, case("tagger/brat_crlf_lf_offsets.ann")),
    "stories.txt": (pairs, ecpe_text(stories(2)).encode()),
    "stories.jsonl": (pairs, b'{"id": "1", "clauses": ["He left,", ["she", "wept"]], "pairs": [[2, 1]]}\n'),
    "build.toml": (
        embedtool.BuildSettings.from_config,
        b'dim = 20\n[semgcn]\nlexicon = ["synonym=a"]\nanchor = 1.5\n',
    ),
    "tagger.model": (embedtool.Tagger.load, (STORED / "1/tagger.model").read_bytes()),
    "pairs.model": (embedtool.PairRanker.load, (STORED / "1/pairs.model").read_bytes()),
}


@pytest.mark.parametrize("name", READERS)
@reusing_the_folder
@given(edits=EDITS)
def test_a_damaged_file(name, edits):
    read, content = READERS[name]
    write("essay.txt", case("tagger/brat_crlf_lf_offsets.txt"))
    with contextlib.suppress(EmbedtoolError):
        read(write(name, damaged(content, edits)))


@pytest.mark.parametrize("name", READERS)
def test_the_undamaged_file_is_read(name):
    read, content = READERS[name]
    write("essay.txt", case("tagger/brat_crlf_lf_offsets.txt"))
    read(write(name, content))
    with pytest.raises(EmbedtoolError, match=name):
        read(write(name, b"\xff" + content))


@pytest.mark.parametrize("pattern", ["manifest.json", "semgcn-*"])
@reusing_the_folder
@given(edits=EDITS)
def test_a_damaged_run_folder(pattern, edits):
    shutil.copytree(STORED / "1/run", "run", dirs_exist_ok=True)
    (path,) = Path("run").glob(pattern)
    write(path, damaged(path.read_bytes(), edits))
    with contextlib.suppress(EmbedtoolError):
        assert "cat" in embedtool.similar(["cat"], run="run")
