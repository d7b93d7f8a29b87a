"""Open the explorer in the browser."""

import argparse
import socket
import threading
import time
import webbrowser

from dtcore.errors import UserError
from dtcore.resources import home

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    from streamlit.web import cli

    port = _choose_port(args.port)
    if not args.no_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    # The other settings come from .streamlit/config.toml, which lies beside app.py.
    flags = ["--server.address", _HOST, "--server.port", str(port), "--server.headless", "true"]
    flags += ["--browser.gatherUsageStats", "false"]
    cli.main(["run", str(home() / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)


def _choose_port(wanted: int | None) -> int:
    if wanted is not None and not 0 < wanted < 65536:
        raise UserError("The port must be a number from 1 to 65535.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((_HOST, port)).close()
        except OSError:
            continue
        return port
    raise UserError(f"Port {port} is in use or not allowed. Choose another with --port.")


def _open_when_ready(port: int) -> None:
    for _ in range(600):
        try:
            socket.create_connection((_HOST, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            webbrowser.open(f"http://{_HOST}:{port}")
            return
