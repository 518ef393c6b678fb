"""A trained pair ranker."""

from collections.abc import Iterator, Sequence

from embedtool.annotations.document import Document
from embedtool.annotations.segmented import Segmented
from embedtool.errors import EmbedtoolError
from embedtool.io.files import PathLike
from embedtool.neural.batches import bounded_batches
from embedtool.neural.storage import StoredModel
from embedtool.pairs.arguments import to_segmented, with_links
from embedtool.pairs.decoding import best_links, best_pairs
from embedtool.pairs.examples import Example, Inventory, make_example
from embedtool.pairs.network import Network
from embedtool.settings.tasks import PairSettings

_BATCH_SEGMENTS = 500


class PairRanker(StoredModel):
    """Get one from `train_pairs` or `PairRanker.load`. `record` has its losses, dev scores and inputs."""

    _KIND = "pairs"

    def __init__(self, inventory: Inventory, settings: PairSettings) -> None:
        self.settings: PairSettings = settings
        self._inventory: Inventory = inventory
        self.record = {}
        self._network: Network = Network(inventory, settings).eval()

    @property
    def task(self) -> str:
        """`links` or `emotion-cause`."""
        return "links" if self._inventory.types else "emotion-cause"

    def predict(self, clauses: Sequence[Sequence[str]]) -> list[tuple[int, int]]:
        """The (emotion, cause) pairs of one document, best first, as indices into `clauses` from 0."""
        if self.task == "links":
            raise EmbedtoolError(
                "This model links argument components. Give it to `predict_tags` as `links`."
            )
        if any(isinstance(clause, str) for clause in clauses):
            raise EmbedtoolError("`predict` takes a list of clauses, each a list of tokens.")
        return list(self._ranked([Segmented("clauses", clauses)])[0].pairs) if clauses else []

    @classmethod
    def load(cls, path: PathLike, *, device: str = "cpu") -> "PairRanker":
        return cls._load(path, device, lambda found, chosen: cls(Inventory(**found), PairSettings(**chosen)))

    def _example(self, document: Segmented) -> Example:
        return make_example(document, self._inventory, self._network.words, self.settings.max_distance)

    def _ranked(
        self,
        documents: Sequence[Segmented],
        settings: PairSettings | None = None,
        lexicon: Sequence[str] = (),
    ) -> list[Segmented]:
        """The documents with predicted pairs. `settings` and `lexicon` replace the model's own."""
        words, found = frozenset(lexicon or self._inventory.sentiment_words), list(documents)
        for batch in bounded_batches([len(each.segments) for each in documents], _BATCH_SEGMENTS):
            examples = [self._example(documents[place]) for place in batch]
            for place, example, output in zip(batch, examples, self._network.predict(examples), strict=True):
                if self.task == "links":
                    found[place] = best_links(documents[place], example, output, self._inventory)
                else:
                    found[place] = best_pairs(
                        documents[place], example, output, settings or self.settings, words
                    )
        return found

    def _linked(self, essays: Sequence[Document]) -> list[Document]:
        """The essays with predicted links and stances on their spans."""
        parts = [to_segmented(essay, self._inventory.unit) for essay in essays]
        ranked: Iterator[Segmented] = iter(self._ranked([part for own in parts for part in own]))
        return [
            with_links(essay, [next(ranked) for _ in own], self._inventory)
            for essay, own in zip(essays, parts, strict=True)
        ]
