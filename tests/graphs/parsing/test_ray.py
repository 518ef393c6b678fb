"""Parsing on a Ray cluster of our own, on loopback."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from helpers import shards, toy_text, write

pytest.importorskip("ray", reason="needs the ray extra")


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


@pytest.fixture(scope="module")
def cluster():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    # The paths of Ray's sockets must be short, which pytest's folders are not.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file, a head node asks the clouds' metadata services where it is.
        write(f"{home}/ray_bootstrap_config.yaml", "provider: {type: local}\n")
        env = os.environ | {"HOME": home, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        env |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
        flags = f"--head --block --port {port} --node-ip-address 127.0.0.1 --num-cpus 2 --num-gpus 2"
        flags += f" --temp-dir {home} --object-store-memory 100000000"
        flags += " --include-dashboard false --disable-usage-stats"
        log = Path(home, "log")
        with log.open("w") as output:
            command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *flags.split()]
            head = psutil.Popen(command, env=env, cwd=home, stdout=output, stderr=output)
        try:
            wait_for(lambda: "runtime started" in log.read_text(), head)
            yield head, f"127.0.0.1:{port}", env
        finally:
            print(log.read_text())
            for process in [*head.children(recursive=True), head] if head.is_running() else []:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            head.wait()


def start(cluster, arguments):
    _, address, env = cluster
    command = [sys.executable, "-m", "embedtool", *arguments, "--ray", address]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def busy_workers(head):
    titles = {process: " ".join(process.cmdline()) for process in head.children(recursive=True)}
    return [process for process, title in titles.items() if title.startswith("ray::") and "call" in title]


def test_a_lost_workers_shard_is_redone(cli, cluster):
    arguments = ["parse", str(write("text", toy_text(15_000))), "--shard-size", "4000"]
    alone = cli("", *arguments, "-o", "alone", "--threads", "1", "--json").json
    with start(cluster, [*arguments, "-o", "cluster", "--json"]) as job:
        wait_for(Path("cluster/part-000002.conllu").exists, job)
        victim = wait_for(lambda: busy_workers(cluster[0]), job)[0]
        victim.send_signal(signal.SIGKILL)
        assert len(list(Path("cluster").glob("*.conllu"))) < alone["shards"] - 5
        out, err = job.communicate(timeout=180)
    assert job.returncode == 0, err
    assert "fast parser on 2 cores of the cluster" in err
    assert shards("cluster") == shards("alone")
    assert json.loads(out)["tokens"] == alone["tokens"]


def test_a_job_that_stopped_here_resumes_on_the_cluster(cli, cluster, stanza_model):
    Path("model").symlink_to(stanza_model)  # a relative path, which the workers cannot use as it is
    arguments = [
        "parse",
        str(write("text", toy_text(40))),
        "--shard-size",
        "300",
        "--model",
        "model",
        "-o",
        "out",
    ]
    count, whole = cli("", *arguments, "--json").json["shards"], shards("out")
    Path(f"out/part-{count - 2:06}.conllu").unlink()
    with start(cluster, [*arguments, "--threads", "1"]) as job:
        assert f"Resuming at shard {count - 1} " in job.communicate(timeout=180)[1]
    assert shards("out") == whole


def test_a_workers_error_is_one_message(cluster, text):
    Path("empty").mkdir()
    with start(cluster, ["parse", "toy.txt", "--parser", "spacy", "--model", "empty"]) as job:
        message = job.communicate(timeout=180)[1]
    assert job.returncode == 1
    assert "error: On a Ray worker: spaCy cannot load" in message
    assert "Traceback" not in message


def test_an_address_with_no_cluster_is_refused(cli, text, closed_port):
    for address in (f"127.0.0.1:{closed_port}", "127.0.0.1", "127.0.0.1:port"):
        assert "ray start --head" in cli("parse toy.txt --ray", address, status=1).err


def test_each_gpu_has_one_process_for_the_whole_job(cluster):
    """The cluster only claims to have GPUs."""
    code = """
import os, sys, time
from embedtool.graphs.parsing.cluster import _connected, _Tasks

def place():
    time.sleep(0.05)
    return os.getpid(), os.environ["CUDA_VISIBLE_DEVICES"]

with _connected(sys.argv[1]) as ray, _Tasks(ray, {ray.nodes()[0]["NodeID"]: 2}) as pool:
    found = {job.result() for job in [pool.submit(place) for _ in range(8)]}
open("gpus", "w").write(" ".join(sorted(gpu for _, gpu in found)))
"""
    subprocess.run([sys.executable, "-c", code, cluster[1]], env=cluster[2], check=True, timeout=120)
    assert Path("gpus").read_text() == "0 1"
