"""The built-in course's browser edition, without the wait for the site's own pages."""

import shutil

from orbitlab_teach.editions import text_digest
from orbitlab_teach.lite.making import make_edition
from orbitlab_teach.site.making import students_notebooks

from ..tools import built_in


def make(site, pyodide, corrected=()):
    """The notebooks at the paths `corrected` each gain a sentence."""
    notebooks = students_notebooks(built_in())
    for path in corrected:
        notebooks[path].cells[0].source += "\n\nThis is a correction."
        notebooks[path].metadata["orbitlab"]["generated"] = text_digest(notebooks[path])
    shutil.rmtree(site, ignore_errors=True)
    make_edition(site / "lite", built_in(), notebooks, {}, pyodide)
    return site
