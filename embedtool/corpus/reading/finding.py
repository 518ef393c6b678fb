"""Which files a corpus consists of. A named file is always one, and a folder gives those that hold text."""

import os
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from embedtool.corpus.prose import pages
from embedtool.corpus.reading import kinds, records
from embedtool.errors import EmbedtoolError
from embedtool.io import archives, layout, rows
from embedtool.io.files import Paths, as_paths, find_files, reading, walk
from embedtool.io.vector_files import holds_vectors
from embedtool.settings.stages import TextSettings

IDS_SUFFIX = ".ids.json"  # of the file beside the vectors of texts
_TEXTS = (".txt", ".text", *pages.KINDS, *kinds.CONLLU_SUFFIXES)
_TABLES = (*rows.DELIMITED, *rows.WORKBOOKS, *rows.JSON, rows.PARQUET)
_SUFFIX = re.compile(r"\.\d?[a-z][a-z0-9_+]*~?")  # unlike the end of `open.2` or `news.en-00001-of-00100`
_CONFIGURATION = re.compile(
    r"[A-Z_-]+|\w*[a-z]file|_[a-z]+|(requirements|constraints)([_.-].*)?\.txt|(CMakeLists|robots)\.txt"
)
_LITTER = re.compile(r"(^|/)((__MACOSX|__pycache__|node_modules|site-packages|_sources|_static)/|~\$)")
_OURS, _PARSES, _OTHER = "of vectors or scores", "of parses", "of code or configuration"
_NO_TEXT, _PACKED = "without the field of the text (see --text-field)", "archives (name one to read it)"
_MOST_REASONS = 6


class Found(NamedTuple):
    files: list[Path]
    root: str  # the folder that their ids start from
    skipped: Counter[str]  # by reason
    named: frozenset[Path] = frozenset()  # those that no folder gave

    def id_of(self, path: Path) -> str:
        return os.path.relpath(path, self.root)

    @property
    def note(self) -> str:
        """The end of a sentence about it."""
        return f", and skipping {_listed(self.skipped)}" if self.skipped else ""


def _listed(skipped: Counter[str]) -> str:
    """Those with a remedy come first."""
    reasons = sorted(skipped.most_common(), key=lambda each: "(" not in each[0])
    shown = [f"{count:,} {reason}" for reason, count in reasons[:_MOST_REASONS]]
    if others := sum(count for _, count in reasons[_MOST_REASONS:]):
        shown.append(f"{others:,} others")
    return f"{skipped.total():,} file{'s' * (skipped.total() > 1)}: {', '.join(shown)}"


def find_corpus(paths: Paths, settings: TextSettings) -> Found:
    files, folders, skipped = list[Path](), list[str](), Counter[str]()
    for path in (given := as_paths(paths)) or find_files([]):
        if path.is_dir():
            files += _in_folder(path, settings, skipped)
        elif _is_ours(*find_files(path)):
            raise EmbedtoolError(f"{path} holds vectors or scores, not text. Leave it out of the corpus.")
        else:
            files.append(path)
        folders.append(os.path.abspath(path if path.is_dir() else path.parent))  # noqa: PTH100
    return Found(files, os.path.commonpath(folders), skipped, frozenset(given))


def _is_ours(path: Path) -> bool:
    return path.name.endswith(IDS_SUFFIX) or holds_vectors(path) or layout.is_page_or_scores(path)


def _in_folder(folder: Path, settings: TextSettings, skipped: Counter[str]) -> list[Path]:
    """Parses, archives and tables with no text count only if the folder has nothing else."""
    reason_of, start = _judge(folder, settings), len(folder.parts)
    found = [(path, reason_of(path, "/".join(path.parts[start:]))) for path in walk(folder)]
    reasons = Counter(reason for _, reason in found)
    if not found:
        raise EmbedtoolError(f"{folder}: the folder holds no files. Check the path.")
    for taken in ("", _PARSES, _PACKED, _NO_TEXT):
        if reasons.pop(taken, 0):
            skipped += reasons
            return [path for path, reason in found if reason == taken]
    remedy = "Check the path, or name the files to read, as in --include '*.dat'."
    raise EmbedtoolError(f"{folder} holds no text to read. It has {_listed(reasons)}. {remedy}")


def _matcher(folder: Path, globs: tuple[str, ...]) -> Callable[[str], bool]:
    """Globs are as in a .gitignore in that folder. They may also start with the folder's own path."""
    try:
        bare = [glob.removeprefix("./") for glob in globs]
        inner = [glob.removeprefix(str(folder)) for glob in bare if glob.startswith(f"{folder}/")]
        return GitIgnoreSpec.from_lines(bare + inner).match_file
    except (ValueError, re.error) as error:
        raise EmbedtoolError(f"--include and --exclude take globs, such as '*.md'. {error}") from error


def _judge(folder: Path, settings: TextSettings) -> Callable[[Path, str], str]:
    """Why a file is skipped, if it is. A glob that spells out some of its name overrules its suffix."""
    is_included, is_excluded = _matcher(folder, settings.include), _matcher(folder, settings.exclude)
    is_named = _matcher(
        folder, tuple(glob.rpartition("/")[2] for glob in settings.include if _names_files(glob))
    )
    allows_litter = any(_LITTER.search(f"{glob}/") for glob in settings.include)

    def reason_of(path: Path, name: str) -> str:
        suffix = kinds.suffix_of(path)
        if settings.exclude and is_excluded(name):
            return "by --exclude"
        if settings.include and not is_included(name):
            return f"outside --include {','.join(settings.include)}"
        if (litter := _LITTER.search(name)) and not allows_litter:
            return f"in {litter[3]}" if litter[3] else _OTHER
        if suffix in kinds.CONVERTERS:
            return f"{suffix} (convert with `{kinds.CONVERTERS[suffix]}`)"
        if kinds.is_media(suffix):
            return suffix
        if not (settings.include and is_named(path.name)) and (reason := _by_name(path, suffix)):
            return reason
        if _is_ours(path):
            return _OURS
        if suffix in _TABLES and not _has_text(path, settings):
            return _NO_TEXT
        return _PARSES if layout.is_of_parses(path) else ""

    return reason_of


def _names_files(glob: str) -> bool:
    return bool(glob.rpartition("/")[2].strip("*."))


def _by_name(path: Path, suffix: str) -> str:
    if suffix in archives.SUFFIXES:
        return _PACKED
    if _CONFIGURATION.fullmatch(path.name):
        return _OTHER
    if suffix in _TEXTS or suffix in _TABLES:
        return ""
    if _SUFFIX.fullmatch(suffix):
        return suffix
    with reading(path) as file:
        start = file.read(1000)
    return _OTHER if start.startswith(b"#!") or b"\0" in start else ""


def _has_text(path: Path, settings: TextSettings) -> bool:
    try:
        if kinds.kind_of(path, settings) in (kinds.JSON, kinds.PARQUET):
            return any(records.object_texts(path, settings))
    except EmbedtoolError as error:
        if (
            isinstance(error, records.NoTextError) or kinds.suffix_of(path) == ".json"
        ):  # which may be anything
            return False
        raise
    return True
