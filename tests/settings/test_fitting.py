import pytest

from embedtool import BuildSettings, Run, Word2VecSettings
from embedtool.settings.fitting import fitted_word2vec, size_for_lesson


@pytest.mark.parametrize(
    ("tokens", "given", "chosen"),
    [
        (10**9, {}, (5, 1e-4)),
        (16_300_000, {}, (5, 1e-4)),
        (1_600_000, {}, (20, 3e-4)),
        (1_600_000, {"ngrams": True}, (10, 3e-4)),
        (1_600_000, {"epochs": 5}, (5, 3e-4)),
        (1_600_000, {"sample": 1e-4}, (20, 1e-4)),
    ],
)
def test_a_small_corpus_gets_more_unless_a_value_is_given(tokens, given, chosen):
    settings = fitted_word2vec(Word2VecSettings(**given), tokens, has_start=False)
    assert (settings.epochs, settings.sample) == chosen


def test_the_choice_is_said_and_recorded_and_training_takes_one_line(cli, text):
    shown = cli("word2vec toy.txt -C 8 --json")
    assert "Chose --epochs 20 and --sample 0.004" in shown.err
    assert (shown.json["settings"]["epochs"], shown.json["settings"]["sample"]) == (20, 0.004)
    assert len(shown.json["losses"]) == 20
    assert len(shown.err.splitlines()) == 4


def test_build_obeys_a_value_that_is_also_the_default(cli, parses):
    def used(flags=""):
        cli(f"build toy.conllu -C 8 --lang de {flags}")
        word2vec, syngcn = (Run().record(stage)["settings"] for stage in ("word2vec", "syngcn"))
        return word2vec["epochs"], word2vec["learning_rate"], word2vec["ngrams"], syngcn["epochs"]

    assert used() == (10, 0.05, True, 2)
    assert "catt" in cli("similar catt", status=1).err
    assert used("--epochs 5 --learning-rate 0.025 --syngcn-epochs 10") == (5, 0.025, True, 10)
    assert used("--no-subwords") == (20, 0.025, False, 2)


def test_the_best_preset_yields_to_a_flag():
    settings = BuildSettings.from_config(preset="best", epochs=3).word2vec
    assert (settings.dim, fitted_word2vec(settings, 1000, has_start=False).epochs) == (200, 3)


def test_a_lesson_counts_as_its_whole_corpus_unless_it_is_tiny():
    sizes = [size_for_lesson(tokens, 4_000_000) for tokens in (0, 1000, 100_000, 500_000, 4_000_000)]
    assert sizes == [1, 1000, 400_000, 4_000_000, 4_000_000]
