"""A picture that is pasted into a lesson becomes a file when the lesson is saved."""

import json
import tomllib
from base64 import b64encode

import nbformat
import pytest
from jupyter_server.extension.manager import ExtensionManager
from jupytext import TextFileContentsManager
from tornado.web import HTTPError

from orbitlab_teach.server_extension import keep_pictures_on_saving

from .building.small_course import write
from .grading.handins import ROOT


def pasted(text, name, content, kind="image/png"):
    return nbformat.v4.new_markdown_cell(text, attachments={name: {kind: b64encode(content).decode()}})


def save(root, *cells, path="course/falling.md"):
    files = TextFileContentsManager(root_dir=str(write(root)))
    keep_pictures_on_saving(files)
    model = files.get("course/falling.md", type="notebook")
    model["content"].cells += cells
    files.save(model, path)
    return (root / path).read_text(encoding="utf-8")


def test_each_picture_that_is_linked_gets_a_file_of_its_own_kind(tmp_path):
    text = save(
        tmp_path,
        pasted("![One](attachment:image.png)", "image.png", b"one"),
        pasted('<img src="attachment:image.png" width="90">', "image.png", b"two", "image/jpeg"),
        pasted("Its link was moved.", "my stone.png", b"three"),
        pasted("![Three](attachment:my%20stone.png) ![Lost](attachment:lost.png)", "deleted.png", b"four"),
    )
    links = {path.read_bytes(): f"files/{path.name}" for path in tmp_path.glob("course/files/*")}
    assert len(links) == 3 and links[b"two"].endswith(".jpg")
    assert f"![One]({links[b'one']})" in text and f'<img src="{links[b"two"]}" width' in text
    assert f"![Three]({links[b'three']}) ![Lost](attachment:lost.png)" in text


def test_the_install_turns_this_on_for_any_jupyterlab_after_jupytext():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["hatch"]["build"]["targets"]
    ((source, installed),) = wheel["wheel"]["shared-data"].items()
    ours = json.loads((ROOT / source).read_bytes())["ServerApp"]["jpserver_extensions"]
    extensions = ExtensionManager()
    extensions.from_jpserver_extensions(ours | {"jupyterlab_jupytext": True})
    assert installed.startswith("etc/jupyter/jupyter_server_config.d/")
    assert list(extensions.sorted_extensions) == ["jupyterlab_jupytext", *ours]


def test_an_ordinary_notebook_keeps_its_attachments(tmp_path):
    text = save(tmp_path, pasted("![One](attachment:a.png)", "a.png", b"one"), path="course/notes.ipynb")
    assert '"attachments"' in text and not (tmp_path / "course/files").exists()


def test_a_save_that_would_lose_a_picture_is_refused(tmp_path):
    (write(tmp_path) / "course/files").write_text("in the way")
    with pytest.raises(HTTPError, match="A pasted picture could not be kept"):
        save(tmp_path, pasted("![One](attachment:a.png)", "a.png", b"one"))
    assert "![One]" not in (tmp_path / "course/falling.md").read_text()
