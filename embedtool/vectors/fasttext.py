"""Reading a fastText model, through gensim."""

from pathlib import Path

import numpy as np

from embedtool.errors import EmbedtoolError, reason
from embedtool.vectors.core import Vectors

MAGIC = b"\xba\x16\x4f\x2f"


def read_fasttext(path: Path, encoding: str) -> Vectors:
    from gensim.models.fasttext import load_facebook_vectors

    from embedtool.vectors.subwords import Subwords

    try:
        model = load_facebook_vectors(str(path.absolute()), encoding)
    except Exception as error:  # gensim has no one error for a damaged model
        raise EmbedtoolError(
            f"{path} is a fastText model that gensim cannot read ({reason(error) or 'it is too large'}). "
            "If it was cut short, get it again. Of a classifier or a quantised model, give the .vec file."
        ) from error
    has_ngrams = model.bucket and model.max_n >= model.min_n
    subwords = Subwords(model.vectors_ngrams, np.empty(0, np.int64), (model.min_n, model.max_n))
    counts = model.expandos["count"]
    return Vectors(model.index_to_key, model.vectors, counts, subwords=subwords if has_ngrams else None)
