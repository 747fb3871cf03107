"""my_data(): observations that differ for each student."""

from typing import Any

from _orbitlab_base import validation

from .courses import courses_here
from .subject import Subject
from .using import tidy_id


def my_data(subject: Subject, name: str, student_id: str) -> Any:
    """The observations that go with your id, for the project's answer or the question that has this name."""
    known: list[str] = []
    for course in courses_here(subject):
        if (question := course.key.short_questions.get(name)) and question.given:
            return question.data_for(student_id)
        if (exercise := course.find(name)) and exercise.personal:
            return exercise.made_for(tidy_id(student_id))[0]
        answers = [answer for project in course.projects for answer in course.sheets[project].points]
        known += [answer for answer in answers if (found := course.find(answer)) and found.personal]
        known += [question.name for question in course.key.short_questions.values() if question.given]
    raise ValueError(f'No project or question has data named "{name}". {validation.suggest(name, known)}')
