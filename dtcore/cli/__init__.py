"""The `dtcore` command."""

import argparse
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import NoReturn

from dtcore import __version__
from dtcore.cli.output import check_outputs
from dtcore.errors import OUT_OF_MEMORY, UserError, without_secrets

COMMANDS = {
    "app": "open the explorer in the browser",
    "describe": "show how a table is read",
    "fit": "grow a tree, print it and test it",
    "assess": "cross-validate a tree, and say what it gives up and how stable it is",
    "compare": "compare algorithms, and say whether one is really better",
    "export": "write a saved model as text, code, a drawing or a report",
    "predict": "score a table with a saved model",
    "check": "say whether a saved model still holds on new rows",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """So that its words, which quote the arguments, leave by the same way as ours."""
        self.print_usage(sys.stderr)
        raise UserError(f"error: {message}")


class _Terminated(BaseException):
    """As Ctrl+C does, it lets the command remove a half-written file or table."""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    try:
        args = _parse(arguments)
        check_outputs(vars(args).values())
        with _ending_tidily():
            args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        print(f"dtcore: {without_secrets(str(error), *arguments)}", file=sys.stderr)
        return 2
    except MemoryError:
        print(f"dtcore: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except _Terminated as stop:
        return 128 + int(stop.args[0])
    return 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="dtcore", description="Decision Tree Explorer")
    parser.add_argument("--version", action="version", version=f"dtcore {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in arguments[:1]:  # importing only the command in use keeps the start quick
            module = import_module(f"dtcore.cli.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(arguments)


@contextmanager
def _ending_tidily() -> Iterator[None]:
    def stop(number: int, _: object) -> None:
        raise _Terminated(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name, None) for name in ("SIGTERM", "SIGHUP")]
    fatal = [n for n in numbers if n and is_main and signal.getsignal(n) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
