"""`orbitlab update`: has git merge a clone's corrections into an instructor's course.

The course's history has a branch that holds the clone's course/ as it was at each update. The message of each of its
commits is the id of the clone's commit.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from _orbitlab_base.tables import read_text

from ..checks.subject import Subject
from ..places import SETTINGS, has_source
from .built import build_command, top_of
from .conflicts import ADVICE, marker_line, refuse_conflicts
from .git import Git, failure, history_of, is_a_clone
from .starting import ORIGIN, refuse_a_folder_in

BRANCH = "corrections"
# The course's name and order, and its record of what its students were given, are the instructor's alone.
NEVER_MERGED = [SETTINGS, "editions.jsonl", "earlier", "**/.*", "**/.*/**", "**/__pycache__/**"]
ADD = ["add", "--all", "--force", "--", ".", *(f":(exclude,glob){pattern}" for pattern in NEVER_MERGED)]
WITHOUT_MARKERS = {  # by git's code for the conflict
    "DU": "You deleted this file, and we corrected it, so it is back. Delete it again if you do not want it.",
    "UD": "We removed this file, and you had changed it, so it is kept.",
    "UU": "We both changed this file, which is not text. Yours is kept.",
    "AA": "We both added a file of this name, which is not text. Yours is kept.",
}


def update(folder: Path, subject: Subject) -> None:
    root = top_of(folder).resolve()
    clone = _clone_for(root, subject)
    refuse_conflicts(root)
    history = history_of(root)
    if not history.succeeds("rev-parse", "--verify", BRANCH):
        _begin(history, clone)
    history(*ADD)
    history("commit", "--allow-empty", "--message", "Your edits")  # which also ends a merge that had conflicts

    merged = history("merge-base", "HEAD", BRANCH)
    before, now = history("log", "-1", "--format=%s", merged), clone("rev-parse", "HEAD")
    if not clone.succeeds("merge-base", "--is-ancestor", before, now):
        raise ValueError(f"Your course has corrections that {clone.folder} lacks. Run `git pull` there first.")
    history("branch", "--force", BRANCH, _record(history, clone, now, parent=merged))
    _show_new_settings(clone, before, now)
    _merge(history, folder)


def _clone_for(root: Path, subject: Subject) -> Git:
    if not has_source(root) or is_a_clone(root):
        raise ValueError(f"{root} is not a course of your own. Give the folder that `orbitlab new` made.")
    clones = [place for place in (Path.cwd(), subject.material) if is_a_clone(place)]
    if not clones:
        raise ValueError("Corrections come from a clone. Make one with `git clone`, and run this command at its top.")
    refuse_a_folder_in(clones[0], root)
    return Git(clones[0])


def _begin(history: Git, clone: Git) -> None:
    """Start the history at the version that the course was copied from. No file of the course changes."""
    if clone("rev-parse", "--is-shallow-repository") == "true":
        raise ValueError(f"{clone.folder} lacks the course's earlier versions. Run `git fetch --unshallow` there.")
    origin = _noted_origin(history.folder, clone) or _likeliest_origin(history, clone)
    start = _record(history, clone, origin)
    history("reset", start, "--")
    history("branch", BRANCH, start)
    print(clone("log", "-1", "--format=Your course was copied from ours of %as (%h).", origin))


def _noted_origin(source: Path, clone: Git) -> str:
    """The commit that `orbitlab new` noted, if it noted one and this clone has it."""
    commit = read_text(source / ORIGIN).strip() if (source / ORIGIN).is_file() else ""
    return commit if commit.isalnum() and clone.succeeds("merge-base", "--is-ancestor", commit, "HEAD") else ""


def _likeliest_origin(history: Git, clone: Git) -> str:
    """The commit with the most files that are the same as the course's. Of equals, the oldest misses no correction."""
    history(*ADD)
    files = _files_in(history, history("write-tree"))
    commits = clone("rev-list", "--reverse", "--topo-order", "HEAD", "--", "course").split()
    shared = {commit: len(files & _files_in(clone, commit, "course/")) for commit in commits}
    if not any(shared.values()):
        raise ValueError(f"Your course has no file in common with {clone.folder}, so there is nothing to correct.")
    return max(commits, key=lambda commit: shared[commit])


def _files_in(git: Git, tree: str, folder: str = ".") -> set[str]:
    """The hash of each."""
    return {line.split()[2] for line in git("ls-tree", "-r", tree, folder).splitlines()}


def _record(history: Git, clone: Git, commit: str, parent: str = "") -> str:
    """Copy course/, as it is in one of the clone's commits, into a commit of the history."""
    with TemporaryDirectory() as name:
        scratch = Path(name)
        clone("archive", f"--output={scratch / 'course.zip'}", commit, "course")
        shutil.unpack_archive(scratch / "course.zip", scratch)
        elsewhere = {"GIT_WORK_TREE": str(scratch / "course"), "GIT_INDEX_FILE": str(scratch / "index")}
        copy = Git(scratch / "course", history.settings | elsewhere)
        copy(*ADD)
        return copy("commit-tree", copy("write-tree"), "-m", commit, *(["-p", parent] if parent else []))


def _show_new_settings(clone: Git, before: str, now: str) -> None:
    changes = clone("diff", "--no-color", "--no-ext-diff", "--unified=1", before, now, "--", f"course/{SETTINGS}")
    if changes:
        print(f"Our {SETTINGS} has lost the lines with - and gained those with +. Yours is left as it is.")
        print(changes[changes.find("@@") :], end="\n\n")


def _merge(history: Git, folder: Path) -> None:
    done = history.attempt("merge", "--no-edit", BRANCH)
    conflicted = [name for name in history("diff", "--name-only", "--diff-filter=U", "-z").split("\0") if name]
    if done.returncode and not conflicted:
        raise failure(done)
    if conflicted:
        raise ValueError(_about_conflicts(history, conflicted))
    print(history("diff", "--stat", "ORIG_HEAD") or "There is nothing more to merge.")
    print(f"Your course is up to date. Run `{build_command(folder)}`.")


def _about_conflicts(history: Git, names: list[str]) -> str:
    lines = ["The corrections are merged, except where they meet changes of your own."]
    markers = {name: marker_line(history.folder / name) for name in names if (history.folder / name).is_file()}
    for name in names:
        if markers.get(name):
            lines.append(f"  course/{name}, line {markers[name]}: We both changed these lines.")
        else:
            code = history("status", "--porcelain", "--", f":(literal){name}")[:2]
            lines.append(f"  course/{name}: {WITHOUT_MARKERS.get(code, 'We both moved this file. Keep one copy.')}")
    if any(markers.values()):
        lines.append(f"Open each file that has a line number in a text editor. {ADVICE}")
    return "\n".join([*lines, "Then run this command again."])
