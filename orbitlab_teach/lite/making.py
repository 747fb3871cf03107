"""Makes the browser edition. Whatever a browser may keep is in a file or folder that is named for its contents."""

import ast
import gzip
import json
import subprocess
import sys
import tempfile
from contextlib import suppress
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from _orbitlab_base.browser import NEVER_SAVED

from ..building.handout import recording, zipped
from ..cache import cache_folder
from ..checks.courses import Course
from ..course_files import FILES, digest_of
from ..html import render
from ..ipython_cells import parse
from ..places import CHECKS, STUDENT_FOLDERS
from ..unpacking import without_outputs
from . import packages
from .distribution import LOCK, Distribution, canonical
from .errands import COURSE
from .packages import KERNEL, Package

APPS = ["notebooks", "tree", "edit"]
EXTENSIONS = [KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget"]
RUNTIME = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip"]
# The kernel would install each of these unless told that it has them. python.js says which are really loaded.
NOT_TO_INSTALL = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
MISLEADING = ["checkpoints", "trusted", "tab-icon"]  # "25 years ago", "Not Trusted", and icons that Lite lacks
STARTUP = "_course_startup.py"


def make_edition(
    out: Path, course: Course, notebooks: dict[str, NotebookNode], data: dict[str, bytes], pyodide: Path | None
) -> None:
    """`notebooks` are the students', by path, and `data` the author's files, by name."""
    cache = cache_folder()
    distribution = Distribution(pyodide, cache)
    imported = _imported_by(course, notebooks)
    wheels = packages.from_pyodide(distribution, imported) + packages.from_this_python()
    if missing := packages.missing_modules(imported, wheels):
        print(f"Pyodide has no {' or '.join(missing)}, so cells that import that will fail in the browser.")
    print("Making the browser edition", flush=True)
    checks, recordings = _checks(course)
    wheels.append(_own_package(course, checks, cache))
    python, settings = _python(distribution, wheels)

    contents = {path: without_outputs(nbformat.writes(notebook)).encode() for path, notebook in notebooks.items()}
    contents |= {f"{folder}/{FILES}/{name}": data[name] for folder in STUDENT_FOLDERS for name in data}
    whole_course = zipped(contents)
    settings["edition"] = digest_of(whole_course)
    scripts, folder = _scripts(settings)
    _build_jupyterlite(out, contents, course.name, f"./{folder}/python.js")
    _write(out, python | recordings | scripts | {COURSE: whole_course})
    for app in APPS:
        page = out / app / "index.html"
        html = page.read_text(encoding="utf-8").replace("</body>", render("lite_bar", scripts=folder) + "</body>")
        page.write_text(html, encoding="utf-8")


def _imported_by(course: Course, notebooks: dict[str, NotebookNode]) -> set[str]:
    code = [cell.source for each in notebooks.values() for cell in each.cells if cell.cell_type == "code"]
    code += [text for program in course.key.only(course.key.pages_out).handed_out.values() for _, text in program]
    modules = []
    for source in code:
        with suppress(SyntaxError):
            for node in (node for statement in parse(source) for node in ast.walk(statement)):
                if isinstance(node, ast.Import):
                    modules += [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom) and node.module:
                    modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def _checks(course: Course) -> tuple[bytes, dict[str, bytes]]:
    """A handout's, with each exercise's recording in a file of its own."""
    key, recordings = course.key.only(course.key.pages_out), {}
    with course.beside_its_files():
        for name, entry in key.exercises.items():
            recorded = recording(course, name)
            entry["recorded"] = f"checks/{digest_of(recorded)}.bin"  # some servers would unpack a .gz on the way
            recordings[entry["recorded"]] = gzip.compress(recorded, compresslevel=6, mtime=0)
    return zipped({"course.json": json.dumps(key.as_public_json()).encode()}), recordings


def _own_package(course: Course, checks: bytes, cache: Path) -> Package:
    subject = course.subject
    startup = f"__import__('importlib').import_module('{__package__}.errands').start({subject.address!r})\n"
    more = {f"{subject.package}/material/{CHECKS}": checks, STARTUP: startup.encode()}
    return packages.own(subject.distribution, subject.version, more | subject.browser.compiled(cache))


def _python(distribution: Distribution, wheels: list[Package]) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Pyodide and the packages, by their paths in the edition, and what the scripts need to know of them."""
    runtime = {name: distribution.read(name) for name in RUNTIME}
    folder = f"python/{digest_of(b''.join(runtime.values()))}"
    made = {f"{folder}/{name}": content for name, content in runtime.items()}
    first = [path for path in made if not path.endswith(".mjs")]  # a browser fetches modules by itself
    entries = {}
    for entry, content, is_always_needed in wheels:
        path = f"python/{digest_of(content)}/{entry['file_name']}"
        made[path] = content
        first += [path] if is_always_needed else []
        entries[canonical(entry["name"])] = entry | {
            "file_name": f"../../{path}",
            "sha256": sha256(content).hexdigest(),
        }
    lock = json.dumps({"info": distribution.info, "packages": entries}).encode()
    made[lock_path := f"python/{digest_of(lock)}/{LOCK}"] = lock
    return made, {
        "runtime": folder,
        "lock": lock_path,
        "startup": STARTUP,
        "packages": [wheel.entry["name"] for wheel in wheels if wheel.is_always_needed],
        "sizes": {path: len(made[path]) for path in first},
    }


def _scripts(settings: dict[str, Any]) -> tuple[dict[str, bytes], str]:
    scripts = {file.name: file.read_bytes() for file in files(__package__).joinpath("browser").iterdir()}
    scripts["settings.js"] = f"export default {json.dumps(settings)};\n".encode()
    folder = f"course/{digest_of(b''.join(scripts[name] for name in sorted(scripts)))}"
    return {f"{folder}/{name}": content for name, content in scripts.items()}, folder


def _build_jupyterlite(out: Path, contents: dict[str, bytes], title: str, python: str) -> None:
    kernel = {"pyodideUrl": python, "disablePyPIFallback": True, "loadPyodideOptions": {"packages": NOT_TO_INSTALL}}
    page = {
        "appName": title,
        "appUrl": "./tree",
        "exposeAppInBrowser": True,
        "disabledExtensions": [f"@jupyter-notebook/notebook-extension:{name}" for name in MISLEADING],
        "settingsOverrides": {"@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False}},
        "litePluginSettings": {f"{KERNEL}:kernel": kernel},
    }
    build = {
        "output_dir": str(out.resolve()),
        "apps": APPS,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "ignore_sys_prefix": True,
        "federated_extensions": [str(packages.extension(name)) for name in EXTENSIONS],
        "source_date_epoch": NEVER_SAVED,
    }
    settings = {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
        "jupyter_lite_config.json": {"LiteBuildConfig": build},
    }
    with tempfile.TemporaryDirectory(prefix="orbitlab-") as folder:
        _write(Path(folder), {name: json.dumps(values).encode() for name, values in settings.items()})
        _write(Path(folder, "files"), contents)
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ValueError(f"JupyterLite could not be built:\n{done.stderr[-2000:]}")


def _write(folder: Path, contents: dict[str, bytes]) -> None:
    for path, content in contents.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
