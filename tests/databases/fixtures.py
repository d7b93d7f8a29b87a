"""`database` is an empty one on each engine in turn, and `@on(...)` chooses other engines.

Tests on a server are marked `server`, which only `make test-databases` selects.
"""

import os
from contextlib import ExitStack, closing

import pytest

from tests.databases import engines
from tests.databases.servers import SERVERS, NotInstalledError, variable

SOURCES = ("sqlite", "duckdb", "postgres", "spark")
_IN_FILES = {"sqlite": engines.SQLite, "duckdb": engines.DuckDB}
_ON_SERVERS = {"postgres": engines.PostgreSQL, "mysql": engines.MariaDB, "spark": engines.Spark}


def _cases(dialects):
    return [pytest.param(d, marks=[pytest.mark.server] if d in SERVERS else []) for d in dialects]


def on(*dialects):
    return pytest.mark.parametrize("database", _cases(dialects), indirect=True)


@pytest.fixture(scope="session")
def server_url():
    """Gives a server's URL, and starts it if it is not running yet."""
    urls = {dialect: os.environ.get(variable(dialect)) for dialect in SERVERS}
    with ExitStack() as running:

        def url(dialect):
            try:
                urls[dialect] = urls[dialect] or running.enter_context(SERVERS[dialect]())
            except NotInstalledError as error:
                pytest.skip(str(error))
            return urls[dialect]

        yield url


@pytest.fixture(params=_cases(SOURCES))
def database(request, server_url, tmp_path):
    if request.param in _IN_FILES:
        made = _IN_FILES[request.param](tmp_path)
    else:
        made = _ON_SERVERS[request.param](server_url(request.param))
    with closing(made):
        yield made


def later(cases, but):
    """To keep `make test` short, all cases `but` these wait for `make test-databases`."""
    return [pytest.param(c, marks=[] if c in but else [pytest.mark.server]) for c in cases]
