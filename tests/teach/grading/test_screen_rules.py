"""The marking screen's rules, without a browser. Most verdicts here are given as data."""

import re
import shutil
import subprocess
import sys
import zlib
from copy import copy
from io import BytesIO
from pathlib import Path
from unittest.mock import patch

import pytest
from PIL import Image

from orbitlab.__main__ import main
from orbitlab_teach.checks.result import Result
from orbitlab_teach.grading import marks as marks_file
from orbitlab_teach.grading.arrivals import Arrival, record_batch
from orbitlab_teach.grading.facts import Listing, Submission, Verdict
from orbitlab_teach.grading.figures import picture_name
from orbitlab_teach.grading.results import ResultsFolder
from orbitlab_teach.marking.desk import Desk
from orbitlab_teach.marking.guides import guides
from orbitlab_teach.marking.pages import Pages
from orbitlab_teach.marking.piles import alias, items_of
from orbitlab_teach.marking.rubrics import rubric
from orbitlab_teach.marking.screen import END, Place, Screen, Typed
from tests.tools import built_in

from .handins import ROOT, grades, set_marks, table

SHEET, PROJECT = "04_atan2", "17_weighing_a_world"
WRITTEN, DIRECTION = f"{SHEET}/written", f"{SHEET}/direction"
SLOPE = Result("mistake", "Signs.", "slope", label="uses atan", line="return atan(y / x)", code="return atan(y / x)")
Image.new("RGB", (600, 400), "teal").save(_stream := BytesIO(), "png")
PICTURE = _stream.getvalue()


def work(name, answer=None, sheet=SHEET, late=False, lms="canvas", **results):
    """One file, with every exercise right but those that are given."""
    sheet = built_in().require_sheet(sheet)
    edition, user = built_in().sheets[sheet].edition(), str(zlib.crc32(name.encode()) % 10**6)
    answer = f"By {name}." if answer is None else answer
    results = {each: Result("right", "Yes.", code="return 1") for each in edition.points} | results
    verdict = Verdict(sheet, points=edition.points, questions=edition.questions, results=results)
    verdict.answers, verdict.digest = {"written": answer}, repr([name, answer, results])
    verdict.figures = [picture_name(PICTURE)] if sheet == PROJECT else []
    parts = [f"{name}_{user}_{zlib.crc32(verdict.digest.encode())}_a.ipynb"]
    parts = [f"{name}_{user}_assignsubmission_file", "a.ipynb"] if lms == "moodle" else parts
    return Arrival(Submission(parts, 0, name, lms, user, late=late), [verdict])


def hand_in(out, *arrivals, listings=()):
    folder = ResultsFolder(out, built_in())
    with folder.held():
        with folder.changing():
            record_batch(folder.ledger, list(arrivals), [])
            folder.ledger.keep_picture(picture_name(PICTURE), PICTURE)
            for listing in listings:
                folder.ledger.record("listings", listing.lms_id, listing)
        folder.publish()
    return out


class Marker:
    """Does what the page's script does: sends the boxes, with the state that they were shown in."""

    def __init__(self, out, share=(1, 1)):
        self.desk = Desk(ResultsFolder(Path(out), built_in()), share)
        self.screen, self.last_save = Screen(self.desk), ""
        self.go(self.screen.start())

    def go(self, place):
        self.desk.catch_up()
        self.place = self.screen.settled(place)
        self.item = self.screen.item_at(self.place)
        self.state = self.item and self.item.state
        return self

    def to(self, name, pile=WRITTEN):
        self.desk.catch_up()
        return self.go(
            Place(pile, [each for each in self.desk.piles[pile].items if each.paper.student == name][-1].key)
        )

    def to_student(self, name):
        self.desk.catch_up()
        self.student = next(each for each in self.desk.term.students if each.person.name == name)
        return self.go(Place(student=alias(self.student.person)))

    def enter(self, points, comment=""):
        boxes = [Typed(self.item.key, self.state, points, comment, words=comment)]
        return self.follow(self.screen.save(self.place, boxes, True, self.last_save))

    def follow(self, reply):
        self.last_save, self.unsaved = reply.last_save, [(box.points, box.comment) for box in reply.unsaved]
        self.go(reply.place)
        return reply.said

    def own(self, name, part, points, comment=""):
        item = next(each for each in items_of(self.to_student(name).student.papers[0]) if each.part == part)
        self.follow(self.screen.save(self.place, [Typed(item.key, item.state, points, comment)], False, self.last_save))

    def undo(self):
        return self.follow(self.screen.undo(self.last_save))

    def page(self, names=False):
        return Pages(self.screen, "token").page(self.place, names)

    def totals(self):
        self.screen.update()
        return {name: float(row["total"]) for name, row in grades(self.desk.folder.out).items()}


def saved(out):
    rows = [row for row in table(out / "marks.csv") if row["written"] or row["comment"]]
    return {row["student"]: (row["written"], row["comment"]) for row in rows}


@pytest.fixture(scope="module", autouse=True)
def guides_are_read_once():
    with patch("orbitlab_teach.marking.pages.guides", return_value=guides(built_in())):
        yield


@pytest.fixture
def out(tmp_path):
    """The exercises are out of 10, and the first three lose 2 of those."""
    wrong = [work(name, direction=SLOPE) for name in ("annson", "boson", "cyson")]
    return hand_in(tmp_path / "out", *wrong, work("dison"))


@pytest.fixture
def with_a_group(tmp_path):
    sheets = [built_in().require_sheet(SHEET)]
    rows = [Listing("moodle", name, name, f"{name}@x.edu", groups=["Red"], sheets=sheets) for name in ("Di", "Ed")]
    return hand_in(tmp_path / "out", work("Red", lms="moodle", direction=SLOPE), listings=rows)


@pytest.mark.parametrize(("typed", "points"), [("1.50", "1.5"), ("1,5", "1.5"), (".5", "0.5"), (" 2 ", "2")])
def test_points_are_saved_at_once_for_one_student_and_marking_resumes(out, typed, points):
    marker = Marker(out)
    first = marker.item.paper.student
    assert marker.enter(typed, "=Say why.") == f"Saved {points} of 2."
    assert saved(out) == {first: (points, "'=Say why.")}
    assert Marker(out).place == marker.place and '"reuse">=Say why.<' in marker.page()


@pytest.mark.parametrize("typed", ["3", "-1", "well argued", "nan", "1e0", "1.5.", ""])
def test_what_is_not_points_is_refused(out, typed):
    with pytest.raises(ValueError, match="from 0 to 2"):
        Marker(out).enter(typed)
    assert saved(out) == {}


def test_a_comment_never_drops_points_and_emptying_both_boxes_clears_the_mark(out):
    marker = Marker(out).to("annson")
    assert "no points yet" in marker.enter("", "Hm.") and marker.item.paper.student == "annson"
    marker.enter("2", "Hm.")
    marker.to("annson").enter("", "Well put.")
    assert saved(out) == {"annson": ("2", "Well put.")}
    marker.to("annson").enter("", "")
    assert saved(out) == {}


def test_undo_goes_back_through_each_mark_and_returns_to_it(out):
    marker = Marker(out)
    for name, points in [("annson", "1"), ("boson", "0"), ("annson", "2")]:
        marker.to(name).enter(points, f"Gave {points}.")
    for name, left in [("annson", {"annson": "1", "boson": "0"}), ("boson", {"annson": "1"}), ("annson", {})]:
        marker.undo()
        assert marker.item.paper.student == name
        assert saved(out) == {each: (points, f"Gave {points}.") for each, points in left.items()}


@pytest.mark.parametrize("pile", [WRITTEN, DIRECTION])
def test_undo_gives_a_comment_back_unless_an_earlier_one_returns(out, pile):
    marker = Marker(out)
    for points, comment in [("1", ""), ("2", "Long."), ("0", "A slip.")]:
        marker.go(Place(pile, marker.desk.piles[pile].items[0].key)).enter(points, comment)
    assert marker.undo().endswith('was: "A slip."')
    assert marker.unsaved == [] and marker.item.mark == (2, "Long.")
    marker.undo()
    assert marker.unsaved == [("1", "Long.")] and marker.item.mark == (1, "")


def test_undo_takes_back_no_mark_from_another_tab(out):
    tab = Marker(out)
    other = copy(tab)
    tab.to("annson").enter("1")
    other.to("boson").enter("2")
    tab.undo()
    with pytest.raises(ValueError, match="no mark to take back"):
        tab.undo()
    assert saved(out) == {"boson": ("2", "")}


def test_one_marker_never_overwrites_or_undoes_another_unawares(out):
    one, other = Marker(out).to("annson"), Marker(out).to("annson")
    one.enter("2")
    with pytest.raises(ValueError, match="Someone else has just marked this"):
        other.enter("0")
    assert saved(out) == {"annson": ("2", "")} and "Marked: 2 of 2" in other.to("annson").page()
    other.enter("0")
    assert "left as it is" in one.undo() and saved(out) == {"annson": ("0", "")}


def test_a_spreadsheets_mark_is_not_overwritten_unawares_and_a_stale_one_reverts_nothing(out):
    marker, stale = Marker(out).to("annson"), (out / "marks.csv").read_bytes()
    marker.enter("2")
    marker.to("boson")
    (out / "marks.csv").write_bytes(stale)
    set_marks(out, boson={"written": "1"})
    with pytest.raises(ValueError, match="Someone else"):
        marker.enter("0")
    assert saved(out) == {"annson": ("2", ""), "boson": ("1", "")}


def test_a_mark_is_safe_when_a_spreadsheet_has_locked_the_table(out, monkeypatch):
    def locked(*_):
        raise PermissionError

    marker = Marker(out).to("annson")
    with monkeypatch.context() as locking:
        locking.setattr(marks_file, "write_whole", locked)
        assert marker.enter("1", "Kept.") == "Saved 1 of 2."
        assert "a spreadsheet has it open" in marker.page() and saved(out) == {}
    marker.screen.update()
    assert saved(out) == {"annson": ("1", "Kept.")} and "spreadsheet" not in marker.page()


def test_a_mark_for_a_diagnosis_never_replaces_a_students_own(out):
    marker = Marker(out)
    marker.own("boson", "direction", "1,5", "Close.")
    assert "<mark>return atan(y / x)</mark>" in marker.go(Place(DIRECTION)).page()
    marker.enter("0.5", "Mind <the> signs.")
    assert marker.totals() == {"annson": 8.5, "boson": 9.5, "cyson": 8.5, "dison": 10}
    assert "Mind &lt;the&gt; signs." in next(out.glob("feedback/annson-*")).read_text(encoding="utf-8")
    marker.undo()
    assert marker.totals() == {"annson": 8, "boson": 9.5, "cyson": 8, "dison": 10}


def test_a_comment_on_wrong_answers_leaves_the_checks_points(out):
    marker = Marker(out).go(Place(DIRECTION))
    marker.enter("", "See lesson 4.")
    assert [row["exercise_marks"] for row in table(out / "marks.csv")] == ["direction: 0 See lesson 4."] * 3 + [""]


def test_a_group_is_marked_once_and_a_members_own_mark_outranks_that(with_a_group):
    marker = Marker(with_a_group)
    assert [len(pile.items) for pile in marker.desk.piles.values()] == [1, 1]
    marker.own("Di", "written", "0.5")
    marker.to("Red").enter("2")
    marker.go(Place(DIRECTION)).enter("1")
    assert marker.totals() == {"Di": 9.5, "Ed": 11}
    assert "for this member" in marker.to_student("Di").page() and "Group " in marker.to("Red").page()
    marker.undo()
    marker.undo()
    assert marker.totals() == {"Di": 8.5, "Ed": 8}


def test_the_last_mark_brings_the_tables_up_to_date(out):
    marker = Marker(out)
    said = [marker.enter("1") for _ in range(4)]
    assert "up to date" in said[-1] and marker.place == Place(WRITTEN, END) and "4 of 4 are marked" in marker.page()
    assert grades(out)["dison"]["total"] == "11"


def test_new_work_comes_in_and_a_resubmission_shows_the_earlier_mark(out):
    marker = Marker(out).to("annson")
    marker.enter("1", "Thin.")
    hand_in(out, work("annson", "Better.", late=True))
    hand_in(out, work("hal", sheet="03_forces"))
    page = marker.to("annson").page()
    assert "attempt 2, late" in page and re.search("Their other answer, attempt 1: 1 of 2, .*Thin.", page)
    assert "changed since it was marked" in page and "03_forces/written" in marker.desk.piles
    assert len(marker.desk.piles[DIRECTION].items[0].answers) == 3  # hers on time may still be the one that counts


def test_a_mark_for_work_that_was_graded_again_meanwhile_is_refused(out):
    marker, again = Marker(out).to("dison"), work("dison")
    again.verdicts[0].answers["written"] = "Read another way."
    hand_in(out, again)
    with pytest.raises(ValueError, match="has just changed"):
        marker.enter("1")


def test_a_fault_in_the_table_stops_saving_until_it_is_put_right(out):
    marker = Marker(out).to("annson")
    set_marks(out, boson={"written": "lots"})
    for _ in range(2):
        with pytest.raises(ValueError, match="boson"):
            marker.enter("1")
    set_marks(out, boson={"written": "2"})
    marker.enter("1")
    assert saved(out) == {"annson": ("1", ""), "boson": ("2", "")}


def test_a_student_who_joins_a_diagnosis_is_not_marked_unseen(out):
    marker = Marker(out).go(Place(DIRECTION))
    hand_in(out, work("halson", direction=SLOPE))
    with pytest.raises(ValueError, match="more work has joined it"):
        marker.enter("1")


def test_a_students_page_has_all_their_work_and_hides_names_and_html(out):
    text = "Two opposite offsets have the **same** $x^2$ <script>x</script> ![](x.png)"
    broken = work("edson", sheet=SHEET)._replace(verdicts=[Verdict(status="unrecognized")])
    broken.submission.parts = [broken.submission.label.replace("a.ipynb", "<i>.pdf")]
    hand_in(out, work("edson", text, direction=SLOPE), work("floson", text), broken)
    hand_in(out, work("edson", "Three.", sheet="03_forces"))
    marker = Marker(out)
    marker.own("edson", "written", "1", "<u>Hm</u>")
    for page in (marker.to("edson").page(), marker.to_student("edson").page()):
        assert "<strong>same</strong> <math" in page and "word for word that of another student" in page
        assert not re.search("edson|floson|<script>|<img", page)
    page = marker.page(names=True)
    assert "that of floson" in page and "&lt;i&gt;.pdf" in page and not re.search("<[iu]>", page)
    assert all(
        words in page
        for words in ["03_forces: ", "Marked: 1 of 2", "04_atan2: 8 of 12", "Signs.", "Three.", "Not graded"]
    )


def test_looked_at_takes_a_student_off_the_reports_list_and_two_ticks_do_not_cancel(out):
    hand_in(out, work("edson", ""))
    for marker in [Marker(out).to_student("edson"), Marker(out).to_student("edson")]:
        looked = Pages(marker.screen, "").looked(marker.student.papers[0])
        assert "⚑" in marker.page()
        marker.screen.save(marker.place, [Typed(looked.key, looked.state, "1")], False)
        assert "⚑" not in marker.page()
    marker.screen.update()
    assert "tick Looked at" not in (out / "report.html").read_text(encoding="utf-8")


def test_a_blank_answer_waits_for_no_mark_anywhere_and_can_be_given_one(tmp_path):
    out = hand_in(tmp_path / "out", work("ann"), work("bo", ""))
    marker = Marker(out)
    assert "1 of 1, with 0 marked" in marker.page()
    assert "that are not marked: 1." in (out / "report.html").read_text(encoding="utf-8")
    marker.enter("2")
    assert [row["unfinished"] for row in table(out / "term.csv")] == ["", ""]
    feedback = next(out.glob("feedback/bo-*")).read_text(encoding="utf-8")
    assert "Written answer: 0 of 2" in feedback and "so far" not in feedback

    rows = [f"{paper.student},{paper.best.submission.lms_id},A," for paper in marker.desk.term.papers]
    (book := tmp_path / "book.csv").write_text("\n".join(["Student,ID,Section,Sheet 4 (7)", *rows]))
    main(["grade", "--out", str(out), "--gradebook", str(book)])
    assert [row["Sheet 4 (7)"] for row in table(out / "gradebook.csv")] == ["12", "10"]
    marker.own("bo", "written", "1")
    assert marker.totals() == {"ann": 12, "bo": 11}


def test_a_report_comes_with_its_figures_and_its_truth(tmp_path):
    report = f"First.\n\n| a | b |\n|:--|:--|\n| 1 | 2 |\n\n![A sketch](figures/{picture_name(PICTURE)})"
    found = Result("right", "Yes.", student_id="a1")
    page = Marker(hand_in(tmp_path, work("annson", report, PROJECT, wobble_findings=found))).page()
    mass = built_in().exercise("wobble_findings").made_for("a1")[1]["Mass (Jupiters)"]
    assert page.count('<img src="data:image/png;base64,iVBOR') == 2 and f"(Jupiters): {mass:.4g}" in page
    assert "<p>First.</p>\n<table>" in page and "six years in step" in page and "for the id" not in page


def test_every_written_question_of_the_course_has_a_rubric():
    course = built_in()
    for (sheet, name), guide in guides(course).items():
        question = course.sheets[sheet].questions[name]
        assert len(rubric(question.text, guide.scheme, question.points)) >= 2, sheet


def test_a_rubric_is_read_from_sentences_or_a_table_that_add_up():
    scheme = "One point for about 89% (accept 85% to 90%), and one for `g`. Give none for a guess."
    assert [[level.comment for level in row.levels] for row in rubric("", scheme, 2)] == [
        ["Earned (1 of 1): about 89%.", "Missing (0 of 1): about 89%."],
        ["Earned (1 of 1): g.", "Missing (0 of 1): g."],
    ]
    assert rubric("", scheme, 3) == []
    (row,) = rubric("", "| Points | For |\n|--|--|\n| 3 | Why? |", 3)
    assert [level.points for level in row.levels] == [3, 1.5, 0]
    (row,) = rubric("| Part | 2 points | 1 point |\n|--|--|--|\n| The model | Whole | A gap |", "", 2)
    assert row.levels[1].comment == "The model (1 of 2): A gap. For full points: Whole."


def test_a_folder_from_the_first_release_can_be_marked(tmp_path):
    first = Path(__file__).with_name("format1")
    marker = Marker(shutil.copytree(first, tmp_path / "results"))
    assert marker.item.paper.student == "poeann" and "One point for two opposite offsets" in marker.page()
    marker.enter("2")
    assert all("The term" in marker.to_student(name).page() for name in grades(first))
    before = {name: float(row["score"] or 0) for name, row in grades(first).items()}
    assert marker.totals() == {"doejane": before["doejane"] + 1, "exbo": 7, "poeann": before["poeann"] + 2, "roejon": 9}


@pytest.mark.sample("share")
@pytest.mark.parametrize(("option", "words"), [("--share=3/2", "--share"), ("--prot=1", "no option --prot")])
def test_a_slip_in_the_command_is_named(out, option, words):
    with pytest.raises(SystemExit, match=words):
        main(["mark", str(out), option])


MARKER = """
import sys
from tests.teach.grading.test_screen_rules import Marker
marker = Marker(sys.argv[1], (int(sys.argv[2]), 2))
while marker.item:
    name = marker.item.paper.student
    assert marker.enter("1", name).startswith("Saved")
    print(name, flush=True)
"""


@pytest.mark.sweep
@pytest.mark.slow
def test_two_markers_share_a_class_and_one_who_is_killed_loses_nothing(tmp_path):
    def start(share):
        command = [sys.executable, "-c", MARKER, str(tmp_path), share]
        return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)

    names = [f"{a}{b}son" for a in "abcdef" for b in "ghijk"]
    hand_in(tmp_path, *map(work, names))
    with start("1") as one, start("2") as other:
        told = [one.stdout.readline().strip() for _ in range(3)]
        one.kill()
        told += other.stdout.read().split()
    marker = Marker(tmp_path, (1, 2))
    assert other.returncode == 0 and len(set(told)) == len(told) and set(told) <= saved(tmp_path).keys()
    while marker.item:
        marker.enter("1", marker.item.paper.student)
    assert saved(tmp_path) == {name: ("1", name) for name in names}


class TestWhatTheScreenSays:
    def test_marks_are_said_to_await_update_and_update_names_the_gradebook_that_it_sets_aside(self, tmp_path):
        marker = Marker(hand_in(tmp_path, work("ann"), work("bo")))
        (tmp_path / "gradebook.csv").write_text("filled before the mark")
        assert "Update will put" not in marker.page()
        marker.enter("2")
        assert "Update will put" in marker.page()
        assert "is now gradebook-outdated-1.csv" in marker.screen.update()
        assert "Update will put" not in marker.page() and "gradebook" not in marker.screen.update()

    def test_undo_names_the_mark_that_is_left(self, tmp_path):
        marker = Marker(hand_in(tmp_path, work("ann"), work("bo")))
        marker.to("ann").enter("1.5")
        marker.to("ann").enter("1")
        assert marker.undo() == "Took back 1 of 2. That leaves 1.5 of 2."

    def test_the_next_question_is_one_that_is_unfinished(self, tmp_path):
        marker = Marker(hand_in(tmp_path, work("ann", sheet="3"), work("ann", direction=SLOPE)))
        marker.to("ann", DIRECTION).enter("1")
        marker.to("ann").enter("1")
        assert re.search(r"Next: <a[^>]*>03_forces", marker.page())

    def test_the_screen_and_the_feedback_agree_on_which_attempts_count(self, tmp_path):
        marker = Marker(hand_in(tmp_path, work("ann", "At first.")))
        marker.enter("0.5")
        hand_in(tmp_path, work("ann", "On reflection."))
        marker.to("ann").enter("2")
        assert "direction, attempts 1 and 2:" in marker.to_student("ann").page()
        [feedback] = [page.read_text(encoding="utf-8") for page in tmp_path.glob("feedback/*.html")]
        assert "0.5 of 2, from attempt 1, which does not count<" in feedback and "2 of 2, from attempt 2<" in feedback

    @pytest.mark.parametrize(("points", "told"), [(1, []), (0.5, ["-0.5"]), (1.25, ["+0.25"])])
    def test_feedback_explains_the_points_as_they_now_are_beside_a_rubric(self, tmp_path, points, told):
        marker = Marker(hand_in(tmp_path, work("ann")))
        marker.enter("1.5", "Good.\nEarned (1 of 1): the sign.\nMissing (0 of 1): the angle.")
        set_marks(tmp_path, ann={"written": str(points)})
        assert marker.totals() == {"ann": 10 + points}
        [feedback] = [page.read_text(encoding="utf-8") for page in tmp_path.glob("feedback/*.html")]
        assert re.findall(r"adjusted these points by ([-+\d.]+)\.", feedback) == told
