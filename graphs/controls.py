"""A graph stage's control: its start with the same finishing steps, and no graph."""

from dataclasses import fields

from embedtool.compute.arrays import centred_units, row_norms
from embedtool.graphs.semgcn.endings import aligned
from embedtool.graphs.syngcn.passages import with_passages
from embedtool.graphs.syngcn.result import finished_start
from embedtool.runs.folder import Run
from embedtool.settings.stages import SynGCNSettings
from embedtool.vectors import Vectors


def control_of(stage: str, start: Vectors, run: Run) -> Vectors:
    """If the run lacks the stage, it has the default settings, and no step that needs parses or a graph."""
    used = run.record(stage)["settings"] if stage in run.stages() else {}
    if stage == "syngcn":
        known = {each.name: used[each.name] for each in fields(SynGCNSettings) if each.name in used}
        finished = finished_start(start, settings := SynGCNSettings(**known))
        if not (used.get("passage_weight") and (trees := run.corpus("trees"))):
            return finished
        counts = start.counts_or_ranks
        parsed = counts * min(run.record(stage)["tokens"] / counts.sum(), 1)
        return with_passages(finished, start, trees, parsed, settings)
    if used.get("method") == "retrofit":
        return start
    units = centred_units(start.matrix)
    if used and (forms := run.vectors(stage).state.get("forms")) is not None:
        units = aligned(units, units, start.words, forms)
    return Vectors(start.words, units * row_norms(start.matrix)[:, None], start.counts)
