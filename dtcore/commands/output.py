"""Where a command may write, and writing so that a file appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from dtcore.data.sources.source import locate
from dtcore.errors import UserError


def output_path(output: str | None, *inputs: str | None) -> Path | None:
    """Checked before the work begins. Never one of the files that the command reads."""
    if output is None:
        return None
    path, read = Path(output).expanduser(), [Path(locate(name)[1]) for name in inputs if name]
    if path.exists() and any(other.exists() and path.samefile(other) for other in read):
        raise UserError(f"{output} is one of the inputs. Choose another name to write to.")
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
    return path


def write_whole(path: Path, parts: Iterable[bytes]) -> None:
    """An older file stays as it was until the last part is on the disk."""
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
