"""Reading a benchmark file of any of the three tasks."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from embedtool.errors import EmbedtoolError, line_error, quoted
from embedtool.eval.benchmark import Benchmark
from embedtool.io import tables
from embedtool.io.progress import log
from embedtool.io.rows import Row
from embedtool.io.spelling import folded
from embedtool.io.tables import Table, is_heading, is_number, read_table, split_rows

_POS_SUFFIX = re.compile(r"(?<=.)-[nvjar]$")

Lines = list[tuple[int, str]]


def read_benchmark(
    path: Path, name: str, task: str | None = None, encoding: str = "utf-8", score_column: str | None = None
) -> Benchmark:
    lines = tables.content_lines(path, encoding)
    task = task or _guess_task(path, lines)
    if task == "similarity":
        rows = split_rows(lines, 3)
        if _scores_lead(rows):
            rows, score_column = [Row(line, cells[1:] + cells[:1]) for line, cells in rows], None
        return _read_similarity(path, name, rows, score_column)
    if task == "categorization":
        return _read_categories(path, name, read_table(path, lines, 2, "class", "entry"))
    return _read_analogies(path, name, lines)


def _guess_task(path: Path, lines: Lines) -> str:
    if any(line.lstrip('"').startswith(": ") for _, line in lines):
        return "analogy"
    rows = tables.without_index(split_rows(lines, 2), 2)
    triples = split_rows(lines, 3)
    rated = sum(any(map(is_number, row.cells[2:])) for row in triples)
    unrated = sum(len(row.cells) > 2 and all(map(tables.is_missing, row.cells[2:])) for row in triples)
    [(width, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    if 2 * rated >= max(len(rows) - unrated, 1) or _scores_lead(triples):
        return "similarity"
    if width == 2 and 2 * sum(is_number(c[-1]) and not c[-1].isdecimal() for _, c in rows) > len(rows):
        raise line_error(path, rows[-1].line, "expected two words before the score. Add the missing column.")
    if width == 3 and read_table(path, lines, 2, "class").header:
        return "categorization"
    if width in (2, 4, 5):
        return "categorization" if width == 2 else "analogy"
    raise EmbedtoolError(
        f"{path}: cannot tell the task from rows such as {quoted(lines[-1][1])}. A row holds two words and a "
        "score, a class and a word, or the four words of an analogy. Correct the file, or give --task."
    )


def _scores_lead(rows: list[Row]) -> bool:
    """Whether rows are a score and two words. Whole numbers there are an index, unless a header says not."""
    firsts = [cells[0] for _, cells in rows if len(cells) == 3 and not any(map(is_number, cells[1:]))]
    numbers = list(filter(is_number, firsts))
    is_named = any(is_heading(cell, "score") for cell in firsts[:1])
    return 2 * len(numbers) >= len(rows) and (is_named or not all(map(str.isdecimal, numbers)))


def _read_similarity(path: Path, name: str, rows: list[Row], score_column: str | None) -> Benchmark:
    if not any(is_number(cell) for row in rows for cell in row.cells[2:]):
        raise line_error(path, rows[-1].line, "expected two words and a score, and no row has them.")
    header, data = tables.without_empty_columns(path, tables.split_rated(rows))
    width = max(len(row.cells) for row in data)
    table = [row.cells + [""] * (width - len(row.cells)) for row in data]
    columns = list(zip(*table, strict=True))
    numeric = [i for i, cells in enumerate(columns) if _are_numbers(cells)]
    words = [i for i in range(width) if i not in numeric and any(columns[i])][:2]
    if len(words) < 2:
        raise line_error(path, data[0].line, "expected two words and a score.")
    score = _score_column(path, [i for i in numeric if i > words[1]], header, score_column)
    unrated = [row.line for row, cells in zip(data, table, strict=True) if tables.is_missing(cells[score])]
    if unrated:
        log.warning(
            f"{path}: passed over {len(unrated):,} pairs with no rating, the first at line {unrated[0]}."
        )
    rated = [
        (row, cells) for row, cells in zip(data, table, strict=True) if not tables.is_missing(cells[score])
    ]
    table = [cells for _, cells in rated]
    for row, cells in rated:
        if not (cells[words[0]] and cells[words[1]] and is_number(cells[score])):
            found = quoted(" | ".join(row.cells))
            raise line_error(
                path, row.line, f"expected two words and a score, but found {found}. Correct it."
            )
    pairs = [(cells[words[0]], cells[words[1]]) for cells in table]
    if all(_POS_SUFFIX.search(word) for pair in pairs for word in pair):
        pairs = [(first_word[:-2], second_word[:-2]) for first_word, second_word in pairs]
    ratings = [tables.number(cells[score]) or 0.0 for cells in table]
    return Benchmark(name, "similarity", pairs, ratings=ratings)


def _are_numbers(cells: Sequence[str]) -> bool:
    given = [cell for cell in cells if not tables.is_missing(cell)]
    return 2 * sum(map(is_number, given)) > len(given)


def _score_column(path: Path, candidates: list[int], header: list[str], wanted: str | None) -> int:
    names = {i: header[i] if i < len(header) else "" for i in candidates}
    if wanted:
        matches = [
            i
            for i in candidates
            if wanted == str(i + 1) or tables.column_name(wanted) == tables.column_name(names[i])
        ]
    elif len(candidates) == 1:
        matches = candidates
    else:
        matches = [i for i in candidates if is_heading(names[i], "score")]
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


def _read_categories(path: Path, name: str, table: Table) -> Benchmark:
    rows = table.rows
    if table.header:
        if not (table.columns("class") and table.columns("entry")):
            raise EmbedtoolError(f"{path} has a header, but no words with classes below it. Fill them in.")
        class_column, word_column = table.columns("class")[0], table.columns("entry")[0]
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
        cells = row.cells + [""] * max(len(table.header), 2)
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
    rows = read_table(path, questions, 4).rows if questions else []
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


def read_semeval(name: str, paradigms: Path, rating_files: Sequence[Path]) -> Benchmark:
    prototypes = {}
    for row in split_rows(tables.content_lines(paradigms, "utf-8"), 5):
        pairs = (cell.partition(":") for cell in row.cells[4:] if ":" in cell)
        prototypes[row.cells[0] + row.cells[1]] = [
            (first.strip(), second.strip()) for first, _, second in pairs
        ]
    items, groups, ratings = [], [], []
    for path in rating_files:
        for _, line in tables.content_lines(path, "utf-8"):
            rating, pair = line.split(maxsplit=1)
            items.append(tuple(pair.strip().strip('"').split(":")))
            groups.append(path.stem.removeprefix("GoldRatings-"))
            ratings.append(float(rating))
    return Benchmark(name, "analogy", items, groups, ratings, {group: prototypes[group] for group in groups})
