# The whole public API. `__init__.py` reads this file, and so do type checkers.
from .errors import EmbedtoolError as EmbedtoolError
from .errors import UnknownWordError as UnknownWordError
from .eval.results import Evaluation as Evaluation
from .pairs.model import PairRanker as PairRanker
from .pipeline.building import Build as Build
from .pipeline.building import build as build
from .pipeline.comparison import compare_taggers as compare_taggers
from .pipeline.crossval import crossval_pairs as crossval_pairs
from .pipeline.demonstration import demo as demo
from .pipeline.evaluation import evaluate as evaluate
from .pipeline.pairs import predict_pairs as predict_pairs
from .pipeline.pairs import score_pairs as score_pairs
from .pipeline.pairs import train_pairs as train_pairs
from .pipeline.parsing import parse as parse
from .pipeline.queries import export as export
from .pipeline.queries import similar as similar
from .pipeline.semgcn import train_semgcn as train_semgcn
from .pipeline.syngcn import train_syngcn as train_syngcn
from .pipeline.tagging import predict_tags as predict_tags
from .pipeline.tagging import score_tags as score_tags
from .pipeline.tagging import train_tagger as train_tagger
from .pipeline.word2vec import train_word2vec as train_word2vec
from .runs.folder import Run as Run
from .settings.build import BuildSettings as BuildSettings
from .settings.build import OutputSettings as OutputSettings
from .settings.stages import EvalSettings as EvalSettings
from .settings.stages import ParseSettings as ParseSettings
from .settings.stages import SemGCNSettings as SemGCNSettings
from .settings.stages import SynGCNSettings as SynGCNSettings
from .settings.stages import Word2VecSettings as Word2VecSettings
from .settings.tasks import PairSettings as PairSettings
from .settings.tasks import TagFileSettings as TagFileSettings
from .settings.tasks import TaggerSettings as TaggerSettings
from .tagger.model import Tagger as Tagger
from .vectors import Vectors as Vectors

__version__: str
