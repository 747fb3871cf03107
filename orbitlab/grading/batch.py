"""`orbitlab grade` and `orbitlab check`."""

import json
import os
import queue
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count, groupby
from pathlib import Path

from ..checks import EXERCISES
from ..files import write_whole
from ..progress import Progress
from . import isolation, reports
from .gradebook import Gradebook
from .intake import File, collect
from .marking import Paper, better, mark
from .marks import Marks
from .workers import Worker

FORMAT = 1
NO_ISOLATION = """Nothing was graded, because students' code cannot be isolated here: {}. You can:
  - grade on a current Linux, which may be a virtual machine or WSL 2;
  - use `orbitlab gradescope`, and let Gradescope run it; or
  - add --no-isolation, which lets submissions read and change your files and use the network."""


def seed_of(files: list[File]) -> int:
    """The same for the same files, and impossible for any one student to know in advance."""
    digests = []
    for file in files:
        if file.stored:
            with open(file.stored, "rb") as stream:
                digests.append(file_digest(stream, "sha256").digest())
    return 1 + int.from_bytes(sha256(b"".join(sorted(digests))).digest()[:4])


def mark_all(files: list[File], seed: int, isolated: bool) -> list[Paper]:
    """One paper for each student and sheet, in order."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = [Worker(isolated) for _ in range(min(cores, len(files)))]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def one(file: File) -> list[Paper]:
        worker = idle.get()
        try:
            return mark(file, worker, seed)
        finally:
            idle.put(worker)

    papers: list[Paper] = []
    pool = ThreadPoolExecutor(len(workers))
    try:
        with Progress("Grading") as progress:
            for done, found in enumerate(pool.map(one, files), 1):
                papers += found
                progress.update(done / len(files))
    finally:
        pool.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()
    papers.sort(key=lambda paper: (paper.file.student.casefold(), paper.file.student, paper.sheet))
    return [paper for _, own in groupby(papers, lambda paper: paper.file.student) for paper in _combined(list(own))]


def _combined(papers: list[Paper]) -> Iterator[Paper]:
    """One student's files as one paper a sheet. Extra files beside real work are only mentioned."""
    graded = [paper for paper in papers if paper.sheet]
    extras = [p for p in papers if graded and not p.sheet and (p.status == "unrecognized" or not _looks_like_work(p))]
    for _, group in groupby(
        (paper for paper in papers if not any(paper is e for e in extras)), lambda paper: paper.sheet
    ):
        best, *others = sorted(group, key=lambda paper: -(paper.score or 0))
        for other in others:
            best.results = {name: better(result, other.results[name]) for name, result in best.results.items()}
            best.notes += [note for note in other.notes if note not in best.notes]
            if other.written not in best.written:
                best.written = f"{best.written}\n\n{other.written}".strip()
        if others and best.sheet:
            best.notes.append(f"There are {len(others) + 1} attempts. The best answer to each exercise counts.")
        if extras and best.sheet:
            best.notes.append(f"Also handed in, and not graded: {', '.join(p.file.parts[-1] for p in extras[:5])}.")
        yield best


def _looks_like_work(paper: Paper) -> bool:
    return paper.file.parts[-1].lower().endswith((".ipynb", ".py", ".zip"))


@contextmanager
def unpacked(source: Path, skip: Path | None = None) -> Iterator[list[File]]:
    with tempfile.TemporaryDirectory(prefix="orbitlab-") as work:
        yield collect(source, Path(work), skip)


def grade(
    source: Path, out: Path, gradebook: Path | None = None, column: str | None = None,
    seed: int | None = None, isolated: bool = True,
) -> None:  # fmt: skip
    if isolated and (reason := isolation.unavailable()):
        raise ValueError(NO_ISOLATION.format(reason))
    if source.resolve().is_relative_to(out.resolve()) and source.is_dir():
        raise ValueError("The results cannot go in the submissions' own folder, or above it. Choose another --out.")
    # The instructor's own files are read first, so that a slip in one costs no waiting.
    book = Gradebook(gradebook, column) if gradebook else None
    Marks(out / "marks.csv")
    record = json.loads((out / "run.json").read_bytes()) if (out / "run.json").exists() else {}
    with unpacked(source, skip=out) as files:
        seed = seed if seed is not None else record.get("seed", 0) or seed_of(files)
        papers = mark_all(files, seed, isolated)

    (out / "feedback").mkdir(parents=True, exist_ok=True)
    marks = Marks(out / "marks.csv")  # again, in case it was edited meanwhile
    remarks = _set_aside_edits(out, record.get("written", {}))
    marks.save(papers)
    reports.write_tables(out, papers, marks)
    written = {name: sha256((out / name).read_bytes()).hexdigest() for name in ("grades.csv", "scores.csv")}
    write_whole(out / "run.json", json.dumps({"format": FORMAT, "seed": seed, "written": written}).encode())
    for _, own in groupby(papers, lambda paper: paper.file.student):
        reports.write_feedback(out, list(own), marks)
    if book:
        target = out / "gradebook.csv"
        remarks += book.fill(
            papers, marks, target.with_stem("gradebook-filled") if target.resolve() == book.path.resolve() else target
        )

    students, worries = len({paper.file.student for paper in papers}), sum(bool(reports.worry(p)) for p in papers)
    summary = f"Students: {students:,}. Rows: {len(papers):,}. Needing a look: {worries:,}. The seed is {seed}."
    reports.write_report(out, papers, marks, [summary, *remarks])
    print(*map(_printable, [summary, *remarks]), f"Open {out / 'report.html'}", sep="\n")


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


def _set_aside_edits(out: Path, written: dict[str, str]) -> list[str]:
    """Keep any table that has been changed since it was written."""
    remarks = []
    for path in (out / "grades.csv", out / "scores.csv"):
        if path.exists() and sha256(path.read_bytes()).hexdigest() != written.get(path.name):
            kept = next(p for k in count(1) if not (p := path.with_stem(f"{path.stem}-edited-{k}")).exists())
            path.rename(kept)
            remarks.append(f"{path.name} had been edited, and is kept as {kept.name}. Only marks.csv is read back.")
    return remarks


def check_own(path: Path) -> None:
    with unpacked(path) as files:
        papers = mark_all(files, seed_of(files), isolated=not isolation.unavailable())
    for paper in papers:
        lines = [f"{paper.sheet}: {paper.score:g} of {paper.max_score} on the checked exercises"] if paper.sheet else []
        lines += paper.notes
        for name, result in paper.results.items():
            points = EXERCISES[name].points
            message = result.message.replace("\n", "\n    ")
            lines.append(f"\n{name}: {round(points * result.credit, 2):g} of {points}\n    {message}")
        lines += ["\nNo written answer was found."] * bool(paper.sheet and not paper.written)
        print(_printable("\n".join(lines)))
    if not any(paper.sheet for paper in papers):
        raise ValueError("Nothing could be graded.")
