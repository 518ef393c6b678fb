import numba
import pytest
import torch
from helpers import write

from embedtool import EmbedtoolError
from embedtool.compute import jit, resources
from embedtool.neural.devices import torch_scope

GROUPS = {
    "0::/slurm/job/step": {
        "slurm/job/memory.max": "5000",
        "slurm/job/step/memory.max": "max",
        "slurm/job/cpu.max": "250000 100000",
        "slurm/cpu.max": "max 100000",
    },
    "4:memory:/docker/1\n3:cpu,cpuacct:/docker/1": {
        "memory/memory.limit_in_bytes": "5000",
        "cpu/cpu.cfs_quota_us": "300000",
        "cpu/cpu.cfs_period_us": "100000",
    },
}


@pytest.mark.parametrize("membership", GROUPS)
def test_the_limits_of_control_groups_hold(monkeypatch, tmp_path, membership):
    monkeypatch.setattr(resources, "_ROOT", tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    write("proc/self/cgroup", membership)
    for name, value in GROUPS[membership].items():
        write(f"sys/fs/cgroup/{name}", value)
    assert (resources.usable_cores(), resources.memory_bytes()) == (3, 5000)


def test_a_kernel_runs_where_nothing_can_be_cached(monkeypatch, caplog):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    monkeypatch.setattr(jit, "_stamp", lambda _: "")
    assert jit.kernel(lambda x: x + 1)(1) == 2
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_read_only_run_has_a_remedy(cli, text, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.mkdir", refuse)
    assert "Name another --run" in cli("word2vec toy.txt", status=1).err


def test_a_full_gpu_has_a_remedy():
    with pytest.raises(EmbedtoolError, match="--device cpu"), torch_scope(1, 1):
        raise torch.cuda.OutOfMemoryError("CUDA out of memory")
