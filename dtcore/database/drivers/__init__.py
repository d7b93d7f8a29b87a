"""An Engine for each kind of source."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import import_module
from importlib.util import find_spec

from dtcore.data.options import ReadOptions
from dtcore.database.connection import Connection, Watch
from dtcore.database.source import Source
from dtcore.errors import UserError

_CLASSES = {
    "sqlite": "SQLiteConnection",
    "duckdb": "DuckDBConnection",
    "postgres": "PostgresConnection",
    "spark": "SparkConnection",
}
_EXTRAS = {
    "postgres": ("PostgreSQL", ("psycopg",), '"psycopg[binary]"'),
    "spark": ("Spark", ("pyspark", "grpc"), '"pyspark-client<4.4"'),
}
_GUESS_ALL = ReadOptions()


@contextmanager
def connect(
    source: Source,
    writes: bool = False,
    watch: Watch | None = None,
    options: ReadOptions = _GUESS_ALL,
    expected: Sequence[str] = (),
    known: Collection[str] | None = None,
) -> Iterator[Connection]:
    """The last three are for the reader of files, as `read_grid` takes them."""
    title, modules, package = _EXTRAS.get(source.system, ("", (), ""))
    if not all(map(find_spec, modules)):
        raise UserError(f"Reading from {title} needs its driver. Install it: pip install {package}")
    database: Connection
    if source.system == "files":
        database = import_module(f"{__name__}.file_scan").FileConnection(
            source, options, watch, expected, known
        )
    else:
        module = import_module(f"{__name__}.{source.system}")
        database = getattr(module, _CLASSES[source.system])(source, writes, watch)
    with closing(database):
        database.open()
        yield database
