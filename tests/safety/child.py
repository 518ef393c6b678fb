"""Runs a command in a process of its own: python child.py SIGNAL CUE MEMORY FILE_SIZE ARGUMENT...

It signals itself at the first message that holds CUE. The two caps are bytes, or 0 for none.
"""

import gc
import logging
import os
import resource
import signal
import sys

from embedtool.cli import main
from embedtool.runs import checkpoint


class Stopper(logging.Handler):
    def emit(self, record):
        if cue and cue in record.getMessage().lower():
            os.kill(os.getpid(), int(number))


if __name__ == "__main__":
    gc.set_threshold(100_000)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits that it is ignored
    number, cue, memory, file_size, *arguments = sys.argv[1:]
    for kind, cap in ((resource.RLIMIT_AS, int(memory)), (resource.RLIMIT_FSIZE, int(file_size))):
        if cap:
            resource.setrlimit(kind, (cap, cap))
    checkpoint._is_due = lambda *_: True  # these epochs take milliseconds
    logging.getLogger("embedtool").addHandler(Stopper())
    sys.exit(main(arguments))
