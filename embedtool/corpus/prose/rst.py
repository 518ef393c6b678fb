"""The prose of reStructuredText, also with Sphinx's directives and roles."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner

from embedtool.compute.resources import MAX_UNBROKEN

_UNREAD = (
    *(nodes.literal_block, nodes.doctest_block, nodes.math, nodes.math_block, nodes.raw, nodes.comment),
    *(nodes.substitution_definition, nodes.substitution_reference, nodes.image, nodes.label),
    *(nodes.footnote_reference, nodes.citation_reference, nodes.field_name, nodes.system_message),
)
_HEADERS = re.compile(r"([A-Z][\w-]*): .*\n(?:[ \t]+\S.*\n)*[A-Z][\w-]*:\s")  # as in a PEP
_DIRECTIVE = re.compile(r"\.\. +([\w:.+-]+?) ?::(?: +(.*))?\n((?:[ \t]+:\S.*\n|[ \t]+\S.*\n)*)")
_OPTION = re.compile(r"^[ \t]+:[^:\n]+:(?: .*)?\n", re.MULTILINE)
_WITHOUT_PROSE = re.compile(
    r"code|include|toc|test|highlight|ipython|jupyter|raw|math|index|graph|mermaid|uml|plot|production|auto"
    r"|module|image|author|meta|console|prompt|table"
)
_ROLE = re.compile(r"(?::[\w:.+-]+:)?`+([^`]*)`+(?::[\w:.+-]+:|_+)?")
_STRETCH = re.compile(r".{1,2000}(?:\Z|\.\s)|.{1,2000}", re.DOTALL)
_DEEPEST = 8  # unknown directives inside one another


@cache
def _settings() -> Any:
    """No other file is read, and no mistake stops the parser or is printed."""
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    settings.syntax_highlight, settings.line_length_limit = "none", MAX_UNBROKEN
    return settings


def _inliner() -> Any:
    """docutils takes time in the square of a paragraph's length, so it gets a long one in stretches."""
    inliner: Any = Inliner()  # a subclass would lose its patterns
    whole = inliner.parse

    def parse(text: str, *place: object) -> tuple[list[nodes.Node], list[nodes.Node]]:
        return [node for stretch in _STRETCH.findall(text) for node in whole(stretch, *place)[0]], []

    inliner.parse = parse
    return inliner


def rst_prose(text: str, depth: int = 0) -> list[str]:
    document = utils.new_document("", _settings())
    Parser(rfc2822=bool(_HEADERS.match(text)), inliner=_inliner()).parse(text, document)
    return list(_paragraphs(document, depth))


def _paragraphs(parent: nodes.Element, depth: int) -> Iterator[str]:
    for node in parent.children:
        if isinstance(node, nodes.system_message):
            for source in node.findall(nodes.literal_block):
                yield from _unknown_directive(source.astext(), depth)
        elif isinstance(node, nodes.field_list) and isinstance(parent, nodes.document):  # front matter
            fields = (each.children for each in node.findall(nodes.field))
            yield from (_text(body) for name, body in fields if name.astext().lower() == "title")
        elif isinstance(node, nodes.TextElement):
            yield _text(node)
        elif isinstance(node, nodes.Element) and not isinstance(node, _UNREAD):
            yield from _paragraphs(node, depth)


def _unknown_directive(source: str, depth: int) -> list[str]:
    """Most hold prose, as `seealso` and `function` do. Their argument is mostly a name or a target."""
    found = _DIRECTIVE.match(source := f"{source}\n")
    if not found or _WITHOUT_PROSE.search(found[1]) or depth == _DEEPEST:
        return []
    body = textwrap.dedent(_OPTION.sub("", found[3]) + source[found.end() :])
    return rst_prose(f"{found[2] or ''}\n\n{body}", depth + 1)


def _text(node: nodes.Node) -> str:
    if isinstance(node, _UNREAD):
        return ""
    if isinstance(node, nodes.problematic):  # an unknown role, such as :ref:`text <target>`
        found = _ROLE.fullmatch(node.astext())
        return found[1].partition("<")[0].strip().lstrip("~!") if found else ""
    return node.astext() if isinstance(node, nodes.Text) else "".join(map(_text, node.children))
