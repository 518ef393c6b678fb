"""Bare spaCy on several cores, a paragraph a line. It only counts the tokens."""

import json
import os
import sys
from pathlib import Path


def main(corpus: str, lang: str, model: str, processes: str) -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    from embedtool.graphs.parsing.spacy_parser import BATCH_PIECES, TAGGERS, UNUSED_COMPONENTS, load_spacy
    from embedtool.settings.stages import ParseSettings

    nlp = load_spacy(ParseSettings(lang=lang, model=model), UNUSED_COMPONENTS + TAGGERS)
    with Path(corpus).open(encoding="utf-8") as lines:
        documents = nlp.pipe(
            filter(None, map(str.strip, lines)), batch_size=BATCH_PIECES, n_process=int(processes)
        )
        print(json.dumps({"tokens": sum(map(len, documents))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
