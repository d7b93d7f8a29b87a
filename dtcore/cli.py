"""The `dtcore` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from dtcore.data.sources.source import without_secrets
from dtcore.errors import OUT_OF_MEMORY, UserError

COMMANDS = {
    "app": "open the explorer in the browser",
    "describe": "show how a table is read",
    "fit": "grow a tree, print it and test it",
    "compare": "compare algorithms, and say whether one is really better",
    "export": "write a saved model as text, code, a drawing or a report",
    "predict": "score a table with a saved model",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and "://" in arguments[0]:  # argparse would repeat it, with any password
        arguments = [without_secrets(arguments[0], arguments[0]), *arguments[1:]]
    parser = argparse.ArgumentParser(prog="dtcore", description="Decision Tree Explorer")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in arguments[:1]:  # importing only the command in use keeps the start quick
            module = import_module(f"dtcore.commands.{name}")
            command.description = module.__doc__
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")
    args, unknown = parser.parse_known_args(arguments)
    if unknown:
        parser.error(without_secrets(f"unrecognized arguments: {' '.join(unknown)}", *arguments))
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (UserError, OSError) as error:
        print(without_secrets(f"dtcore: {error}", *arguments), file=sys.stderr)
        return 2
    except MemoryError:
        print(f"dtcore: {OUT_OF_MEMORY}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
