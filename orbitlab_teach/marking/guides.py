"""What a marker sees beside an answer, and a student's copy of the course does not hold."""

from ..building.notebooks import MarkingGuide, marking_guides
from ..building.source import Source
from ..checks.courses import Course
from ..grading.facts import Verdict
from ..places import has_source

NO_SOURCE = "*The marking guide is in the course's source. To see it here, add `--course` with the folder of a clone.*"


def guides(course: Course) -> dict[tuple[str, str], MarkingGuide]:
    """By sheet and question."""
    lessons = Source(course.path.parent).pages if course.path and has_source(course.path.parent) else []
    return {
        (lesson.id, question): guide
        for lesson in lessons
        if lesson.id in course.sheets
        for question, guide in marking_guides(lesson, course.sheets[lesson.id].questions).items()
    }


def truth_of(verdict: Verdict, course: Course) -> dict[str, float]:
    """What was behind this student's own data."""
    truth: dict[str, float] = {}
    for name, result in verdict.results.items():
        if result.student_id and name in course.key.exercises:
            with course.beside_its_files():
                truth |= course.exercise(name).made_for(result.student_id)[1]
    return truth
