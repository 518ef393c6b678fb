"""Training text vectors on a run's documents."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from typing import Any

from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import unseen
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.survey import check_spaced, idle_on, needs_segmenting
from embedtool.corpus.reading.text import Text
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.io.files import fingerprint
from embedtool.io.layout import TEXTS
from embedtool.pipeline.sources import RunLike, check_device, load
from embedtool.pipeline.training import check_replacing, text_of, trained
from embedtool.runs.draft import Draft, drafted
from embedtool.settings.options import changed, warn_unused, with_defaults
from embedtool.settings.stages import TextVectorSettings, VectorFileSettings
from embedtool.stages import stage_named
from embedtool.stages.encoders import is_encoder
from embedtool.vectors import Vectors

_READING = ("lines", "text_field", "id_field", "include", "exclude")


def documents_of(text: Text, words: Corpus | None) -> Corpus:
    """As they are written, unless it takes a parser to find their `words`."""
    if words and not text.is_tokens and needs_segmenting(text.sample):
        return words
    return Corpus.of(text.blocks(as_written=True), text.sources, str(text))


def with_rules(settings: TextVectorSettings, rules: dict[str, Any]) -> TextVectorSettings:
    return with_defaults(settings, **{name: rules[name] for name in ("lang", "compounds", "tokenized")})


def train_texts(
    corpus: Texts | Corpus | None = None,
    settings: TextVectorSettings | None = None,
    *,
    run: RunLike | None = None,
    replace: bool = False,
    **changes: Any,
) -> Vectors:
    """Train text vectors on documents, by default the run's. Its last word vectors take part."""
    settings, stage = changed(settings or TextVectorSettings(), changes), stage_named(TEXTS)
    if settings.pretrained and not is_encoder(settings.pretrained):
        raise EmbedtoolError(
            "Here --pretrained takes an encoder. Give word vectors to `embedtool blend` first."
        )
    text = None if corpus is None else text_of(corpus, settings)
    idle = idle_on(text.files, settings) if text else [(True, "without a corpus", _READING)]
    warn_unused(settings, when=[*idle, (not settings.pretrained, "without --pretrained", ["device"])])
    check_device(settings.device)
    stage.check(settings, settings.dim)
    with drafted(run) as draft:
        source = next(reversed(draft.stages()), None) if draft else None
        start = load(source, draft, VectorFileSettings()) if source else None
        if text:
            if draft and not replace:
                check_replacing(draft, text, "documents")
            if not text.is_tokens:
                check_spaced(text.sample, text)
            documents, is_of_text, rules = documents_of(text, None), False, text.rules
        elif draft and (found := _own_documents(draft, settings)):
            made = draft.record(TEXTS)["settings"] if draft.has_texts else None
            (documents, is_of_text), rules = found, made or asdict((start and start.tokenizer) or Tokenizer())
        else:
            raise EmbedtoolError("There are no documents. Name some, or a --run that has its text.")
        if draft:
            draft.set_corpus("documents", documents, is_of_text=is_of_text)
        return trained(draft, stage, with_rules(settings, rules), documents, source, start)


def _own_documents(draft: Draft, settings: TextVectorSettings) -> tuple[Corpus, bool] | None:
    """And whether they are the text of its word vectors. That has only tokens, so it is read again."""
    if documents := draft.corpus("documents"):
        return documents, draft.manifest["corpora"]["documents"]["is_of_text"]
    draft.migrate()
    if not ((words := draft.corpus("text")) and words.sentences):
        return None
    sources, whole = [each for each in words.sources if not each.get("derived")], None
    paths = [Path(each["path"] or "") for each in sources]
    if [path.is_file() and fingerprint(path)["sha256"] for path in paths] != [
        each["sha256"] for each in sources
    ]:
        return words, True
    made = draft.record("word2vec")["settings"]
    usual = {name: made[name] for name in ("lines", "text_field", "encoding", "tokenized")}
    for (_, reading), group in groupby(
        sources, lambda each: (each.get("update"), each.get("reading", usual))
    ):
        known = list(group)
        text = Text([Path(each["path"]) for each in known], with_defaults(settings, **reading))
        text = text.after(whole.sources if whole else [])
        if needs_segmenting(text.sample):
            return words, True
        for source, old in zip(text.sources, known, strict=True):
            source |= {"id": old["id"], "by_line": old.get("by_line", False)} if "id" in old else {}
        part = documents_of(text, None)
        whole = whole + unseen(part, whole) if whole else part
    return whole or words, True
