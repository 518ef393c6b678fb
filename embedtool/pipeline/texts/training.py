"""Training text vectors on a run's documents."""

from dataclasses import asdict
from typing import Any

from embedtool.corpus.core import Corpus
from embedtool.corpus.reading.memory import Texts
from embedtool.corpus.reading.survey import check_spaced, idle_on
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.errors import EmbedtoolError
from embedtool.io.layout import TEXTS
from embedtool.pipeline.sources import RunLike, check_device, load
from embedtool.pipeline.training import check_replacing, text_of, trained
from embedtool.runs.documents import are_of_text, documents_of, written_text
from embedtool.runs.draft import drafted
from embedtool.settings.options import changed, warn_unused, with_defaults
from embedtool.settings.stages import TextVectorSettings, VectorFileSettings
from embedtool.stages import stage_named
from embedtool.stages.encoders import is_encoder
from embedtool.vectors import Vectors

_READING = ("lines", "text_field", "id_field", "include", "exclude")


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
        elif draft and (found := draft.corpus("documents") or written_text(draft)):
            documents, is_of_text = found, are_of_text(draft)
            rules = (
                draft.record(TEXTS)["settings"]
                if draft.has_texts
                else asdict((start and start.tokenizer) or Tokenizer())
            )
        else:
            raise EmbedtoolError("There are no documents. Name some, or a --run that has its text.")
        if draft:
            draft.migrate()
            draft.set_corpus("documents", documents, is_of_text=is_of_text)
        return trained(draft, stage, with_rules(settings, rules), documents, source, start)
