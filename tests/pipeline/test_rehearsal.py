import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from embedtool.pipeline import rehearsal

KERNELS = """
import sys
from embedtool import build
from embedtool.eval.analogy import _search_block
from embedtool.graphs.semgcn import cpu_engine
from embedtool.graphs.syngcn.fused import kernels, softmax
from embedtool.pipeline.rehearsal import rehearse
from embedtool.texts import step

used = kernels.backward, softmax.sampled_softmax, cpu_engine._scatter, step._update, _search_block
rehearse()
print(*(len(each.signatures) for each in used))
build(sys.argv[1], epochs=1, steps=1, threads=1)
print(*(len(each.signatures) for each in used), "torch" in sys.modules)
"""


def test_it_compiles_the_very_kernels_of_a_build_which_needs_no_torch(text):
    found = subprocess.check_output([sys.executable, "-c", KERNELS, text], text=True).splitlines()
    assert found == ["1 1 1 1 1", "1 1 1 1 1 False"]
    assert Path("embedtool-run/report.html").exists()


@pytest.mark.parametrize(("threads", "is_first", "count"), [(2, True, 1), (1, True, 0), (2, False, 0)])
def test_only_a_first_build_with_a_spare_core_rehearses(monkeypatch, threads, is_first, count):
    calls = []
    monkeypatch.setattr(rehearsal, "is_to_compile", lambda _: is_first)
    monkeypatch.setattr(rehearsal, "process_pool", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(rehearsal, "_rehearse_quietly", lambda: calls.append(1))
    with rehearsal.compiling_ahead(threads):
        pass
    assert len(calls) == count
