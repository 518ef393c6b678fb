"""Growing a run with new text."""

from contextlib import nullcontext
from dataclasses import asdict, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from embedtool.corpus.core import Corpus
from embedtool.corpus.growth import unseen
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.text import Text
from embedtool.corpus.tokenizer import PARTS
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.choice import CHOICE
from embedtool.io.files import condensed
from embedtool.io.layout import PARSER_FILE, TEXTS
from embedtool.io.progress import log
from embedtool.pipeline.corpora import imported, parsed
from embedtool.pipeline.sources import origin
from embedtool.pipeline.texts.growing import texts_growing
from embedtool.pipeline.training import words_of
from embedtool.runs.corpora import corpus_facts
from embedtool.runs.documents import are_of_text, documents_of
from embedtool.runs.draft import Draft
from embedtool.runs.folder import Run
from embedtool.runs.located import located_settings
from embedtool.runs.moved import most_moved, new_words
from embedtool.runs.stage import Growth
from embedtool.settings.build import BuildSettings
from embedtool.settings.options import SomeSettings, changed, flag, given, with_defaults
from embedtool.settings.stages import ParseSettings
from embedtool.stages import stage_named

_OF_THE_FILES = ("encoding", "lines", "text_field", "ignore_header_count", "skip_bad_sentences")
_OF_A_TRAINING = ("epochs", "sample", "learning_rate", "random_start", "max_vocab")
_OF_THE_SPACE = {"word2vec": ("dim", "keep_case"), "blend": ("dim", "whole_vocabulary")}
_TOKENISER = ("lang", "compounds", "tokenized")


def as_the_run_was_made(run: Run, settings: BuildSettings) -> BuildSettings:
    """What was not given is as the run recorded it. What would leave its space is refused."""
    stages = run.stages()
    if "word2vec" not in stages or (counts := run.vectors("word2vec").counts) is None:
        problem = "has no word2vec stage" if "word2vec" not in stages else "lacks the counts of its words"
        raise EmbedtoolError(f"{run.path} {problem}, so it cannot grow. Leave out --update, or check --run.")
    records = {stage: run.record(stage) for stage in stages}
    for earlier, stage in pairwise(stages):
        if (records[stage].get("start") or {}).get("stage") not in stages[: stages.index(stage)]:
            raise EmbedtoolError(
                f"The {stage} stage was not made from an earlier one of {run.path}, such as {earlier}, "
                "so it cannot grow with it. Leave out --update."
            )
    if settings.blend.pretrained and "blend" not in stages:
        raise EmbedtoolError(
            "--pretrained would leave the run's space. Run `embedtool blend` after --update."
        )
    made = {
        stage: located_settings(run, record) | {"dim": record["dim"]} for stage, record in records.items()
    }
    for stage in _OF_THE_SPACE.keys() & stages:
        for name, value in given(getattr(settings, stage)).items():
            if name in _OF_THE_SPACE[stage] and value != made[stage][name]:
                raise EmbedtoolError(f"--update keeps the run's {flag(name)}, which is {made[stage][name]}.")
    sections = {stage: _like(getattr(settings, stage), made[stage]) for stage in stages}
    terms = tuple(path for path in sections["word2vec"].terms if Path(path).exists())
    # Words that --max-vocab cut get no vector now, unless they have become as frequent as one that it kept.
    fewest = int(counts.min()) + 1 if made["word2vec"].get("max_vocab") else made["word2vec"]["min_count"]
    sections["word2vec"] = with_defaults(sections["word2vec"], terms=terms, min_count=fewest)
    if "blend" in stages and not Path(sections["blend"].pretrained or "").is_file():
        sections["blend"] = with_defaults(sections["blend"], pretrained=records["blend"]["source"])
    if "semgcn" in stages:
        sections["semgcn"] = with_defaults(
            sections["semgcn"], **_of(made["semgcn"], "epochs", "learning_rate")
        )
    return replace(settings, parse=_parsing(run, settings.parse, made["word2vec"]), **sections)


def _of(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if name in values}


def _like(settings: SomeSettings, recorded: dict[str, Any]) -> SomeSettings:
    names = [each.name for each in fields(settings) if not each.metadata["incidental"]]
    own = (*_OF_THE_FILES, *_OF_A_TRAINING, "device")
    values = _of(recorded, *(name for name in names if name not in own))
    return with_defaults(settings, **{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})


def _parsing(run: Run, settings: ParseSettings, word2vec: dict[str, Any]) -> ParseSettings:
    """The parser that the run used, or the model that it learnt."""
    record = corpus_facts(run.manifest, "trees").get("parse", {})
    before = record.get("settings", word2vec)
    defaults = _of(asdict(PARTS) | before, *_TOKENISER) | _of(word2vec, "include", "exclude", "id_field")
    if record and not given(settings).keys() & CHOICE:
        learnt = run.path / record.get("folder", "") / PARSER_FILE
        defaults |= {"model": str(learnt)} if "learnt" in record else _of(before, "parser", "model")
    return with_defaults(settings, **defaults)


def grow(
    draft: Draft,
    corpus: Texts | Corpus,
    text: Text,
    parses: list[Path] | None,
    settings: BuildSettings,
    terms: list[str],
) -> None:
    """Add what the run lacks of the text to its corpora, and let each stage go on from its last result."""
    draft.migrate()
    old, stages, name = Run(draft.path), draft.stages(), str(text)
    updates = old.record("word2vec").get("updates", [])
    earlier = {role: _corpus(draft, role) for role in ("text", "trees", "documents")}
    added = _added(draft, corpus, text, parses, settings, earlier)
    if not (added and added["text"].sentences):
        log.warning(f"{draft.path} already has the text of {name}. Nothing is added.")
        draft.steps |= dict.fromkeys(["parse", *stages, *[TEXTS] * draft.has_texts], "up to date")
        return
    facts = {role: corpus_facts(draft.manifest, role) for role in added}
    for role, part in added.items():
        part.sources = [each | {"update": len(updates) + 1} for each in part.sources]
        draft.set_corpus(
            role, earlier[role] + part, **facts[role] | ({"is_of_text": True} if role == "trees" else {})
        )
    draft.manifest.get("parses", {})["overrides"] = False
    # The flags say how the new text is read. The run keeps the tokeniser that its keys were made by.
    rules = _of(asdict(PARTS) | old.record("word2vec")["settings"], *_TOKENISER)
    settings = replace(settings, word2vec=changed(settings.word2vec, rules))
    with texts_growing(draft, added["documents"], settings.texts) if old.has_texts else nullcontext():
        for stage in map(stage_named, stages):
            is_first = stage.name == stages[0]
            role = "text" if stage.reads == "documents" and not are_of_text(draft) else stage.reads
            begun = old.record(stage.name).get("start")
            source = None if is_first else old.record(stage.name)["start"]["stage"]
            last, part = old.vectors(stage.name), added.get(role, earlier[role])
            draft.train(
                stage,
                getattr(settings, stage.name),
                draft.corpus(role),
                source and draft.vectors(source),
                origin(source, draft) or begun,
                Growth(last, source and old.vectors(source), earlier[role], part),
                {"terms": terms} if is_first else {},
            )
    before, after = old.vectors(stages[-1]), draft.vectors(stages[-1])
    entry = {"inputs": condensed(added["text"].sources), "new_words": len(after) - len(before)}
    entry |= {"new": new_words(before, after), "moved": most_moved(before, after)}
    draft.record("word2vec")["updates"] = [*updates, entry]
    log.info(f"{draft.path} has grown by {entry['new_words']:,} words, to {len(after):,}.")


def _corpus(draft: Draft, role: str) -> Corpus:
    return draft.corpus(role) or Corpus.of((), [], "nothing")


def _added(
    draft: Draft,
    corpus: Texts | Corpus,
    text: Text,
    parses: list[Path] | None,
    settings: BuildSettings,
    earlier: dict[str, Corpus],
) -> dict[str, Corpus]:
    """What each of the run's corpora lacks. A file that the run has whole is not parsed again."""
    known = {each["sha256"] for each in earlier["text"].sources}
    is_new = [each["sha256"] not in known for each in text.sources]
    if not any(is_new):
        return {}
    text, read = text.after(earlier["text"].sources, is_new), {}
    if text.is_repeated:
        return {}
    if "syngcn" in draft.stages():
        skip_bad = settings.syngcn.skip_bad_sentences
        read["trees"] = (
            imported(parses, settings.syngcn) if parses else parsed(draft, text, settings.parse, skip_bad)[0]
        )
    draft.steps.setdefault("parse", "skipped")
    is_shared = (
        read and corpus_facts(draft.manifest, "text").get("is_shared") and not (parses or text.is_tokens)
    )
    read["text"] = read["trees"] if is_shared else words_of(corpus, text)
    added = {"text": unseen(read["text"], earlier["text"])}
    if "trees" in read:
        is_same = is_shared and earlier["text"].digest == earlier["trees"].digest
        added["trees"] = added["text"] if is_same else unseen(read["trees"], earlier["trees"])
    if earlier["documents"].sentences:
        added["documents"] = unseen(documents_of(text, read["text"]), earlier["documents"])
    if added["text"].sentences and not (all(is_new) and added["text"].sentences == read["text"].sentences):
        log.info(f"The run has some of {text} already. Only new text is added.")
    return added
