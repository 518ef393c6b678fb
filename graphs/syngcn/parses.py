"""Encoding parses once into memory-mapped arrays. In a team, each rank encodes its own files."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from embedtool.compute.arrays import Array
from embedtool.compute.resources import MAX_LABELS
from embedtool.corpus.conllu import ConlluReader
from embedtool.corpus.phrases.joining import Phrases, count_phrases, make_phrases
from embedtool.corpus.phrases.terms import joinable, spellings
from embedtool.corpus.spool import Spool
from embedtool.corpus.tally import Tally
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import Vocabulary, choose_vocabulary
from embedtool.errors import EmbedtoolError
from embedtool.graphs.syngcn.team import Team
from embedtool.io.spelling import plain
from embedtool.settings.stages import SynGCNSettings

_SPAN_TOKENS = 128  # the unit that is shuffled
_WRITES = 16  # of a block. Linux may keep a large write as one page, all of which a read makes resident
_FAIR_SHARE = 1.25  # of the mean: the most that one rank may get when files are shared out


@dataclass(frozen=True)
class Parses:
    """The arrays `words`, `heads` and `labels` have an entry a token. They and `spans` are this rank's."""

    vocabulary: Vocabulary
    label_names: list[str]
    label_counts: Array  # of arcs, so 0 for the root's label
    label_numbers: Array  # where each value of `labels` stands in those two
    words: Array  # a row of the vocabulary, or negative
    heads: Array  # the distance from a token to its head; 0 for a root
    labels: Array
    spans: Array  # (start, end) of short runs of whole sentences
    rank_spans: list[int]  # how many each rank has
    sentences: int
    skipped: int
    phrases: Phrases | None = None  # `words` has them word by word


def own_files(files: list[Path], team: Team) -> list[Path] | None:
    """This rank's run of consecutive files, or None if they are too few or too uneven to share out.

    Being consecutive, the runs give words and labels the order that one process would. So a checkpoint suits
    any number of ranks.
    """
    sizes = np.array([path.stat().st_size + 1 for path in files])
    owners = ((np.cumsum(sizes) - sizes / 2) * team.size // sizes.sum()).astype(int)
    shares = np.bincount(owners, sizes, team.size)
    if shares.max() > _FAIR_SHARE * shares.mean():
        return None
    return [path for path, owner in zip(files, owners, strict=True) if owner == team.rank]


class _Encoder:
    def __init__(self, known: dict[str, int], settings: SynGCNSettings, scratch: Path | None) -> None:
        """A form is lower-cased unless it is `known` as it stands, so cased start vectors keep their use."""

        def numbers(forms: list[str]) -> Array:
            keys = (form if settings.keep_case or form in known else form.lower() for form in forms)
            return tally.numbers([key if key in known else plain(key) for key in keys])

        self.tally = tally = Tally(scratch)
        self.heads, self.labels = Spool(np.int32, scratch), Spool(np.int16, scratch)
        self.reader = ConlluReader(numbers, settings.encoding, skip_bad=settings.skip_bad_sentences)
        self.spans, self.arcs, self.sentences = Spool(np.int64, scratch), np.zeros(MAX_LABELS, np.int64), 0

    def add(self, path: Path) -> None:
        for block in self.reader.read(path):
            _check_labels(len(self.reader.labels), path)
            self.arcs += np.bincount(block.labels[block.heads != 0], minlength=MAX_LABELS)
            firsts = self.heads.size + block.firsts
            starts = firsts[np.diff(firsts // _SPAN_TOKENS, prepend=-1) > 0]
            self.sentences += len(firsts)
            self.tally.append(block.forms)
            self.heads.append(block.heads)
            self.labels.append(block.labels)
            self.spans.append(np.column_stack([starts, np.append(starts[1:], self.heads.size)]).ravel())
            if self.tally.is_full:
                self.tally.turn_page()
                self.reader.forget_forms()


def _check_labels(count: int, name: object) -> None:
    if count > MAX_LABELS:
        raise EmbedtoolError(
            f"{name} has more than {MAX_LABELS:,} dependency labels. Check that column 8 is DEPREL."
        )


def encode_parses(
    files: list[Path],
    known: dict[str, int],
    settings: SynGCNSettings,
    scratch: Path | None = None,
    team: Team | None = None,
) -> Parses:
    """`known` has the rows of the start vectors. If files cannot be shared out, every rank reads them all."""
    team, encoder = team or Team(), _Encoder(known, settings, scratch)
    own = own_files(files, team)
    readers = Team() if own is None else team
    for path in files if own is None else own:
        encoder.add(path)
    arcs, sentences, skipped = Counter[str](), 0, 0
    own_arcs = dict(zip(encoder.reader.labels, encoder.arcs.tolist(), strict=False))
    for more in readers.in_turn([(own_arcs, encoder.sentences, encoder.reader.skipped)]):
        arcs.update(more[0])
        sentences, skipped = sentences + more[1], skipped + more[2]
    name = f"{files[0]} and {len(files) - 1} more" if len(files) > 1 else files[0]
    _check_labels(len(arcs), name)
    if not arcs.total():
        problem = "no sentence of two words or more" if sentences else "no parses: it is empty"
        raise EmbedtoolError(f"{name} holds {problem}. SynGCN needs parsed sentences in CoNLL-U.")
    pages = readers.in_turn(encoder.tally.pages())
    vocabulary = choose_vocabulary(pages, known, settings.min_count, settings.max_vocab, "the parses")
    _check_words(vocabulary, settings)
    words, spans, names = Spool(np.int32, scratch), encoder.spans.mapped().reshape(-1, 2), list(arcs)
    for block in encoder.tally.renumbered(vocabulary.rows()):
        for piece in np.array_split(block, _WRITES):
            words.append(piece)
    spans = spans[team.rank :: team.size] if own is None else spans
    return Parses(
        vocabulary=vocabulary,
        label_names=names,
        label_counts=np.array(list(arcs.values())),
        label_numbers=np.array(list(map(names.index, own_arcs)), np.int64),
        words=words.mapped(),
        heads=encoder.heads.mapped(),
        labels=encoder.labels.mapped(),
        spans=spans,
        rank_spans=list(team.in_turn([len(spans)])),
        sentences=sentences,
        skipped=skipped,
    )


def with_phrases(parses: Parses, tokenizer: Tokenizer, team: Team) -> Parses:
    """Find the start's keys that the parses have as several words: phrases, and compounds that were cut."""
    vocabulary, tokenizer = parses.vocabulary, replace(tokenizer, keep_case=True)
    rows, keys = vocabulary.rows(), joinable(vocabulary.words[: vocabulary.started])
    runs = {run: rows[key] for key in keys for run in spellings(key, tokenizer, rows)}
    if not runs:
        return parses
    phrases, spans = make_phrases(runs, len(rows)), np.ascontiguousarray(parses.spans)
    counts = vocabulary.counts + sum(team.in_turn([count_phrases(phrases, parses.words, spans, len(rows))]))
    return replace(parses, vocabulary=replace(vocabulary, counts=counts), phrases=phrases)


def _check_words(vocabulary: Vocabulary, settings: SynGCNSettings) -> None:
    if not vocabulary.started:
        vocabulary.check_not_empty(settings.min_count, "the parses")
    elif not vocabulary.counts[: vocabulary.started].any():
        raise EmbedtoolError(
            "The parses and the start vectors have no word in common. Check their language and case, "
            "or give --init random."
        )
