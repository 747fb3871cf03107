"""The `orbitlab` command."""

import argparse
import io
import os
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from . import restoring, working_copy
from .checks.subject import Subject


def open_course(subject: Subject, args: argparse.Namespace, jupyter_options: list[str]) -> None:
    if not args.copy_only:
        from . import server

        server.check_options(jupyter_options)
    course, copy = working_copy.places(Path.cwd(), subject.material, args.handout)
    remarks = restoring.restore(args.restore, copy) if args.restore else []
    remarks += working_copy.lay_out(copy, course) if course else [f"The course in {copy} needs no copying."]
    print(*remarks, sep="\n", flush=True)
    if not args.copy_only:
        server.serve(subject, copy, working_copy.opening(copy, course), jupyter_options)


def percentage(text: str) -> float:
    return float(text.removesuffix("%"))


def parser(subject: Subject, add_commands: Callable[[Any], None]) -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog=subject.package,
        description="With no command: copy the course into ./orbitlab-course and open it in JupyterLab.",
        epilog="Other options, written as --port=9999 or --no-browser, go to JupyterLab.",
        allow_abbrev=False,
    )
    top.add_argument("-V", "--version", action="version", version=f"{subject.package} {subject.version}")
    top.add_argument("--copy-only", action="store_true", help="make the copy, but do not open it")
    top.add_argument("--handout", type=Path, metavar="FILE", help="an instructor's course, or a newer edition of it")
    top.add_argument("--restore", type=Path, metavar="FILE", help="put back the work in a backup or a handin.zip")
    commands = top.add_subparsers(dest="command")
    add_commands(commands)
    check = commands.add_parser("check", help="score your own sheet from a clean start, before handing it in")
    check.add_argument("notebook", type=Path)
    grade = commands.add_parser("grade", help="for instructors: grade a notebook, a folder or a zip")
    grade.add_argument("submissions", type=Path, nargs="?", help="leave this out to bring the results up to date")
    grade.add_argument("--out", type=Path, default=Path("results"), metavar="FOLDER", help="default: results")
    grade.add_argument("--gradebook", type=Path, metavar="FILE", help="fill in a copy of this Canvas or Moodle export")
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's assignment, if it has several")
    grade.add_argument("--sheets", nargs="+", default=[], metavar="SHEET", help="those that the assignment covers")
    grade.add_argument("--names-from", type=int, metavar="N", help="which part of each path is its student, from 1")
    grade.add_argument("--forget", nargs="+", default=[], metavar="STUDENT", help="erase their work and marks first")
    grade.add_argument("--late", action=argparse.BooleanOptionalAction, help="for files that do not say if they are")
    grade.add_argument("--not-set", nargs="+", default=[], metavar="SHEET", help="leave these out of the term's totals")
    grade.add_argument("--late-penalty", type=percentage, metavar="PERCENT", help="kept for the term; 0 for none")
    grade.add_argument("--drop-lowest", type=int, metavar="N", help="sheets, from each term total; kept for the term")
    grade.add_argument("--seed", type=int, help="for the test inputs, in place of the recorded one")
    gradescope = commands.add_parser("gradescope", help="for instructors: build a Gradescope autograder")
    gradescope.add_argument(
        "sheets", nargs="*", metavar="SHEET", help="by number or name; by default, whichever is handed in"
    )
    gradescope.add_argument("--out", type=Path, default=Path("autograder.zip"), metavar="FILE")
    mark = commands.add_parser("mark", help="for instructors: mark written answers and wrong code, in a browser")
    mark.epilog = "It also takes --port=N, --ip=ADDRESS and --no-browser."
    mark.add_argument("results", type=Path)
    mark.add_argument("--share", default="1/1", metavar="K/N", help="as 1/2 and 2/2, to split the students in two")
    quiz = commands.add_parser("quiz", help="for instructors: a page of questions for each student, on their own code")
    quiz.add_argument("results", type=Path)
    quiz.add_argument("--sheet", help="by number or name; by default, the one that was last graded")
    quiz.add_argument("--points", type=float, metavar="N", help="what it is marked out of; default: 2")
    quiz.add_argument("--again", action="store_true", help="replace the pages of all who have no mark yet")
    for command in (grade, quiz):
        command.add_argument(
            "--no-isolation", dest="isolated", action="store_false", help="run students' code with all of your rights"
        )
    site = commands.add_parser("site", help="for instructors: make the course into a website")
    site.add_argument("folder", type=Path)
    site.add_argument("--clone-from", default="", metavar="URL", help="the repository that its install page gives")
    site.add_argument("--lite", action="store_true", help="add the browser edition, which needs nothing installed")
    site.add_argument("--pyodide", type=Path, metavar="FOLDER", help="a distribution for that, in place of a download")
    for command in (grade, gradescope, mark, quiz, site):
        command.add_argument("--course", type=Path, metavar="FOLDER", help="your own, in place of the built-in one")
    new = commands.add_parser("new", help="for instructors: copy the course's source, to make it your own")
    new.add_argument("folder", type=Path)
    build = commands.add_parser("build", help="for instructors: make the notebooks and the handout from course/")
    build.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: this one")
    build.add_argument("--all", action="store_true", help="run every notebook, and not only those that changed")
    edit = commands.add_parser("edit", help="for instructors: open your course's source in JupyterLab")
    edit.epilog = "Other options, written as --port=9999 or --no-browser, go to JupyterLab."
    edit.add_argument("folder", type=Path)
    update = commands.add_parser("update", help="for instructors: merge this clone's corrections into your course")
    update.add_argument("folder", type=Path)
    return top


def run(subject: Subject, args: argparse.Namespace, jupyter_options: list[str]) -> None:
    """Each command imports only what it needs."""
    if "action" in args:
        args.action(args)
    elif args.command in ("new", "build", "update"):
        run_builder(subject, args)
    elif args.command == "edit":
        from .server import edit

        edit(subject, args.folder.resolve(), jupyter_options)
    elif args.command == "check":
        from .grading.one_student import check_own

        check_own(args.notebook, subject)
    elif args.command in ("grade", "gradescope", "quiz"):
        run_grader(subject, args)
    elif args.command == "mark":
        from .marking.opening import open_screen

        open_screen(args.results, subject, course_folder=args.course, share=args.share, options=jupyter_options)
    elif args.command == "site":
        from .site.making import make_site

        make_site(args.folder, subject, args.course, args.clone_from, args.lite, args.pyodide)
    else:
        open_course(subject, args, jupyter_options)


def run_builder(subject: Subject, args: argparse.Namespace) -> None:
    from .building import commands, starting, updating

    if args.command == "new":
        starting.new(args.folder, subject)
    elif args.command == "update":
        updating.update(args.folder, subject)
    else:
        commands.build(args.folder.resolve(), subject, args.all)


def run_grader(subject: Subject, args: argparse.Namespace) -> None:
    from .building.built import built_course
    from .grading import batch, gradescope

    if args.command == "gradescope":
        gradescope.make_zip(args.out, built_course(args.course, subject), args.sheets)
    elif args.command == "quiz":
        from .quiz.making import Options, quiz

        quiz(
            args.results,
            built_course(args.course, subject),
            Options(args.sheet, args.points, args.again, args.isolated),
        )
    else:
        options = batch.Options(**{option.name: getattr(args, option.name) for option in fields(batch.Options)})
        batch.grade(args.submissions, args.out, built_course(args.course, subject), options)


def main(subject: Subject, argv: list[str] | None, add_commands: Callable[[Any], None] = lambda _: None) -> None:
    """`add_commands` adds the subject's own to argparse's subparsers. Each sets `action`, which gets the arguments."""
    top = parser(subject, add_commands)
    args, others = top.parse_known_args(argv)
    if others and (args.command not in (None, "mark", "edit") or args.copy_only):
        top.error(f"unrecognized arguments: {' '.join(others)}. Put quotes around a name that has a space in it.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot take every name
    try:
        run(subject, args, others)
    except BrokenPipeError:  # whatever was reading has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        sys.exit(f"orbitlab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
