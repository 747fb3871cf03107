"""marks.csv: the instructor's points for written answers, overrides and comments. Their cells are never changed."""

from dataclasses import dataclass
from pathlib import Path

from .. import guards
from ..files import write_whole
from ..tables import Table, as_cell, as_csv, at_line, from_cell, naming, number_reader, read_text
from .marking import Paper
from .sheets import SHEETS, original

COLUMNS = ["student", "sheet", "written", "override", "comment", "answer", "lms_id"]


@dataclass(frozen=True)
class Mark:
    written: float | None = None
    override: float | None = None  # replaces the whole total
    comment: str = ""

    def total(self, paper: Paper) -> float | None:
        if self.override is not None or paper.score is None:
            return self.override
        return round(paper.score + (self.written or 0), 2)


class Marks:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.marks: dict[tuple[str, str], Mark] = {}
        self.rows: dict[tuple[str, str], list[str]] = {}
        with naming(path):
            text = read_text(path) if path.exists() else ",".join(COLUMNS)
            self.table = Table.of(text, lambda header: set(COLUMNS[:4]) <= set(header), ", ".join(COLUMNS))
            records = list(self.table.records())
            number = number_reader([row[column] for _, row, _ in records for column in ("written", "override")])
            for line, row, cells in records:
                key = from_cell(row.get("lms_id", "")) or from_cell(row["student"]), from_cell(row["sheet"])
                with at_line(line):
                    if key in self.marks:
                        raise ValueError(f"{row['student']} has a second row for this sheet. Keep one.")
                    written, override = (
                        guards.not_negative(number(row[column], column), column) if row[column] else None
                        for column in ("written", "override")
                    )
                    if written and key[1] in SHEETS and written > (most := original(key[1]).written_points):
                        raise ValueError(
                            f"written is {written:g}, and the most is {most:g}. For a bonus, use override."
                        )
                self.marks[key], self.rows[key] = Mark(written, override, row.get("comment", "")), cells

    @staticmethod
    def _key(paper: Paper) -> tuple[str, str]:
        return paper.file.lms_id or paper.file.student, paper.sheet

    def of(self, paper: Paper) -> Mark:
        return self.marks.get(self._key(paper)) or self.marks.get((paper.file.student, paper.sheet), Mark())

    def save(self, papers: list[Paper]) -> None:
        """Add a row for each new paper, and refresh the students' answers."""
        header = self.table.header
        for paper in papers:
            row = self.rows.get(self._key(paper)) or self.rows.get((paper.file.student, paper.sheet))
            if row is None:
                given = {
                    "student": as_cell(paper.file.student),
                    "sheet": paper.sheet,
                    "lms_id": as_cell(paper.file.lms_id),
                }
                self.table.rows.append(row := [given.get(column, "") for column in header])
            if "answer" in header:
                row[header.index("answer")] = as_cell(paper.written)
        # What a spreadsheet saves has lost its guarding quotes, so they are put back.
        for row in self.rows.values():
            row[header.index("student")] = as_cell(from_cell(row[header.index("student")].strip()))
        write_whole(self.path, as_csv(self.table.rows, self.table.delimiter))
