"""A table scored inside its database, or in a stream, gets what a small file would."""

import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dtcore.cli import main
from dtcore.data.options import ReadOptions
from dtcore.database import into, stream
from dtcore.database.drivers import connect
from dtcore.database.source import source_of
from dtcore.saving.project import load_file, save
from tests.databases.fixtures import later, on
from tests.databases.tables import COLUMNS, expected_of, labelled, numbered
from tests.saving.cases import CLASSES, case, mixed, project
from tests.saving.test_agreement import assert_same

KINDS = ["cart", "c4.5 costs, cut off", "c5.0 rules", "c5.0 boosted", "chaid regression", "wide"]


@pytest.fixture
def predict(tmp_path, capsysbinary):
    """Runs the command with saved work, and gives its status, its output and its messages."""

    def run(saved, *arguments):
        text = save(saved)
        (tmp_path / "model.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main(["predict", str(tmp_path / "model.json"), *map(str, arguments)])
        output, said = capsysbinary.readouterr()
        return status, output, said.decode()

    return run


def scored_into(database, model, formats, rows, types=None):
    table, new = database.load(numbered(rows), types=types), database.new_name()
    with connect(source_of(database.url, table), writes=True) as engine:
        into.score_into(engine, new, model, formats, ReadOptions())
    return database.query(f"SELECT * FROM {new} ORDER BY line")


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_of_any_type_is_read_as_in_a_file(database, name):
    column = COLUMNS[name]
    stored = None if database.dialect in column.not_on else column.stored
    rows = pa.table({"order": pa.array([None], pa.string()) if stored is None else stored})
    saved = labelled(column, "c4.5")
    found = scored_into(database, saved.model, saved.formats, rows, column.types(database))
    expected = expected_of(saved, rows)
    assert list(found["prediction"]) == list(expected["prediction"])
    chances = [name for name in expected if name.startswith("probability_")]
    np.testing.assert_allclose(found[chances].astype(float), expected[chances], atol=1e-11)


@pytest.mark.parametrize("kind", later(KINDS, but=["cart"]))
def test_each_kind_of_model(database, kind):
    example = case(kind)
    formats = [column.format for column in example.model.schema.features]
    found = scored_into(database, example.model, formats, example.rows)
    assert_same(found["prediction"].tolist(), example)
    assert list(found.loc[:, :"prediction"]) == [*example.rows, "line", "prediction"]


SMALL = "x,Kind,y\n" + "1,a,low\n1,a,low\n2,b,low\n8,b,high\n9,b,high\n" * 3


def test_into_makes_a_table_and_never_replaces_one(database, predict):
    saved, rows = project(SMALL, "cart"), pd.DataFrame({" X": [1, 9], "prediction": ["p", "q"]})
    table, new = database.load(rows), database.new_name()
    status, output, said = predict(saved, database.url, "--table", table, "--into", new)
    assert (status, output) == (0, b"")
    assert "prediction_2" in said
    made = database.query(f"SELECT * FROM {new} ORDER BY prediction").values.tolist()
    assert made == [[1, "p", "low", 0, 1], [9, "q", "high", 1, 0]]
    for taken in new, table:
        status, _, said = predict(saved, database.url, "--table", table, "--into", taken)
        assert (status, "already a table" in said) == (2, True)
    assert database.query(f"SELECT * FROM {new} ORDER BY prediction").values.tolist() == made
    assert database.query(f"SELECT * FROM {table}").shape == (2, 2)


def test_into_refuses_a_table_that_would_not_remain(database, predict):
    saved, table = project(SMALL, "cart"), database.load(pd.DataFrame({"x": [1, 9]}))
    schema = {"postgres": "pg_temp", "spark": "global_temp"}.get(database.dialect, "temp")
    status, _, said = predict(saved, database.url, "--table", table, "--into", f"{schema}.x")
    assert (status, "temporary" in said) == (2, True)


def test_into_takes_a_query_and_a_failure_leaves_no_table(database, predict):
    saved, table = project(SMALL), database.load(pd.DataFrame({"n": [1, 3], "t": ["1", "x"]}))
    new, failed = database.new_name(), database.new_name()
    query = f"SELECT n * n AS x FROM {table} -- squared"
    assert predict(saved, database.url, "--query", query, "--into", new)[0] == 0
    assert list(database.query(f"SELECT prediction FROM {new} ORDER BY x").prediction) == [
        "low",
        "high",
    ]
    wrong = "ABS(-9223372036854775805 - n)" if database.dialect == "sqlite" else "CAST(t AS INT)"
    query = f"SELECT n AS x, {wrong} AS z FROM {table}"
    assert predict(saved, database.url, "--query", query, "--into", failed)[0] == 2
    status, _, said = predict(saved, database.url, "--table", table, "--into", failed)
    assert (status, "lacks columns that the model uses: x" in said) == (2, True)
    assert database.tables() == {table, new}


@on("sqlite")
def test_cells_of_several_types_in_one_column(database):
    saved, cells = project(SMALL, "cart"), ["1", "8.5", "'9'", "'$9'", "''", "'soon'", "NULL"]
    database.query("CREATE TABLE t (x)")
    database.query(f"INSERT INTO t VALUES {', '.join(f'({cell})' for cell in cells)}")
    with connect(source_of(database.url, "t"), writes=True) as engine:
        into.score_into(engine, "new", saved.model, saved.formats, ReadOptions())
    texts = pa.table({"x": [cell.strip("'") for cell in cells]})
    expected = list(expected_of(saved, texts)["prediction"])
    assert list(database.query("SELECT * FROM new")["prediction"]) == expected


@on("duckdb")
def test_what_cannot_be_read_for_sure_is_refused(database, predict, monkeypatch):
    saved, table = project(SMALL), database.load(pd.DataFrame({"x": ["1,234", "$9", "$8"]}))
    arguments = database.url, "--table", table, "--into", "new"
    assert "--decimal" in predict(saved, *arguments)[2]
    with monkeypatch.context() as patch:
        patch.setattr(into, "MOST_LISTED_CELLS", 2)
        assert "over 2 values" in predict(saved, *arguments, "--decimal", "comma")[2]
    assert predict(saved, *arguments, "--decimal", "comma")[0] == 0
    assert list(database.query("SELECT * FROM new")["prediction"]) == ["low", "high", "high"]


def customers(regression):
    frame, score = mixed(300, 0, 0.08)
    frame.columns = ["x", "near x", "ticket", "grade", "day"]
    frame["y"] = score.round(2) if regression else CLASSES[np.digitize(score, [2.2, 3.4])]
    frame = frame.astype({"grade": "str"}).assign(ticket=frame["ticket"].str.replace("\n", " "))
    text = frame[:150].to_csv(index=False)
    frame.loc[[7, 250], "ticket"] = "never seen"
    return project(text, "cart" if regression else "c4.5", regression=regression), frame


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_folder_gives_what_one_small_file_does(
    regression, suffix, predict, tmp_path, monkeypatch
):
    monkeypatch.setattr(stream, "_ROWS_AT_ONCE", 70)
    (saved, frame), folder = customers(regression), tmp_path / "parts"
    folder.mkdir()
    frame.loc[40] = None
    for path, rows in {
        tmp_path / "whole": frame,
        folder / "a": frame[:200],
        folder / "b": frame[200:],
    }.items():
        (rows.to_csv if suffix == ".csv" else rows.to_parquet)(f"{path}{suffix}", index=False)
    _, expected, notes = predict(saved, tmp_path / f"whole{suffix}")
    status, output, said = predict(saved, folder)
    assert (status, output) == (0, expected)
    assert said.splitlines()[-2:] == notes.splitlines()[-2:]
    assert "another folder" in predict(saved, folder, "--output", folder / "out.csv")[2]
    assert "use --output" in predict(saved, folder, "--into", "new")[2]


def test_a_table_gives_what_a_small_file_does(database, predict, tmp_path, monkeypatch):
    monkeypatch.setattr(stream, "_ROWS_AT_ONCE", 120)
    saved, frame = customers(False)
    pq.write_table(numbered(frame), tmp_path / "rows.parquet")
    query = f"SELECT * FROM {database.load(numbered(frame))} ORDER BY line"
    results = (
        predict(saved, tmp_path / "rows.parquet"),
        predict(saved, database.url, "--query", query),
    )
    expected, found = (
        pd.read_csv(io.BytesIO(output)).drop(columns="day") for _, output, _ in results
    )
    pd.testing.assert_frame_equal(found, expected)
    assert results[0][2].splitlines()[-1] == results[1][2].splitlines()[-1]


@on("duckdb")
def test_a_late_row_settles_how_the_first_are_read(database, predict, monkeypatch):
    monkeypatch.setattr(stream, "_ROWS_AT_ONCE", 2)
    saved = project("x,y\n" + "1.5,low\n2.5,low\n800.5,high\n900.5,high\n" * 3)
    table = database.load(pd.DataFrame({"x": ["1.500", "2", "2,5", "900"]}))
    output = predict(saved, database.url, "--table", table)[1]
    assert list(pd.read_csv(io.BytesIO(output))["prediction"]) == ["high", "low", "low", "high"]
    mixed_up = database.load(pd.DataFrame({"x": ["1.500", "2.5", "2,5", "900"]}))
    assert "two ways" in predict(saved, database.url, "--table", mixed_up)[2]


@on("duckdb", "postgres")
def test_an_infinite_date_is_missing_inside_the_database_too(database, predict, tmp_path):
    database.load(pd.DataFrame({"a": [1]}))  # so that its file exists
    days = pd.date_range("2024-01-01", periods=40)
    pd.DataFrame({"day": days, "y": ["early"] * 30 + ["late"] * 10}).to_csv(
        tmp_path / "days.csv", index=False
    )
    fitting = "fit", tmp_path / "days.csv", "--target", "y", "--test-size", 0, "--no-derived"
    assert main([*map(str, fitting), "--output", str(tmp_path / "days.json")]) == 0
    query = "SELECT CAST(d AS DATE) AS day FROM (VALUES ('infinity'), ('2024-02-09')) AS t(d)"
    saved = load_file(tmp_path / "days.json")
    assert predict(saved, database.url, "--query", query, "--into", "scored")[0] == 0
    found = database.query("SELECT prediction FROM scored ORDER BY day")
    assert list(found["prediction"]) == ["late", "early"]
