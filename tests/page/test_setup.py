import json
import os
import shutil
import socket
import subprocess
import sys

from dtcore.cli import main
from dtcore.data.reading.limits import MAX_FILE_BYTES
from dtcore.resources import home


def python(code, folder=None, env=None):
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder or home(), env=env, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_streamlit_takes_up_the_safe_defaults():
    wanted = {
        "server.address": "127.0.0.1",
        "server.allowedHosts": ["127.0.0.1", "localhost"],
        "server.maxUploadSize": MAX_FILE_BYTES >> 20,
        "browser.gatherUsageStats": False,
        "client.showErrorDetails": "none",
        "client.disableDataExport": True,
    }
    values = f"{{name: streamlit.get_option(name) for name in {list(wanted)}}}"
    assert python(f"import json, streamlit; print(json.dumps({values}))") == wanted


def test_the_home_page_starts_without_the_slowest_libraries():
    code = (
        "import json, sys, dtcore.ui.main, dtcore.ui.pages.tree; print(json.dumps([*sys.modules]))"
    )
    assert not {"sklearn", "scipy.stats"} & set(python(code))


def test_a_port_in_use_is_a_plain_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["app", "--port", str(taken.getsockname()[1]), "--no-browser"]) == 2
    assert "in use" in capsys.readouterr().err


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    """A file stands in each folder's way, which stops root too."""
    shutil.copytree(
        home() / "dtcore",
        tmp_path / "dtcore",
        ignore=shutil.ignore_patterns("*.pyc", "__pycache__"),
    )
    blocked = tmp_path / "dtcore" / "kernels" / "__pycache__"
    blocked.touch()
    places = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"), str(blocked))
    code = "from dtcore.kernels.cuts import smallest_side; print(smallest_side(2.0, 0.1, 90.0))"
    assert python(code, tmp_path, os.environ | places) == 9
    assert not list(tmp_path.rglob("*.nbc"))
