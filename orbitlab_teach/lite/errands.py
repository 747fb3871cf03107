"""Runs in the browser, where it does what the page asks. Each errand is a comm, whose one reply closes it."""

import sys
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from _orbitlab_base import browser
from _orbitlab_base.packages import ROOT
from _orbitlab_base.shell import running_shell

from ..checks.subject import Subject

COURSE = "course.zip"  # on the site: the notebooks and their files
DRIVE = Path("/drive")  # the student's copy: their saved files, and behind those the site's
AFRESH = (
    "Python starts afresh each time that you open a notebook, though the old outputs stay. If that name is spelled "
    "rightly and comes from a cell above, choose Run ▸ Run All Above Selected Cell, and then run this one again."
)
UNCHECKED = b"\1\0\0\0"  # in a .pyc's header (PEP 552). Its source has a new date on each visit, but is the same.


def start(subject_address: str) -> None:
    sys.path.sort(key=lambda folder: folder == "")  # the student's folder last, since each look in it is slow
    shell = running_shell()
    shell.Completer.use_jedi = False  # which is left out, for its size
    browser.listen_for_stop(shell)
    shell.events.register("post_run_cell", _explain_a_missing_name)
    shell.kernel.comm_manager.register_target("errand", partial(_answer, subject_address))


def _explain_a_missing_name(run: Any) -> None:
    """On a return visit the cells show their old outputs, and so look as if they had been run."""
    if run and type(run.error_in_exec) is NameError:
        print(AFRESH)


def _answer(subject_address: str, comm: Any, message: dict[str, Any]) -> None:
    asked = message["content"]["data"]
    file = [asked["file"], bytes(message["buffers"][0])] if asked.get("file") else []
    try:
        comm.close({"remarks": ERRANDS[asked["errand"]](resolve_name(subject_address), *file)})
    except Exception as error:  # the page is waiting, whatever it is
        comm.close({"remarks": [str(error)], "failed": True})


def _warm_up(subject: Subject) -> list[str]:
    for module in subject.browser.first_modules:
        import_module(module)
    return []


def _send_bytecode(_: Subject) -> list[str]:
    """Compiling is most of the wait for Python, so the page keeps what has been compiled, for python.js."""
    compiled = BytesIO()
    with zipfile.ZipFile(compiled, "w") as archive:
        for path in ROOT.rglob("*.pyc"):
            code = path.read_bytes()
            archive.writestr(str(path.relative_to("/")), code[:4] + UNCHECKED + code[8:])
        for path in Path.home().glob(".matplotlib/*.json"):  # its list of fonts
            archive.write(path)
    browser.tell_page({"bytecode": True}, compiled.getvalue())
    return []


def _update(subject: Subject) -> list[str]:
    """A saved notebook hides the site's, so a correction has to be brought to it."""
    from ..working_copy import lay_out

    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(BytesIO(browser.fetch(COURSE))).extractall(folder)
        Path(folder, "exercises").mkdir(exist_ok=True)
        _, *remarks = lay_out(DRIVE, Path(folder))
    return remarks


def _back_up(subject: Subject) -> list[str]:
    from ..handing_in import back_up

    receipt = back_up(subject)
    return [f"{receipt.made} {receipt.path}. Keep it for yourself: it has your picks and sketches.", *receipt.left_out]


def _hand_in(subject: Subject) -> list[str]:
    from ..handing_in import hand_in

    receipt = hand_in(subject, ())
    return [f"{receipt.made} {receipt.path}. {receipt.purpose}", *receipt.left_out]


def _restore(subject: Subject, name: str, content: bytes) -> list[str]:
    from ..restoring import restore

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        return restore(path, DRIVE) + _update(subject)


ERRANDS: dict[str, Callable[..., list[str]]] = {
    "warm up": _warm_up,
    "send bytecode": _send_bytecode,
    "update": _update,
    "back up": _back_up,
    "hand in": _hand_in,
    "restore": _restore,
}
