"""Word vectors from your own text. The names in `__all__` are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from embedtool.compute.resources import check_platform as _check_platform
from embedtool.errors import EmbedtoolError, UnknownWordError
from embedtool.settings.stages import (
    EvalSettings,
    ParseSettings,
    SemGCNSettings,
    SynGCNSettings,
    Word2VecSettings,
)
from embedtool.settings.tasks import PairSettings, TagFileSettings, TaggerSettings

if TYPE_CHECKING:
    from embedtool.eval.results import Evaluation
    from embedtool.pairs.model import PairRanker
    from embedtool.pipeline.building import Build, build
    from embedtool.pipeline.comparison import compare_taggers
    from embedtool.pipeline.crossval import crossval_pairs
    from embedtool.pipeline.demonstration import demo
    from embedtool.pipeline.evaluation import evaluate
    from embedtool.pipeline.pairs import predict_pairs, score_pairs, train_pairs
    from embedtool.pipeline.parsing import parse
    from embedtool.pipeline.queries import export, similar
    from embedtool.pipeline.semgcn import train_semgcn
    from embedtool.pipeline.syngcn import train_syngcn
    from embedtool.pipeline.tagging import predict_tags, score_tags, train_tagger
    from embedtool.pipeline.word2vec import train_word2vec
    from embedtool.runs.folder import Run
    from embedtool.settings.build import BuildSettings, OutputSettings
    from embedtool.tagger.model import Tagger
    from embedtool.vectors import Vectors

__version__ = "0.1.0"
__all__ = [
    "Build",
    "BuildSettings",
    "EmbedtoolError",
    "EvalSettings",
    "Evaluation",
    "OutputSettings",
    "PairRanker",
    "PairSettings",
    "ParseSettings",
    "Run",
    "SemGCNSettings",
    "SynGCNSettings",
    "TagFileSettings",
    "Tagger",
    "TaggerSettings",
    "UnknownWordError",
    "Vectors",
    "Word2VecSettings",
    "build",
    "compare_taggers",
    "crossval_pairs",
    "demo",
    "evaluate",
    "export",
    "parse",
    "predict_pairs",
    "predict_tags",
    "score_pairs",
    "score_tags",
    "similar",
    "train_pairs",
    "train_semgcn",
    "train_syngcn",
    "train_tagger",
    "train_word2vec",
]

# Imported on first use, so that `import embedtool` and `--help` load no numerical library.
_MODULES = {
    "Build": "pipeline.building",
    "BuildSettings": "settings.build",
    "OutputSettings": "settings.build",
    "Evaluation": "eval.results",
    "PairRanker": "pairs.model",
    "Run": "runs.folder",
    "Tagger": "tagger.model",
    "Vectors": "vectors",
    "build": "pipeline.building",
    "compare_taggers": "pipeline.comparison",
    "crossval_pairs": "pipeline.crossval",
    "demo": "pipeline.demonstration",
    "evaluate": "pipeline.evaluation",
    "export": "pipeline.queries",
    "parse": "pipeline.parsing",
    "predict_pairs": "pipeline.pairs",
    "predict_tags": "pipeline.tagging",
    "score_pairs": "pipeline.pairs",
    "score_tags": "pipeline.tagging",
    "similar": "pipeline.queries",
    "train_pairs": "pipeline.pairs",
    "train_semgcn": "pipeline.semgcn",
    "train_syngcn": "pipeline.syngcn",
    "train_tagger": "pipeline.tagging",
    "train_word2vec": "pipeline.word2vec",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'embedtool' has no attribute {name!r}")
        _check_platform()
        return getattr(import_module(f"embedtool.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
