"""The `orbitlab` command."""

import argparse
import io
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from .. import __version__
from . import working_copy


def open_course(copy_only: bool, handout: Path | None, jupyter_options: list[str]) -> None:
    if not copy_only:
        from .. import server

        server.check_options(jupyter_options)
    course, copy = working_copy.places(Path.cwd(), handout)
    said = working_copy.lay_out(copy, course) if course else [f"The course in {copy} needs no copying."]
    print(*said, sep="\n", flush=True)
    if not copy_only:
        server.serve(copy, jupyter_options)


def show(what: str, save: Path | None, duration: float | None) -> None:
    from .. import export, load, systems
    from .._helpers import validation
    from ..view.films.text import TextFilm
    from ..view.motion.preparing import prepare

    name = what.replace("-", "_")
    if not Path(what).is_file() and not Path(what).suffix and name not in systems.__all__:
        raise ValueError(f'"{what}" is neither a file nor a preset. {validation.suggest(name, systems.__all__)}')
    system = getattr(systems, name)() if name in systems.__all__ and not Path(what).is_file() else load(what)
    options: dict[str, Any] = {} if duration is None else {"duration": duration}
    if save:
        export(system, save, **options)
        print(f"Saved {save}")
        return
    columns, rows = shutil.get_terminal_size()
    options["grid"] = min(max(rows - 8, 5), 500), min(max(columns - 1, 10), 500)
    film = TextFilm(prepare(system, None, options, text=True))
    if sys.stdout.isatty():
        film.play_in_terminal()
    else:
        film.print_last_frame()


def percentage(text: str) -> float:
    return float(text.removesuffix("%"))


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="orbitlab",
        description="With no command: copy the course into ./orbitlab-course and open it in JupyterLab.",
        epilog="Other options, written as --port=9999 or --no-browser, go to JupyterLab.",
        allow_abbrev=False,
    )
    top.add_argument("-V", "--version", action="version", version=f"orbitlab {__version__}")
    top.add_argument("--copy-only", action="store_true", help="make the copy, but do not open it")
    top.add_argument("--handout", type=Path, metavar="FILE", help="an instructor's course, or a newer edition of it")
    commands = top.add_subparsers(dest="command")
    watch = commands.add_parser("show", help="animate a preset or a system file in the terminal")
    watch.add_argument("system", metavar="NAME_OR_FILE", help="such as figure_eight, or planets.csv")
    watch.add_argument("--save", type=Path, metavar="FILE", help="write an animated .gif or .png instead")
    watch.add_argument("--duration", type=float, help="in the system's own units")
    own = commands.add_parser("check", help="score your own sheet from a clean start, before handing it in")
    own.add_argument("notebook", type=Path)
    grade = commands.add_parser("grade", help="for instructors: grade a notebook, a folder or a zip")
    grade.add_argument("submissions", type=Path, nargs="?", help="leave this out to bring the results up to date")
    grade.add_argument("--out", type=Path, default=Path("results"), metavar="FOLDER", help="default: results")
    grade.add_argument("--gradebook", type=Path, metavar="FILE", help="fill in a copy of this Canvas or Moodle export")
    grade.add_argument("--column", metavar="TITLE", help="the gradebook's assignment, if it has several")
    grade.add_argument("--sheets", nargs="+", default=[], metavar="SHEET", help="those that the assignment covers")
    grade.add_argument("--names-from", type=int, metavar="N", help="which part of each path is its student, from 1")
    grade.add_argument("--forget", nargs="+", default=[], metavar="STUDENT", help="drop their earlier work first")
    grade.add_argument("--late-penalty", type=percentage, metavar="PERCENT", help="kept for the term; 0 for none")
    grade.add_argument("--drop-lowest", type=int, metavar="N", help="sheets, from each term total; kept for the term")
    grade.add_argument("--seed", type=int, help="for the test inputs, in place of the recorded one")
    grade.add_argument("--no-isolation", action="store_true", help="run students' code with all of your own rights")
    scope = commands.add_parser("gradescope", help="for instructors: build a Gradescope autograder")
    scope.add_argument(
        "sheets", nargs="*", metavar="SHEET", help="such as 04_atan2; by default, whichever is handed in"
    )
    scope.add_argument("--out", type=Path, default=Path("autograder.zip"), metavar="FILE")
    mark = commands.add_parser("mark", help="for instructors: mark written answers and wrong code, in JupyterLab")
    mark.add_argument("results", type=Path)
    mark.add_argument("--share", default="1/1", metavar="K/N", help="as 1/2 and 2/2, to split the students in two")
    site = commands.add_parser("site", help="for instructors: make the course into a website")
    site.add_argument("folder", type=Path)
    site.add_argument("--clone-from", default="", metavar="URL", help="the repository that its install page gives")
    for command in (grade, scope, mark, site):
        command.add_argument("--course", type=Path, metavar="FOLDER", help="your own, in place of the built-in one")
    new = commands.add_parser("new", help="for instructors: copy the course's source, to make it your own")
    new.add_argument("folder", type=Path)
    build = commands.add_parser("build", help="for instructors: make the notebooks and the handout from course/")
    build.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: this one")
    build.add_argument("--all", action="store_true", help="run every notebook, and not only those that changed")
    return top


def run(args: argparse.Namespace, jupyter_options: list[str]) -> None:
    """Each command imports only what it needs."""
    if args.command in ("new", "build"):
        from .building import commands

        if args.command == "new":
            commands.new(args.folder)
        else:
            commands.build(args.folder.resolve(), args.all)
    elif args.command in ("check", "grade", "gradescope"):
        run_grader(args)
    elif args.command == "mark":
        from .marking.opening import open_screen

        open_screen(args.results, course_folder=args.course, share=args.share, jupyter_options=jupyter_options)
    elif args.command == "site":
        from .site.making import make_site

        make_site(args.folder, args.course, args.clone_from)
    elif args.command == "show":
        show(args.system, args.save, args.duration)
    else:
        open_course(args.copy_only, args.handout, jupyter_options)


def run_grader(args: argparse.Namespace) -> None:
    from .building.built import built_course
    from .grading import batch, gradescope

    if args.command == "check":
        batch.check_own(args.notebook)
    elif args.command == "gradescope":
        gradescope.make_zip(args.out, built_course(args.course), args.sheets)
    else:
        batch.grade(
            args.submissions,
            args.out,
            course=built_course(args.course),
            gradebook=args.gradebook,
            column=args.column,
            sheets=args.sheets,
            names_from=args.names_from,
            forget=args.forget,
            seed=args.seed,
            isolated=not args.no_isolation,
            late_penalty=args.late_penalty,
            drop_lowest=args.drop_lowest,
        )


def main(argv: list[str] | None = None) -> None:
    top = parser()
    args, others = top.parse_known_args(argv)
    if others and (args.command not in (None, "mark") or args.copy_only):
        top.error(f"unrecognized arguments: {' '.join(others)}. Put quotes around a name that has a space in it.")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a pipe on Windows cannot take every name
    try:
        run(args, others)
    except BrokenPipeError:  # whatever was reading has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError) as error:
        sys.exit(f"orbitlab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
