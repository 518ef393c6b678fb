"""Train the English model of the fast parser on trees that spaCy labels.

    python -m embedtool.graphs.data.make_parser wiki.txt trials.txt web.txt

docs/methods.md says where the texts come from.
"""

import logging
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from embedtool.compute.workers import thread_count
from embedtool.corpus.reading.text import Text
from embedtool.graphs.parsing.fast.examples import make_examples
from embedtool.graphs.parsing.fast.model import ENGLISH
from embedtool.graphs.parsing.fast.training import agreement, train_model
from embedtool.graphs.parsing.learning import set_aside, teach
from embedtool.graphs.parsing.parser import Word
from embedtool.graphs.parsing.pieces import read_shards
from embedtool.graphs.parsing.worker import local_workers
from embedtool.settings.stages import ParseSettings

_TEACHER = ParseSettings(parser="spacy", model="en_core_web_sm")
_SHARDS = 80  # at most, from the start of each text: 20 million characters
_BLOCK_SENTENCES = 500  # that are held out together
_PASSES = 6
_SOURCES = [
    "Trees: model-labelled by spaCy's en_core_web_sm 3.8 (Explosion, MIT licence)",
    "Text: English Wikipedia (its contributors, CC BY-SA)",
    "Text: open-access trial reports of PubMed Central, from Evidence Inference (Lehman et al. 2019)",
    "Text: the training sentences of UD English EWT (Silveira et al. 2014, CC BY-SA 4.0), without its trees",
]


def labelled(text: Path) -> Iterator[list[Word]]:
    shards = list(islice(read_shards(Text(text, _TEACHER), _TEACHER.shard_size), _SHARDS))
    with local_workers(_TEACHER, shards[0], len(shards)) as workers:
        pieces = (piece for shard in shards for piece in shard.pieces)
        yield from teach(pieces, sum(shard.characters for shard in shards), workers)


def main(*texts: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    held_out = {text.stem: list[list[Word]]() for text in texts}
    training = chain.from_iterable(
        set_aside(labelled(text), held_out[text.stem], _BLOCK_SENTENCES) for text in texts
    )
    examples = make_examples(training, tokenized=False)
    model = train_model(examples, "en", seed=1, threads=thread_count(None), passes=_PASSES)
    scores = {name: agreement(model, make_examples(each, tokenized=False)) for name, each in held_out.items()}
    model.about = {"sources": _SOURCES, "tokens": len(examples.heads), "agreement": scores}
    model.save(ENGLISH)
    print(model.about)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
