"""Fills in a copy of a Canvas or Moodle gradebook export, changing nothing but the grades."""

import re
import unicodedata
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..files import write_whole
from ..tables import Table, as_csv, naming, number_reader, read_text
from .marking import Paper
from .marks import Marks
from .sheets import original


def _folded(name: str) -> str:
    """A name with no case, accents or punctuation, and with its words in order."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return " ".join(sorted(re.findall(r"[^\W_]+", plain)))


@dataclass
class Entry:
    row: list[str]
    name: str
    lms_id: str
    aliases: set[str]
    most: float | None


class Gradebook:
    def __init__(self, path: Path, title: str | None) -> None:
        self.path = path
        with naming(path):
            self.table = Table.of(
                read_text(path), lambda header: len(header) >= 4, "those that the LMS exported", trim=False
            )
            header, rows = self.table.header, [row for _, _, row in self.table.records()]
            self.entries = self._canvas(rows, title) if header[1] == "id" else self._moodle(rows)

    def _canvas(self, rows: list[list[str]], title: str | None) -> list[Entry]:
        titles = self.table.rows[self.table.top]
        first = self.table.header.index("section") + 1 if "section" in self.table.header else 2
        points = next((row for row in rows if not row[1].strip() and re.search(r"\d", "".join(row))), None)
        # Totals that Canvas works out for itself have no assignment number.
        columns = [k for k in range(first, len(titles)) if re.search(r"\(\d+\)\s*$", titles[k])]
        columns = columns or list(range(first, len(titles)))
        chosen = [k for k in columns if titles[k].strip() == title]
        chosen = chosen or [k for k in columns if not title or title.casefold() in titles[k].casefold()]
        if len(chosen) != 1:
            names = "; ".join(titles[k] for k in chosen or columns)
            raise ValueError(f"say which assignment to fill in, with --column and one of these: {names}")
        self.column = chosen[0]
        most = self._most(points[self.column]) if points else None
        return [
            Entry(
                row,
                row[0],
                row[1].strip(),
                {_folded(cell.split("@")[0]) for cell in [row[0], *row[2 : first - 1]]},
                most,
            )
            for row in rows
            if row[1].strip()
        ]

    def _moodle(self, rows: list[list[str]]) -> list[Entry]:
        header = self.table.header
        ids = [re.fullmatch(r"\D+?(\d+)", row[0].strip()) for row in rows]
        # In another language, the grade is still just before the maximum, which is one number on every row.
        steady = [k for k in range(3, len(header)) if len({row[k] for row in rows}) == 1]
        maxima = [k for k in steady if re.fullmatch(r"\d+([.,]\d+)?", rows[0][k].strip())]
        if not rows or not all(ids) or not ("grade" in header or maxima):
            raise ValueError("this is neither a Canvas gradebook export nor a Moodle grading worksheet.")
        self.column = header.index("grade") if "grade" in header else maxima[-1] - 1
        return [
            Entry(
                row,
                row[1],
                match[1],
                {_folded(cell.split("@")[0]) for cell in row[1:3]},
                self._most(row[self.column + 1]),
            )
            for row, match in zip(rows, ids, strict=True)
            if match
        ]

    def _most(self, cell: str) -> float | None:
        self.comma = "," in cell
        return number_reader([cell])(cell.strip(), "the maximum") if re.fullmatch(r"[\d.,]+", cell.strip()) else None

    comma = False  # does the file write decimals with a comma?

    def fill(self, papers: list[Paper], marks: Marks, target: Path) -> list[str]:
        """Write the copy, and return what the instructor should know."""
        students: dict[str, list[Paper]] = {}
        for paper in papers:
            students.setdefault(paper.file.student, []).append(paper)
        counts = Counter(paper.sheet for paper in papers if paper.sheet)
        # One student's stray sheet is not part of everybody's assignment.
        sheets = sorted(sheet for sheet, count in counts.items() if 2 * count >= max(counts.values()))
        checked = sum({paper.sheet: paper.max_score or 0 for paper in papers if paper.sheet in sheets}.values())
        whole = checked + sum(original(sheet).written_points for sheet in sheets)
        any_marks = any(marks.of(paper).written is not None for paper in papers)

        by_key: dict[str, list[Entry]] = {}
        for entry in self.entries:
            for key in {f"#{entry.lms_id}", *entry.aliases}:
                by_key.setdefault(key, []).append(entry)
        remarks: dict[str, None] = {}
        matched = set()
        for student, own in students.items():
            found = by_key.get(f"#{own[0].file.lms_id}" if own[0].file.lms_id else _folded(student), [])
            totals = [marks.of(paper).total(paper) for paper in own if paper.sheet in ("", *sheets)]
            if len(found) != 1 or id(found[0]) in matched:
                remarks[f"{student} could not be matched to one row of the gradebook."] = None
                continue
            matched.add(id(entry := found[0]))
            known = [total for total in totals if total is not None]
            if entry.row[self.column].strip().upper() == "EX":
                remarks[f"{student} is excused, and was left so."] = None
            elif not known or None in totals and len(known) < len(sheets):
                remarks[f"{student} was left as it was: the work needs a look."] = None
            else:
                out_of = whole if any_marks or entry.most == whole else checked
                scale = entry.most / out_of if entry.most and out_of else 1
                grade = f"{round(sum(known) * scale, 2):g}"
                entry.row[self.column] = grade.replace(".", ",") if self.comma else grade
                if scale != 1:
                    remarks[f"Totals out of {out_of:g} were scaled to the gradebook's {entry.most:g}."] = None
        absent = [f"{entry.name} has no submission." for entry in self.entries if id(entry) not in matched]
        data, source = as_csv(self.table.rows, self.table.delimiter).removeprefix(BOM_UTF8), self.path.read_bytes()
        data = data if b"\r\n" in source else data.replace(b"\r\n", b"\n")
        write_whole(target, BOM_UTF8 * source.startswith(BOM_UTF8) + data)
        return [f"The grade covers {', '.join(sheets) or 'no sheet'}.", *remarks, *absent]
