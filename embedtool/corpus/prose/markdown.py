"""The prose of Markdown and MDX."""

import re

import pyromark
from pyromark import Options
from pyromark.event import BrokenLink

from embedtool.corpus.prose.html import fragment_prose
from embedtool.corpus.prose.templates import split_front_matter, without_templates

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
    | Options.ENABLE_DEFINITION_LIST
    | Options.ENABLE_WIKILINKS
)
# These three start with a line's end, which is found far faster than `^`.
_IMPORT = re.compile(
    r"""\n(?: import\s (?:(?:\{[^{}]*+\}|[^\n{}]){1,200}?\sfrom\s)? ['"].*
            | export\s(?:const|default|function)\s .* (?:\n[^\n`~].*)* )""",
    re.VERBOSE,
)
_FENCE = re.compile(r"\n *+(?::::+ ?\{?[\w.-]*\}?|\[TOC\])")  # of a note, as in `:::tip`
_INDENTING = re.compile(
    r'\n( *+)(?:(?:!!!|\?\?\?\+?)[\w -]++|=== (?="))(?:"(.*)")? *(?=\n)'
)  # MkDocs's notes
_ATTRIBUTES = re.compile(
    r"""\{ (?<!`\{) (?: :?[ ]?(?:[.\#][a-z][\w-]*+|[\w-]++="[^"\n]*+") (?:[ ][^{}`\n]*+)? \} (?!`)  # {#id}
                      | :[\w ]++\}  # kramdown's {:toc}
                      | (?<!\w\{) [a-z:]++\} (?=`[^`\s][^`\n]{0,200}`) )  # a role of MyST""",
    re.VERBOSE,
)
_INDENT = re.compile(r"^[ \t]+", re.MULTILINE)


def markdown_prose(text: str) -> list[str]:
    titles, text = split_front_matter(text)
    return [*titles, *_body_prose(text)]


def _body_prose(text: str) -> list[str]:
    text = _ATTRIBUTES.sub("", _FENCE.sub("\n\n", without_templates(_IMPORT.sub("\n", f"\n{text}"))))
    # An indented body is code, but not below the item of a list.
    text = _INDENTING.sub(lambda note: f"\n\n{note[1]}-   {note[2] or ''}<br>\n", text)
    return fragment_prose(pyromark.html(text, options=_OPTIONS, broken_link_callback=_target))


def mdx_prose(text: str) -> list[str]:
    """In MDX, what is indented is not code."""
    titles, text = split_front_matter(text)
    return [*titles, *_body_prose(_INDENT.sub("", text))]


def _target(link: BrokenLink) -> tuple[str, str] | None:
    """`[text][name]` is a link even if another file defines the name."""
    return ("", "") if link["link_type"] in ("Reference", "Collapsed") else None
