import re
import shutil
from pathlib import Path
from signal import SIGINT, SIGKILL

import numpy as np
import pytest
import safetensors.numpy
from essays import essays, write_columns
from helpers import random_vectors, snapshot, toy_text, write
from stories import stories, write_ecpe

from embedtool import Run, Word2VecSettings
from embedtool.io.files import writing
from embedtool.runs import checkpoint
from embedtool.runs.checkpoint import ArrayState, Checkpoint

SMALL = "--vectors random -C 8 --hidden 8 -o model"
TRAINERS = [
    ("word2vec toy.txt -C 8", SIGKILL),
    ("word2vec toy.txt -C 8", SIGINT),
    ("word2vec toy.txt -C 8 --engine gensim", SIGKILL),
    ("word2vec toy.txt -C 2 --engine gensim --subwords --loss hierarchical", SIGKILL),
    ("syngcn --parses toy.conllu --init start.vec --sample 0", SIGKILL),
    ("syngcn --parses toy.conllu --init random -C 8 --optimizer adam --negative 8", SIGINT),
    ("semgcn start.vec", SIGKILL),
    (f"tagger train essays.dat {SMALL}", SIGKILL),
    (f"pairs train stories.txt {SMALL}", SIGKILL),
]


def result(command, record):
    if "-o model" in command:
        arrays = safetensors.numpy.load_file("model")
        del arrays["description.json"]
    else:
        arrays = {"vectors": Run().vectors(command.split()[0]).matrix}
    return record["losses"], {name: array.tobytes() for name, array in arrays.items()}


@pytest.mark.parametrize(("command", "signal"), TRAINERS)
def test_a_stopped_trainer_resumes_and_ends_as_an_unbroken_one(cli, child, text, parses, command, signal):
    random_vectors(sorted(set(text.read_text().lower().replace(".", "").split())), 8).save("start.vec")
    write_columns("essays.dat", essays(30))
    write_ecpe("stories.txt", stories(40))
    command += " --epochs 4 --threads 1 --json"
    unbroken = result(command, cli(command).json)
    shutil.rmtree("embedtool-run", ignore_errors=True)
    before = snapshot(".")
    assert child(command, signal=signal, saves=2).returncode == (130 if signal == SIGINT else -9)
    assert before.items() < snapshot(".").items()
    resumed = cli(command)
    assert "Resuming" in resumed.err
    assert (
        "Epoch 2:" not in resumed.err if "-o model" in command else re.search("[23] epochs took", resumed.err)
    )
    assert result(command, resumed.json) == unbroken
    assert not list(Path().rglob("*.checkpoint"))


def test_changed_input_or_settings_or_damage_start_afresh(cli, child, text):
    command, path = "word2vec toy.txt -C 8", Path("embedtool-run/word2vec.checkpoint")
    child(command, signal=SIGKILL, saves=2)
    kept = path.read_bytes()
    assert "other inputs or settings" in cli(f"{command} --window 2").err
    write(path, kept[:-30])
    assert "is damaged" in cli(command).err
    write(path, kept)
    write(text, toy_text(1500, seed=1))
    assert "other inputs or settings" in cli(command).err


def test_saves_are_rarer_for_a_large_state(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(checkpoint.time, "perf_counter", lambda: clock[0])
    state, path, seen = ArrayState(weights=np.zeros(10**7, np.uint8)), Path("saved"), []
    for _ in Checkpoint(path, Word2VecSettings()).epochs(range(5), state, {}):
        seen.append(path.exists())
        clock[0] += 1
    assert seen == [False, False, False, True, True]


def test_a_full_disk_leaves_earlier_results_whole(child, trained):
    write("out.vec", "old")
    before = snapshot(".")
    for command, cap in [
        ("word2vec toy.txt -C 1000", 100_000),  # the checkpoints and the stage
        ("word2vec toy.txt", 1000),  # the encoded corpus
        ("export -o out.vec", 1000),
    ]:
        outcome = child(command, file_size=cap)
        assert outcome.returncode == 1
        assert "Cannot write" in outcome.stderr.splitlines()[-1]
        assert snapshot(".") == before


def test_what_a_killed_writer_left_is_removed(cli, text):
    for name in ("embedtool-run/.word2vec-0123456789ab.npz", "embedtool-run/.syngcn.checkpoint", ".out.vec"):
        write(f"{name}.0123456789ab.partial", "cut")
    cli("word2vec toy.txt -C 8")
    with writing(Path("alive.txt")) as file:
        cli("export -o other.vec")
        file.write(b"whole")
    assert not list(Path().rglob("*.partial"))
    assert Path("alive.txt").read_text() == "whole"


def test_a_checkpoint_of_a_cpu_that_pads_rows_otherwise_starts_afresh(monkeypatch):
    monkeypatch.setattr(checkpoint, "_is_due", lambda *_: True)

    def epochs(width):
        return Checkpoint(Path("saved")).epochs(range(3), ArrayState(weights=np.zeros((2, width))), {})

    assert list(epochs(104)) == [0, 1, 2]
    assert next(epochs(104)) == 2
    assert next(epochs(112)) == 0
