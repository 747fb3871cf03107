"""Marks one file: runs it in a child, starts again past anything fatal, and judges what comes back."""

import re
import time
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from ..checks import EXERCISES, Result
from ..checks.exercise import Case
from ..checks.judging import judge
from ..checks.running import allowed_seconds
from .intake import File
from .sheets import SHEETS, Cell, Unreadable, original, read_cells, recognize, written_answer
from .workers import Stopped, Worker

STATEMENT_SECONDS, IMPORT_SECONDS, FILE_SECONDS = 5, 60, 240
PATIENCE = 3  # fatal statements, after which only definitions and imports are run
MAX_NOTES = 12


@dataclass
class Paper:
    """One student's work on one sheet. `status` is graded, unreadable or unrecognized."""

    file: File
    sheet: str = ""
    status: str = "graded"
    results: dict[str, Result] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    written: str = ""

    @property
    def score(self) -> float | None:
        if self.status != "graded":
            return None
        return round(sum(EXERCISES[name].points * result.credit for name, result in self.results.items()), 2)

    @property
    def max_score(self) -> int | None:
        return sum(EXERCISES[name].points for name in SHEETS[self.sheet]) if self.sheet else None


@lru_cache(maxsize=256)
def _cases(name: str, seed: int) -> list[Case]:
    return EXERCISES[name].cases(seed)


def mark(file: File, worker: Worker, seed: int) -> list[Paper]:
    try:
        if file.stored is None:
            raise Unreadable(file.problem)
        cells = read_cells(file.stored, file.parts[-1])
    except (Unreadable, OSError) as error:
        return [Paper(file, status="unreadable", notes=[f"{file.parts[-1]} could not be read. {error}"])]
    if not (sheets := recognize(cells)):
        return [Paper(file, status="unrecognized", notes=[f"{file.parts[-1]} has no exercise from any sheet."])]

    names = [name for sheet in sheets for name in SHEETS[sheet]]
    results, notes = _run([(True, "\n".join(original(sheet).imports for sheet in sheets)), *cells], names, worker, seed)
    missing = "No function or class named {} was found. If you renamed it, change the name back."
    return [
        Paper(
            file, sheet, "graded",
            {name: results.get(name, Result("not attempted", missing.format(name))) for name in SHEETS[sheet]},
            list(notes), written_answer(cells, sheets),
        )
        for sheet in sheets
    ]  # fmt: skip


def better(old: Result | None, new: Result) -> Result:
    """The one with more credit. Between equals, the first that was a real attempt."""
    if old is None or (new.credit, new.status != "not attempted") > (old.credit, old.status != "not attempted"):
        return new
    return old


def _run(cells: list[Cell], names: list[str], worker: Worker, seed: int) -> tuple[dict[str, Result], list[str]]:
    results: dict[str, Result] = {}
    notes: dict[str, None] = {}
    skip: list[Any] = []
    fatal, end = 0, time.monotonic() + FILE_SECONDS
    engine = any(
        re.search(r"\b(simulate|mars|Burn|solar_system\(\s*[^)\s]|orbitlab import \*)", text)
        for code, text in cells
        if code
    )

    def keep(name: Any, result: Result) -> None:
        if name in names:
            results[name] = better(results.get(name), result)

    while time.monotonic() < end and len(skip) < 200:
        job = {"cells": cells, "names": names, "skip": skip, "definitions_only": fatal >= PATIENCE}
        job["cases"] = {name: _cases(name, seed) for name in names}
        doing: dict[str, Any] = {}
        with worker.run(job, engine) as channel:
            try:
                deadline = time.monotonic() + IMPORT_SECONDS
                while "done" not in (message := channel.receive(min(deadline, end))):
                    if "start" in message:
                        doing, allowed = message, IMPORT_SECONDS if message.get("slow") else STATEMENT_SECONDS
                        deadline = time.monotonic() + allowed
                    elif message.get("trying") in names:
                        doing = message
                        deadline = time.monotonic() + allowed_seconds(EXERCISES[message["trying"]]) + 3
                    elif "seen" in message and "trying" in doing:
                        name = doing["trying"]
                        skip.append([name, doing.get("version")])
                        if results.get(name, Result("wrong", "")).credit < 1:
                            keep(name, _judged(name, seed, message["seen"]))
                        doing, deadline = {}, time.monotonic() + STATEMENT_SECONDS
                    elif "broken" in message:
                        keep(
                            message["broken"],
                            Result("error", "Python could not read it.", example=str(message.get("text"))[:500]),
                        )
                    elif "note" in message and len(notes) < MAX_NOTES:
                        notes[str(message["note"])[:300]] = None
                return results, list(notes)
            except Stopped as stop:
                if "trying" in doing:
                    skip.append([doing["trying"], doing.get("version")])
                    keep(doing["trying"], Result("error", f"It {stop}, and was stopped."))
                elif "start" in doing:
                    skip.append(doing["start"])
                    fatal += 1
                    where = f"Cell {doing.get('cell')}, line {doing.get('line')}"[:40]
                    notes[f"{where} {stop}. The sheet was run again without it."] = None
                else:
                    skip.append(None)
                    if (fatal := fatal + 1) > PATIENCE:
                        break
    for name in names:
        keep(name, Result("error", "The notebook could not be run as far as this answer."))
    return results, [*notes, "The notebook could not be run to its end. Please look at it by hand."]


def _judged(name: str, seed: int, seen: Any) -> Result:
    cases = _cases(name, seed)
    try:
        if len(seen) == len(cases) or seen[-1]["error"] == "TimeUp":
            result = judge(EXERCISES[name], cases, seen)
            result.advice, result.example = result.advice[:1000], result.example[:3000]
            return result
    except Exception:  # the child may have sent anything at all
        pass
    return Result("error", "Its results could not be understood.")
