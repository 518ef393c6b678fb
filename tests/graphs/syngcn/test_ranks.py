"""SynGCN under torchrun, on loopback."""

import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import ROOT, snapshot, topic_gap, toy_conllu, tree_conllu, write

from embedtool import Run, Vectors
from embedtool.corpus import schedule
from embedtool.graphs.syngcn.distributed.exchange import SharedRows
from embedtool.graphs.syngcn.weights import Shared

TRAIN = "syngcn --sample 0 --negative 16 -C 16 --epochs 3 --threads 1 --json"
LOOPBACK = {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1), "OMP_NUM_THREADS": "1"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def torchrun(command, victim=-1, at_round=0, restarts=0):
    return launch(ROOT / "tests/ranks.py", str(victim), str(at_round), *command.split(), restarts=restarts)


def launch(*script, restarts=0):
    """The ranks are forked, so that torch is imported once. The test of `bench ranks` starts them afresh."""
    launcher = f"torch.distributed.run --master-addr 127.0.0.1 --master-port {free_port()} --nproc-per-node 2"
    return subprocess.run(
        [
            sys.executable,
            "-m",
            *launcher.split(),
            f"--max-restarts={restarts}",
            "--run-path",
            "--start-method=fork",
            "--",
            *script,
        ],
        env=os.environ | LOOPBACK,
        capture_output=True,
        text=True,
        timeout=240,
        check=False,
    )


def equal_ranks():
    """What both ranks left, once their weights are found equal to the bit."""
    first, second = (dict(np.load(f"rank-{rank}.npz")) for rank in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first.keys() - {"tokens"})
    return first, second


@pytest.fixture
def shards():
    """`split` reaches --min-count only over both ranks, and only the last shard has the label `odd`."""
    for number in range(4):
        extra = tree_conllu(["split", "cat"], [0, 1], ["root", "det"]) * 2
        extra += tree_conllu(["cat", "late"], [0, 1], ["root", "odd"]) * 120 * (number == 3)
        write(f"shards/{number}.conllu", (extra + toy_conllu(375, seed=number)))


def test_two_ranks_train_one_model_on_their_shares(cli, shards):
    alone = cli(f"{TRAIN} --parses shards --init random --run alone").json
    done = torchrun(f"{TRAIN} --parses shards --init random --run shared -o out.vec")
    assert done.returncode == 0, done.stderr
    record, vectors = json.loads(done.stdout), Run("shared").vectors("syngcn")
    first, second = equal_ranks()
    assert first["tokens"].sum() + second["tokens"].sum() == 3 * alone["tokens"]
    for name in ("tokens", "sentences", "edges", "edge_types", "inputs", "trained_words"):
        assert record[name] == alone[name]
    assert (record["ranks"], done.stderr.count("Stored")) == (2, 1)
    assert vectors.words == Run("alone").vectors("syngcn").words == Vectors.load("out.vec").words
    assert "split" in vectors
    # Every toy word is frequent, so the ranks' changes are averaged, and the loss falls more slowly.
    assert record["losses"][-1] == pytest.approx(alone["losses"][-1], rel=0.15)
    assert topic_gap(vectors) > 0.3
    again = torchrun(f"{TRAIN} --parses shards --init random --run shared")
    assert (again.returncode, json.loads(again.stdout)["file"]) == (0, record["file"])


def test_ranks_share_one_file_on_the_torch_engine(cli, text, parses):
    cli("word2vec toy.txt -C 16 --sample 0 --epochs 1 -o start.vec")
    done = torchrun(f"{TRAIN} --parses toy.conllu --init start.vec --engine torch --epochs 2")
    assert done.returncode == 0, done.stderr
    first, second = equal_ranks()
    assert min(first["tokens"].sum(), second["tokens"].sum()) > 0.45 * 3 * 10_500
    assert json.loads(done.stdout)["trained_words"] == 3 * 10_500
    assert topic_gap(Run().vectors("syngcn")) > 0.3


def test_a_dead_rank_fails_the_job_which_resumes_on_any_number(cli, text, shards, monkeypatch):
    cli("word2vec toy.txt -C 16 --sample 0")
    command, before = f"{TRAIN} --parses shards", snapshot("embedtool-run")
    failed = torchrun(command, victim=1, at_round=3 * 8 + 2)  # in the second half of epoch 2
    assert failed.returncode != 0
    assert "another rank failed, died" in failed.stderr
    assert before.items() < snapshot("embedtool-run").items()
    saved = Path("embedtool-run/syngcn.checkpoint").read_bytes()

    resumed = torchrun(command)
    assert resumed.returncode == 0, resumed.stderr
    assert "Resuming" in resumed.stderr
    record = json.loads(resumed.stdout)
    assert len(equal_ranks()[0]["tokens"]) == 3 * 8
    assert (len(record["losses"]), record["trained_words"]) == (3, 3 * record["tokens"])
    assert topic_gap(Run().vectors("syngcn")) > 0.3

    Path("embedtool-run", record["file"]).unlink()
    write("embedtool-run/syngcn.checkpoint", saved)
    monkeypatch.setattr(schedule, "PART_TOKENS", 6000)
    alone = cli(command).json
    assert alone["losses"][0] == record["losses"][0]
    assert alone["losses"][2] == pytest.approx(record["losses"][2], rel=0.05)


def test_torchrun_can_restart_the_job_by_itself(shards):
    done = torchrun(f"{TRAIN} --parses shards --init random", victim=0, at_round=20, restarts=1)
    assert done.returncode == 0, done.stderr
    assert "Resuming" in done.stderr
    assert len(json.loads(done.stdout)["losses"]) == 3
    equal_ranks()


def test_in_python_every_rank_gets_the_result_and_can_train_again(shards):
    script = """
import os, embedtool
settings = embedtool.SynGCNSettings(dim=16, sample=0, negative=16, epochs=1)
first = embedtool.train_syngcn("shards", settings, init="random", distributed=True)
embedtool.train_syngcn("shards", settings, init=first, distributed=True).save(os.environ["RANK"] + ".vec")
"""
    done = launch(write("train.py", script))
    assert done.returncode == 0, done.stderr
    assert Path("0.vec").read_bytes() == Path("1.vec").read_bytes()
    assert "cat" in Vectors.load("1.vec")


def test_ranks_on_separate_machines_each_say_why_they_stop(shards):
    """With no torchrun in common to stop it, rank 1 must notice by itself."""
    write("shards/3.conllu", toy_conllu(375).replace("\t3\tdet", "\t9\tdet", 1))
    shared = (
        os.environ
        | LOOPBACK
        | {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free_port())}
    )
    command = [sys.executable, "-m", "embedtool", *f"{TRAIN} --parses shards --init random".split()]
    ranks = [
        subprocess.Popen(command, env=shared | {"RANK": rank}, stderr=subprocess.PIPE, text=True)
        for rank in "01"
    ]
    first, second = (rank.communicate(timeout=120)[1] for rank in ranks)
    assert [rank.returncode for rank in ranks] == [1, 1]
    assert "Rank 1 lost contact" in second
    assert "3.conllu, line 2: HEAD" in first
    assert "Traceback" not in first + second


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_two_gpus(shards):
    done = torchrun(f"{TRAIN} --parses shards --init random --device cuda")
    assert done.returncode == 0, done.stderr
    equal_ranks()
    assert topic_gap(Run().vectors("syngcn")) > 0.3


def test_only_touched_rows_are_sent_and_they_are_merged_by_their_agreement():
    changes = np.zeros((3, 5, 2), np.float32)
    changes[:, 0] = [3, 0]  # all agree: the mean
    changes[0, 1], changes[1, 1] = [1, 0], [0, 2]  # at right angles: the sum
    changes[1, 2] = [5, 6]  # one rank alone
    changes[0, 3], changes[2, 3] = [2, 0], [-1, 0]  # opposed: the sum
    touched, barrier, sent = changes.any(axis=2), Barrier(3, timeout=30), []

    def rank(number):
        def broadcast(tensor, speaker):
            sent.extend([tensor.clone()] * (speaker == number))
            barrier.wait()
            tensor.copy_(sent[-1])
            barrier.wait()

        values, squares = np.ones((5, 2), np.float32), np.ones(5, np.float32)
        rows = SharedRows(Shared(values, squares), SimpleNamespace(rank=number, broadcast=broadcast))
        values += changes[number]
        squares += touched[number]
        rows.touched[:] = touched[number]
        for is_due in (np.arange(5) != 1, np.arange(5) == 1):  # a row that waits loses nothing
            rows.exchange(is_due, (touched & is_due).sum(axis=1).tolist())
        assert not rows.touched.any()
        return values - 1, squares - 1

    with ThreadPoolExecutor(3) as pool:
        for values, squares in pool.map(rank, range(3)):
            np.testing.assert_allclose(values, [[3, 0], [1, 2], [5, 6], [1, 0], [0, 0]], atol=1e-5)
            assert squares.tolist() == [3, 2, 1, 2, 0]
    assert [len(tensor) for tensor in sent] == [2] * 9 + [1] * 6


def test_a_failed_setup_gives_torchs_reason(cli, parses, monkeypatch):
    def refuse():
        raise RuntimeError("Unable to find address for: eth9")

    monkeypatch.setattr("embedtool.graphs.syngcn.distributed.ranks._connect", refuse)
    for name, value in {
        "RANK": 0,
        "LOCAL_RANK": 0,
        "WORLD_SIZE": 2,
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    message = cli("syngcn --parses toy.conllu --init random", status=1).err
    assert "eth9" in message
    assert "GLOO_SOCKET_IFNAME" in message
