import statistics
from pathlib import Path

import pytest

from embedtool import TaggerSettings
from embedtool.pipeline.tasks import comparison
from embedtool.tagger.trials import plan, summarise

COMMAND = "tagger compare train.dat --dev dev.dat --test test.dat --vectors random --epochs 1 --hidden 8"
COMMAND += " --vary crf=true,false --seeds 2 --threads 1"


def test_a_stopped_comparison_resumes_with_the_same_result(cli, data, monkeypatch):
    whole = cli(f"{COMMAND} -o whole --json").json
    fit, calls = comparison.fit_tagger, []

    def stop_the_third(*arguments):
        calls.append(1)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return fit(*arguments)

    monkeypatch.setattr(comparison, "fit_tagger", stop_the_third)
    cli(f"{COMMAND} -o broken", status=130)
    assert cli(f"{COMMAND} -o broken --json").json == whole
    assert f"Selected on dev macro-F1: {whole['selected']}" in cli(f"{COMMAND} -o broken").out
    assert len(calls) == 5
    assert Path("broken/plot.png").read_bytes().startswith(b"\x89PNG")
    spread = whole["results"][0]["test"]["macro_f1"]
    assert spread["sd"] == pytest.approx(statistics.stdev(spread["values"]))


def test_only_dev_selects_the_trial_and_the_candidate():
    def trial(dev, test):
        settings = {"hidden": dev, "dropout": 0, "batch_size": 1}
        return [{"settings": settings, "dev": {"macro_f1": dev}, "test": {"macro_f1": test}}]

    summary = summarise({"a": [trial(1, 9), trial(3, 2)], "b": [trial(2, 8)]})
    assert summary["selected"] == "a"
    assert summary["results"][0]["test"]["macro_f1"]["mean"] == 2


def test_candidates_get_the_same_draws_and_none_is_repeated():
    vary = {"attention": ["none", "word"], "activation": ["relu", "tanh"]}
    candidates = plan(["random"], TaggerSettings(), vary, search=4)
    draws = {tuple((t.hidden, t.dropout, t.batch_size) for t in each.trials) for each in candidates}
    assert len(candidates) == 3
    assert [len(set(each)) for each in draws] == [4]
