"""Exports meet data as people have it, and keep their text as text."""

import csv
import datetime
import io
import json
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.data.encoding import encode
from dtcore.data.options import ReadOptions
from dtcore.data.read import read_like
from dtcore.errors import UserError
from dtcore.export.dot import to_dot
from dtcore.export.formats import FORMATS
from dtcore.export.pmml.document import to_pmml
from dtcore.export.python import to_python
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.query import to_sql
from dtcore.model.text import to_text
from tests.saving.cases import AWKWARD, CLASSES, TEXT, case, fitted_on, project
from tests.saving.scorers import in_duckdb, in_sqlite, python_module

AS_SAVED = {
    "booleans": ("TRUE", "FALSE"),
    "yes and no": ("yes", "no"),
    "codes": ("007", "012"),
    "missing words": ("NA", "red", "blue"),
    "NA as a level": ("NA", "EU", ""),
    "spellings": ("Red", " red ", "Red", "blue"),
    "numbers": ("0.1", "0.3", "?"),
    "UTC": ("2020-01-31T10:00:00Z", "2020-01-31T10:00:01Z"),
    "dates": ("2020-01-31", "2020-02-01", ""),
    "times": ("2020-01-31T10:00:00", "2020-01-31T10:00:00.25", "2020-01-31T10:00:01"),
}
AS_TYPED = {
    "money": ('"$1,200.50"', "$900", "($50)", "$ -", "n/a"),
    "decimal comma": ('"1,5"', '"1.200,25"', '"-2,75"', "1.500"),
    "percent": ("12.5%", "50%", "1e2", "-"),
    "day first": ("13/02/2020", "01/03/2020", "02/01/2020 18:30", "5 Mar 55"),
}


def table_of(cells):
    """Each value has a class of its own, but for other spellings of it."""
    lines = [f"1,{cell},class {cell.strip().lower().encode().hex()}\n" for cell in cells]
    return "\ufeffkey, x ,y\n" + "".join(lines) * 6


def answers(saved, text):
    frame = read_like(text.encode(), "new.csv", saved.formats).frame
    return [
        saved.model.schema.classes[k]
        for k in saved.model.predict(encode(frame, saved.model.schema))
    ]


@pytest.mark.parametrize("cells", (AS_SAVED | AS_TYPED).values(), ids=AS_SAVED | AS_TYPED)
def test_python_takes_rows_from_csv_and_from_pandas(cells):
    text = table_of(cells)
    saved = project(text)
    expected = answers(saved, text)
    assert len(set(expected)) > 1
    predict = python_module(to_python(saved.model))["predict"]
    assert [predict(row) for row in csv.DictReader(io.StringIO(text))] == expected
    frame = pd.read_csv(io.StringIO(text), keep_default_na="EU" not in cells)
    assert [predict(row) for row in frame.to_dict("records")] == expected
    assert [predict(row) for row in frame.convert_dtypes().to_dict("records")] == expected


@pytest.mark.parametrize("cells", AS_SAVED.values(), ids=AS_SAVED)
def test_sql_and_pmml_take_tables_as_their_tools_load_them(cells, tmp_path, jpmml):
    text = table_of(cells).replace("\ufeffkey, x ", "key,x")
    saved, path = project(text), tmp_path / "data.csv"
    expected, query = answers(saved, text), to_sql(saved.model, DIALECTS["duckdb"])
    as_text = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    typed = pd.read_csv(io.StringIO(text), keep_default_na="EU" not in cells)
    for rows in (as_text, typed):
        assert list(in_sqlite(saved.model, rows)["prediction"]) == expected
        assert list(in_duckdb(saved.model, rows)["prediction"]) == expected
    path.write_text(text, encoding="utf-8")
    with duckdb.connect() as database:
        database.execute("CREATE TABLE data AS FROM read_csv(?)", [str(path)])
        assert list(database.execute(query).df()["prediction"]) == expected
    assert list(jpmml(to_pmml(saved.model), as_text)["prediction"]) == expected


@pytest.mark.parametrize("kind", AS_TYPED)
def test_sql_reads_typed_text_or_says_beforehand_that_it_gives_no_answer(kind):
    text = table_of(AS_TYPED[kind]).replace("\ufeffkey, x ", "key,x")
    saved = project(text)
    rows = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    for database in (in_sqlite, in_duckdb):
        found = database(saved.model, rows)["prediction"]
        assert found.isna().any() == bool(FORMATS["sql"].caution(saved))
        assert (found.isna() | (found == answers(saved, text))).all()


def test_a_blank_number_gives_the_same_blend_from_every_export(jpmml):
    model, blank = project("x,y\n" + "1,A\n" * 6 + "9,B\n" * 4).model, pd.DataFrame({"x": [np.nan]})
    module = python_module(to_python(model))
    assert module["predict"]({"x": None}) == "A"
    assert module["predict_proba"]({"x": None}) == pytest.approx({"A": 0.6, "B": 0.4})
    for run in in_sqlite, in_duckdb:
        scored = run(model, blank, probabilities=True)[["prediction", "probability_A"]]
        assert scored.values.tolist() == [["A", pytest.approx(0.6)]]
    scored = jpmml(to_pmml(model), blank)
    assert scored[["prediction", "probability(A)"]].values.tolist() == [["A", pytest.approx(0.6)]]


def test_python_takes_dates_of_any_type_and_names_an_absent_column():
    saved = project(table_of(AS_SAVED["dates"]))
    predict = python_module(to_python(saved.model))["predict"]
    assert predict({"x": datetime.date(2020, 2, 1)}) == predict({"X": np.datetime64("2020-02-01")})
    assert predict({"x": datetime.date(2020, 2, 1)}) != predict({"x": datetime.date(2020, 1, 1)})
    with pytest.raises(KeyError, match="'x'"):
        predict({"z": 1})
    assert predict({"x": "1 février 2020"}) == predict({"x": 20200201}) != predict({"x": "Jan-20"})


def test_python_imports_only_the_standard_library():
    imported = re.findall(r"^(?:import|from) (\w+)", to_python(case("c4.5").model), re.MULTILINE)
    assert imported == ["re", "unicodedata", "datetime"]


@settings(max_examples=300)
@given(
    st.floats(allow_nan=False, allow_infinity=False) | st.integers(1, 10**8).map(lambda n: n / 1e6)
)
def test_both_databases_read_a_threshold_as_exactly_that_number(value):
    query = f"SELECT CAST({DIALECTS['sqlite'].number(value)} AS DOUBLE)"
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute(query).fetchone()[0] == value
    assert duckdb.sql(query).fetchall()[0][0] == value


def test_thresholds_survive_the_decimals_that_sqlite_misreads():
    values = (np.arange(1, 60_000) / 1e6).tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        read = [
            database.execute(f"SELECT {DIALECTS['sqlite'].number(v)}").fetchone()[0] for v in values
        ]
    assert read == values
    assert (DIALECTS["sqlite"].number(2.45), DIALECTS["sqlite"].number(75.0)) == ("2.45", "75")


@pytest.mark.parametrize(
    "kind", ["c4.5", "c5.0 boosted", "cart regression", "c5.0 rules", "c4.5 rules"]
)
def test_the_work_of_sql_grows_only_in_step_with_the_rows(kind):
    def instructions(copies):
        ticks = []
        with closing(sqlite3.connect(":memory:")) as database:
            pd.concat([case(kind).rows[:200]] * copies).to_sql("data", database, index=False)
            database.set_progress_handler(lambda: ticks.append(1), 1_000)
            database.execute(to_sql(case(kind).model)).fetchall()
        return len(ticks)

    assert instructions(8) < 9 * instructions(1)


def test_a_column_that_the_table_lacks_is_an_error_in_sqlite_and_not_a_string():
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        in_sqlite(case("tied").model, pd.DataFrame({"z": [1]}))


@pytest.mark.parametrize(
    ("export", "columns", "reason"),
    [
        (to_pmml, {"x": list("aa\a\a")}, "control character"),
        (to_sql, {"x\0": list("aabb")}, "null character"),
        (to_sql, {"x": list("aabb"), "X": list("aabb")}, "letter case"),
    ],
)
def test_what_a_format_cannot_express_is_refused_with_the_reason(export, columns, reason):
    model = fitted_on(pd.DataFrame(columns), list("AABB"), "cart", prune=False).model
    with pytest.raises(UserError, match=f"cannot express.*{reason}"):
        export(model)


def test_text_reads_as_an_indented_tree():
    text = "sky,wind,play\n" + "sun,1,yes\n" * 5 + "rain,2,yes\n" * 2 + "rain,8,no\n" * 3
    assert to_text(
        project(text + "rain,8,yes\nsun,8,yes\n" + "sun,9,yes\n" * 5, prune=False).model
    ) == (
        "sky = rain\n|   wind ≤ 2: yes (2 of 2)\n|   wind > 2: no (3 of 4)\n"
        "sky = sun: yes (11 of 11)\n"
    )


def test_text_keeps_a_value_on_one_line_and_out_of_the_terminal():
    options = ReadOptions(delimiter=",", header_row=1)
    text = to_text(project("x,y\n" + '"a\nb",A\nc\x1b[2J,B\n' * 3, options=options).model)
    assert text.splitlines() == ["x = a\\nb: A (3 of 3)", "x = c\\x1b[2J: B (3 of 3)"]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize(
    "kind", ["id3", "c5.0 boosted", "c4.5 rules", "chaid regression", "root only"]
)
def test_graphviz_draws_every_node_with_its_text_as_typed(kind):
    model = case(kind).model
    done = subprocess.run(["dot", "-Tjson"], input=to_dot(model).encode(), capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    drawing = json.loads(done.stdout)
    nodes = [part for part in drawing["objects"] if "pos" in part]
    is_rules = kind.endswith("rules")
    assert len(nodes) == (
        model.n_leaves + 2 if is_rules else sum(len(t.tree) for t in case(kind).trees)
    )
    if kind == "id3":
        parts = (*nodes, *drawing["edges"])
        texts = {step["text"] for part in parts for step in part["_ldraw_"] if "text" in step}
        assert {f"{TEXT}?", *(value.replace("\n", "\\n") for value in AWKWARD)} <= texts
        assert {text.split(" (")[0] for text in texts} >= set(CLASSES)


@pytest.mark.parametrize(
    ("rare", "common", "given"),
    [
        ("TRUE", "FALSE", "1"),
        ("01234", "10115", "1234"),
        ("Köln", "Bonn", "KÖLN"),
        ("17:30", "08:00", "17:30:00"),
    ],
)
def test_another_spelling_gets_one_answer_everywhere(rare, common, given):
    saved = project("x,y\n" + f"{rare},A\n{common},B\n{common},B\n" * 6)
    rows = pd.DataFrame({"x": [given]})
    assert list(answers(saved, f"x\n{given}\n")) == ["A"]
    assert python_module(to_python(saved.model))["predict"]({"x": given}) == "A"
    assert [run(saved.model, rows).prediction[0] for run in (in_sqlite, in_duckdb)] == ["A", "A"]
