"""The threads or processes that parse. They only return bytes, so one that outlives a job harms nothing."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from embedtool.compute.resources import spare_bytes
from embedtool.compute.workers import process_pool, thread_count, thread_pool
from embedtool.graphs.parsing.choice import model_file
from embedtool.graphs.parsing.fast.model import ENGLISH, Model
from embedtool.graphs.parsing.fast.parser import FastParser
from embedtool.graphs.parsing.parser import Parser, Teacher, Word
from embedtool.graphs.parsing.pieces import Shard
from embedtool.settings.stages import ParseSettings

ParsedShard: TypeAlias = tuple[bytes, dict[str, int]]  # CoNLL-U or a packed block, and the counts

_WORKER_BYTES = {"stanza": 2_000_000_000, "spacy": 500_000_000}


class Trial(NamedTuple):
    language: str
    on_gpu: bool
    characters_per_second: float


class Workers(NamedTuple):
    settings: ParseSettings
    pool: Executor
    parse: Callable[..., ParsedShard]  # for the pool to call, with a shard and `as_conllu`
    size: int
    ahead: int  # shards to hand out beyond the one that is awaited
    trial: Trial

    def seconds(self, characters: int) -> float:
        return max(characters / (self.trial.characters_per_second * self.size), 1)


@contextmanager
def local_workers(settings: ParseSettings, sample: Shard, shards: int) -> Iterator[Workers]:
    """The fast parser runs in threads. Stanza and spaCy need processes, also when they only find its words.

    One process tries the model first, so that it is downloaded once. A GPU gets only that process.
    """
    size, library = min(thread_count(settings.threads), shards), settings.parser
    if settings.parser == "fast":
        model = _fast_model(settings)
        if not (segmenter := _segmenter(model, settings)):
            parser = FastParser(model, settings.tokenized, compounds=settings.compounds)
            with thread_pool(size) as pool:
                yield Workers(settings, pool, partial(_parse, parser), size, 2 * size, _try(parser, sample))
            return
        library = segmenter.parser
    size = min(size, max(spare_bytes() // _WORKER_BYTES[library], 1))
    with ExitStack() as pools:
        pool = pools.enter_context(_worker_pool(1 if library == "stanza" else size))
        trial = pool.submit(try_parser, settings, sample).result()
        size = 1 if trial.on_gpu else size
        if library == "stanza" and size > 1:
            pools.close()
            pool = pools.enter_context(_worker_pool(size))
        yield Workers(settings, pool, partial(parse_shard, settings), size, 2 * size, trial)


def _worker_pool(workers: int) -> AbstractContextManager[Executor]:
    return process_pool(workers, "Give the same command with fewer --threads: it keeps the finished shards.")


def _fast_model(settings: ParseSettings) -> Model:
    return Model.load(model_file(settings) or ENGLISH)


def _segmenter(model: Model, settings: ParseSettings) -> ParseSettings | None:
    return replace(settings, **model.segmenter) if model.segmenter and not settings.tokenized else None


@cache
def _teacher(settings: ParseSettings) -> Teacher:
    if settings.parser == "spacy":
        from embedtool.graphs.parsing.spacy_parser import SpacyParser

        return SpacyParser(settings)
    from embedtool.graphs.parsing.stanza_parser import StanzaParser

    return StanzaParser(settings)


@cache
def _parser(settings: ParseSettings) -> Parser:
    if settings.parser != "fast":
        return _teacher(settings)
    model = _fast_model(settings)
    segmenter = _segmenter(model, settings)
    return FastParser(
        model, settings.tokenized, _teacher(segmenter) if segmenter else None, settings.compounds
    )


def _try(parser: Parser, shard: Shard) -> Trial:
    """Time the parser on ever more of `shard`, until that takes a noticeable while."""

    def seconds(pieces: list[str]) -> float:
        started = time.perf_counter()
        parser.trees(pieces)
        return time.perf_counter() - started

    count = 1
    parser.trees(["Ready."])
    while (first := seconds(pieces := shard.pieces[:count])) < 0.05 and count < len(shard.pieces):
        count *= 3
    best = min(first, seconds(pieces))  # the first may have compiled a kernel
    return Trial(parser.language, parser.on_gpu, sum(map(len, pieces)) / best)


def _parse(parser: Parser, shard: Shard, as_conllu: bool) -> ParsedShard:
    block, piece_starts, splits, conllu = parser.trees(shard.pieces, as_conllu)
    documents = [each._replace(start=int(piece_starts[each.start])) for each in shard.documents]
    counts = {"tokens": len(block.ids), "sentences": len(block.lengths), "splits": splits + shard.splits}
    content = conllu if as_conllu else replace(block, documents=documents).packed()
    return content, {**counts, "characters": shard.characters}


def try_parser(settings: ParseSettings, shard: Shard) -> Trial:
    return _try(_parser(settings), shard)


def parse_shard(settings: ParseSettings, shard: Shard, as_conllu: bool) -> ParsedShard:
    return _parse(_parser(settings), shard, as_conllu)


def parse_lesson(settings: ParseSettings, pieces: list[str]) -> list[list[Word]]:
    return _teacher(settings).lesson(pieces)
