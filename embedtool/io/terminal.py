"""Plain-text output, in which a user's words can never act as control codes."""

import math
import unicodedata
from collections.abc import Sequence

_INVISIBLE = {"Cc", "Cs", "Zl", "Zp"}
_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """`text` with each control character spelled as its escape."""
    if text.isprintable():
        return text
    return "".join(
        ascii(sign)[1:-1] if unicodedata.category(sign) in _INVISIBLE or sign in _BIDI_CONTROLS else sign
        for sign in text
    )


def chart_text(text: str, limit: int = 40) -> str:
    """matplotlib reads $…$ as mathematics, and hides a legend entry that starts with an underscore."""
    shown = printable(text if len(text) <= limit else "…" + text[1 - limit :]).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def p_value(value: float | None, least: float, digits: int) -> str:
    """It follows a score. One below `least` is shown as that bound."""
    if value is None or math.isnan(value):
        return ""
    return f" p<{least:.{digits}f}" if value < least else f" p={value:.{digits}f}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns under the first row. Nothing is cut or wrapped, whatever the terminal's width."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join(
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    )
