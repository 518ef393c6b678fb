"""Taking HTML's tags and entities, and a terminal's colour codes, out of text."""

import html
import html.entities
import re

_LONGEST_TAG = 2000
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,31};)")
_COLOUR = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\(B)")
_HIDDEN = re.compile(
    r"<(?:!--[\s\S]{,5000}?-->|(script|style)\b[^<>]*>[\s\S]{,200000}?</\1>|[!?][a-z][^<>]*>)", re.I
)
_INLINE = re.compile(r"</?(?:b|i|u|em|strong|sub|sup)>", re.I)  # these may stand inside a word
_NAME = r"[a-z][\w:.-]*"
_ATTRIBUTE = rf"""\s+{_NAME}\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+)"""
_COMMON = "a|br|div|h[1-6]|hr|li|ol|p|ref|span|t[dhr]|ul"
# `a<b and c>d` has no attribute with a value, and `List<String>` follows a word. Neither is a tag.
_TAG = re.compile(
    rf"<(?:/{_NAME}|{_NAME}(?:\s+{_NAME})*{_ATTRIBUTE}(?:{_ATTRIBUTE}|\s+{_NAME})*\s*/?|{_NAME}\s*/"
    rf"|{_COMMON}|(?<!\w<){_NAME})>",
    re.I,
)


def without_markup(text: str) -> str:
    """Entities go first, since a page or a dump often holds its tags in that form."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text:
        text = _TAG.sub(" ", _INLINE.sub("", _HIDDEN.sub(" ", text)))
    return text


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would also find `&not` in `&notes;`."""
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, f"&{name}")


def before_open_tag(text: str, end: int) -> int:
    """`end`, or the start of a tag that a cut there would go through."""
    start = text.rfind("<", max(end - _LONGEST_TAG, 0), end)
    return start if start > text.rfind(">", 0, end) else end
