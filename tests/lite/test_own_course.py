"""An instructor's course, through the command."""

import gzip
import zipfile
from io import BytesIO

import pytest
from playwright.sync_api import expect

from orbitlab.__main__ import main

from ..teach.building.for_credit import write
from ..teach.building.test_for_credit import ANSWERS
from ..tools import build
from .visiting import START_MS, Visit, serving

pytestmark = [pytest.mark.sweep, pytest.mark.slow]


@pytest.fixture(scope="module")
def site(pyodide, tmp_path_factory):
    top = tmp_path_factory.mktemp("own")
    build(course := write(top / "mine"))
    main(["site", str(top / "site"), "--lite", "--pyodide", str(pyodide), "--course", str(course)])
    return top / "site"


def unpacked(name, data):
    yield name.encode()
    if name.endswith((".whl", ".zip", ".orbitlab")):
        with zipfile.ZipFile(BytesIO(data)) as archive:
            for inner in archive.namelist():
                yield from unpacked(inner, archive.read(inner))
    else:
        yield gzip.decompress(data) if name.endswith(".bin") else data


def test_it_holds_no_key_answer_or_exam(site):
    ours = ["files/**/*", "checks/*", "api/**/*", "course.zip"]
    paths = [path for pattern in ours for path in site.glob(f"lite/{pattern}") if path.is_file()]
    (wheel,) = map(zipfile.ZipFile, site.glob("lite/python/*/orbitlab*.whl"))
    (material,) = [name for name in wheel.namelist() if "material" in name or "key.json" in name]
    files = {path.name: path.read_bytes() for path in paths} | {material: wheel.read(material)}
    everything = b"".join(part for name, data in files.items() for part in unpacked(name, data))
    assert b"scaled_mass" in everything
    assert not [word for word in [*ANSWERS, b"confidential", b"idterm", b"depths.csv"] if word in everything]


def test_a_page_leads_to_its_notebook_where_an_answer_reads_the_instructors_file(browser, site):
    with serving(site) as server:
        sheet = Visit(None, browser.new_page())
        sheet.page.goto(f"{server.url}/sheet_01_falling.html")
        sheet.page.get_by_role("link", name="Open and run").click()
        sheet.wait_for_kernel()
        sheet.command("notebook:run-all-cells")
        answer = 'def scaled_mass(factor): return factor * sum(map(float, open("files/masses.csv")))'
        sheet.enter("def scaled_mass", answer)
        expect(sheet.enter("check(scaled_mass)")).to_contain_text("Right.", timeout=START_MS)
        assert sheet.page.get_by_alt_text("A scale").evaluate("(picture) => picture.naturalWidth") > 0


def test_a_folder_that_is_no_distribution_is_refused(pyodide, tmp_path):
    with pytest.raises(SystemExit, match="has no pyodide-lock.json"):
        main(["site", str(tmp_path / "site"), "--lite", "--pyodide", str(tmp_path)])
    assert not (tmp_path / "site").exists()
