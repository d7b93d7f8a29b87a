"""Each export, run by the software that it is meant for."""

import sqlite3
from contextlib import closing

import duckdb
import pandas as pd

from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.query import to_sql


def python_module(source):
    names = {}
    exec(compile(source, "model.py", "exec"), names)
    return names


def in_sqlite(model, rows, **how):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("data", database, index=False)
        return pd.read_sql(to_sql(model, **how), database)


def in_duckdb(model, rows, **how):
    with duckdb.connect(config={"threads": 2, "autoinstall_known_extensions": False}) as database:
        database.register("source", rows)
        database.execute("CREATE TABLE data AS SELECT * FROM source")
        return database.execute(to_sql(model, DIALECTS["duckdb"], **how)).df()


def in_jpmml(backend, document, rows, folder, strict=True):
    from jpmml_evaluator import make_evaluator

    path = folder / "model.pmml"
    path.write_text(document, encoding="utf-8")
    cells = rows.astype({name: "str" for name in rows if rows[name].dtype.kind == "M"})
    cells = cells.astype(object).where(rows.notna(), None)
    scored = make_evaluator(str(path), backend=backend).verify().evaluateAll(cells, parallelism=1)
    assert not (strict and "errors" in scored), scored["errors"].dropna().iloc[0]
    return scored
