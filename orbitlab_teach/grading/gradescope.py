"""Builds a Gradescope autograder, and is what that autograder runs."""

import json
import sys
import time
import zipfile
from importlib.metadata import requires
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from _orbitlab_base.files import write_whole
from _orbitlab_base.packages import PACKAGES, ROOT

from ..checks import courses
from ..checks.courses import Course
from ..checks.result import Result
from ..course_files import FILES
from ..places import KEY, PageId
from . import isolation
from .facts import Verdict
from .one_student import grade_one_student
from .workers import Limits

MEMORY = 250_000_000  # with the grader's own, this fits the 768 MB of Gradescope's default container
SHIPPED = (".py", ".csv", ".html", ".js", ".css")  # this leaves out the built-in course, with its solutions

SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
command -v pip3 >/dev/null || { apt-get update && apt-get install -y python3-pip; }
pip3 install -qU --target .uv uv
.uv/bin/uv venv -q --python '>=3.11' .venv
.uv/bin/uv pip install -q --compile-bytecode --python .venv -r requirements.txt
.venv/bin/python warm_up.py
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${{AUTOGRADER:-/autograder}}"
cd "$root/source"
exec .venv/bin/python -m {module} {subject} "$root" {sheets}
"""


def make_zip(path: Path, course: Course, wanted: list[str]) -> None:
    sheets = list(map(course.require_sheet, wanted))
    subject, data = course.subject, BytesIO()
    run = RUN.format(module=__name__, subject=subject.address, sheets=" ".join(sheets))
    requirements = [line for line in requires(subject.distribution) or [] if "extra ==" not in line]
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("requirements.txt", "\n".join(requirements))
        archive.writestr("warm_up.py", f"import matplotlib.pyplot\n{subject.warm_up}")
        for name, text in {"setup.sh": SETUP, "run_autograder": run}.items():
            script = zipfile.ZipInfo(name)
            script.create_system, script.external_attr = 3, 0o100755 << 16
            archive.writestr(script, text)
        for file in sorted(path for package in PACKAGES for path in package.rglob("*") if path.suffix in SHIPPED):
            archive.write(file, file.relative_to(ROOT))
        assert course.path
        archive.write(course.path, KEY)  # outside the package, which students' code can read
        for name, content in course.read_files(course.key.headings).items():
            archive.writestr(f"{FILES}/{name}", content)
    write_whole(path, data.getvalue())
    print(f"Wrote {path}. Upload it to a Gradescope programming assignment.")


def _missing(sheet: PageId, course: Course) -> Verdict:
    points = course.sheets[sheet].points
    result = Result("not attempted", f"Sheet {sheet} was not among your files.")
    return Verdict(sheet, results=dict.fromkeys(points, result), points=points)


def _tests(verdict: Verdict, course: Course) -> list[dict[str, Any]]:
    """Gradescope shows a visible one at once, which would be a self-check."""
    is_exam = verdict.sheet in course.key.exams
    return [
        {
            "name": name,
            "number": f"{verdict.sheet.number}.{k}",
            "score": verdict.earned(name),
            "max_score": verdict.points[name],
            "status": "passed" if result.passed else "failed",
            "output": result.message,
            "output_format": "text",
            "visibility": "after_published" if is_exam or result.only_last_counts else "visible",
        }
        for k, (name, result) in enumerate(verdict.results.items(), 1)
    ]


def results(submission: Path, course: Course, sheets: list[str]) -> dict[str, Any]:
    start = time.monotonic()
    try:
        # The container is this student's alone, so it is isolation enough where there is no other.
        verdicts = grade_one_student(submission, course, Limits(not isolation.unavailable(), MEMORY, workers=1))
        notes = [note for verdict in verdicts for note in verdict.notes]
    except ValueError as error:
        verdicts, notes = [], [str(error)]
    found = {verdict.sheet: verdict for verdict in verdicts if verdict.sheet}
    wanted = [PageId(sheet) for sheet in sheets] or list(found)
    tests = [test for sheet in wanted for test in _tests(found.get(sheet) or _missing(sheet, course), course)]
    if not found:
        notes.append("Nothing could be graded. Please hand in your .ipynb file again.")
    return {
        "score": round(sum(test["score"] for test in tests), 2),
        "execution_time": round(time.monotonic() - start),
        "output": "\n".join(notes),
        "output_format": "text",
        "visibility": "visible",
        "tests": tests,
    }


if __name__ == "__main__":
    subject, root, sheets = resolve_name(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    (root / "results").mkdir(exist_ok=True)
    found = results(root / "submission", courses.read(root / "source" / KEY, subject), sheets)
    write_whole(root / "results" / "results.json", json.dumps(found).encode())
