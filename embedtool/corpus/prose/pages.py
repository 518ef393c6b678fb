"""Reading files that are each one marked-up document, on all cores."""

import gc
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from embedtool.compute.workers import bounded_map, process_pool
from embedtool.errors import EmbedtoolError
from embedtool.io.files import read_within

MARKDOWN, MDX, HTML, RST, SUBTITLES = "Markdown", "MDX", "HTML", "reStructuredText", "subtitles"
KINDS = {
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd", ".rmd", ".qmd"), MARKDOWN),
    ".mdx": MDX,
    **dict.fromkeys((".html", ".htm", ".xhtml"), HTML),
    **dict.fromkeys((".rst", ".rest"), RST),
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), SUBTITLES),
}
Page: TypeAlias = tuple[Path, str]  # and its kind

_JOB_BYTES = 200_000
_BYTES_A_PROCESS = 1_000_000  # that are worth its start
_ADDRESS = re.compile(r"""\b(?:https?|ftp)://[^\s<>"]*[^\s<>".,;:)]""")


def _extractor(kind: str) -> Callable[[str], list[str]]:
    """A library is imported only when a file needs it."""
    if kind == RST:
        from embedtool.corpus.prose.rst import rst_prose

        return rst_prose
    if kind == SUBTITLES:
        from embedtool.corpus.prose.subtitles import subtitle_prose

        return subtitle_prose
    from embedtool.corpus.prose import html, markdown

    return {HTML: html.page_prose, MARKDOWN: markdown.markdown_prose, MDX: markdown.mdx_prose}[kind]


def as_lines(paragraphs: Iterable[str]) -> str:
    """A line for each that has any text, less the addresses in it."""
    spaced = (" ".join((_ADDRESS.sub("", each) if "://" in each else each).split()) for each in paragraphs)
    return "\n".join(filter(None, spaced))


def prose_of(path: Path, kind: str, encoding: str) -> str:
    text = read_within(path, encoding, f"Split it, since {kind} is read whole.")
    try:
        return as_lines(_extractor(kind)(text.replace("\ufeff", "") + "\n"))
    except EmbedtoolError as error:
        raise EmbedtoolError(f"{path}: {error}") from error
    except RecursionError as error:
        raise EmbedtoolError(f"{path} is nested too deeply to be read. Mend it, or --exclude it.") from error


def _read(pages: list[Page], encoding: str) -> list[str]:
    gc.set_threshold(100_000)  # docutils otherwise spends a third of its time in the collector
    return [prose_of(*page, encoding) for page in pages]


def _jobs(pages: list[Page]) -> Iterator[list[Page]]:
    start = size = 0
    for end, (path, _) in enumerate(pages, 1):
        if (size := size + path.stat().st_size) >= _JOB_BYTES or end == len(pages):
            yield pages[start:end]
            start, size = end, 0


@contextmanager
def read_pages(pages: list[Page], encoding: str, threads: int) -> Iterator[Iterator[str]]:
    """The prose of each, in order. The libraries hold the GIL, so the work goes to processes."""
    workers = min(threads, sum(path.stat().st_size for path, _ in pages) // _BYTES_A_PROCESS, len(pages))
    if workers < 2:
        yield (prose_of(*page, encoding) for page in pages)
        return
    with process_pool(workers, "Give fewer --threads.") as pool:
        yield chain.from_iterable(
            bounded_map(pool, partial(_read, encoding=encoding), _jobs(pages), 4 * workers)
        )
