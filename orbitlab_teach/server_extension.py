"""Keeps pasted pictures in any JupyterLab. Installing the package turns this on, with server_extension.json."""

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.fileio import FileManagerMixin
from tornado.web import HTTPError

from .pasting import keep_pictures
from .places import has_source


def _load_jupyter_server_extension(server: Any) -> None:
    """Extensions load in the order of their names, so Jupytext's has put its contents manager in place."""
    if isinstance(server.contents_manager, FileManagerMixin):  # any other keeps no files on this disk
        keep_pictures_on_saving(server.contents_manager)


def keep_pictures_on_saving(manager: Any) -> None:
    """Jupytext drops a notebook's attachments before any pre-save hook is called, so this goes around its `save`."""
    plain_save = manager.save

    def save(model: dict[str, Any], path: str = "") -> Any:
        file = Path(manager._get_os_path(path.strip("/")))
        is_source = file.suffix == ".md" and file.parent.name == "course" and has_source(file.parents[1])
        if is_source and model.get("type") == "notebook":
            try:
                keep_pictures(model.get("content", {}), file)
            except (OSError, ValueError) as error:
                raise HTTPError(500, "A pasted picture could not be kept, so nothing was saved. %s", error) from None
        return plain_save(model, path)

    manager.save = save
