"""Teaching the fast parser from a teacher's sample of the corpus, or from a treebank."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from embedtool.compute.workers import bounded_map, thread_count
from embedtool.corpus.reading.survey import UNSPACED
from embedtool.errors import EmbedtoolError
from embedtool.graphs.parsing.fast.examples import make_examples
from embedtool.graphs.parsing.fast.model import Model
from embedtool.graphs.parsing.fast.training import agreement, train_model
from embedtool.graphs.parsing.fast.treebank import read_treebank
from embedtool.graphs.parsing.folder import find_parses
from embedtool.graphs.parsing.parser import Word
from embedtool.graphs.parsing.pieces import Shard, spread_sample
from embedtool.graphs.parsing.worker import Workers, parse_lesson
from embedtool.io.progress import duration, log, progress
from embedtool.settings.stages import ParseSettings

SAMPLE_CHARACTERS = {"stanza": 1_500_000, "spacy": 6_000_000}
_LESSON_CHARACTERS = 30_000
_HELD_OUT = 20  # one block of sentences in so many
_FEW_TOKENS = 20_000


def learn_from_teacher(
    shards: Iterable[Shard], characters: int, workers: Workers, settings: ParseSettings
) -> Model:
    """`workers` run the teacher, and `characters` is the size of all the shards."""
    name = str(settings.teacher)
    size = min(SAMPLE_CHARACTERS[name], characters)
    log.info(
        f"{name} parses {size / characters:.0%} of the text to teach the fast parser, "
        f"which will take about {duration(workers.seconds(size))}."
    )
    teacher = {"parser": name, "model": workers.settings.model, "lang": settings.lang}
    sentences = teach(spread_sample(shards, size / characters), size, workers)
    return _learn(sentences, settings, workers.trial.language, name, teacher)


def teach(pieces: Iterable[str], characters: int, workers: Workers) -> Iterator[list[Word]]:
    work = partial(parse_lesson, workers.settings)
    with progress("Parsing the sample", characters, "characters") as advance:
        for lesson in bounded_map(workers.pool, work, _batches(pieces), workers.ahead):
            advance(sum(len(word.text) for sentence in lesson for word in sentence))
            yield from lesson


def learn_from_treebank(settings: ParseSettings) -> Model:
    sentences = chain.from_iterable(map(read_treebank, find_parses(settings.treebank)))
    return _learn(sentences, settings, settings.lang, "the treebank", None)


def _batches(pieces: Iterable[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for piece in pieces:
        batch.append(piece)
        size += len(piece)
        if size >= _LESSON_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _is_unspaced(sentences: list[list[Word]]) -> bool:
    letters = "".join(filter(str.isalpha, "".join(word.form for words in sentences for word in words)))
    return 3 * len(UNSPACED.findall(letters)) > len(letters)


def set_aside(sentences: Iterable[list[Word]], unseen: list[list[Word]], block: int) -> Iterator[list[Word]]:
    """The sentences to learn from. `unseen` gets the others, less those that repeat one of these."""
    seen = set()
    for number, sentence in enumerate(sentences):
        if number // block % _HELD_OUT == _HELD_OUT - 1:
            unseen.append(sentence)
        else:
            seen.add(_key(sentence))
            yield sentence
    unseen[:] = [sentence for sentence in unseen if _key(sentence) not in seen]


def _key(sentence: list[Word]) -> int:
    return hash(tuple(word.form for word in sentence))


def _learn(
    sentences: Iterator[list[Word]],
    settings: ParseSettings,
    language: str,
    source: str,
    teacher: dict[str, str | None] | None,
) -> Model:
    opening, unseen = list(islice(sentences, 2000)), list[list[Word]]()
    if not opening:
        raise EmbedtoolError(
            f"There are no sentences to learn from in {', '.join(settings.treebank) or source}."
        )
    needs_segmenter = not settings.tokenized and _is_unspaced(opening)
    if needs_segmenter and not teacher:
        raise EmbedtoolError(
            "The treebank's script has no spaces between words, and the fast parser cannot find them itself. "
            "Give --teacher instead, or put spaces between the corpus's words and give --tokenized."
        )
    tokenized = settings.tokenized or needs_segmenter
    examples = make_examples(set_aside(chain(opening, sentences), unseen, 1), tokenized, language)
    tokens = len(examples.heads)
    log.info(f"Training the fast parser on {tokens:,} tokens.")
    model = train_model(examples, language, settings.seed, thread_count(settings.threads))
    model.segmenter = teacher if needs_segmenter else None
    scores = agreement(model, make_examples(unseen, tokenized, language)) if unseen else None
    model.about = {"tokens": tokens, "agreement": scores}
    if scores:
        log.info(
            f"Agreement with {source} on {len(unseen):,} unseen sentences: "
            f"UAS {100 * scores['uas']:.1f}, LAS {100 * scores['las']:.1f}."
        )
    else:
        log.warning("There are too few distinct sentences to measure the agreement on unseen ones.")
    if tokens < _FEW_TOKENS:
        remedy = f"For so short a text, use --parser {source}." if teacher else "Give more trees."
        log.warning(f"{tokens:,} tokens are too few to learn a language well. {remedy}")
    return model
