"""Where a table lives, as the command line names it."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import unquote

from dtcore.errors import UserError

System = Literal["files", "sqlite", "duckdb", "postgres", "spark"]
_SCHEMES: dict[str, System] = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgres",
    "postgres": "postgres",
    "sc": "spark",
}
_SERVERS = ("postgres", "spark")
_URL = re.compile(r"(?:jdbc:)?([a-z][a-z0-9]+)(?:\+\w+)?://(.*)", re.IGNORECASE | re.DOTALL)
_EXAMPLES = "sqlite:///file.db, duckdb:///file.duckdb, postgresql://user@host/db or sc://host:15002"


@dataclass(frozen=True)
class Source:
    """`location` is a path or a URL. It may hold a password, so it is never shown or saved."""

    system: System
    location: str = field(repr=False)
    table: str | None = None
    query: str | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        """For messages and saved work: a file's name, or the table's. No server and no user."""
        if self.system == "files":
            return Path(self.location).resolve().name
        if self.query:
            return "the query"
        if self.table:
            return self.table.replace("/", " ")
        return "the table" if self.system in _SERVERS else Path(self.location).name


def source_of(
    location: str, table: str | None = None, query: str | None = None, sampled: bool = False
) -> Source | None:
    """None for a file that the ordinary reader takes, unless it is to be `sampled` all the same."""
    system, location = locate(location)
    if system:
        return Source(system, location, table, query)
    if not Path(location).exists():
        return None
    if table or query:
        raise UserError(
            f"--table and --query choose from a database, and {Path(location).name} is not one."
        )
    from dtcore.data.reading.parts import is_past_limits

    is_large = sampled or Path(location).is_dir() or is_past_limits(Path(location))
    return Source("files", location) if is_large else None


def locate(location: str) -> tuple[System | None, str]:
    """The kind of database, if it is one, and its path or else its URL."""
    if not (url := _URL.fullmatch(location)):
        path = Path(location).expanduser()
        return _system_of_file(path), str(path)
    scheme, rest = url[1].lower(), url[2]
    if scheme not in _SCHEMES:
        raise UserError(f"A {scheme}:// address cannot be read. Give a file, or {_EXAMPLES}.")
    system = _SCHEMES[scheme]
    if system in _SERVERS:
        return system, f"{scheme}://{rest}"
    # After three slashes SQLAlchemy means a relative path, and others an absolute one.
    texts = (rest.removeprefix("/"), rest)
    paths = [Path(form).expanduser() for text in texts for form in (text, unquote(text))]
    if not (found := next(filter(Path.is_file, paths), None)):
        raise UserError(f"There is no database at {paths[0]}.")
    return system, str(found)


def _system_of_file(path: Path) -> System | None:
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError:
        return None  # the reader says why
    if start == b"SQLite format 3\0":
        return "sqlite"
    return "duckdb" if start[8:12] == b"DUCK" and b"\0" in start else None
