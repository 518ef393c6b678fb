"""Filling the report's template."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from embedtool.eval.benchmark import Benchmark, Lookup
from embedtool.eval.render import by_suite, tables
from embedtool.eval.report import charts, findings
from embedtool.eval.results import Evaluation
from embedtool.io.files import write_text
from embedtool.io.terminal import printable
from embedtool.version import __version__

_EXAMPLES = 8


def write_report(
    path: Path,
    evaluation: Evaluation,
    advice: Sequence[str],
    benchmarks: Sequence[Benchmark],
    names: list[str],
    lookups: Mapping[str, Lookup],
    records: Mapping[str, Mapping[str, Any]],
    words: Sequence[str],
    terms: Sequence[str],
) -> None:
    """`records` has the manifest's entry of each set of vectors, which is empty for a file.

    The `terms` are mapped, and the first few stand in for missing `words`. `names` also has the controls.
    """
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    losses = {name: record["losses"] for name, record in records.items() if record.get("losses")}
    word_map = findings.term_map(terms, lookups)
    page = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8")).render(
        version=__version__,
        sets={name: lookup.vectors for name, lookup in lookups.items()},
        summary=advice,
        own_tables=tables(evaluation.own) if evaluation.own else [],
        script=(script := Path(__file__).with_name("lookup.js").read_text("utf-8")),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        lookup=findings.lookup_table(lookups),
        missing=evaluation.missing,
        scores_chart=evaluation.results and charts.scores_chart(by_suite(evaluation)),
        tables=tables(evaluation, sections=True),
        losses_chart=losses and charts.losses_chart(losses, names),
        neighbours=findings.neighbours(lookups, words or terms[:_EXAMPLES]),
        moved={name: record["moved"] for name, record in records.items() if record.get("moved")},
        update=records.get("word2vec", {}).get("updates", [None])[-1],
        map_chart=word_map and charts.map_chart(word_map.points, word_map.words, word_map.classes),
        misses={
            benchmark.name: [findings.worst_pairs(benchmark, lookup) for lookup in lookups.values()]
            for benchmark in benchmarks
            if benchmark.task == "similarity"
        },
        gates_charts={name: charts.gates_chart(r["gates"]) for name, r in records.items() if r.get("gates")},
    )
    write_text(path, page)
