"""Runs a solved notebook in the browser edition, and compares what it prints with what it printed natively."""

import json
import re

from _orbitlab_base.packages import ROOT

from .visiting import visit

SAVE = "([path, content]) => jupyterapp.serviceManager.contents.save(path, {type: 'notebook', format: 'json', content})"


def solved_notebooks():
    """Each sheet and lesson with its answers in, and the pages that have nothing to answer."""
    solved = sorted(ROOT.glob("solutions/*.ipynb"))
    pages = sorted(ROOT.glob("notebooks/*.ipynb"))
    return solved + [page for page in pages if ROOT / f"solutions/{page.stem}_lesson.ipynb" not in solved]


def text_of(cell):
    pieces = []
    for output in cell.get("outputs", []):
        text = output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue", "")
        pieces.append("".join(text))
    return re.sub(r"\s+", " ", "".join(pieces)).strip()


def run_solved(browser, server, path):
    """Returns the page, still open, and each cell that differs: its code, its native text and its text here."""
    stored = json.loads(path.read_bytes())
    blank = [cell | {"outputs": []} if cell["cell_type"] == "code" else cell for cell in stored["cells"]]
    name = f"notebooks/solved_{path.name}"
    with browser.new_page() as files:
        files.goto(f"{server.url}/lite/tree/index.html")
        files.wait_for_function("window.jupyterapp")
        files.evaluate(SAVE, [name, stored | {"cells": blank}])
    notebook = visit(browser, server, name)
    notebook.command("notebook:run-all-cells")
    pairs = zip(stored["cells"], notebook.cells(), strict=False)
    texts = [("".join(native["source"]), text_of(native), text_of(here)) for native, here in pairs]
    return notebook, [each for each in texts if each[1] != each[2]]
