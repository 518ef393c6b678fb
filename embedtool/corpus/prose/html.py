"""The prose of HTML. Markdown is read through it too."""

import re
from collections import Counter
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from embedtool.compute.resources import MAX_UNCLOSED
from embedtool.corpus.prose.templates import split_front_matter, without_templates
from embedtool.errors import EmbedtoolError

_BREAK = "\x1e"  # between paragraphs, while line ends are still white space
_UNSEEN = (
    "script, style, noscript, template, iframe, noembed, noframes, object, svg, math, pre, textarea, select, "
    "button, rt, [hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none'], "
    ".math, .katex, .mermaid, .headerlink, .footnote-reference, .footnote-definition-label, .sr-only"
)
_NAVIGATION = (
    "nav, footer, [role=navigation], [role=search], [role=contentinfo], .toc, #toc, .toctree-wrapper, "
    ".breadcrumb, .breadcrumbs, .pagination, .navheader, .navfooter"
)
_AROUND = (  # the content of a page that does not mark that as its main part
    ":is(aside, header):not(article *), [role=banner], [role=complementary], .nav, #nav, .navbar, #navbar, "
    ".navigation, #navigation, .menu, #menu, .sidebar, #sidebar, .footer, #footer"
)
_BLOCKS = (
    "p, div, h1, h2, h3, h4, h5, h6, li, dt, dd, td, th, caption, blockquote, section, article, aside, "
    "header, figcaption, summary, details, address, center, legend, hr, ul, ol, dl, table"
)
_JUMPS = (
    ":is(p, li, td) > a[href^='#']:only-child"  # within the page. With no text beside it, it is navigation
)
_LISTS = "ul, ol, table"
_FEWEST_LINKS, _LINKED_SHARE = 10, 0.8  # of a list or a table that is an index
_TAG_NAME = re.compile(r"<(/?[a-z][a-z0-9-]*)", re.IGNORECASE)
_SELF_CLOSING = re.compile("area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|path|source|t[dhr]|wbr")


def is_too_deep(html: str) -> bool:
    if html.count("<") <= MAX_UNCLOSED:
        return False
    tags = _TAG_NAME.findall(html.lower())
    counts = Counter(tags)
    names = [name for name in counts if not (name[0] == "/" or _SELF_CLOSING.fullmatch(name))]
    steps = dict.fromkeys(counts, 0) | dict.fromkeys(names, 1) | {f"/{name}": -1 for name in names}
    unclosed = sum(max(counts[name] - counts[f"/{name}"], 0) for name in names)
    return max(unclosed, max(accumulate(map(steps.__getitem__, tags)), default=0)) > MAX_UNCLOSED


def _parsed(html: str) -> LexborHTMLParser:
    if is_too_deep(html):
        raise EmbedtoolError(f"over {MAX_UNCLOSED:,} tags are open at once. Mend it, or --exclude it.")
    return LexborHTMLParser(html)


def fragment_prose(html: str) -> list[str]:
    """The paragraphs of HTML that is all content."""
    body = _parsed(html).body
    return _paragraphs(_without(body, f"{_UNSEEN}, nav")) if body else []


def page_prose(html: str) -> list[str]:
    """The title and the paragraphs of a whole page, less what leads to other pages."""
    if html.lstrip().startswith(("---", "+++", "{%", "{{")):  # the source of a page
        titles, body = split_front_matter(html)
        return [*titles, *_page_prose(without_templates(body))]
    return _page_prose(html)


def _page_prose(html: str) -> list[str]:
    page = _parsed(html)
    if not page.body:
        return []
    title, mains = page.css_first("head > title"), page.css("main, [role=main]")
    root = mains[0] if mains else page.body
    for node in reversed(root.css(_NAVIGATION if mains else f"{_NAVIGATION}, {_AROUND}")):
        if node.mem_id != root.mem_id and not node.css_first("h1, article"):
            node.decompose()
    _drop_indexes(_without(root, _UNSEEN))
    name, heading = (" ".join(each.text().split()) if each else "" for each in (title, root.css_first("h1")))
    is_heading = heading and heading in name  # to which the title only adds the site's name
    return _paragraphs(root) if is_heading else [name, *_paragraphs(root)]


def _without(root: LexborNode, selector: str) -> LexborNode:
    for node in reversed(root.css(selector)):
        if node.mem_id != root.mem_id:  # `!=` would compare their HTML
            node.replace_with(_BREAK if node.tag == "pre" else "")
    return root


def _drop_indexes(root: LexborNode) -> None:
    def letters(node: LexborNode) -> int:
        return len("".join(node.text().split()))

    nodes, place = root.css(_LISTS), 0
    while place < len(nodes):
        node = nodes[place]
        place += len(node.css(_LISTS))  # itself, and those inside it
        links = node.css("a[href]")
        if len(links) >= _FEWEST_LINKS and sum(map(letters, links)) > _LINKED_SHARE * letters(node):
            node.decompose()


def _paragraphs(root: LexborNode) -> list[str]:
    for link in root.css(_JUMPS):
        if link.parent and link.parent.text(deep=False).strip() == "":
            link.decompose()
    for node in root.css("br, img"):
        node.insert_after(" ")
    for node in root.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    return root.text().split(_BREAK)
