"""What an engine counts equals what the same rows give in memory."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.table import CountedTable, class_totals, size_of
from dtcore.database.connection import Connection
from dtcore.database.counting import count, paging, stand_ins
from dtcore.database.counting.count import counted
from dtcore.database.counting.rows_left import RowsLeft
from dtcore.explain.node_rows import reaching
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.results import Findings
from dtcore.results.headline import headline
from tests.databases.fixtures import on
from tests.sources.tables import customers, run

LEARNERS = [
    ("c4.5", {}),
    ("cart", {}),
    ("chaid", {}),
    ("auto", {}),
    ("c5.0", {"trials": 3}),
    ("c5.0", {"rules": True}),
]


def assert_alike(fitted, tallied, real):
    assert isinstance(tallied, CountedTable)
    assert set(tallied.schema.classes) == set(real.schema.classes)
    for tree in fitted.trees:
        np.testing.assert_allclose(tree.stats_of(tallied), tree.stats_of(real), 1e-9, 1e-7)
    # An interval needs the spread of squared errors and of weights, which counting does not keep.
    kept = slice(-1 if real.weights is not None or real.schema.is_regression else None)
    counted, whole = ([astuple(r)[kept] for r in headline(fitted, t)] for t in (tallied, real))
    assert counted == whole
    ours, theirs = (Findings.of(fitted, table).segments.frame() for table in (tallied, real))
    # These two need real rows: to round thresholds by, and to see blanks in.
    ours, theirs = (f.filter(regex="^(?!description|test_rows_outside)") for f in (ours, theirs))
    if real.weights is not None:  # weights that differ within a leaf widen its interval a little
        ours, theirs = (f.filter(regex="rows$|rate$|mean$") for f in (ours, theirs))
    pd.testing.assert_frame_equal(ours, theirs, rtol=1e-7)


def recounted(found, algorithm, settings):
    question, sampled = found.asked.question, found.asked.dataset
    fitted = fit(sampled.train, options_for(algorithm, question.regression, **settings))
    rows = found.origin, ReadOptions(), found.reading, question, sampled
    return fitted, counted(*rows, fitted).scored


def test_every_kind_of_model_on_awkward_cells(database):
    table = customers()
    found = run(database.url, database.load(table))
    real = found.in_memory(table)
    assert len(found.dataset.train) + size_of(found.dataset.scored) == len(table) - 1
    assert found.fit.model.n_leaves > 8
    for algorithm, settings in LEARNERS:
        assert_alike(*recounted(found, algorithm, settings), real)


def test_a_number_keeps_its_squared_and_absolute_errors(database):
    table = customers()
    found = run(database.url, database.load(table), algorithm="cart", target="spend")
    assert len(found.dataset.scored) < size_of(found.dataset.scored) / 4
    assert_alike(found.fit, found.dataset.scored, found.in_memory(table))


def test_a_complete_table_takes_one_query(database, monkeypatch):
    table = customers(blanks=0)
    found, asked, batches = run(database.url, database.load(table)), [], Connection.batches
    monkeypatch.setattr(
        Connection, "batches", lambda *given: asked.append(given[1]) or batches(*given)
    )
    assert_alike(*recounted(found, "auto", {}), found.in_memory(table))
    assert len([sql for sql in asked if "LIMIT 0" not in sql]) == 1


def test_a_query_is_tested_on_the_samples_own_rows_and_says_so(database):
    """Its cells differ each time, so no later query could tell which rows were learned."""
    labels = np.random.default_rng(0).choice(["p", "q"], 3_000)
    name = database.load(pd.DataFrame({"churn": labels, "spend": 1}))
    query = f"SELECT *, random() % 1000000 AS a FROM {name}; -- all".replace(
        " % 1000000", " % 1000000" if database.dialect == "sqlite" else ""
    )
    found = run(database.url, None, query, 1_400, "cart", {"prune": False})
    assert not found.dataset.is_countable
    assert "from a sample of the test rows" in found.dataset.notes[-1]
    assert f"other {len(found.dataset.test)} sampled rows" in found.asked.sentence
    test = found.dataset.scored
    assert np.mean(found.fit.model.predict(test.values) == test.labels) < 0.58


@on("sqlite", "postgres")
def test_a_table_whose_rows_have_moved_is_not_counted(database):
    found = run(database.url, name := database.load(customers(blanks=0)))
    assert found.dataset.counted
    if database.dialect == "sqlite":
        database.query(f"UPDATE {name} SET rowid = -rowid")
        database.query(f"UPDATE {name} SET rowid = 3001 + rowid")
    else:
        database.query(f"UPDATE {name} SET age = age WHERE row_id % 50 = 0")
    rows = found.origin, ReadOptions(), found.reading, found.asked.question, found.asked.dataset
    again = counted(*rows, found.fit)
    assert again.scored is found.asked.dataset.test
    assert "has changed since its sample was drawn" in again.notes[-1]


@on("duckdb", "postgres")
def test_an_infinite_date_is_missing(database):
    table = customers(1_000, blanks=0)[["row_id", "seen", "spend", "churn"]]
    name = database.load(table, types={"seen": "TIMESTAMPTZ"})
    database.query(f"UPDATE {name} SET seen = 'infinity' WHERE spend > 35")
    database.query(f"CREATE TABLE days AS SELECT *, CAST(seen AS DATE) AS day FROM {name}")
    found = run(database.url, "days", sample=200)
    drawn = found.reading.frame
    for column in ("seen", "day"):
        assert drawn[column].dtype.kind == "M"
        assert drawn[column].isna().equals(drawn["spend"] > 35)
    assert drawn["seen"].hasnans
    assert len(found.learned) + size_of(found.dataset.scored) == len(table)


@pytest.mark.parametrize("target", ["churn", "spend"])
@pytest.mark.parametrize("role", ["count", "weight"])
@on("duckdb", "postgres")
def test_counts_and_weights(database, role, target):
    table = customers(1_500).assign(n=np.random.default_rng(1).integers(0, 5, 1_500))
    found = run(database.url, database.load(table), algorithm="cart", target=target, **{role: "n"})
    assert_alike(
        found.fit, found.dataset.scored, found.in_memory(table, lambda rows: rows["n"] > 0)
    )


def test_only_the_latest_rows_are_tested(database):
    table = customers()
    since = Holdout("latest", since="2024-09-01")
    found = run(database.url, database.load(table), time="seen", holdout=since)
    assert found.learned["seen"].max() < pd.Timestamp("2024-09-01")
    real = found.in_memory(table, lambda rows: rows["seen"] >= "2024-09-01")
    assert_alike(found.fit, found.dataset.scored, real)


def test_no_test_row_is_of_a_group_that_was_learned(database):
    table = customers(4_000).assign(patient=[f"p{n % 2_000}" for n in range(4_000)])
    table.loc[2_000:2_500, "patient"] = table["patient"].str.upper()
    found = run(database.url, database.load(table), sample=2_800, group="patient")
    known = set(found.learned["patient"].str.lower())
    real = found.in_memory(table, lambda rows: ~rows["patient"].str.lower().isin(known))
    assert len(real) + len(found.learned) >= len(table) - 1
    np.testing.assert_allclose(*(found.fit.model.stats_of(t) for t in (found.dataset.scored, real)))


def test_a_rare_class_is_taken_more_often_and_weighted_back(database):
    table = customers(20_000, blanks=0)[["row_id", "age", "spend", "churn"]]
    table["churn"] = np.where(table["row_id"] % 500 == 0, "fraud", "fine")
    found = run(database.url, database.load(table), sample=1_000, algorithm="cart")
    assert (found.learned["churn"] == "fraud").sum() > 10  # a plain sample has two
    for rows in (found.dataset.train, found.dataset.scored):
        assert class_totals(rows)[1] / size_of(rows) == pytest.approx(0.002, rel=0.45)
    assert len(found.learned) + size_of(found.dataset.scored) == len(table)


@pytest.mark.parametrize("form", ["parquet", "csv.gz", "semicolons", "folder"])
def test_files_in_place(tmp_path, form):
    table, path = customers(), tmp_path / f"it's [1].{form}"
    if form == "parquet":
        table.to_parquet(path)
    elif form == "semicolons":
        path = path.with_suffix(".csv")
        text = table.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M:%S")
        path.write_bytes(f"Export of today\n\n{text}".replace("\n", "\r\n").encode("cp1252"))
    elif form == "folder":
        path.mkdir()
        (path / "_SUCCESS").touch()
        for number, part in table.groupby(table.index % 3):
            part.to_csv(path / f"{number}.csv", index=False)
    else:
        table.to_csv(path, index=False)
    found = run(path)
    assert_alike(found.fit, found.dataset.scored, found.in_memory(table))
    assert_alike(*recounted(found, "cart", {}), found.in_memory(table))


@pytest.mark.parametrize(("limit", "value"), [("_MOST_NODES", 3), ("_MOST_CUTS", 0)])
@on("duckdb")
def test_a_model_too_large_for_sql_has_its_rows_streamed(database, monkeypatch, limit, value):
    monkeypatch.setattr(count, limit, value)
    monkeypatch.setattr("dtcore.database.drivers.duckdb.BATCH_ROWS", 400)
    table = customers()
    found = run(database.url, database.load(table))
    assert_alike(found.fit, found.dataset.scored, found.in_memory(table))


def test_a_tree_deeper_than_the_engines_parser_takes(database):
    steps = np.arange(40).repeat(20)
    table = pd.DataFrame({"row_id": range(800), "step": steps, "twin": steps, "spend": 1})
    table = table.assign(step=table["step"].mask(table.index % 50 == 0), churn=steps % 2 == 0)
    found = run(database.url, database.load(table), None, 500, "cart", {"prune": False}, copies=())
    assert found.fit.model.depth > 30
    assert_alike(found.fit, found.dataset.scored, found.in_memory(table))


@on("duckdb")
def test_too_many_ways_leave_the_samples_figures_and_say_so(database, monkeypatch):
    monkeypatch.setattr(stand_ins, "_MOST_WAYS", 5)
    found = run(database.url, database.load(customers()))
    assert found.dataset.scored is found.asked.dataset.test
    assert "from a sample of the test rows" in found.dataset.notes[-1]


def test_pages_hold_just_the_test_rows_that_reach_a_node(database):
    table = customers()
    found = run(database.url, database.load(table))
    node, real = found.fit.model.node().children[0].children[-1], found.in_memory(table)
    reached, shares = reaching(node, real)
    with found.origin.connected(ReadOptions()) as engine:
        left = RowsLeft(engine, found.reading, found.asked.question, found.asked.dataset)
        pages = [
            paging.fetch(left, node, first, 400) for first in range(0, len(reached) + 400, 400)
        ]
    assert pages.pop() is None
    ids = pd.concat(page.frame["row_id"] for page in pages)
    assert ids.nunique() == len(ids) == len(reached)
    assert not ids.isin(found.learned["row_id"]).any()
    assert sum(page.shares.sum() for page in pages) == pytest.approx(shares.sum())
