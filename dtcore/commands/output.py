"""Where a command may write."""

from pathlib import Path

from dtcore.errors import UserError


def output_path(output: str | None, *inputs: str | None) -> Path | None:
    """Never one of the files that the command reads."""
    if output is None:
        return None
    path, read = Path(output).expanduser(), [Path(name).expanduser() for name in inputs if name]
    if path.exists() and any(other.exists() and path.samefile(other) for other in read):
        raise UserError(f"{output} is one of the inputs. Give --output another name.")
    return path
