"""Regenerate the bundled relation table: `python -m embedtool.graphs.data.make_wordnet WORDNET_DIR`."""

import sys
from pathlib import Path

from embedtool.graphs.lexicons.wordnet import BUNDLED
from embedtool.graphs.lexicons.wordnet_reader import read_wordnet

if __name__ == "__main__":
    read_wordnet(Path(sys.argv[1])).save(BUNDLED)
