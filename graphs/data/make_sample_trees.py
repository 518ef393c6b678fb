"""Regenerate the demo's trees with spaCy: `python -m embedtool.graphs.data.make_sample_trees`."""

import numpy as np

from embedtool.graphs.parsing.spacy_parser import BATCH_PIECES, load_spacy
from embedtool.graphs.sample import TREES, checksum, sentences
from embedtool.settings import ParseSettings


def main() -> None:
    from spacy.tokens import Doc

    nlp, found = load_spacy(ParseSettings()), list(sentences())
    documents = (Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1)) for words in found)
    arcs = [
        (t.head.i - t.i, t.dep_.lower()) for doc in nlp.pipe(documents, batch_size=BATCH_PIECES) for t in doc
    ]
    names, labels = np.unique([label for _, label in arcs], return_inverse=True)
    np.savez_compressed(
        TREES,
        heads=np.array([distance for distance, _ in arcs], np.int16),
        labels=labels.astype(np.uint8),
        label_names=names,
        checksum=checksum(found),
    )


if __name__ == "__main__":
    main()
