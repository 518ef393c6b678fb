import pytest
from essays import essays, write_columns
from helpers import random_vectors

import embedtool


@pytest.fixture
def data():
    write_columns("train.dat", essays(40))
    write_columns("dev.dat", essays(10, seed=1))
    write_columns("test.dat", essays(10, seed=2))


@pytest.fixture(scope="session")
def vectors():
    words = {token.lower() for document in essays(40) for token, _ in document}
    return random_vectors([*sorted(words), "unseen"])


@pytest.fixture
def train(data, vectors):
    def run(vectors=vectors, **settings):
        settings = embedtool.TaggerSettings(**{"hidden": 16, "epochs": 2, "threads": 1, **settings})
        return embedtool.train_tagger("train.dat", settings, dev="dev.dat", vectors=vectors)

    return run


@pytest.fixture(scope="session")
def model(tmp_path_factory, vectors):
    """The file of a tagger that has learnt the generated essays."""
    folder = tmp_path_factory.mktemp("tagger")
    settings = embedtool.TaggerSettings(
        hidden=24, epochs=12, learning_rate=0.02, dropout=0.1, attention="word", threads=1
    )
    train = write_columns(folder / "train.dat", essays(80))
    embedtool.train_tagger(train, settings, vectors=vectors, output=folder / "model")
    return folder / "model"
