"""How the grader's child processes start. Each runs one student's file, and so is not trusted.

A child gets no expected results until the scores are settled. Then it gets those that handouts hold, to diagnose with.
"""

import builtins
import gc
import json
import os
import pickle
import sys
from functools import cache
from importlib import import_module
from pkgutil import resolve_name
from typing import BinaryIO

from ..checks.subject import Subject
from . import isolation
from .messages import Done, Found, Ready
from .student_notebook import StudentNotebook

CPU_SECONDS = 600  # a last resort, since the parent stops a child far sooner


def work(subject: Subject, from_parent: BinaryIO, to_parent: BinaryIO) -> None:
    notebook = StudentNotebook(subject, pickle.load(from_parent), from_parent, to_parent)
    vars(import_module(subject.package)).update(notebook.stand_ins)
    builtins.exit = builtins.quit = sys.exit  # type: ignore[assignment]
    for variable in isolation.LIBRARY_PATHS:
        os.environ.pop(variable, None)
    notebook.say(Ready(os.getpid()))
    _silence()
    for found in notebook.job.errand(subject) if notebook.job.errand else ():
        notebook.say(Found(found))
    notebook.run()
    notebook.say(Done())
    notebook.diagnose(pickle.load(from_parent))


def _silence() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    os.close(nowhere)


def once(subject_address: str, memory: int) -> None:
    """Do one job, with no isolation, over standard input and output."""
    from_parent, to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    isolation.limit_data(memory)
    work(resolve_name(subject_address), from_parent, to_parent)
    os._exit(0)


def _warm_up() -> None:
    """What is done once here is not done again in every child."""
    import IPython.core.inputtransformer2  # noqa: F401
    import matplotlib.animation
    import matplotlib.figure
    import matplotlib.pyplot

    matplotlib.figure.Figure().subplots().plot([0, 1], "o-")
    gc.freeze()  # or each child's collector would touch, and so copy, all of this memory


@cache
def _load_engine(subject: Subject) -> None:
    """An isolated child could not reach the caches that this needs."""
    subject.child.load_engine()
    gc.freeze()


def serve(subject_address: str, memory: int) -> None:
    """Fork an isolated child for each request on standard input. This process never sees a submission."""
    import signal
    import socket
    import tempfile
    import traceback
    from pathlib import Path

    subject = resolve_name(subject_address)
    _warm_up()
    control = socket.socket(fileno=os.dup(0))
    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 4096, 2)
        if not request:
            return
        folder, needs_engine = json.loads(request)
        if needs_engine:
            _load_engine(subject)
        if not (child := os.fork()):
            try:
                control.close()
                os.chdir(folder)
                tempfile.tempdir = folder
                isolation.lock_down(Path(folder), seconds=CPU_SECONDS, memory=memory)
                work(subject, os.fdopen(descriptors[0], "rb"), os.fdopen(descriptors[1], "wb"))
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        for descriptor in descriptors:
            os.close(descriptor)
        parent_is_alive = control.recv(1)  # waits until the parent has finished with the child
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if not parent_is_alive:
            return
        control.send(b".")
