"""The course for students with only a browser: a folder to publish on GitHub, for Colab and Binder to open."""

import re
from base64 import b64decode
from copy import deepcopy
from pathlib import Path
from urllib.parse import quote

import nbformat

from ..course_files import FILES
from ..editions import text_digest
from ..places import CHECKS, SETTINGS
from ..unpacking import without_outputs
from . import diagrams
from .plan import Plan
from .source import SourceError

FOLDER = "online"
# Plain Python, so that a grader, which has orbitlab already, runs it and does nothing.
SET_UP = """\
# Run this first. On Colab it installs the course, which takes about a minute. Elsewhere it does nothing.
import importlib.util
import subprocess
import sys
import urllib.request

if importlib.util.find_spec("{package}") is None:
    urllib.request.urlretrieve({checks!r}, {name!r})
    subprocess.check_call([sys.executable, "-m", "pip", "install", "-q", {install!r}])
    importlib.invalidate_caches()"""
FETCH = """

if "google.colab" in sys.modules:
    import os

    for _name in {names!r}:
        os.makedirs(os.path.dirname("{folder}/" + _name), exist_ok=True)
        urllib.request.urlretrieve({address!r} + urllib.request.quote(_name), "{folder}/" + _name)"""
README = """\
# {name}

Open a notebook in Colab, run its first cell, and save a copy in your Drive. Binder needs no account, but forgets
your work when you leave, so download it. To hand in a sheet from either, download it as an .ipynb file.

| Notebook | | |
|---|---|---|
"""


def links(repository: str, path: str) -> dict[str, str]:
    return {
        "Colab": f"https://colab.research.google.com/github/{repository}/blob/main/{path}",
        "Binder": f"https://mybinder.org/v2/gh/{repository}/main?labpath={quote(path, safe='')}",
    }


def files(plan: Plan, checks: bytes) -> dict[str, bytes]:
    """By their paths in the folder. There are none unless the course's settings have an [online] table."""
    if not (settings := plan.key.online):
        return {}
    install, repository = settings.get("install", ""), settings.get("repository", "")
    if not re.fullmatch(r"(git\+)?https?://\S+", str(install)):  # a bare name would install a stranger's package
        raise SourceError(
            f"course/{SETTINGS}", "Under [online], install must be the address of a wheel, or a git+ URL."
        )
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", str(repository)):
        raise SourceError(f"course/{SETTINGS}", 'Under [online], write the GitHub repository as "owner/name".')

    address = diagrams.RAW.format(repository=repository, path=CHECKS)
    code = SET_UP.format(package=plan.course.subject.package, checks=address, name=CHECKS, install=install)
    pages = plan.key.pages_out
    readme = README.format(name=plan.key.name)
    made = {CHECKS: checks, "requirements.txt": f"{install}\n".encode()}
    made["runtime.txt"] = b"python-3.12\n"  # Binder's own choice may be too old
    made |= plan.students_files()
    for path, planned in plan.notebooks.items():
        if planned.solved or planned.page not in pages:
            continue
        files_address = diagrams.RAW.format(repository=repository, path=f"{Path(path).parent.name}/{FILES}/")
        notebook = deepcopy(planned.notebook)
        for cell in notebook.cells:
            for name, forms in cell.pop("attachments", {}).items():
                made[f"{diagrams.FOLDER}/{name}"] = b64decode(forms["image/png"])
                cell.source = diagrams.linked(cell.source, repository)
            if cell.cell_type == "markdown":
                cell.source = re.sub(rf"\]\((\./)?{FILES}/", f"]({files_address}", cell.source)
        own_files = plan.key.files_for([planned.page])
        fetch = FETCH.format(names=own_files, address=files_address, folder=FILES) if own_files else ""
        notebook.cells.insert(1, nbformat.v4.new_code_cell(code + fetch, id="set-up"))
        notebook.metadata["orbitlab"]["placed"] = text_digest(notebook)  # it keeps the stamp of its edition
        made[path] = without_outputs(nbformat.writes(notebook)).encode()
        title = notebook.cells[0].source.partition("\n")[0].lstrip("# ")
        cells = [f"[{host}]({link})" for host, link in links(repository, path).items()]
        readme += f"| {title} | {' | '.join(cells)} |\n"
    return made | {"README.md": readme.encode()}
