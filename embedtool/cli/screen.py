"""The one screen with which a build ends."""

import shlex
import textwrap
from typing import TYPE_CHECKING

from embedtool.io.terminal import printable
from embedtool.settings.stages import DEFAULT_RUN

if TYPE_CHECKING:
    from embedtool.pipeline.building import Build

WIDTH = 100
_TERMS, _NEIGHBOURS, _TERM_WIDTH = 5, 7, 24


def closing_screen(result: "Build") -> str:
    from embedtool.eval.results import Evaluation
    from embedtool.graphs.lexicons.typical import typical_terms
    from embedtool.pipeline.verdict import verdict
    from embedtool.runs.corpora import sources_of

    run, record = result.run, result.run.record("word2vec")
    vectors, files = (
        run.vectors(run.stages()[-1]),
        sum(not each.get("derived") for each in sources_of(run.path, run.manifest, "text")),
    )
    terms = [term for term in typical_terms(vectors, 4 * _TERMS) if len(printable(term)) <= _TERM_WIDTH][
        :_TERMS
    ]
    read = f"Read {record['tokens']:,} tokens of {files:,} file{'s' * (files != 1)}."
    lines = [f"{read} {len(vectors):,} words have vectors."]
    lines += ["", "Typical terms and their neighbours:"]
    for term, found in zip(terms, vectors.nearest_each(terms, _NEIGHBOURS), strict=True):
        start = f"  {printable(term):<{max(map(len, terms))}}  "
        near = printable(", ".join(word for word, _ in found))
        lines.append(start + textwrap.shorten(near, WIDTH - len(start), placeholder="").rstrip(","))
    evaluation = result.evaluation or Evaluation(results=[], comparisons=[], missing={})
    lines += ["", *textwrap.wrap(printable(" ".join(verdict(evaluation, run, is_brief=True))), WIDTH), ""]
    lines += [
        f"Run folder: {run.path}",
        f"Word vectors for other tools: {result.vectors}",
        f"Report: {result.report}",
    ]
    where = "" if str(run.path) == DEFAULT_RUN else f" --run {shlex.quote(str(run.path))}"
    first, *others = terms or ["WORD"]
    commands = [f"similar {shlex.quote(first)}", "export --format synonyms -o synonyms.txt"]
    if run.has_texts:
        commands.insert(1, f"search {shlex.quote(' '.join([first, *others[:1]]))}")
    lines += ["", "Try next:", *(f"  embedtool {command}{where}" for command in commands)]
    return "\n".join(map(printable, lines))
