"""`orbitlab build`."""

import json
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from _orbitlab_base.files import write_if_changed

from ..cache import Entry
from ..checks.subject import Subject
from ..course_files import FILES, digest_of, put_files
from ..editions import digest
from ..kernels import in_parallel
from ..places import CHECKS, EXAMS, HANDOUT, KEY, SETTINGS, STUDENT_FOLDERS, PageId, has_source
from ..working_copy import is_untouched
from . import diagrams, online
from .built import top_of
from .code import is_diagram
from .handout import Handouts, recording
from .outputs import code_cells, fill_outputs
from .plan import Plan, PlannedNotebook
from .proof import prove
from .source import UNTIL, Errors
from .stored import FOLDERS, stored_notebooks

GUIDE = "docs/instructors.md"


def build(root: Path, subject: Subject, run_all: bool = False) -> None:
    """Nothing is written until everything has been proved and has run."""
    root = top_of(root).resolve()
    said = None if run_all or not has_source(root) else _as_it_stands(root, subject).read()
    if said is None:
        said = _build(root, subject, run_all).encode()
        _as_it_stands(root, subject).write(said)
    print(said.decode())


def _as_it_stands(root: Path, subject: Subject) -> Entry:
    """Holds what the build said, if one has left the source and all that it makes just as they are."""
    folders = [root / name for name in ("course", *FOLDERS, online.FOLDER)]
    paths = [root / KEY, root / HANDOUT, root / GUIDE, *(path for each in folders for path in sorted(each.rglob("*")))]
    files = {path.relative_to(root).as_posix(): digest_of(path.read_bytes()) for path in paths if path.is_file()}
    return Entry("build", subject.address, files)


def _build(root: Path, subject: Subject, run_all: bool) -> str:
    errors = Errors()
    plan = Plan(root, subject, errors)
    stored = stored_notebooks(root)
    _refuse_to_lose_work(plan, stored)
    reusable = [] if run_all else [old for old in stored.values() if old]
    earlier = _by_their_code(reusable)
    with plan.course.beside_its_files():
        _draw_diagrams(plan, reusable, errors)
        handouts = _proved(plan, errors)
    stale = [path for path, planned in plan.notebooks.items() if not _reuse_outputs(planned, earlier)]
    beside = {CHECKS: handouts.checks(plan.key.headings)}
    in_parallel(stale, lambda path, folder: _run(plan, plan.notebooks[path], folder, errors), beside)
    errors.raise_any()
    online_files = online.files(plan, handouts.checks(handouts.pages))

    plan.edition_list.write()  # before the notebooks that it has read are replaced
    _write_notebooks(root, plan, stored)
    remarks = _write_files(root, plan)
    write_if_changed(root / KEY, plan.key_text().encode())
    _write_handouts(root, handouts)
    if online_files:
        _write_online(root / online.FOLDER, online_files)
    if (root / GUIDE).is_file():
        write_if_changed(root / GUIDE, plan.with_table((root / GUIDE).read_text(encoding="utf-8")).encode())
    for remark in remarks:
        print(remark)
    return "\n".join([*plan.references.notices, _summary(plan), *_what_is_held_back(plan)])


def _proved(plan: Plan, errors: Errors) -> Handouts:
    before = len(errors.found)
    for name in plan.course.exercise_names:
        with errors.gathered():
            prove(plan, name)
            recording(plan.course, name)
    if len(errors.found) > before:  # no notebook can be run without its checks
        errors.raise_any()
    return Handouts(plan)


def _run(plan: Plan, planned: PlannedNotebook, folder: Path, errors: Errors) -> None:
    """With just the files that its students will have."""
    is_held_back = planned.page in plan.key.held_back
    pages = [page for page in plan.key.term_pages if is_held_back or page not in plan.key.held_back]
    put_files(folder, plan.files_for([planned.page] if planned.page in plan.key.exams else pages))
    with errors.gathered():
        fill_outputs(planned, folder, errors)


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
        if path not in plan.notebooks and notebook:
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


def _draw_diagrams(plan: Plan, earlier: list[NotebookNode], errors: Errors) -> None:
    done: list[NotebookNode] = []
    for planned in plan.notebooks.values():
        for cell, planned_cell in zip(planned.notebook.cells, planned.cells, strict=True):
            if is_diagram(planned_cell.origin):
                with errors.gathered():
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
    edited = [path for path, old in stored.items() if path in plan.notebooks and not old]
    if edited:
        raise ValueError(
            f"Someone has worked in {', '.join(edited)}, so nothing was built. Move that work somewhere else, "
            "or delete it, and build again. To change the course, edit the files in course/."
        )


def _by_their_code(built: list[NotebookNode]) -> dict[str, NotebookNode]:
    """Those whose outputs can be trusted, which leaves out any that has been run and saved by hand."""
    trusted = [old for old in built if old.metadata.get("orbitlab", {}).get("outputs") == _outputs_digest(old)]
    return {old.metadata["orbitlab"].get("run"): old for old in reversed(trusted)}


def _reuse_outputs(planned: PlannedNotebook, earlier: dict[str, NotebookNode]) -> bool:
    """Take the outputs from a stored notebook with the same code, if there is one."""
    if old := earlier.get(planned.notebook.metadata["orbitlab"]["run"]):
        for new, cell in zip(code_cells(planned.notebook), code_cells(old), strict=True):
            new.update(outputs=cell.outputs, execution_count=cell.execution_count)
    return old is not None


def _outputs_digest(notebook: NotebookNode) -> str:
    return digest([[cell.execution_count, cell.outputs] for cell in code_cells(notebook)])
