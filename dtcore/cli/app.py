"""Open the explorer in the browser, on a table if one is given."""

import argparse
import socket
import threading
import time
import webbrowser
from importlib import import_module
from pathlib import Path

from dtcore.cli.source_options import SOURCE_HELP, add_source_arguments, origin_of
from dtcore.errors import UserError
from dtcore.resources import home

_HOST = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="SOURCE", help=f"{SOURCE_HELP}; saved work; or both"
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: the first free from 8501")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--memory",
        type=int,
        metavar="MB",
        help="above this, idle visitors' tables are dropped (default: 4000)",
    )
    add = parser.add_argument_group("serving others, who need no login").add_argument
    add("--address", default=_HOST, metavar="IP", help=f"to listen on (default: {_HOST})")
    add("--host", action="append", default=[], metavar="NAME", help="a name that visitors type")
    add_source_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from streamlit.web import cli

    port = _choose_port(args.port, args.address)
    if not args.files and (args.table or args.query or args.sample is not None):
        raise UserError("--table, --query and --sample need a database or a file before them.")
    if args.files or args.memory is not None:
        _prepare_visitors(args)
    threading.Thread(
        target=_greet, args=(args.address, port, not args.no_browser), daemon=True
    ).start()
    # The other settings come from .streamlit/config.toml, which lies beside app.py.
    flags = ["--server.address", args.address, "--server.port", str(port)]
    flags += ["--server.headless", "true", "--browser.gatherUsageStats", "false"]
    for name in dict.fromkeys([_HOST, "localhost", args.address, *args.host]):
        flags += ["--server.allowedHosts", name]
    cli.main(["run", str(home() / "app.py"), *flags], prog_name="streamlit", standalone_mode=False)


def _prepare_visitors(args: argparse.Namespace) -> None:
    """The server runs in this process. These imports are slow, so a plain launch skips them."""
    from dtcore.data.options import ReadOptions
    from dtcore.data.read import companion_bytes, file_bytes
    from dtcore.saving.project import is_saved_work, load_file
    from dtcore.workspace.visitors import VISITORS

    if args.memory is not None:
        VISITORS.cap = args.memory << 20
    saved = [p for p in args.files if p.lower().endswith(".json") and is_saved_work(file_bytes(p))]
    sampled = args.sample is not None or any(load_file(path).holdout.sample for path in saved)
    paths, origins = [], []
    for path in args.files:
        if path not in saved and (found := origin_of(path, args.table, args.query, sampled)):
            origins.append(found)
        else:
            paths.append(path)
    if len(origins) > 1:
        raise UserError("Choose one database or large table. A folder can hold several files.")
    for origin in origins:
        from dtcore.database.origin import sample_size

        with origin.connected(ReadOptions()) as database:  # a wrong login or table is told of here
            sample_size(database, args.sample)
    files = [(Path(path).name, file_bytes(path)) for path in paths]
    if len(paths) == 1 and (names := companion_bytes(paths[0])):
        files.append((f"{Path(paths[0]).stem}.names", names))
    VISITORS.offer(files, origins[0].source if origins else None, args.sample)


def _choose_port(wanted: int | None, address: str) -> int:
    if address in ("", "0.0.0.0", "::"):  # Streamlit would then ask a web service for ours
        raise UserError("Give --address one of this computer's own addresses, such as 10.0.0.5.")
    if wanted is not None and not 0 < wanted < 65536:
        raise UserError("The port must be a number from 1 to 65535.")
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise UserError(
        f"Port {port} of {address} is in use or not allowed. Choose another with --port."
    )


def _greet(address: str, port: int, open_browser: bool) -> None:
    """Once the server is up, load the app's libraries while the browser loads its own."""
    while not is_listening(port, address):
        time.sleep(0.05)
    if open_browser:
        threading.Thread(
            target=webbrowser.open, args=(f"http://{address}:{port}",), daemon=True
        ).start()
    for part in ("pages.tree", "sidebar", "visits"):
        import_module(f"dtcore.ui.{part}")
    from dtcore import warm_up
    from dtcore.workspace.workspace import Workspace

    if warm_up.is_done():
        Workspace().work()  # a first tree loads the compiled kernels


def is_listening(port: int, address: str = _HOST) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((address, port)) == 0
