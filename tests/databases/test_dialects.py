"""Names, texts and numbers arrive as they were meant."""

import numpy as np
import pytest
import sqlglot

from dtcore.errors import UserError
from dtcore.export.sql.dialects import DIALECTS, dialect_named
from tests.databases.fixtures import SOURCES, on

TEXTS = [
    *("St John's", 'a"b', "back`tick", "[x]]", "ends in \\", "\\'; SELECT 1; --", "\\u0041 \\n"),
    *("${spark.master}", "$${x}", "100% %s", ":x ? $1 {0}", "two\r\nlines\t\x01", "É ß 日本", "*/"),
]


@on(*SOURCES, "mysql")
def test_names_and_texts_stay_text(database):
    dialect = DIALECTS[database.dialect]
    inner = ", ".join(f"{dialect.string(text)} AS {dialect.name(text)}" for text in TEXTS)
    found = database.query(f"SELECT {', '.join(map(dialect.name, TEXTS))} FROM (SELECT {inner}) t")
    assert list(found.columns) == list(found.iloc[0]) == TEXTS


@pytest.mark.parametrize("key", ["tsql", "bigquery", "snowflake"])
def test_names_and_texts_stay_text_for_a_parser(key):
    for text in (text for text in TEXTS if text.isprintable()):
        query = f"SELECT {DIALECTS[key].string(text)} AS {DIALECTS[key].name(text)}"
        (column,) = sqlglot.parse_one(query, key).expressions
        assert (column.this.name, column.alias) == (text, text)


@on(*SOURCES, "mysql")
def test_a_number_keeps_its_last_digit(database):
    rng = np.random.default_rng(0)
    values = [*(rng.normal(size=60) * 10.0 ** rng.integers(-300, 300, 60)), *rng.random(60)]
    values += [*rng.random(60).round(6), 5e-324, -1.7976931348623157e308, 2.0**53 + 2, 0.0]
    kind = "DOUBLE PRECISION" if database.dialect == "postgres" else "DOUBLE"
    numbers = map(DIALECTS[database.dialect].number, values)
    casts = (f"CAST({number} AS {kind}) AS c{j}" for j, number in enumerate(numbers))
    assert list(database.query(f"SELECT {', '.join(casts)}").iloc[0]) == values


def test_a_dialect_goes_by_its_usual_names():
    given = ["PostgreSQL", "SQL Server", "sql-server", "T-SQL", "mssql", "MariaDB", "big_query"]
    keys = ["postgres", "tsql", "tsql", "tsql", "tsql", "mysql", "bigquery"]
    assert [dialect_named(name).key for name in given] == keys
    with pytest.raises(
        UserError, match=r"oracle.*sqlite, duckdb, postgresql, spark, mysql, sqlser"
    ):
        dialect_named("oracle")
