"""Opens a course that has been built, for grading."""

from hashlib import sha256
from pathlib import Path

from ..checks import courses
from ..checks.courses import Course
from ..checks.subject import Subject
from ..places import COMMAND, KEY, SETTINGS, has_source
from .files import read_files


def fingerprint(root: Path) -> str:
    """Changes whenever any file of the source does. The list of editions is the build's own, and is left out."""
    folder = root / "course"
    digest = sha256()
    for pattern in (SETTINGS, "*.md", "common/*.py", "earlier/**/*.ipynb"):
        for path in sorted(folder.glob(pattern), key=lambda path: path.as_posix()):
            digest.update(path.name.encode() + path.read_bytes().replace(b"\r\n", b"\n"))
    for name, content in read_files(root).items():
        digest.update(name.encode() + content.replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


def build_command(folder: Path) -> str:
    return f'{COMMAND} build "{folder}"'


def top_of(folder: Path) -> Path:
    """A course's folder, given that or the course/ inside it."""
    is_source = folder.resolve().name == "course" and (folder / SETTINGS).is_file()
    return folder.resolve().parent if is_source else folder


def built_course(root: Path | None, subject: Subject) -> Course:
    """The course in an instructor's folder, which must have been built since it last changed, or the built-in one."""
    if root is None:
        return courses.built_in(subject)
    root = top_of(root)
    if not (root / KEY).is_file():
        cure = f"Run `{build_command(root)}`." if has_source(root) else "Give the folder that `orbitlab new` made."
        raise ValueError(f"{root} has no {KEY}. {cure}")
    course = courses.read(root / KEY, subject)
    if has_source(root) and course.key.source != fingerprint(root):
        raise ValueError(f"{root / 'course'} has changed since it was built. Run `{build_command(root)}` first.")
    return course
