"""Starting word2vec from existing vectors."""

from embedtool.compute.arrays import Array
from embedtool.errors import EmbedtoolError
from embedtool.io.progress import log
from embedtool.runs.folder import Trained


def copy_start(start: Trained | None, words: list[str], inputs: Array, outputs: Array | None) -> None:
    """Overwrite the rows of the words that `start` has. A stage of a run brings its output rows too."""
    if start is None:
        return
    index = start.vectors.index
    rows = [row for row, word in enumerate(words) if word in index]
    if not rows:
        raise EmbedtoolError("--init has no word of the corpus. Check its language and its case.")
    sources = [index[words[row]] for row in rows]
    inputs[rows] = start.vectors.matrix[sources]
    if outputs is not None and "output" in start.arrays:
        outputs[rows] = start.arrays["output"][sources]
    log.info(f"{len(rows):,} of {len(words):,} words start from --init.")
