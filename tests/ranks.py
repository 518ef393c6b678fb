"""What a rank runs under torchrun: python ranks.py VICTIM CUE ARGUMENT...

It runs the command, and leaves the tokens that it trained on and its last weights in rank-N.npz.
Rank VICTIM kills itself as it ends round CUE, unless torchrun has restarted it.
"""

import gc
import os
import signal
import sys

import numpy as np

from embedtool.cli import main
from embedtool.corpus import schedule
from embedtool.graphs.syngcn import trainer
from embedtool.graphs.syngcn.distributed.exchange import Exchange
from embedtool.runs import checkpoint

RANK = os.environ["RANK"]
rounds = []


def settling(exchange, figures, left, settle=Exchange.settle):
    rounds.append(figures[-1])
    if (RANK, str(len(rounds)), os.environ["TORCHELASTIC_RESTART_COUNT"]) == (victim, cue, "0"):
        os.kill(os.getpid(), signal.SIGKILL)
    return settle(exchange, figures, left)


def training(*arguments, train=trainer._train):
    weights, history = train(*arguments)
    arrays = {"inputs": weights.inputs, "outputs": weights.outputs, **weights.layers}
    np.savez(f"rank-{RANK}.npz", tokens=rounds, **arrays)
    return weights, history


if __name__ == "__main__":
    gc.set_threshold(100_000)
    victim, cue, *arguments = sys.argv[1:]
    Exchange.settle, trainer._train = settling, training
    checkpoint._is_due = lambda *_: True
    schedule.PART_TOKENS = 6000
    sys.exit(main(arguments))
