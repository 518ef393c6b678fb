"""A Hugging Face encoder's vector of each word: alone, and in a few stretches of the corpus."""

from collections.abc import Sequence

import numpy as np
import torch

from embedtool.blending.joint import Side
from embedtool.compute.arrays import Array, common_direction, unit_rows
from embedtool.corpus.core import Corpus
from embedtool.corpus.numbered import Numbered, as_sequence
from embedtool.corpus.tokenizer import Tokenizer
from embedtool.corpus.vocabulary import choose_vocabulary, count_pages
from embedtool.io.progress import log, progress
from embedtool.neural.contextual import Prompt, default_prompt, load_encoder
from embedtool.neural.devices import torch_device, torch_scope
from embedtool.runs.checkpoint import ArrayState, Checkpoint
from embedtool.settings.stages import BlendSettings
from embedtool.vectors import Vectors

_IN_CONTEXT, _CONTEXTS = 30_000, 2  # the most frequent words are each met at least so often
_STRETCH, _MOST_STRETCHES = 12, 1_000_000  # words in one, and how many are chosen from
_BLOCK = 4096  # stretches between two chances to save
_BATCH_PIECES, _LONGEST = 2048, 64


def encode_words(
    name: str,
    words: Sequence[str],
    corpus: Corpus | None,
    own: Vectors,
    settings: BlendSettings,
    checkpoint: Checkpoint,
    revision: str | None = None,
) -> Side:
    """The mean of the last layer over a word's own pieces. The `words` are among those of `own`."""
    with torch_scope(settings.seed, settings.threads, settings.device), torch.inference_mode():
        encoder = _Encoder(name, settings.device, revision)
        rows = {word: row for row, word in enumerate(words)}
        if corpus and corpus.sentences:
            stretches = _stretches(_numbered(corpus, own), rows, settings.seed)
        else:
            log.info("The corpus is not at hand, so each word is encoded alone.")
            stretches = []
        sums = np.zeros((2, len(words), encoder.dim), np.float32)
        blocks = [
            (total, texts[first : first + _BLOCK])
            for total, texts in zip(sums, ([[word] for word in words], stretches), strict=True)
            for first in range(0, len(texts), _BLOCK)
        ]
        costs = [sum(len(text) + 3 for text in texts) for _, texts in blocks]
        with progress("Encoding", sum(costs), "tokens") as advance:
            done = 0
            for number in checkpoint.epochs(range(len(blocks)), ArrayState(sums=sums), {}):
                encoder.add(*blocks[number], rows)
                advance(sum(costs[done : (done := number + 1)]))
        return Side(unit_rows(_centred(sums[0]) + _centred(sums[1])), encoder.piece_counts(words) == 1)


def _centred(sums: Array) -> Array:
    is_met = sums.any(axis=1)
    units = unit_rows(sums[is_met])
    sums[is_met] = unit_rows(units - common_direction(units))
    return sums


def _numbered(corpus: Corpus, own: Vectors) -> Numbered:
    rules = own.tokenizer or Tokenizer()
    chosen = choose_vocabulary(
        count_pages(corpus.blocks(), rules, own.index), own.index, 1, len(own), corpus.name
    )
    return as_sequence(corpus, chosen.occurring(), rules, own.index, gaps=False)


def _stretches(corpus: Numbered, rows: dict[str, int], seed: int) -> list[list[str]]:
    """Of random stretches, those with one of the first occurrences of a frequent word among `rows`."""
    whole = corpus.ids[: len(corpus.ids) // _STRETCH * _STRETCH].reshape(-1, _STRETCH)
    drawn = whole[np.random.default_rng(seed).choice(len(whole), min(len(whole), _MOST_STRETCHES), False)]
    wanted = [number for number, word in enumerate(corpus.vocabulary.words[:_IN_CONTEXT]) if word in rows]
    places = np.flatnonzero(np.isin(drawn, wanted))
    places = places[np.argsort(drawn.ravel()[places], kind="stable")]
    ids = drawn.ravel()[places]
    chosen = np.unique(places[np.arange(len(ids)) - np.searchsorted(ids, ids) < _CONTEXTS] // _STRETCH)
    return [
        [corpus.vocabulary.words[number] for number in ids if number >= 0] for ids in drawn[chosen].tolist()
    ]


class _Encoder:
    def __init__(self, name: str, device: str, revision: str | None = None) -> None:
        self._device = torch_device(device)
        self._tokenizer, self._model = load_encoder(name, "`blend`", revision, self._device)
        self._prompt = Prompt(default_prompt(name, revision), self._tokenizer)
        self.dim = self._model.config.hidden_size
        positions = getattr(self._model.config, "max_position_embeddings", _BATCH_PIECES)
        self._longest = min(_LONGEST, positions - len(self._prompt.ids))

    def piece_counts(self, words: Sequence[str]) -> Array:
        found = self._tokenizer([word.replace("_", " ") for word in words], add_special_tokens=False)
        return np.array([len(ids) * (self._tokenizer.unk_token_id not in ids) for ids in found["input_ids"]])

    def add(self, sums: Array, texts: list[list[str]], rows: dict[str, int]) -> None:
        """Add each piece's output to its word's row. Texts of one length make a batch, with no padding."""
        spaced = [[word.replace("_", " ") for word in text] for text in texts]
        cut = self._tokenizer(spaced, is_split_into_words=True, truncation=True, max_length=self._longest)
        pieces, words = zip(*self._prompt.before(cut), strict=True)
        lengths, unknown = np.array(list(map(len, pieces))), self._tokenizer.unk_token_id
        for length in np.unique(lengths[lengths > 0]).tolist():
            alike, size = np.flatnonzero(lengths == length).tolist(), _BATCH_PIECES // length
            for batch in (alike[first : first + size] for first in range(0, len(alike), size)):
                ids = torch.tensor([pieces[text] for text in batch])
                owners = torch.tensor(
                    [
                        -1 if word is None or piece == unknown else rows.get(texts[text][word], -1)
                        for text in batch
                        for word, piece in zip(words[text], pieces[text], strict=True)
                    ]
                )
                ids = ids.to(self._device)
                outputs = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).last_hidden_state
                outputs = outputs.flatten(0, 1).float().cpu()
                torch.from_numpy(sums).index_add_(0, owners[owners >= 0], outputs[owners >= 0])
