"""All that a build will write, worked out from the source without running any notebook."""

import json
import re
from collections.abc import Collection
from dataclasses import astuple, dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from _orbitlab_base.shell import KERNEL

from ..checks.courses import Course
from ..checks.key import FORMAT, Key, Sheet, questions_in
from ..checks.subject import Subject
from ..course_files import FILES, digest_of
from ..editions import digest, edition, text_digest
from ..grading.copies import signature
from ..ipython_cells import parse
from ..places import EXAMS, KEY, STUDENT_FOLDERS, PageId
from . import beliefs, code, questions, sketches
from .built import fingerprint
from .conflicts import refuse_conflicts
from .edition_list import EditionList, SheetEdition, edition_in, for_the_key, ids_for
from .files import pages_naming, read_files
from .links import check_links
from .notebooks import ONLY_FOR, PlannedCell, marking_guides, only_for, plan_lesson, plan_sheet
from .references import References
from .slides import make_slides
from .source import Errors, Lesson, Source, SourceCell, SourceError, blamed_on

SOLVED_LESSON = "_lesson"  # ends its name in solutions/, where the sheets are too
IMPORT = re.compile(r"^(?:from|import) (?:[^(\n]*\([^)]*\)|.*)", re.M)  # on one line, or on several in parentheses


@dataclass
class PlannedNotebook:
    notebook: NotebookNode  # with no outputs yet
    cells: list[PlannedCell]  # one for each of the notebook's
    solved: bool
    page: PageId


def _written_cells(notebook: NotebookNode) -> list[tuple[NotebookNode, NotebookNode]]:
    """Each written question, with its answer."""
    return [pair for pair in pairwise(notebook.cells) if pair[0].metadata.get("nbgrader", {}).get("task")]


def _check_syntax(cells: list[SourceCell]) -> None:
    errors = Errors()
    for cell in (cell for cell in cells if cell.is_code):
        try:
            parse(cell.text)
        except SyntaxError as error:
            place = cell.place_of_line(cell.line + (error.lineno or 1) - 1)
            errors.found.append(SourceError(place, f"SyntaxError: {error.msg}"))
    errors.raise_any()


class Plan:
    def __init__(self, root: Path, subject: Subject, errors: Errors | None = None) -> None:
        """Given `errors`, it adds to those, and raises only if it cannot go on."""
        self.errors = errors or Errors()
        refuse_conflicts(root)
        self.source = source = Source(root)
        self.references = References(source)
        self.edition_list = EditionList(root)
        self.files = read_files(root)
        self.key = Key(
            format=FORMAT,
            name=source.settings["name"],
            source=fingerprint(root),
            headings={lesson.id: lesson.headings for lesson in source.pages},
            see=source.settings.get("see", {}),
            online=source.settings.get("online", {}),
            common=source.common,
            files={name: digest_of(content) for name, content in self.files.items()},
            named_by=pages_naming(self.files, source),
            held_back=[page.id for page in source.held_back],
            collects_beliefs=source.collects_beliefs,
        )
        check_links(source, self.files, self.errors)
        in_links = len(self.errors.found)
        self.course = Course(self.key, subject, root / KEY)
        self.points: dict[str, int] = {}
        self.notebooks: dict[str, PlannedNotebook] = {}  # by path
        with self.course.beside_its_files():
            for lesson in source.pages:
                with self.errors.gathered():
                    if lesson.cells:
                        self._add_lesson(lesson)
                with self.errors.gathered():
                    if lesson.sheet:
                        self._add_sheet(lesson)
        if errors is None or len(self.errors.found) > in_links:
            self.errors.raise_any()
        self._note_what_progress_counts()

    def files_for(self, pages: Collection[PageId]) -> dict[str, bytes]:
        return {name: self.files[name] for name in self.key.files_for(pages)}

    def students_files(self) -> dict[str, bytes]:
        """Those that are handed out, by their paths in a student's copy. Each folder of notebooks has them all."""
        files = self.files_for(self.key.pages_out)
        return {f"{folder}/{FILES}/{name}": files[name] for name in files for folder in STUDENT_FOLDERS}

    def _note_what_progress_counts(self) -> None:
        """The table that my_progress() shows depends on every lesson and sheet."""
        counted = [self.key.lessons, {name: list(sheet.points) for name, sheet in self.key.sheets.items()}]
        for notebook in (planned.notebook for planned in self.notebooks.values()):
            if any(cell.cell_type == "code" and "my_progress(" in cell.source for cell in notebook.cells):
                notebook.metadata["orbitlab"]["run"] = digest([notebook.metadata["orbitlab"]["run"], counted])

    def _add_lesson(self, lesson: Lesson) -> None:
        self._declare(lesson, lesson.cells)
        cells = plan_lesson(lesson, self.references, self.points, self.course.subject.package)
        if self.key.collects_beliefs:
            beliefs.add_notice(cells)
        steps = [cell for cell in cells if cell.exercise]
        for name, solution in map(code.solution_in, filter(code.is_exercise, lesson.cells)):
            self.key.exercises[name]["answer"] = code.without_markers(solution)
        if lesson.number > 0:
            self.key.lessons[lesson.id] = {"title": lesson.title, "steps": [step.exercise for step in steps]}
        id_prefix = f"{lesson.number:02}" if lesson.number >= 0 else f"{lesson.name:.2}"  # a number, or two letters
        self._add_notebook("notebooks", lesson, cells, id_prefix)
        if any(cell.blank != cell.solved for cell in cells):
            self._add_notebook("solutions", lesson, cells, id_prefix, suffix=SOLVED_LESSON)

    def _add_sheet(self, lesson: Lesson) -> None:
        self._declare(lesson, lesson.sheet)
        cells = plan_sheet(lesson, self.references, self.points, self.course.subject.package)
        answered = [cell.nbgrader["grade_id"] for cell in cells if cell.is_code and cell.nbgrader.get("solution")]
        if not (points := {name: self.points[name] for name in answered if self.points[name]}):
            advice = "A sheet needs at least one @exercise, or a numeric or a choice question with points."
            raise SourceError(lesson.sheet[0].place(), advice)
        if self.key.collects_beliefs and not lesson.is_exam:
            beliefs.add_notice(cells)
            beliefs.add_how_to_hand_in(cells, self.course.subject.package, lesson.name)
        id_prefix = f"s{lesson.number:02}"
        solved = self._add_notebook("solutions", lesson, cells, id_prefix)
        if lesson.is_exam:
            cells = plan_sheet(lesson, self.references, self.points, self.course.subject.package, checked=False)
        blank = self._add_notebook(EXAMS if lesson.is_exam else "exercises", lesson, cells, id_prefix)
        question = "\n\n".join(asked.source for asked, _ in _written_cells(blank))
        editions = self.edition_list.of(self._edition(lesson, blank, points), {page.name for page in self.source.pages})
        same = [list(old.questions) for old in editions if old.stamp == edition(blank)]
        ids = same[0] if same else ids_for(questions_in(question), editions)
        for notebook in (blank, solved):
            for pair, name in zip(_written_cells(notebook), ids, strict=True):
                for cell in pair:
                    cell.metadata["nbgrader"]["grade_id"] += name.removeprefix("written")
        self.edition_list.add(now := self._edition(lesson, blank, points))

        first_code = next(cell.source for cell in blank.cells if cell.cell_type == "code")
        guides = marking_guides(lesson, ids).values()
        self.key.model_answers[lesson.id] = signature("\n\n".join(guide.model_answer for guide in guides))
        self.key.sheets[lesson.id] = Sheet(
            points=points,
            written_points=sum(each.points for each in now.questions.values()),
            question=question,
            imports="\n".join(IMPORT.findall(first_code)),
            lines=now.lines,
            is_project=lesson.is_project,
            earlier=for_the_key(editions, now),
            stamp=now.stamp,
            question_ids=ids,
            is_exam=lesson.is_exam,
        )

    def _edition(self, lesson: Lesson, blank: NotebookNode, points: dict[str, int]) -> SheetEdition:
        asked = [question for question in self.key.short_questions.values() if question.name in points]
        choices = {question.name: list(question.choices) for question in asked if question.choices}
        return edition_in(lesson.id, blank)._replace(points=points, choices=choices)

    def _declare(self, lesson: Lesson, cells: list[SourceCell]) -> None:
        """Add a file's exercises, questions, predictions and sketches to the key."""
        cells = [
            replace(cell, text=self.references.filled(cell.text, cell)) if cell.is_code else cell for cell in cells
        ]
        _check_syntax(cells)
        self._declare_exercises(lesson, cells)
        self._declare_short_questions(lesson, cells)
        self._declare_predictions(cells)
        self._declare_sketches(cells)
        for name in [*self.key.predictions, *self.key.sketches]:
            self.key.asked_in.setdefault(name, lesson.id)

    def _declare_exercises(self, lesson: Lesson, cells: list[SourceCell]) -> None:
        if not (program := code.key_program(cells)):
            return
        file = cells[0].file
        self.key.programs[file] = program
        self.key.handed_out[file] = code.handed_out(cells)
        with blamed_on(f"course/{file}"):
            declared = self.course.declared_in(file)
        solutions = dict(code.solution_in(cell) for cell in cells if code.is_exercise(cell))
        for name, declaration in declared.items():
            if other := self.key.exercises.get(name):
                raise SourceError(declaration.place, f"course/{other['file']} has an exercise named {name} too.")
            if name in self.key.short_questions:
                raise SourceError(declaration.place, f"There is a question named {name} too.")
            if lesson.is_exam and declaration.exercise.personal:
                advice = "For numbers that differ by id, use a numeric question."
                raise SourceError(declaration.place, f"personal= would put its truth in the exam's handout. {advice}")
            solution = solutions.get(name, "")
            self.key.exercises[name] = {"file": file, "lesson": lesson.id, "blank": code.blanked(solution)}
            if declaration.exercise.points:
                self.key.solutions[name] = solution
            self.points[name] = declaration.exercise.points

    def _declare_short_questions(self, lesson: Lesson, cells: list[SourceCell]) -> None:
        for cell in filter(questions.declares_question, cells):
            question = questions.question_in(cell, self.source.common)
            if self.key.scores(question.name):
                raise SourceError(cell.place(), f"There is another question or exercise named {question.name}.")
            if lesson.is_exam and question.self_check:
                raise SourceError(cell.place(), "An exam has no self-check, which would put the answer in its handout.")
            self.key.short_questions[question.name] = replace(question, page=lesson.id)
            self.points[question.name] = question.points

    def _declare_predictions(self, cells: list[SourceCell]) -> None:
        for cell, following in zip(cells, [*cells[1:], None], strict=True):
            if not cell.is_code:
                continue
            _, predictions = code.take_predictions(cell)
            if predictions and code.is_hidden(cell):
                raise SourceError(cell.place(), "Students would not see this prediction. Give it a cell of its own.")
            section_goes_on = following and (following.is_code or not following.text.lstrip().startswith("#"))
            for name, prediction in predictions.items():
                if name in self.key.predictions:
                    raise SourceError(cell.place(), f'There is another prediction named "{name}".')
                self.key.predictions[name] = prediction
                if section_goes_on:
                    self.key.revealed.append(name)

    def _declare_sketches(self, cells: list[SourceCell]) -> None:
        for cell in filter(sketches.declares_sketch, cells):
            sketch = sketches.sketch_in(cell, self.source.common)
            if sketch.name in self.key.sketches:
                raise SourceError(cell.place(), f'There is another sketch named "{sketch.name}".')
            self.key.sketches[sketch.name] = sketch.as_entry()

    def _add_notebook(
        self, folder: str, lesson: Lesson, planned_cells: list[PlannedCell], id_prefix: str, suffix: str = ""
    ) -> NotebookNode:
        solved = folder == "solutions"
        cells = []
        for k, planned in enumerate(planned_cells):
            text = self.references.filled(planned.solved if solved else planned.blank, planned.origin, folder)
            make = nbformat.v4.new_code_cell if planned.is_code else nbformat.v4.new_markdown_cell
            metadata: dict[str, Any] = {"nbgrader": planned.nbgrader, "stops": planned.origin.stops}
            metadata = {field: value for field, value in metadata.items() if value}
            if not planned.is_code and ONLY_FOR.search(text):
                text, metadata["site"] = only_for("notebook", text).strip(), only_for("site", text)
            cells.append(make(text, id=f"{id_prefix}-{k:02}", metadata=metadata))
        notebook = nbformat.v4.new_notebook(cells=cells)
        notebook.metadata.update(kernelspec=KERNEL, language_info={"name": "python"})

        sources = [cell.source for cell in cells if cell.cell_type == "code"]
        posed = [*self.key.predictions.items(), *self.key.sketches.items()]
        asked: list[Any] = [found for name, found in posed if any(name in text for text in sources)]
        asked += [astuple(question) for question in self.key.short_questions.values() if question.page == lesson.id]
        if any(FILES in text for text in sources):
            asked += self.key.files.items()
        program = [text for _, text in self.key.programs.get(planned_cells[0].origin.file, [])]
        notebook.metadata["orbitlab"] = {
            "course": self.key.name,
            "generated": text_digest(notebook),
            "run": digest([sources, asked, program, self.key.common if program else None]),  # what outputs depend on
        }
        is_a_lesson = folder == "notebooks" or suffix == SOLVED_LESSON
        if is_a_lesson:
            planned_cells = make_slides(notebook, planned_cells)
        path = f"{folder}/{lesson.id}{suffix}.ipynb"
        self.notebooks[path] = PlannedNotebook(notebook, planned_cells, solved, lesson.id)
        return notebook

    def key_text(self) -> str:
        return json.dumps(self.key.as_json(), indent=1, ensure_ascii=False) + "\n"

    def with_table(self, guide: str) -> str:
        """An instructor's guide, with its table of lessons made afresh."""
        rows = [
            "| Lesson | Students will be able to | Minutes | Sheet's points | Where they may stick |",
            "|---" * 5 + "|",
        ]
        for lesson in self.source.lessons[1:]:
            sheet = self.course.sheets.get(lesson.id)
            goals = str(lesson.front_matter.get("goals", ""))
            cells = [
                f"{lesson.number} {lesson.title}",
                goals[:1].upper() + goals[1:],
                lesson.front_matter.get("minutes", ""),
                sheet.checked_points if sheet else "",
                lesson.front_matter.get("sticking", ""),
            ]
            rows.append(f"| {' | '.join(map(str, cells))} |")
        return re.sub(r"(?<=<!-- lessons -->\n)(\|.*\n)*", lambda _: "\n".join(rows) + "\n", guide)
