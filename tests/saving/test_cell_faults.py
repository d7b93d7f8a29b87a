"""Files whose cells once got a wrong meaning, from the command line to every export."""

import csv
import json
from pathlib import Path

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.data.read import read_table
from dtcore.export.formats import FORMATS
from dtcore.export.pmml.document import to_pmml
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.query import to_sql
from dtcore.model.text import to_text
from dtcore.predict.batch import score_file
from dtcore.saving.project import load_file, save
from tests.saving.cases import fitted_on, project
from tests.saving.scorers import in_duckdb, in_sqlite, python_module

FAULTS = Path(__file__).parents[1] / "data" / "faults"


@pytest.fixture
def fitted(tmp_path):
    def run(name, *options):
        path = tmp_path / "model.json"
        arguments = [FAULTS / name, "--test-size", 0, "--output", path, *options]
        assert main(["fit", *map(str, arguments)]) == 0
        return load_file(path)

    return run


def scored(saved, data):
    data = data.encode() if isinstance(data, str) else data.read_bytes()
    return score_file(saved.model, saved.formats, data, "new").frame


def predict_of(saved):
    return python_module(FORMATS["python"].write(saved))["predict"]


def test_money(fitted):
    assert read_table(FAULTS / "money.csv")["Order value"][0] == 1750
    found = scored(fitted("money-clean.csv"), FAULTS / "money-new.csv")
    assert found.prediction.tolist() == ["Big", "Big", "Small"]


def test_a_known_category_is_no_total_and_a_real_total_keeps_its_place(fitted):
    saved, new = fitted("loans.csv"), (FAULTS / "loans-new.csv").read_text()
    alone = scored(saved, new)
    assert alone.prediction.notna().tolist() == [True] * 5
    header, *rows = new.splitlines()
    found = scored(saved, "\n".join([header, *rows[:2], header, *rows[2:], "Total,,286000,156"]))
    assert found.prediction.dropna().tolist() == alone.prediction.tolist()
    assert found["flags"][found.prediction.isna()].to_dict() == {
        2: "not scored: the header again",
        6: "not scored: a total",
    }


@pytest.mark.parametrize("name", ["spellings.csv", "amounts.csv"])
def test_sql_answers_as_the_app_on_an_untidy_training_table(fitted, name):
    saved, path = fitted(name, "--algorithm", "auto"), FAULTS / name
    expected = scored(saved, path).prediction.tolist()
    assert not FORMATS["sql"].caution(saved)
    for rows in pd.read_csv(path), pd.read_csv(path, dtype=str, keep_default_na=False):
        for run in in_sqlite, in_duckdb:
            assert run(saved.model, rows).prediction.tolist() == expected
    with duckdb.connect() as database:  # which trims the header
        database.execute("CREATE TABLE data AS FROM read_csv(?)", [str(path)])
        found = database.execute(to_sql(saved.model, DIALECTS["duckdb"])).df()
    assert found.prediction.tolist() == expected


def test_office(fitted):
    saved = fitted("office.csv", "--day-first")
    assert saved.n_train == 400
    assert not scored(saved, FAULTS / "office-new.csv")["flags"].str.contains("Auto pay").any()
    lines = (FAULTS / "office.csv").read_text("cp1252").splitlines()[2:]
    rows = [row for row in csv.DictReader(lines) if row["Churned"]]
    found = scored(saved, FAULTS / "office.csv").prediction.dropna()
    assert list(map(predict_of(saved), rows)) == found.tolist()
    assert "Annual spend" in FORMATS["pmml"].caution(saved)
    assert not FORMATS["python"].caution(saved)


@pytest.mark.parametrize("name", ["inner-capital.csv", "full-stop.csv"])
def test_spellings(name):
    assert read_table(FAULTS / name).iloc[:, 0].nunique() == 2


@pytest.mark.parametrize(
    ("name", "options", "start"),
    [
        ("time.csv", [], "time ≤ 16:"),
        ("padded.csv", [], "balance ≤ 195"),
        ("missing-code.csv", ["--missing", "age=999"], "age ≤ 45"),
        ("multi.csv", [], "How do you travel? includes Car = no"),
    ],
)
def test_one_split_is_enough(fitted, name, options, start):
    model = fitted(name, *options).model
    assert (to_text(model)[: len(start)], model.n_leaves) == (start, 2)


def test_a_workbook_of_percents_and_its_csv_give_one_tree_and_one_answer(tmp_path):
    book, rows = openpyxl.Workbook(), [(k * 1.1, "AB"[k > 14]) for k in range(40)]
    for row in ("rate", "y"), *((rate / 100, label) for rate, label in rows):
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "0.0%"
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_text("rate,y\n" + "".join(f"{r:.1f}%,{y}\n" for r, y in rows))
    files = tmp_path / "t.xlsx", tmp_path / "t.csv"
    for file in files:
        main(["fit", str(file), "--test-size", "0", "--output", str(tmp_path / "m.json")])
        saved = load_file(tmp_path / "m.json")
        assert to_text(saved.model).startswith("rate ≤ 15.4: A")
        for other in files:
            assert scored(saved, other).prediction.tolist() == [label for _, label in rows]


def test_homework():
    assert read_table(FAULTS / "homework.csv").Income[0] == 125_000


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0", "cart", "chaid"])
def test_an_ordered_value_that_training_lacks(fitted, algorithm):
    saved = fitted("ordered-unseen.csv", "--order", "size=XS,S,M,L,XL", "--algorithm", algorithm)
    found = scored(saved, FAULTS / "ordered-unseen-new.csv")
    assert (found.prediction.tolist(), set(found["flags"])) == (["yes", "yes", "no"], {""})


def test_float32(fitted, jpmml):
    path = FAULTS / "float32.parquet"
    saved = fitted(path.name, "--no-prune", "--min-samples-leaf", 1)
    expected, rows = scored(saved, path).prediction.tolist(), pd.read_parquet(path)
    assert list(map(predict_of(saved), rows.to_dict("records"))) == expected
    for table in (rows, read_table(path)):
        for run in (in_sqlite, in_duckdb):
            assert run(saved.model, table).prediction.tolist() == expected
        assert jpmml(to_pmml(saved.model), table).prediction.tolist() == expected


def test_the_answers_that_a_model_does_not_ask_about_are_not_saved(fitted):
    features = json.loads(save(fitted("multi.csv")))["model"]["schema"]["features"]
    assert [column["answer"] for column in features if "part" in column] == ["Car"]


@pytest.mark.parametrize("levels", [("0", "1"), ("no", "yes"), ("N", "Yes")])
def test_a_boolean_column_serves_for_two_values(levels):
    saved = project("x,y\n" + f"{levels[0]},A\n{levels[1]},B\n{levels[1]},B\n" * 4)
    rows = pd.DataFrame({"x": [False, True]})
    assert scored(saved, "x\nFALSE\nTRUE\n").prediction.tolist() == ["A", "B"]
    assert list(map(predict_of(saved), rows.to_dict("records"))) == ["A", "B"]
    for run in (in_sqlite, in_duckdb):
        assert run(saved.model, rows).prediction.tolist() == ["A", "B"]


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "America/Los_Angeles"])
def test_duckdb_reads_moments_and_their_parts_in_any_time_zone(zone):
    moments = pd.date_range("2023-12-30", periods=150, freq="11h")
    text = pd.DataFrame({"x": moments, "y": np.random.default_rng(0).random(150)}).to_csv(
        index=False
    )
    saved = project(text, "cart", regression=True, derived=True, prune=False, surrogates=0)
    assert len(saved.model.used_features) >= 3
    with duckdb.connect() as database:
        database.execute(f"SET TimeZone = '{zone}'")
        database.register("source", pd.DataFrame({"x": moments.tz_localize("UTC")}))
        database.execute("CREATE TABLE data AS SELECT * FROM source")
        found = database.execute(
            f"SELECT prediction FROM ({to_sql(saved.model, DIALECTS['duckdb'])})"
        ).df()
    assert found.prediction.tolist() == pytest.approx(scored(saved, text).prediction.tolist())


@pytest.mark.parametrize(
    ("training", "odd"),
    [
        (("1", "30"), ["10-20", "1.2.3", "1e", "e5", "--5", "5-", "1e2e3", "$ -", "５０", "1,5"]),
        (("2020-01-01", "2024-01-01"), ["2024-02-30", "2024-13-01", "2024-01-01 1", "1/2/24"]),
        (("9:00", "17:00"), ["17:60", "5 pm", "17:", "17:00:0", "-1:00"]),
        (("a b", "zö"), ["a\u2009b", "zo\u0308", '="a b"', "ａ"]),
    ],
)
def test_an_odd_cell_stops_no_query_and_gets_no_prediction(training, odd, jpmml):
    model = project("x,y\n" + f"{training[0]},A\n{training[1]},B\n" * 4).model
    rows = pd.DataFrame({"x": [*odd, *training]})
    results = [run(model, rows) for run in (in_sqlite, in_duckdb)]
    for found in (*results, jpmml(to_pmml(model), rows, strict=False)):
        assert found.prediction.fillna("").tolist() == [""] * len(odd) + ["A", "B"]


def test_a_thousand_or_one_gets_no_wrong_answer(jpmml):
    commas = project("x;y\n" + "2,5;A\n900,5;B\n" * 4).model
    rows = pd.DataFrame({"x": ["1.500", "2.5"]})
    assert in_sqlite(commas, rows).prediction.tolist() == ["B", "A"]
    assert in_sqlite(commas, rows.astype(float)).prediction.tolist() == ["A", "A"]
    assert jpmml(to_pmml(commas), rows).prediction.fillna("").tolist() == ["", "A"]
    points = project("x,y\n" + "2.5,A\n900.5,B\n" * 4).model
    assert in_sqlite(points, rows.replace("2.5", "2,5")).prediction.fillna("").tolist() == ["A", ""]


def test_pmml_grows_with_the_counts_that_are_not_zero():
    x = np.arange(300).repeat(4)
    model = fitted_on(pd.DataFrame({"x": x.astype(str)}), x.astype(str), "id3").model
    assert to_pmml(model).count("<ScoreDistribution") == 600


def test_pmml_of_many_classes_still_gives_every_probability(jpmml):
    rows = pd.DataFrame({"x": np.arange(20.0).repeat(2)})
    model = fitted_on(rows, rows.x.astype(str).tolist(), "cart", prune=False).model
    rows.loc[0] = np.nan
    found = jpmml(to_pmml(model), rows)[[f"probability({c})" for c in model.schema.classes]]
    np.testing.assert_allclose(found, model.predict_proba(rows.to_numpy().T.copy()))
