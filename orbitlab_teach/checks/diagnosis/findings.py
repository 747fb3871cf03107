"""What a look inside an answer has found, as plain data, and how each kind of slip is put to a student."""

from dataclasses import dataclass, field


@dataclass
class Findings:
    line: str = ""  # its text
    place: str = ""
    slips: list[str] = field(default_factory=list)  # the kind of each edit that it took to mend the answer
    rival: str = ""  # another line, at which the slip could nearly as well be
    is_an_addition: bool = False  # the mend puts something in, as could often be done at other lines too
    is_sure: bool = False  # that the slip is at the line, and that a mend there does not just make up for it
    is_a_symptom: bool = False  # no edit was found, and the line is only where the numbers first look strange
    repeated: bool = False  # the first slip's edit had to be made on another line too
    method: int | None = None  # the right method that the mended answer follows
    law: str = ""  # one that the answer breaks
    examples: list[int] = field(default_factory=list)  # the inputs that may be shown beside the marked lines
    sound: list[str] = field(default_factory=list)  # the lines that are the course's, or in a helper that passes

    def doubt(self) -> str:
        """Why the line may not be the very one at fault: a key of result.CAPTIONS, or ""."""
        if self.is_a_symptom:
            return "symptom"
        if self.is_sure or not self.slips:
            return ""
        return "addition" if self.is_an_addition else "mend"

    def in_words(self) -> tuple[str, str]:
        """The slip, for the class report and for the student."""
        label, advice = SLIPS[self.slips[0]]
        if len(self.slips) > 1:  # two edits together can mimic many other slips, so their kinds mean little
            return "perhaps several slips", "There may be more than one slip."
        if not self.is_sure:  # a repair that only makes up for the slip is often of another kind
            return "", ""
        return label, f"{advice} The same goes for another line like it." if self.repeated else advice


# For each kind: a few words for the class report, and what to tell the student. None gives the edit away.
SLIPS = {
    "sign": ("a wrong sign", "A sign is wrong in the marked line."),
    "operator": ("a wrong operator", "The marked line does the wrong arithmetic. Look at each of its operators."),
    "power": ("a wrong power or root", "A power or a root is wrong or missing in the marked line."),
    "times for power": (
        "* and ** mixed up",
        "A multiplication and a power are mixed up in the marked line: * 2 doubles, and ** 2 squares.",
    ),
    "comparison": ("a wrong test", "The test in the marked line is not the right one. Say in words when it is true."),
    "order": ("two things the wrong way around", "Two things in the marked line are the wrong way around."),
    "traded": ("two parts traded", "Something in the marked line belongs in another line like it."),
    "unlike its twin": (
        "two parts worked out differently",
        "Something in the marked line should be worked out in the same way as its partner, and is not.",
    ),
    "index": ("a wrong index or axis", "The marked line picks the wrong items, or works along the wrong axis."),
    "name": ("one name for another", "The marked line uses the wrong quantity. Say what each name in it stands for."),
    "misspelt": ("one name spelled two ways", "A name in the marked line is spelled differently elsewhere."),
    "stray comma": ("a stray comma", "A comma at the end of the marked line makes a tuple of the value."),
    "not called": ("a method never called", "The marked line names a method, and does not call it with parentheses."),
    "joined": (
        "lists joined with +",
        "Between lists or pairs, + and += join them end to end. That is not what the marked line needs.",
    ),
    "extra": ("something extra", "Something in the marked line does not belong there."),
    "brackets": (
        "misplaced parentheses",
        "Look at the parentheses in the marked line, and at what they group together. Python does ** first, then "
        "* and / from left to right, and + and - last.",
    ),
    "function": ("a wrong function", "A function in the marked line is not the one for the job, or is not needed."),
    "arguments": ("wrong arguments", "A function in the marked line is not given the right arguments."),
    "number": ("a wrong number", "A number in the marked line is wrong."),
    "range": (
        "a loop over the wrong things",
        "The loop at the marked line does not run over the right things. Which are first and last?",
    ),
    "quotes": ("text for a value", "Something in the marked line is in quotes, so it is only text."),
    "comma": ("a comma in a number", "A comma in a number splits it into two numbers. Write it with none."),
    "generator": (
        "a generator used twice",
        "The marked line makes a generator, which is empty after one use. A list lasts.",
    ),
    "nothing kept": ("None stored", "The call in the marked line works in place, and the None it returns is stored."),
    "copy": (
        "the thing itself in place of a copy",
        "The marked line needs a copy of something, and uses the original.",
    ),
    "missing": ("a step missing", "The marked line leaves out a step."),
    "factor": ("a wrong factor", "The marked line is off by a factor."),
    "term": ("a term missing", "Something still has to be added or taken away in the marked line."),
    "assignment": (
        "= and += mixed up",
        "The marked line stores its value in the wrong way. Should it replace what was there, or build on it?",
    ),
    "lost": ("a value that is not kept", "The marked line works out a value, which is not kept where it is needed."),
    "stopping": ("stopping too soon", "At the marked line, the work stops or skips when it should go on."),
    "elif": ("elif for if", "The marked line is skipped whenever the test above it is true. Can both be true?"),
    "overwritten": (
        "a value overwritten too soon",
        "The marked line needs a value that the line above it has just replaced.",
    ),
    "extra line": ("a line too many", "The marked line does something that should not be done."),
    "place": ("lines in the wrong order", "The marked line runs at the wrong moment. What must come before what?"),
    "indentation": (
        "wrong indentation",
        "The marked line is in the wrong block, so it runs too often or too seldom. Look at its indentation.",
    ),
    "loop": ("one loop for two", "The marked line runs too early, while the loop still has work to do on the others."),
    "line missing": ("a line missing", "A step is missing near the marked line."),
    "skip missing": ("a case not skipped", "The loop at the marked line includes something that it should skip."),
}
