"""What torchrun tells the processes that it starts. This module needs no torch."""

import os

from embedtool.errors import EmbedtoolError


def launched_ranks() -> int:
    """How many processes torchrun started, or 1 outside it."""
    if not all(name in os.environ for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")):
        return 1
    return int(os.environ["WORLD_SIZE"])


def launched_leader() -> bool:
    return launched_ranks() == 1 or int(os.environ["RANK"]) == 0


def lost_rank(what: str) -> EmbedtoolError:
    return EmbedtoolError(
        f"Rank {os.environ['RANK']} {what}: another rank failed, died or cannot be reached, or the job was "
        "cancelled. Earlier results are unchanged, and the same command resumes from the last checkpoint."
    )
