"""Reading a benchmark file of any of the three tasks."""

import re
from collections import Counter
from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.eval.benchmark import Benchmark
from embedtool.io.progress import log
from embedtool.io.spelling import folded
from embedtool.io.tables import Row, column_name, content_lines, split_rows, without_index, without_titles

_NUMBER = re.compile(r"[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]{1,2})?", re.IGNORECASE)
_POS_SUFFIX = re.compile(r"(?<=.)-[nvjar]$")
_SCORE_NAMES = re.compile(r"(human|gold|mean|average|avg|score|similarity|sim|relatedness|rating|simlex999)+")
_CLASS_NAMES = {"category", "class", "label", "group", "cluster", "type", "section", "relation"}
_WORD_NAMES = re.compile(r"(word|item|term|concept|noun|w)?[0-9a-d]?|target|answer|expected")

Lines = list[tuple[int, str]]


def read_benchmark(
    path: Path, name: str, task: str | None = None, encoding: str = "utf-8", score_column: str | None = None
) -> Benchmark:
    lines = content_lines(path, encoding)
    task = task or _guess_task(path, lines)
    if task == "similarity":
        rows = split_rows(path, lines, 3)
        if _scores_lead(rows):
            rows, score_column = [Row(line, cells[1:] + cells[:1]) for line, cells in rows], None
        return _read_similarity(path, name, rows, score_column)
    if task == "categorization":
        return _read_categories(path, name, without_titles(without_index(split_rows(path, lines, 2), 2)))
    return _read_analogies(path, name, lines)


def _guess_task(path: Path, lines: Lines) -> str:
    if any(line.lstrip('"').startswith(": ") for _, line in lines):
        return "analogy"
    rows = without_index(split_rows(path, lines, 2), 2)
    triples = split_rows(path, lines, 3)
    rated = sum(any(map(_is_number, row.cells[2:])) for row in triples)
    [(width, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    if 2 * rated >= len(rows) or _scores_lead(triples):
        return "similarity"
    if width == 3 and any(column_name(cell) in _CLASS_NAMES for cell in without_titles(rows)[0].cells):
        return "categorization"
    if width in (2, 4, 5):
        return "categorization" if width == 2 else "analogy"
    raise EmbedtoolError(
        f"{path}: cannot tell the task from rows such as {quoted(lines[-1][1])}. A row holds two words and a "
        "score, a class and a word, or the four words of an analogy. Correct the file, or give --task."
    )


def _scores_lead(rows: list[Row]) -> bool:
    """Whether rows are a score and two words. Whole numbers there are an index, unless a header says not."""
    firsts = [cells[0] for _, cells in rows if len(cells) == 3 and not any(map(_is_number, cells[1:]))]
    numbers = list(filter(_is_number, firsts))
    is_named = any(_SCORE_NAMES.fullmatch(column_name(cell)) for cell in firsts[:1])
    return 2 * len(numbers) >= len(rows) and (is_named or not all(map(str.isdecimal, numbers)))


def _read_similarity(path: Path, name: str, rows: list[Row], score_column: str | None) -> Benchmark:
    first = next((i for i, row in enumerate(rows) if any(map(_NUMBER.fullmatch, row.cells[2:]))), None)
    if first is None:
        raise line_error(path, rows[-1].line, "expected two words and a score, and no row has them.")
    named = [
        i for i in range(first) if any(_SCORE_NAMES.fullmatch(column_name(c)) for c in rows[i].cells[2:])
    ]
    first = named[-1] + 1 if named else first  # what follows a header is data, even with a bad score
    header, data = rows[first - 1] if first else Row(0, []), rows[first:]
    width = max(len(row.cells) for row in data)
    table = [row.cells + [""] * (width - len(row.cells)) for row in data]
    columns = list(zip(*table, strict=True))
    numeric = [i for i, cells in enumerate(columns) if 2 * sum(map(_is_number, cells)) > len(data)]
    words = [i for i in range(width) if i not in numeric and any(columns[i])][:2]
    if len(words) < 2:
        raise line_error(path, data[0].line, "expected two words and a score.")
    if len(header.cells) > words[1] and not column_name(header.cells[-1]).strip("na"):
        data, table = [header, *data], [header.cells + [""] * width, *table]  # a first pair with no score
    score = _score_column(path, [i for i in numeric if i > words[1]], header.cells, score_column)
    for row, cells in zip(data, table, strict=True):
        if not (cells[words[0]] and cells[words[1]] and _is_number(cells[score])):
            found = quoted(" | ".join(row.cells))
            raise line_error(
                path, row.line, f"expected two words and a score, but found {found}. Correct it."
            )
    pairs = [(cells[words[0]], cells[words[1]]) for cells in table]
    if all(_POS_SUFFIX.search(word) for pair in pairs for word in pair):
        pairs = [(first_word[:-2], second_word[:-2]) for first_word, second_word in pairs]
    ratings = [float(cells[score].replace(",", ".").replace("−", "-")) for cells in table]
    return Benchmark(name, "similarity", pairs, ratings=ratings)


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _score_column(path: Path, candidates: list[int], header: list[str], wanted: str | None) -> int:
    names = {i: header[i] if i < len(header) else "" for i in candidates}
    if wanted:
        matches = [
            i for i in candidates if wanted == str(i + 1) or column_name(wanted) == column_name(names[i])
        ]
    elif len(candidates) == 1:
        matches = candidates
    else:
        matches = [i for i in candidates if _SCORE_NAMES.fullmatch(column_name(names[i]))]
        matches = matches if all(names.values()) else []  # 9,5 in a comma-separated file has no second name
    if len(matches) == 1:
        return matches[0]
    listed = (
        ", ".join(f"{i + 1} {quoted(name)}" if name else str(i + 1) for i, name in names.items()) or "none"
    )
    problem = f"there is no score column {wanted!r}" if wanted else "the score column is ambiguous"
    raise EmbedtoolError(
        f"{path}: {problem}. Give its name or number with --score-column (columns of numbers: {listed}). "
        "Decimal commas need a separator other than the comma."
    )


def _read_categories(path: Path, name: str, rows: list[Row]) -> Benchmark:
    names = [column_name(cell) for cell in rows[0].cells]
    class_columns = [i for i, cell in enumerate(names) if cell in _CLASS_NAMES]
    word_columns = [i for i, cell in enumerate(names) if cell and _WORD_NAMES.fullmatch(cell)]
    if class_columns and word_columns:
        class_column, word_column, rows = class_columns[0], word_columns[0], rows[1:]
    else:
        class_column = _class_column(path, rows)
        word_column = 1 - class_column
        sizes = Counter(row.cells[class_column] for row in rows if len(row.cells) > 1)
        if [group for group, size in sizes.items() if size == 1] == [rows[0].cells[class_column]]:
            log.warning(f"{path}, line {rows[0].line}: taken for a header, since no other row has its class.")
            rows = rows[1:]
    items, groups = [], []
    spellings: dict[str, str] = {}
    for row in rows:
        cells = row.cells + [""] * len(names)
        if cells[word_column] and not cells[class_column]:
            raise line_error(path, row.line, f"{quoted(cells[word_column])} has no class. Add one.")
        if cells[word_column]:
            items.append((cells[word_column],))
            groups.append(spellings.setdefault(folded(cells[class_column]), cells[class_column]))
    if len(set(groups)) < 2:
        raise EmbedtoolError(f"{path}: categorization needs words in at least two classes.")
    if len(items) < len(rows) and name == str(path):
        log.warning(f"{path}: skipped {len(rows) - len(items)} blank rows, which have no word.")
    return Benchmark(name, "categorization", items, groups)


def _class_column(path: Path, rows: list[Row]) -> int:
    """With no header to say so, the classes are the column with fewer distinct values."""
    for row in rows:
        if any(row.cells[2:]):
            raise line_error(path, row.line, "expected a class and a word. Add the header `category,word`.")
    first, second = (
        len({row.cells[i] for row in rows if len(row.cells) > 1 and row.cells[i]}) for i in (0, 1)
    )
    if first == second:
        raise EmbedtoolError(
            f"{path}: cannot tell the classes from the words. Add the header `category,word`."
        )
    return int(second < first)


def _read_analogies(path: Path, name: str, lines: Lines) -> Benchmark:
    titles = {number: line.strip(' \t,;:"') for number, line in lines if line.lstrip('" \t').startswith(":")}
    questions = [(number, line) for number, line in lines if number not in titles]
    rows = without_titles(without_index(split_rows(path, questions, 4), 4)) if questions else []
    names = [column_name(cell) for cell in rows[0].cells] if rows else []
    has_header = len(names) >= 4 and all(map(_WORD_NAMES.fullmatch, names[-4:])) and names[-4:] != [*"abcd"]
    rows = rows[1:] if has_header or (names[-4:] == [*"abcd"] and len(rows[-1].cells[-1]) > 1) else rows
    if not rows:
        raise EmbedtoolError(f"{path} holds no analogies. Each needs a line with four words: a b c answer.")
    width = 5 if not titles and 2 * sum(len(row.cells) == 5 for row in rows) > len(rows) else 4
    items, groups, section = [], [], "all"
    for number, cells in sorted([*rows, *(Row(number, []) for number in titles)]):
        section = titles.get(number, section)
        if cells and (len(cells) != width or not all(cells)):
            found = quoted(" ".join(cells))
            raise line_error(
                path, number, f"expected the four words of an analogy, but found {found}. Correct it."
            )
        if cells:
            items.append(tuple(cells[-4:]))
            groups.append(cells[0] if width == 5 else section)
    return Benchmark(name, "analogy", items, groups)


def read_semeval(name: str, paradigms: Path, rating_files: list[Path]) -> Benchmark:
    prototypes = {}
    for row in split_rows(paradigms, content_lines(paradigms, "utf-8"), 5):
        pairs = (cell.partition(":") for cell in row.cells[4:] if ":" in cell)
        prototypes[row.cells[0] + row.cells[1]] = [
            (first.strip(), second.strip()) for first, _, second in pairs
        ]
    items, groups, ratings = [], [], []
    for path in rating_files:
        for _, line in content_lines(path, "utf-8"):
            rating, pair = line.split(maxsplit=1)
            items.append(tuple(pair.strip().strip('"').split(":")))
            groups.append(path.stem.removeprefix("GoldRatings-"))
            ratings.append(float(rating))
    return Benchmark(name, "analogy", items, groups, ratings, {group: prototypes[group] for group in groups})
