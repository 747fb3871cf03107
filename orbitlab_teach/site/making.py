"""Makes the site in a scratch folder, and then moves it into place."""

import shutil
import sys
import tempfile
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from orbitlab_player.screen import script

from ..building import online
from ..building.built import built_course
from ..checks.courses import Course
from ..checks.subject import Subject
from ..course_files import FILES, put_files
from ..editions import is_as_built
from ..html import render
from ..places import KEY
from ..working_copy import places
from .pages import LITE, as_markdown, install_page, lite_link, page_name, unlink
from .running import record_all

MANIFEST = ".orbitlab-site"  # lists the files that were put here, which alone may be removed
EXTRAS = {"site": ["sphinx", "myst_parser", "furo", "ziamath"]}
EXTRAS["lite"] = [*EXTRAS["site"], "jupyterlite_core", "jupyterlite_pyodide_kernel", "ziglang"]
SCRIPTS = ("site.js", "sketches.js", "gates.js")
SPHINX = {
    "extensions": [
        "myst_parser",
        *(f"{__package__}.{name}" for name in ("formulas", "code_lines", "search", "pictures")),
    ],
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 6,
    "myst_dmath_double_inline": True,
    "smartquotes": False,
    "exclude_patterns": [FILES],  # an author's notes.md is no page
    "html_theme": "furo",
    "html_math_renderer": "drawn",
    "templates_path": ["templates"],
    "html_static_path": ["static"],
    "html_extra_path": ["extra"],
    "html_favicon": "static/icon.svg",
    "html_css_files": ["site.css"],
    "html_js_files": [("site.js", {"defer": "defer"})],
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
}


def make_site(
    out: Path,
    subject: Subject,
    course_folder: Path | None,
    clone_from: str = "",
    lite: bool = False,
    pyodide: Path | None = None,
) -> None:
    if pyodide and not lite:
        raise ValueError("--pyodide is for the browser edition. Add --lite.")
    _require_extra("lite" if lite else "site")
    is_occupied = out.is_file() or any(out.glob("[!.]*"))
    if is_occupied and not (out / MANIFEST).is_file():
        raise ValueError(f"{out} holds other files, and was left as it is. Choose a new folder.")
    _, here = places(Path.cwd(), subject.material)
    course = built_course(course_folder or (here if (here / KEY).is_file() else None), subject)
    with tempfile.TemporaryDirectory(prefix="orbitlab-") as name:
        source, built = Path(name, "source"), Path(name, "built")
        data, notebooks = course.read_files(course.key.pages_out), students_notebooks(course)
        if lite:
            from ..lite.making import make_edition

            make_edition(built / LITE, course, notebooks, data, pyodide)
        _write_source(course, source, notebooks, data, lite)
        first = lite_link(next(iter(notebooks))) if lite else ""
        how = install_page(course.key.online.get("install", ""), clone_from, first)
        (source / "install.md").write_text(how, encoding="utf-8")
        _run_sphinx(source, built)
        put_files(built, data)
        _move_in(built, out)
    print(f"The site is in {out}. Open {out / 'index.html'}, or put the folder on any web server.")
    if lite:
        print(f'The browser edition needs https, or localhost. To try it: python -m http.server -d "{out}"')


def _require_extra(extra: str) -> None:
    if not all(map(find_spec, EXTRAS[extra])):
        raise ValueError(
            f"This needs orbitlab's {extra} extra. In a clone: .uv/bin/uv run --extra {extra} orbitlab site FOLDER"
        )


def _contents(course: Course) -> dict[str, list[str]]:
    """The paths of the students' notebooks, under each heading."""
    pages = [page for page in course.key.notebook_pages if page not in course.key.held_back]
    sheets = [page for page in course.sheets if page not in course.key.held_back]
    return {
        "Lessons": [f"notebooks/{page}.ipynb" for page in pages if page.number is not None],
        "Sheets": [f"exercises/{page}.ipynb" for page in sheets if page not in course.projects],
        "Projects": [f"exercises/{page}.ipynb" for page in sheets if page in course.projects],
        "Beside the lessons": [f"notebooks/{page}.ipynb" for page in pages if page.number is None],
    }


def students_notebooks(course: Course) -> dict[str, NotebookNode]:
    assert course.path
    paths = [path for paths in _contents(course).values() for path in paths]
    notebooks = {path: nbformat.read(course.path.parent / path, 4) for path in paths}
    if edited := [path for path, notebook in notebooks.items() if not is_as_built(notebook)]:
        raise ValueError(
            f"Someone has worked in {', '.join(edited)}. Move that away and build, or it would be published."
        )
    return notebooks


def _write_source(
    course: Course, source: Path, notebooks: dict[str, NotebookNode], data: dict[str, bytes], lite: bool
) -> None:
    """`data` are the author's files, by name."""
    for folder in ("static", "templates", "extra/films", "extra/pictures"):
        (source / folder).mkdir(parents=True)
    put_files(source, data)
    repository = course.key.online.get("repository")

    record_all(course, notebooks, data, films=source / "extra/films")
    for path, notebook in notebooks.items():
        unlink(notebook, course.key.held_back)
        links = online.links(repository, path) if repository else {}
        notice = render("site_notice", links=links, lite=lite_link(path) if lite else "")
        text = as_markdown(notebook, path, pictures=source / "extra/pictures", notice=notice)
        (source / f"{page_name(path)}.md").write_text(text, encoding="utf-8")

    with open(source / "index.md", "a", encoding="utf-8") as index:
        index.write("\n```{toctree}\n:hidden:\n\nStart <self>\ninstall\n```\n")
        for heading, paths in _contents(course).items():
            if names := "\n".join(name for name in map(page_name, paths) if name != "index"):
                index.write(f"\n```{{toctree}}\n:hidden:\n:caption: {heading}\n\n{names}\n```\n")
    settings = SPHINX | {"project": course.name, "html_title": course.name}
    (source / "conf.py").write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()), "utf-8")
    own = files(__package__)
    for path in ("static/site.css", "static/icon.svg", "static/search.js", "templates/search.html"):
        (source / path).write_bytes(own.joinpath(Path(path).name).read_bytes())
    code = script() + "".join(own.joinpath(name).read_text(encoding="utf-8") for name in SCRIPTS)
    (source / "static/site.js").write_text(f"(() => {{\n{code}}})();\n", encoding="utf-8")


def _run_sphinx(source: Path, built: Path) -> None:
    from sphinx.application import Sphinx

    Sphinx(source, source, built, source.with_name("trees"), "html", status=None, warning=sys.stderr).build()
    (built / ".nojekyll").touch()  # or GitHub Pages would leave out the folders whose names begin with _
    shutil.rmtree(built / "_sources", ignore_errors=True)


def _move_in(built: Path, out: Path) -> None:
    made = sorted(path.relative_to(built).as_posix() for path in built.rglob("*") if path.is_file())
    earlier = (out / MANIFEST).read_text(encoding="utf-8").splitlines() if (out / MANIFEST).is_file() else []
    shutil.copytree(built, out, dirs_exist_ok=True)
    for name in set(earlier) - set(made):
        if (out / name).resolve().is_relative_to(out.resolve()):
            (out / name).unlink(missing_ok=True)
    (out / MANIFEST).write_text("\n".join(made), encoding="utf-8")
