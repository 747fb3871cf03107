"""The Python packages that the browser gets, each as an entry in a lock file and the bytes of its wheel."""

import sys
import zipfile
from fnmatch import fnmatch
from importlib import metadata
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from jupyter_core.paths import jupyter_path

from _orbitlab_base.packages import PACKAGES, ROOT

from ..building.handout import zipped
from .distribution import Distribution, canonical

KERNEL = "@jupyterlite/pyodide-kernel-extension"
FROM_PYODIDE = ["ipython", "jinja2", "matplotlib", "micropip", "numpy", "pillow", "typing-extensions"]
FROM_HERE = ["anywidget", "comm", "ipywidgets", "psygnal"]  # in the versions whose JavaScript the page gets
FROM_THE_KERNEL = ["ipykernel", "piplite", "pyodide_kernel"]
UNUSED = ["pytz"]  # Pyodide lists it for matplotlib, which does not import it
UNUSED_FILES = [
    *("*/tests/*", "*.pyi", "*.a", "numpy/_core/include/*"),
    *(f"matplotlib/mpl-data/{folder}/*" for folder in ("images", "sample_data", "fonts/afm")),
]
FOR_INSTRUCTORS = [f"orbitlab_teach/{folder}/*" for folder in ("building", "marking", "quiz", "site", "lite/browser")]


class Package(NamedTuple):
    entry: dict[str, Any]
    content: bytes
    is_always_needed: bool = True  # otherwise it is fetched when a cell imports it


def from_pyodide(distribution: Distribution, imported: set[str]) -> list[Package]:
    """What every notebook needs, and whatever else this course imports."""
    providers = distribution.providers()
    extra = {providers[module] for module in imported & providers.keys()} - set(FROM_PYODIDE)
    always = distribution.with_dependencies(FROM_PYODIDE) - set(UNUSED)
    names = always | distribution.with_dependencies(extra)
    packages = []
    for name in sorted(names):
        entry = distribution.packages[name]
        content = distribution.file_of(entry)
        depends = [other for other in entry["depends"] if canonical(other) in names and other not in UNUSED]
        if name in always:
            packages.append(Package(entry | {"depends": depends}, _trimmed(content)))
        else:
            packages.append(Package(entry, content, is_always_needed=False))
    return packages


def _trimmed(wheel: bytes) -> bytes:
    with zipfile.ZipFile(BytesIO(wheel)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not _matches(name, UNUSED_FILES)]
        return zipped({name: archive.read(name) for name in names})


def extension(name: str) -> Path:
    found = [path for folder in jupyter_path("labextensions") if (path := Path(folder, name)).is_dir()]
    if not found:
        raise ValueError(f"The JupyterLab extension {name} is missing. Install the lite extra in a new environment.")
    return found[0]


def from_this_python() -> list[Package]:
    packages = []
    for name in FROM_THE_KERNEL:
        (wheel,) = extension(KERNEL).glob(f"static/pypi/{name}-*.whl")
        packages.append(Package(_entry(name, wheel.name.split("-")[1]), wheel.read_bytes()))
    for name in FROM_HERE:
        installed = metadata.distribution(name)
        sources = [file for file in installed.files or () if file.parts[0] == name and file.suffix in (".py", ".json")]
        files = {file.as_posix(): file.read_binary() for file in sources if not _matches(str(file), UNUSED_FILES)}
        packages.append(_wheel(name, installed.version, files))
    return packages


def own(name: str, version: str, more: dict[str, bytes]) -> Package:
    """Our source without the built-in course, whose key has the solutions, and then these files."""
    files = {}
    for path in sorted(path for folder in PACKAGES for path in folder.rglob("*") if path.is_file()):
        inside = path.relative_to(ROOT).as_posix()
        if not _matches(inside, [*FOR_INSTRUCTORS, "*/material/*", "*/__pycache__/*"]):
            files[inside] = path.read_bytes()
    return _wheel(name, version, files | more)


def missing_modules(imported: set[str], packages: list[Package]) -> list[str]:
    known = {module for package in packages for module in package.entry["imports"]}
    return sorted(imported - known - {folder.name for folder in PACKAGES} - sys.stdlib_module_names)


def _matches(name: str, patterns: list[str]) -> bool:
    return any(fnmatch(name, pattern) for pattern in patterns)


def _wheel(name: str, version: str, files: dict[str, bytes]) -> Package:
    entry = _entry(name, version)
    described = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n".encode()
    return Package(entry, zipped(files | {f"{name.replace('-', '_')}-{version}.dist-info/METADATA": described}))


def _entry(name: str, version: str) -> dict[str, Any]:
    module = name.replace("-", "_")
    return {
        "name": canonical(name),
        "version": version,
        "file_name": f"{module}-{version}-py3-none-any.whl",
        "install_dir": "site",
        "package_type": "package",
        "imports": [module],
        "depends": [],
    }
