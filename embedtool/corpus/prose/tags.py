"""Cleaning text that is no page, but may hold HTML, stray tags, entities or a terminal's colour codes.

An HTML parser would take `a<b and c>d` for a tag, so it gets only what closes one of HTML's blocks.
"""

import html
import html.entities
import re

from embedtool.corpus.prose.html import fragment_prose, is_too_deep
from embedtool.corpus.prose.pages import as_lines

_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,31};)")
_COLOUR = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|\(B)")
_HTML = re.compile(r"</(?:body|div|h[1-6]|li|p|pre|script|style|td)>", re.I)
_COMMENT = re.compile(r"<!--(?:(?!<!--|-->).){0,5000}+-->|<[!?][a-z][^<>]*>", re.I | re.DOTALL)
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
    """Of one text."""
    if "<" in text and _HTML.search(text) and not is_too_deep(text):
        return as_lines(fragment_prose(text))
    return _without_strays(text)


def lines_without_markup(block: str) -> str:
    """Of texts that are a line each, which keep their numbers."""
    if "<" in block and _HTML.search(block):
        return "\n".join(without_markup(line).replace("\n", " ") for line in block.split("\n"))
    return _without_strays(block)


def _without_strays(text: str) -> str:
    """Entities go first, since a dump often holds its tags in that form."""
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text:
        text = _TAG.sub(_gap, _INLINE.sub("", _COMMENT.sub(_gap, text)))
    return text


def _gap(markup: re.Match[str]) -> str:
    return "\n" * markup[0].count("\n") or " "


def _character(entity: re.Match[str]) -> str:
    """`html.unescape` alone would also find `&not` in `&notes;`."""
    name = entity[1]
    found = html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, f"&{name}")
    return found.replace("\n", " ")
