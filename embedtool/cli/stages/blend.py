"""Join the vectors with those of a pretrained file or encoder."""

import embedtool
from embedtool.cli.calls import Arguments, Shown, run_stage
from embedtool.cli.flags import Parser, add_settings, add_stage_output, add_vectors
from embedtool.settings.stages import BlendSettings


def configure(parser: Parser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a file of vectors, or a Hugging Face encoder's name or folder"
    )
    add_vectors(parser, "the run's syngcn, or else its word2vec")
    add_stage_output(parser)
    add_settings(parser, BlendSettings, BlendSettings.__dataclass_fields__.keys() - {"pretrained"})


def run(arguments: Arguments) -> Shown:
    return run_stage("blend", arguments, embedtool.blend, BlendSettings, arguments.source)
