"""The `orbitlab` command."""

import argparse
import sys
from pathlib import Path

from . import course


def open_course(copy_only: bool, jupyter_options: list[str]) -> None:
    copy = course.working_copy(Path.cwd())
    added = course.lay_out(copy)
    print(f"Your copy of the course is in {copy} ({len(added)} notebooks added, none changed).", flush=True)
    if not copy_only:
        from .server import serve

        serve(copy, jupyter_options)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="orbitlab",
        description="With no command: copy the course into ./orbitlab-course and open it in JupyterLab.",
        epilog="Other options, written as --port=9999 or --no-browser, go to JupyterLab.",
        allow_abbrev=False,
    )
    top.add_argument("--copy-only", action="store_true", help="make the copy, but do not open it")
    commands = top.add_subparsers(dest="command")
    build = commands.add_parser("build", help="for authors: store the outputs, and generate exercises/")
    build.add_argument("notebooks", nargs="*", type=Path, help="only these")
    return top


def main(argv: list[str] | None = None) -> None:
    top = parser()
    args, others = top.parse_known_args(argv)
    if others and (args.command or args.copy_only):
        top.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        if args.command == "build":
            from .build import build

            build(Path.cwd(), args.notebooks)
        else:
            open_course(args.copy_only, others)
    except (ValueError, OSError) as error:
        sys.exit(f"orbitlab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
