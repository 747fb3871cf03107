"""`orbitlab build`."""

import json
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from _orbitlab_base.files import write_if_changed

from ..checks.subject import Subject
from ..course_files import FILES, put_files
from ..editions import digest, is_as_built
from ..kernels import in_parallel
from ..places import CHECKS, EXAMS, HANDOUT, KEY, SETTINGS, STUDENT_FOLDERS, PageId
from ..working_copy import is_untouched
from . import diagrams, online
from .built import top_of
from .code import is_diagram
from .handout import Handouts
from .outputs import fill_outputs
from .plan import Plan, PlannedNotebook
from .proof import prove
from .source import UNTIL
from .stored import stored_notebooks

GUIDE = "docs/instructors.md"


def build(root: Path, subject: Subject, run_all: bool = False) -> None:
    """Nothing is written until everything has been proved and has run."""
    root = top_of(root).resolve()
    plan = Plan(root, subject)
    stored = stored_notebooks(root)
    _refuse_to_lose_work(plan, stored)
    with plan.course.beside_its_files():
        for name in plan.course.exercise_names:
            prove(plan, name)
        handouts = Handouts(plan)
        earlier = [] if run_all else [old for old in stored.values() if old and is_as_built(old)]
        stale = [path for path, planned in plan.notebooks.items() if not _reuse_outputs(planned, earlier)]
        _draw_diagrams(plan, earlier)
    online_files = online.files(plan, handouts.checks(handouts.pages))
    beside = {CHECKS: handouts.checks(plan.key.headings)}
    in_parallel(stale, lambda path, folder: _run(plan, plan.notebooks[path], folder), beside)

    plan.history.write()  # before the notebooks that it has read are replaced
    _write_notebooks(root, plan, stored)
    remarks = _write_files(root, plan)
    write_if_changed(root / KEY, plan.key_text().encode())
    _write_handouts(root, handouts)
    if online_files:
        _write_online(root / online.FOLDER, online_files)
    if (root / GUIDE).is_file():
        write_if_changed(root / GUIDE, plan.with_table((root / GUIDE).read_text(encoding="utf-8")).encode())
    print(*plan.references.notices, *remarks, _summary(plan), *_what_is_held_back(plan), sep="\n")


def _run(plan: Plan, planned: PlannedNotebook, folder: Path) -> None:
    """With just the files that its students will have."""
    is_held_back = planned.page in plan.key.held_back
    pages = [page for page in plan.key.term_pages if is_held_back or page not in plan.key.held_back]
    put_files(folder, plan.files_for([planned.page] if planned.page in plan.key.exams else pages))
    fill_outputs(planned, folder)


def _write_files(root: Path, plan: Plan) -> list[str]:
    earlier: dict[str, str] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        earlier = json.loads((root / KEY).read_bytes())["files"]
    files = dict.fromkeys(STUDENT_FOLDERS, plan.files_for(plan.key.term_pages))
    files |= {"solutions": plan.files, EXAMS: plan.files_for(plan.key.exams)}
    return [remark for folder in files for remark in put_files(root / folder, files[folder], earlier)]


def _write_handouts(root: Path, handouts: Handouts) -> None:
    write_if_changed(root / HANDOUT, handouts.for_the_term())
    for exam in handouts.key.exams:
        write_if_changed(root / _handout_of(exam), handouts.for_an_exam(exam))


def _handout_of(exam: PageId) -> str:
    return f"{EXAMS}/{exam.topic}.zip"


def _write_notebooks(root: Path, plan: Plan, stored: dict[str, NotebookNode | None]) -> None:
    """Those that the course no longer has are removed, unless someone has worked in them."""
    for path, planned in plan.notebooks.items():
        planned.notebook.metadata["orbitlab"]["outputs"] = _outputs_digest(planned.notebook)
        (root / path).parent.mkdir(exist_ok=True)
        write_if_changed(root / path, (nbformat.writes(planned.notebook) + "\n").encode())
    for path, notebook in stored.items():
        if path not in plan.notebooks and notebook and is_as_built(notebook):
            (root / path).unlink()


def _write_online(folder: Path, files: dict[str, bytes]) -> None:
    for old in folder.glob("*/*.ipynb"):
        if old.relative_to(folder).as_posix() not in files and is_untouched(old):
            old.unlink()
    for old in folder.glob(f"*/{FILES}/**/*"):  # a file that is now held back must not stay published
        if old.is_file() and old.relative_to(folder).as_posix() not in files:
            old.unlink()
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_if_changed(folder / path, content)


def _draw_diagrams(plan: Plan, earlier: list[NotebookNode]) -> None:
    done: list[NotebookNode] = []
    for planned in plan.notebooks.values():
        for cell, planned_cell in zip(planned.notebook.cells, planned.cells, strict=True):
            if is_diagram(planned_cell.origin):
                diagrams.attach(cell, planned_cell.origin, plan.source.common, earlier + done)
        done.append(planned.notebook)


def _summary(plan: Plan) -> str:
    names, projects = plan.course.exercise_names, len(plan.source.projects)
    sheets = sum(bool(lesson.sheet) for lesson in plan.source.lessons)
    wrong = sum(len(plan.course.declaration(name).singles()) for name in names)
    return (
        f"Built {len(plan.source.lessons) - 1} lessons, {sheets} sheets and {projects} "
        f"projects, and proved {len(names)} exercises with {wrong:,} wrong versions. "
        f"Give students {HANDOUT}, and keep {KEY} to yourself."
    )


def _what_is_held_back(plan: Plan) -> list[str]:
    lines = []
    if last := plan.source.settings.get(UNTIL):
        lines.append(f"That handout stops after {last}, as {UNTIL} in course/{SETTINGS} says.")
    for exam in plan.key.exams:
        points = plan.key.sheets[exam].full_points
        lines.append(f"The exam {exam.topic}, of {points:g} points, is not in it. Its own is {_handout_of(exam)}.")
    return lines


def _refuse_to_lose_work(plan: Plan, stored: dict[str, NotebookNode | None]) -> None:
    edited = [path for path, old in stored.items() if path in plan.notebooks and not (old and is_as_built(old))]
    if edited:
        raise ValueError(
            f"Someone has worked in {', '.join(edited)}, so nothing was built. Move that work somewhere else, "
            "or delete it, and build again. To change the course, edit the files in course/."
        )


def _reuse_outputs(planned: PlannedNotebook, stored: list[NotebookNode]) -> bool:
    """Take the outputs from a stored notebook with the same code, if there is one."""
    for old in stored:
        if old.metadata.get("orbitlab", {}).get("outputs") != _outputs_digest(old):  # it has been run and saved by hand
            continue
        if old.metadata["orbitlab"].get("run") == planned.notebook.metadata["orbitlab"]["run"]:
            for new, cell in zip(_code_cells(planned.notebook), _code_cells(old), strict=True):
                new.update(outputs=cell.outputs, execution_count=cell.execution_count)
            return True
    return False


def _code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]


def _outputs_digest(notebook: NotebookNode) -> str:
    return digest([[cell.execution_count, cell.outputs] for cell in _code_cells(notebook)])
