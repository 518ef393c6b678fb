import pytest
from stories import stories, write_argued, write_ecpe

import embedtool

SMALL = {"hidden": 16, "dim": 16, "learning_rate": 0.02, "threads": 1, "dropout": 0.1, "word_dropout": 0}


@pytest.fixture
def train():
    def run(data=None, **settings):
        data = data or write_ecpe("train.txt", stories(100))
        settings = embedtool.PairSettings(**{**SMALL, "epochs": 6, "characters": False, **settings})
        return embedtool.train_pairs(data, settings, vectors="random")

    return run


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """The file of a ranker that has learnt the generated stories."""
    folder = tmp_path_factory.mktemp("pairs")
    data, settings = write_ecpe(folder / "train.txt", stories(150)), embedtool.PairSettings(**SMALL, epochs=8)
    embedtool.train_pairs(data, settings, vectors="random", output=folder / "model")
    return folder / "model"


@pytest.fixture(scope="session")
def essay_models(tmp_path_factory):
    """The files of a tagger and a ranker that have learnt the generated essays."""
    folder = tmp_path_factory.mktemp("links")
    data, dev = write_argued(folder / "train.dat", 120), write_argued(folder / "dev.dat", 40, seed=1)
    common = {"dev": dev, "vectors": "random"}
    embedtool.train_tagger(
        data, embedtool.TaggerSettings(**SMALL, epochs=8), output=folder / "tags", **common
    )
    embedtool.train_pairs(data, embedtool.PairSettings(**SMALL, epochs=10), output=folder / "links", **common)
    return folder / "tags", folder / "links"
