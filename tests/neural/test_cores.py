import pytest
import torch

from embedtool.neural import cores


@pytest.mark.parametrize(("free", "threads"), [(0.4, 1), (1.3, 1), (1.9, 2), (3.0, 3), (9.0, 4)])
def test_threads_follow_the_free_cores_up_to_those_asked_for(monkeypatch, free, threads):
    clocks, chosen = iter([(0.0, 5.0), (2.0, 5.0 + 2 * free)]), [4]
    monkeypatch.setattr(cores.FreeCores, "_clocks", staticmethod(lambda: next(clocks)))
    monkeypatch.setattr(torch, "get_num_threads", lambda: chosen[-1])
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    cores.FreeCores().adjust()
    assert chosen[-1] == threads
