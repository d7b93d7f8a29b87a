"""Starts JupyterLab on this computer alone, with none of its own outside requests."""

import json
import secrets
import sys
from contextlib import contextmanager

import nbformat

from tests.browser.driver import PATIENCE, ROOT, serve

NOTEBOOK = "trees.ipynb"


class Lab:
    def __init__(self, page):
        self.page = page

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, given]) => void await jupyterapp.commands.execute(name, given)",
            [name, arguments],
        )

    def output(self, nth):
        return self.page.locator(".jp-OutputArea iframe").nth(nth).content_frame

    def wait_for_notebook(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'",
            timeout=PATIENCE,
        )


@contextmanager
def open_lab(page, folder, cells):
    """A notebook of these cells, not yet run."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / NOTEBOOK)
    token = secrets.token_hex(16)
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    env = {name: str(folder / f".{name.lower()}") for name in homes}
    env |= {"JUPYTER_TOKEN": token, "PYTHONPATH": str(ROOT)}
    settings = folder / ".jupyter_config_dir" / "labconfig"
    settings.mkdir(parents=True)
    news = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    (settings / "page_config.json").write_text(json.dumps(news))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--expose-app-in-browser"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--LabApp.extension_manager=readonly", "--port-retries=0", "--port"]
    with serve(command, folder, env=env) as address:
        page.goto(f"{address}/lab/tree/{NOTEBOOK}?token={token}")
        lab = Lab(page)
        lab.wait_for_notebook()
        try:
            yield lab
        finally:
            page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
