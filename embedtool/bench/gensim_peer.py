"""gensim's word2vec in its fastest mode, `corpus_file`, as a process that imports nothing else."""

import json
import sys
import time


def main(corpus: str, output: str, options: str) -> None:
    from gensim.models import Word2Vec

    model = Word2Vec(**json.loads(options))
    model.build_vocab(corpus_file=corpus)
    started = time.perf_counter()
    model.train(corpus_file=corpus, total_words=model.corpus_total_words, epochs=model.epochs)
    seconds = time.perf_counter() - started
    model.wv.save_word2vec_format(output, binary=True)
    print(json.dumps({"train_seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
