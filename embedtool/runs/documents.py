"""A run's text as it is written, which word2vec's corpus does not keep."""

from itertools import groupby
from pathlib import Path

from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import unseen
from embedtool.corpus.reading.survey import needs_segmenting
from embedtool.corpus.reading.text import Text
from embedtool.io.files import fingerprint
from embedtool.runs.folder import Run
from embedtool.settings.options import with_defaults
from embedtool.settings.stages import Word2VecSettings


def documents_of(text: Text, words: Corpus | None) -> Corpus:
    """As they are written, unless it takes a parser to find their `words`."""
    if words and not text.is_tokens and needs_segmenting(text.sample):
        return words
    return Corpus.of(text.blocks(as_written=True), text.sources, str(text))


def are_of_text(run: Run) -> bool:
    """Whether its documents are the text of its word vectors, and not others that `texts` was given."""
    return bool(run.manifest.get("corpora", {}).get("documents", {"is_of_text": True})["is_of_text"])


def written_text(run: Run) -> Corpus | None:
    """That of its word vectors. If only its tokens are stored, its files are read again, unless changed."""
    if are_of_text(run) and (documents := run.corpus("documents")):
        return documents
    if not ((words := run.corpus("text")) and words.sentences):
        return None
    sources, whole = [each for each in words.sources if not each.get("derived")], None
    paths = (Path(each["path"] or "") for each in sources)
    if [path.is_file() and fingerprint(path)["sha256"] for path in paths] != [
        each["sha256"] for each in sources
    ]:
        return words
    made = run.record("word2vec")["settings"]
    usual = {name: made[name] for name in ("lines", "text_field", "encoding", "tokenized")}
    for (_, reading), group in groupby(
        sources, lambda each: (each.get("update"), each.get("reading", usual))
    ):
        known, settings = list(group), with_defaults(Word2VecSettings(), skip_bad_sentences=True, **reading)
        text = Text([Path(each["path"]) for each in known], settings).after(whole.sources if whole else [])
        if text.is_conllu or needs_segmenting(text.sample):
            return words
        for source, old in zip(text.sources, known, strict=True):
            source |= {"id": old["id"], "by_line": old.get("by_line", False)} if "id" in old else {}
        part = documents_of(text, None)
        whole = whole + unseen(part, whole) if whole else part
    return whole or words
