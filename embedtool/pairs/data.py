"""The two kinds of data that the ranker takes, read and scored alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from embedtool.annotations.clauses import clause_format, read_clauses
from embedtool.annotations.document import Document
from embedtool.annotations.inputs import has_columns
from embedtool.annotations.labelled import brat_files, read_labelled
from embedtool.annotations.labels import PLAIN
from embedtool.annotations.segmented import Segmented
from embedtool.errors import EmbedtoolError
from embedtool.io.files import Paths, find_files, format_suffix, name_files
from embedtool.io.rows import Row
from embedtool.io.spelling import plain
from embedtool.io.tables import content_lines, is_number, read_table, split_header
from embedtool.pairs.arguments import check_targets
from embedtool.settings.tasks import TagFileSettings


@dataclass(frozen=True)
class PairData:
    """Documents of clauses, or else essays."""

    name: str
    clauses: Sequence[Segmented] = ()
    essays: Sequence[Document] = ()
    layout: str = ""  # how it was read, for a message

    @property
    def task(self) -> str:
        return "links" if self.essays else "emotion-cause"

    def __len__(self) -> int:
        return len(self.clauses) + len(self.essays)

    def subset(self, places: Sequence[int]) -> Self:
        if self.essays:
            return replace(self, essays=[self.essays[place] for place in places])
        return replace(self, clauses=[self.clauses[place] for place in places])

    def texts(self) -> list[list[str]]:
        """The tokens of each document."""
        joined = [[token for tokens in each.segments for token in tokens] for each in self.clauses]
        return joined + [essay.tokens for essay in self.essays]

    def check_task(self, task: str, of: Any) -> None:
        if self.task != task:
            raise EmbedtoolError(
                f"{self.name} is data for the {self.task} task, but {of} is for the {task} task. "
                "Give two of one kind."
            )


def read_pair_data(paths: Paths, settings: TagFileSettings) -> PairData:
    files = find_files(paths)
    is_ecpe = format_suffix(files[0]) not in (".dat", ".abs") and clause_format(files[0], settings.encoding)
    if not brat_files(paths) and (is_ecpe or not has_columns(files[0], (), settings)):
        clauses = [document for path in files for document in read_clauses(path, settings.encoding)]
        return PairData(name_files(files), clauses, layout="JSON Lines" if is_ecpe == "jsonl" else "ECPE")
    data = read_labelled(paths, settings)
    if data.scheme == PLAIN:
        raise EmbedtoolError(f"{data.name} marks no components. Labels must be like B-Premise:-1:Support.")
    check_targets(data.name, data.documents)
    return PairData(data.name, essays=data.documents, layout=data.layout)


def read_sentiment_words(path: str | None, encoding: str) -> list[str]:
    """The first cell that is no number on each line of a file, which may have a title and a heading."""
    if path is None:
        return []
    lines = content_lines(Path(path), encoding)
    if 2 * sum(not set(line).isdisjoint("\t,;") for _, line in lines) >= len(lines):
        rows = read_table(Path(path), lines, 2, "word").rows
    else:
        rows = [Row(number, [line.strip(' \t,;"')]) for number, line in lines if not line.startswith(";")]
        rows = split_header(rows, "word").rows
    words = ([cell for cell in row.cells if cell.strip("-`") and not is_number(cell)] for row in rows)
    if not (entries := [cells[0] for cells in words if cells]):
        raise EmbedtoolError(f"{path} holds no words. A sentiment lexicon has a word on each line.")
    return sorted({" ".join(plain(entry.lower()).split()) for entry in entries})
