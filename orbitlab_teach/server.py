"""Starts JupyterLab on a student's working copy, or on an author's course."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from jupyterlab.labapp import LabApp

from _orbitlab_base.shell import WIDGET

from . import server_extension
from .checks.predictions import show_picks
from .checks.subject import Subject
from .places import COMMAND, has_source
from .working_copy import drop_widgets

STILL = "*This is a saved still. To bring it to life, run the cells from the top down to this one.*"


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. By default TCP holds small ones back, which delays a slider by 40 ms."""

    def connect(self) -> Any:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def before_saving(
    subject: Subject, model: dict[str, Any], path: str = "", contents_manager: Any = None, **_: object
) -> None:
    if model.get("type") != "notebook":
        return
    notebook = model.get("content", {})
    show_picks(subject, notebook, Path(getattr(contents_manager, "root_dir", ""), path.lstrip("/")).parent)
    if "widgets" in notebook.get("metadata", {}):
        return
    for cell in notebook.get("cells", []):
        if any(map(_is_a_player, cell.get("outputs", []))):
            cell["outputs"].append({"output_type": "display_data", "data": {"text/markdown": STILL}, "metadata": {}})
    drop_widgets(notebook)


def _is_a_player(output: dict[str, Any]) -> bool:
    forms = output.get("data", {})
    return WIDGET in forms and ("image/png" in forms or "text/html" in forms)


def options_for(subject: Subject) -> list[str]:
    """These also suit a JupyterHub's c.Spawner.args. The subject's package has both names in its server.py."""
    return [
        f"--ServerApp.kernel_websocket_connection_class={subject.package}.server.PromptConnection",
        f"--ContentsManager.pre_save_hook={subject.package}.server.before_saving",
        "--LabApp.expose_app_in_browser=True",  # for saving.js
    ]


def check_options(options: list[str]) -> None:
    """Refuse an option that JupyterLab does not have, before a slip of the fingers copies the course."""
    known = {name for app in (LabApp(), ServerApp()) for name in (*app.flags, *app.aliases)}
    for option in options:
        name = option.lstrip("-").split("=")[0]
        if option.startswith("-") and name not in known and "." not in name:
            raise ValueError(f"There is no option {option}. See `{COMMAND} --help`.")


def edit(subject: Subject, root: Path, jupyter_options: list[str]) -> None:
    check_options(jupyter_options)
    if not has_source(root):
        raise ValueError(f"{root} has no course to edit. Give the folder that `orbitlab new` made.")
    serve(subject, root, "course", jupyter_options)


def serve(subject: Subject, copy: Path, opening: str, jupyter_options: list[str]) -> None:
    subprocess.Popen([sys.executable, "-c", subject.warm_up], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    options = [f"--ServerApp.root_dir={copy}", *options_for(subject), f"--LabApp.default_url=/lab/tree/{opening}"]
    if has_source(copy):  # in case the install's settings for Jupyter are missing, or are in another environment
        options.append(f"--ServerApp.jpserver_extensions={server_extension.__name__}=True")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in most containers
        options.append("--allow-root")
    LabApp.launch_instance(options + jupyter_options)
