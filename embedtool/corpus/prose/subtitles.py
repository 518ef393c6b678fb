"""The speech of subtitles."""

import html
import re
from itertools import groupby

import pysubs2

from embedtool.errors import EmbedtoolError, reason

_WORD_TIME = re.compile(r"<[\d:.]+>")  # within a cue of WebVTT
_STOP = re.compile(r"""(?<=[.!?])(?<!\.\.\.)\n|(?<=[.!?]["”])\n""")


def subtitle_prose(text: str) -> list[str]:
    """A sentence may run over several cues. Rolling captions repeat each line, which then counts once."""
    try:
        cues = pysubs2.SSAFile.from_string(_WORD_TIME.sub("", text)) if text.strip() else []
    except (pysubs2.Pysubs2Error, ValueError) as error:
        problem = f"cannot be read as subtitles ({reason(error)})"
        raise EmbedtoolError(f"{problem}. If it is plain text, rename it to .txt.") from error
    # What follows a blank line is a note, or the name of the next cue.
    spoken = (cue.plaintext.partition("\n\n")[0] for cue in cues if cue.is_text)
    lines = (" ".join(line.split()).removeprefix("- ") for each in spoken for line in each.split("\n"))
    return _STOP.split(html.unescape("\n".join(line for line, _ in groupby(filter(None, lines)))))
