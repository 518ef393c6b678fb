"""What to use, how sure that is, and what to do next."""

from embedtool.eval.results import Evaluation
from embedtool.eval.summary import span_summary, summary
from embedtool.io.layout import TEXTS
from embedtool.runs.folder import Run

_LARGE = 10_000_000  # tokens, below which a pretrained model adds more than anything else


def verdict(evaluation: Evaluation, run: Run | None, is_brief: bool = False) -> list[str]:
    """The `run` is that whose stages were scored. A brief one leaves out the controls and thin suites."""
    best, sentences = summary(evaluation)
    if not (run and (stages := run.stages())):
        return sentences
    if is_brief:
        sentences = [sentences[0], *(each for each in sentences if each.startswith("These"))] if best else []
    if not best:
        reason = (
            "it is the only stage"
            if len(stages) == 1
            else "no test covers enough of this text to confirm that"
        )
        sentences.insert(0, f"Use {stages[-1]}, which the run hands over: {reason}.")
    spans = span_summary(run.record(TEXTS)) if run.has_texts else []
    return [*sentences, *spans, f"Next step: {_next_step(run, best)}"]


def _next_step(run: Run, best: str | None) -> str:
    stages, words = run.stages(), run.record("word2vec") if "word2vec" in run.stages() else {}
    graph = run.record("semgcn")["settings"] if "semgcn" in stages else {}
    if best in stages[:-1]:
        return f"the run hands over {stages[-1]}, so write {best} with `embedtool export {best} -o FILE`."
    if "blend" not in stages and words.get("tokens", 0) < _LARGE:
        return "so small a text gains most from a pretrained model, which you name with --pretrained."
    if "syngcn" not in stages:
        return "train SynGCN, which needs a parser of the language (--lang) or your own --parses."
    if not (graph.get("ontology") or graph.get("lexicon")):
        return "bring in what your field knows, with --ontology or --lexicon."
    return "add more text with `embedtool build --update`."
