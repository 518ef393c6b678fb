"""From scores to a document's pairs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from embedtool.annotations.segmented import Pair, Segmented
from embedtool.io.spelling import plain
from embedtool.pairs.examples import Example, Inventory
from embedtool.pairs.network import Output
from embedtool.settings.tasks import PairSettings


def holds_word(tokens: Sequence[str], words: Collection[str]) -> bool:
    """An entry of the lexicon may also be up to four tokens, with or without spaces between them."""
    folded = [plain(token.lower()) for token in tokens]
    runs = [folded[start : start + size] for start in range(len(folded)) for size in range(1, 5)]
    unspaced = ("".join(run) for run in runs if not run[0].isascii())  # as in Chinese
    return any(entry in words for entry in chain(map(" ".join, runs), unspaced))


def best_pairs(
    document: Segmented, example: Example, output: Output, settings: PairSettings, lexicon: Collection[str]
) -> Segmented:
    """The best pair, and each further one of the top N that is confident and has an emotional clause."""
    scores, order = output.scores.topk(min(settings.top, len(output.scores)))
    # Only cross-entropy gives probabilities. Under the other losses, confidence is the odds against the best.
    confidences = scores.sigmoid() if settings.loss == "cross-entropy" else (scores - scores[0]).exp()
    pairs: dict[Pair, str] = {}
    for (emotion, cause), confidence in zip(example.candidates[order].tolist(), confidences, strict=True):
        if lexicon:
            is_emotional = holds_word(document.segments[emotion], lexicon)
        else:
            is_emotional = not settings.clause_losses or bool(output.roles[emotion, 0] > 0)
        if not pairs or (is_emotional and confidence >= settings.threshold):
            pairs[emotion, cause] = ""
    return replace(document, pairs=pairs)


def best_links(document: Segmented, example: Example, output: Output, inventory: Inventory) -> Segmented:
    """Links are taken from the surest down, unless their source has one or they would close a cycle."""
    shares = output.scores.clone()
    for source in example.candidates[:, 0].unique():
        own = example.candidates[:, 0] == source
        shares[own] = output.scores[own].log_softmax(dim=0)
    targets: dict[int, int] = {}
    pairs: dict[Pair, str] = {}
    for place in shares.argsort(descending=True, stable=True).tolist():
        source, target = example.candidates[place].tolist()
        root = target
        while root in targets:
            root = targets[root]
        if source not in targets and root != source:
            targets[source] = target
            pairs[source, target] = inventory.link_labels[int(output.link_labels[place].argmax())]
    stances = {
        place: inventory.stance_labels[int(output.stances[place].argmax())]
        for place, kind in enumerate(document.types)
        if kind in inventory.stance_types
    }
    return replace(document, pairs=pairs, stances=stances)
