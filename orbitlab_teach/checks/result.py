"""A verdict, as HTML and as plain text."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from _orbitlab_base.shell import running_shell

from ..html import render
from ..places import PageId
from .stills import drawn

Status = Literal["right", "not attempted", "mistake", "wrong", "error", "noted"]
VERDICT = "verdict"  # in the metadata of an output that shows one: its status

HEADINGS = {
    "right": ("Right.", "#2e9e5b"),
    "not attempted": ("Not attempted.", "#8a8f98"),
    "mistake": ("Not yet.", "#e8912d"),
    "wrong": ("Not yet.", "#e8912d"),
    "error": ("Error.", "#d9534f"),
    "noted": ("Noted.", "#3b82c4"),  # an answer that has no self-check
}
CAPTIONS = {
    "symptom": "is where the numbers first look wrong. The slip is there, or in a value that it uses:",
    "mend": "is one place to put it right. The slip is there, or in a line that works with it:",
    "addition": "is one place where what is missing could go, though there may be a better one nearby:",
}
TWO_LINES = {
    "mend": "The slip is probably at one of these lines. If so, any line that mirrors that one may have it too:",
    "addition": "What is missing could go in at one of these lines and any that mirrors it, or in a line near them:",
}


class Section(NamedTuple):
    page: PageId
    heading: str

    def __str__(self) -> str:
        number, topic = self.page.number, self.page.topic
        where = f"the {topic.replace('_', ' ')}" if number is None else f"lesson {number}"
        return f'"{self.heading}" in {"the start page" if number == 0 else where}'


@dataclass
class Result:
    status: Status
    advice: str
    mistake: str | None = None  # a short id, if the mistake is a known one
    example: str = ""  # one input that shows the trouble
    section: Section | None = None
    partial: float = 0  # the share of the points earned by an answer that does not pass
    label: str = ""  # the diagnosis, in a few words
    line: str | None = None  # the text of the student's line that the verdict points at
    place: str = ""  # where that line is
    rival: str = ""  # another line, at which the answer could also be put right
    doubt: str = ""  # a key of CAPTIONS, if the line may not be the very one at fault
    code: str = ""  # the answer itself, which the grader keeps if it is wrong
    aside: str = ""  # a last word, which is not about the answer itself
    student_id: str = ""  # whose data it was judged on
    still: str = ""  # the path that it makes in a scene, which the grader keeps: see stills.py
    only_last_counts: bool = False  # of several attempts, since the best of several guesses would always be right
    shown_in: int | None = field(default=None, compare=False)  # the execution count of the cell that showed it

    @property
    def passed(self) -> bool:
        return self.status == "right"

    @property
    def credit(self) -> float:
        return 1.0 if self.passed else self.partial

    @property
    def pointer(self) -> str:
        return f"See {self.section}." if self.section else ""

    @property
    def marked(self) -> list[str]:
        return [line for line in (self.line, self.rival) if line]

    @property
    def caption(self) -> str:
        if self.rival:
            return TWO_LINES["addition" if self.doubt == "addition" else "mend"]
        if self.doubt not in CAPTIONS:
            return f"{self.place}:"
        closing_comma = "," if "," in self.place else ""
        return f"{self.place}{closing_comma} {CAPTIONS[self.doubt]}"

    @property
    def message(self) -> str:
        marked = "".join(f"\n  > {line}" for line in self.marked)
        parts = (
            f"{self.heading} {self.advice}",
            marked and self.caption + marked,
            self.example,
            self.pointer,
            self.aside,
        )
        return "\n".join(filter(None, parts))

    def add_aside(self, words: str) -> None:
        self.aside = f"{self.aside} {words}".strip()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message

    @property
    def heading(self) -> str:
        return HEADINGS[self.status][0]

    @property
    def color(self) -> str:
        return HEADINGS[self.status][1]

    @property
    def picture(self) -> str:
        return drawn(self.still) if self.still else ""

    def html(self) -> str:
        return render("verdict", result=self)

    def show(self) -> None:
        if shell := running_shell():
            self.shown_in = shell.execution_count
            shell.display_pub.publish({"text/plain": self.message, "text/html": self.html()}, {VERDICT: self.status})
        else:
            print(self.message)

    def _ipython_display_(self) -> None:
        if self.shown_in != running_shell().execution_count:  # check() has shown it in this cell already
            self.show()
