"""Where a command may write, and writing so that a file appears whole or not at all."""

import glob
import os
import re
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from dtcore.database.source import locate
from dtcore.errors import UserError

_BESIDE_A_DATABASE = ("-wal", "-shm", "-journal", ".wal")


class InputPath(str):
    """The type of each argument that names something to read."""


class Query(str):
    """The type of an argument whose SQL may read files."""


class Output(str):
    """The type of each argument that names a file to write."""


def check_outputs(arguments: Collection[object]) -> None:
    """Before the work begins: no output is a file that the command reads, or another output."""
    outputs = [given for given in arguments if isinstance(given, Output)]
    for number, output in enumerate(outputs):
        path = Path(output).expanduser()
        if any(_is_same(path, Path(other).expanduser()) for other in outputs[:number]):
            raise UserError(f"Two outputs would be written to {output}. Give each its own name.")
        if any(_is_same(path, read) for given in arguments for read in _files_read(given, path)):
            raise UserError(f"{output} is one of the inputs. Choose another name to write to.")
        check_writable(output)


def _files_read(argument: object, output: Path) -> Iterator[Path]:
    """With those that would be read if they were there."""
    from dtcore.data.reading.files import companion_names, is_table

    if isinstance(argument, Query):
        patterns = re.findall(r"""['"]([^'"]+)['"]""", argument)
        yield from (Path(found) for text in patterns for found in glob.iglob(text, recursive=True))
    elif isinstance(argument, InputPath):
        system, location = locate(argument)
        yield (path := Path(location))
        if system:
            yield from (Path(location + ending) for ending in _BESIDE_A_DATABASE)
        elif not path.is_dir():
            yield from map(Path, companion_names(path))
        elif output.resolve().is_relative_to(path.resolve()) and is_table(output):
            raise UserError(f"{output} is in the input {argument}. Write it to another folder.")
        else:
            yield from (file for file in path.rglob("*") if is_table(file) or not file.suffix)
            yield from (Path(name) for file in path.rglob("*") for name in companion_names(file))


def _is_same(one: Path, other: Path) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return one.resolve() == other.resolve()


def check_writable(output: str) -> None:
    path = Path(output).expanduser()
    if path.is_dir() or output.endswith(("/", os.sep)):
        raise UserError(f"Cannot write {output}: it is a folder. Give a file's name.")
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"Cannot write {output}: permission denied.")
    if not _is_stream(path):
        try:
            trial = _draft_of(path)
            trial.touch()
            trial.unlink()
        except OSError as error:
            raise _refusal(path, error) from None


def write_whole(output: str | Path, parts: Iterable[bytes]) -> None:
    """An older file stays as it was until the last part is on the disk."""
    path = Path(output).expanduser()
    if _is_stream(path):
        with path.open("wb") as stream:
            stream.writelines(parts)
        return
    draft = _draft_of(path)
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.writelines(parts)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path.resolve())
    except OSError as error:
        raise _refusal(path, error) from None
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Such as a pipe or /dev/stdout, which cannot be replaced."""
    return path.exists() and (not path.is_file() or path.parent.as_posix() in ("/dev", "/dev/fd"))


def _draft_of(path: Path) -> Path:
    return path.resolve().with_name(f".dtcore-{secrets.token_hex(4)}.part")


def _refusal(path: Path, error: OSError) -> UserError:
    is_absent = isinstance(error, FileNotFoundError | NotADirectoryError)
    cause = f"there is no folder {path.parent}" if is_absent else str(error.strerror).lower()
    return UserError(f"Cannot write {path}: {cause}.")
