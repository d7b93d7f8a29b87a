"""Kinds of real files that once gave a confident, wrong result. All values are invented."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from dtcore import CARTClassifier, ID3Classifier
from dtcore.data.asking import ask
from dtcore.data.options import ReadOptions
from dtcore.data.question import Choices
from dtcore.data.read import TableFile, read_bytes, read_file
from dtcore.errors import UserError
from dtcore.export.python import to_python
from dtcore.export.sql.query import to_sql
from dtcore.learn.fitting import fit
from dtcore.learn.options import ALGORITHMS, options_for
from dtcore.predict.batch import score_file
from dtcore.results import Findings, overview
from dtcore.saving.project import load_file
from dtcore.study.rejoining import differences, rejoin
from dtcore.study.work import solve

FILES = Path(__file__).parent / "real_files"


def asked(name, **choices):
    return ask(read_file(FILES / name), Choices(**choices))


def column(cells, name="x", **options):
    text = pd.DataFrame({name: cells, "y": range(len(cells))}).to_csv(index=False)
    reading = read_bytes(text.encode(), "a.csv", ReadOptions().with_column(name, **options))
    return reading.frame[name], " ".join(reading.notes)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_uses_a_tick_box(algorithm):
    model = fit(asked("tick-box.csv").dataset.train, options_for(algorithm)).model
    assert [way.text() for way in model.node().ways] == ["fever = not ticked", "fever = x"]


@pytest.mark.parametrize("ticks", [["x", "X"], ["1", "1"], ["Has a fever", "Has a fever"]])
def test_a_blank_is_not_ticked_unless_the_user_chooses_the_kind(ticks):
    cells = [*ticks, "", ""] * 3
    assert column(cells)[0].cat.codes.tolist() == [1, 1, 0, 0] * 3
    assert column(cells, kind="categorical")[0].isna().sum() == 6


@pytest.mark.parametrize("forms", [("{} kg", "{}KG"), ("{} year", "{} years"), ("{} m", "{}")])
def test_one_unit_is_a_mark_around_a_number(forms):
    cells = [forms[k % 3 == 0].format(k + 0.5) for k in range(30)]
    assert column(cells)[0].tolist() == [k + 0.5 for k in range(30)]


def test_mixed_units_and_codes_stay_text():
    values, notes = column([f"{k} {'kg' if k % 3 else 'lb'}" for k in range(30)])
    assert (values.dtype, "mixes units (kg, lb)" in notes) == ("category", True)
    assert column([f"{k}A" for k in range(30)])[0].dtype == "category"
    assert column(["36 months", "60 months"] * 9, kind="numeric")[0].mean() == 48


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [("born", 1930, 1998), ("x", 1930, 1998), ("dob", 1935, 1945), ("x", 1995, 2031)],
)
def test_a_run_of_two_digit_years_stays_in_one_piece(name, first, last):
    values, notes = column([f"25.03.{year % 100:02}" for year in range(first, last + 1)], name)
    assert values.dt.year.tolist() == list(range(first, last + 1))
    assert f"{first} to {last}" in notes
    assert column(["25.03.40"] * 3, latest_year=1999)[0].dt.year.max() == 1940


@pytest.mark.parametrize("name", ["tick-box.csv", "units.csv", "compact-date.csv", "born.csv"])
def test_scoring_python_and_sql_follow_the_reading(name):
    reading, raw = read_file(FILES / name), pd.read_csv(FILES / name)
    model = fit(ask(reading).dataset.train, options_for("cart", prune=False)).model
    expected = score_file(
        model, reading.formats, (FILES / name).read_bytes(), name
    ).frame.prediction
    exec(to_python(model), module := {})
    assert module["predict_rows"](raw.to_dict("records")) == expected.tolist()
    with sqlite3.connect(":memory:") as database:
        raw.to_sql("data", database, index=False)
        found = pd.read_sql(to_sql(model), database).prediction
    assert found.isna().all() if name == "born.csv" else found.tolist() == expected.tolist()


def test_headers_and_missing_words():
    frames = {
        path.stem: read_file(path).frame
        for path in FILES.glob("[tqr]*")
        if "ragged" not in path.name
    }
    assert list(frames["two-headers"])[1:4] == ["Marks Maths", "Marks Language", "Marks Science"]
    assert frames["questions-row"].shape == (30, 3)
    assert "NA" not in frames["r-na"].tester.cat.categories
    orange = b"a\tb\nd\tc\n\tclass\nu\t1\n.\t2\nv\t.\n"
    assert read_bytes(orange, "a.tab").frame.isna().sum().tolist() == [1, 1]


def test_one_refusal_names_every_uneven_line_and_its_remedy_works():
    text = b"a,b\n1,x\n2\n3,y\n4,x,z\n5,y\n6,x\n"
    with pytest.raises(UserError, match=r"2 lines do not fit: 3, 5.*--skip-rows 3,5"):
        read_bytes(text, "a.csv")
    assert len(read_bytes(text, "a.csv", ReadOptions(skip_rows=(3, 5))).frame) == 4


@pytest.mark.parametrize(
    ("ending", "declared", "stored", "expected"),
    [
        ("dta", "%tdDD/NN/CCYY", 22_607, "2021-11-23"),
        ("dta", "%tq", 246, "2021-07-01"),
        ("dta", "%tm", 742, "2021-11-01"),
        ("dta", "%tcCCYY-NN-DD_HH:MM", 90_000_000, "1960-01-02 01:00"),
        ("sav", "MOYR8", 141_428 * 86_400, "1970-01-01"),
        ("sav", "QYR8", 141_428 * 86_400, "1970-01-01"),
        ("sav", "WKYR10", 141_428 * 86_400, "1970-01-01"),
        ("xport", "MONYY7.", 366, "1961-01-01"),
    ],
)
def test_a_declared_format_makes_a_date(tmp_path, ending, declared, stored, expected):
    frame, path = pd.DataFrame({"x": [float(stored), None], "y": [1.0, 2.0]}), tmp_path / "a"
    getattr(pyreadstat, f"write_{ending}")(frame, path, variable_format={"x": declared})
    assert read_file(path).frame.x.tolist() == [pd.Timestamp(expected), pd.NaT]


def test_durations_pass_a_day_and_a_zone_is_named():
    assert read_file(FILES / "durations.sav").frame.stay.max() > pd.Timedelta(hours=48)
    features = asked("zoned.parquet").dataset.train.schema.features
    assert "at (hour in UTC)" in [feature.name for feature in features]


@pytest.mark.parametrize(("amounts", "role"), [([0.5, 1.5], "weight"), ([2.0, 30.0], "count")])
def test_spss_weight_by_is_honoured(tmp_path, amounts, role):
    frame = pd.DataFrame(
        {"t": ["a" * 20, "b"] * 4, "w": amounts * 4, "x": range(8), "y": list("uv") * 4}
    )
    pyreadstat.write_sav(frame, tmp_path / "a.sav")
    data = bytearray((tmp_path / "a.sav").read_bytes())
    data[76] = 4  # after the text's three slots
    assert getattr(ask(read_bytes(bytes(data), "a.sav")).question, role) == "w"


def test_people_inside_an_identifier_are_held_out_whole():
    found, people = asked("group-in-id.csv"), pd.read_csv(FILES / "group-in-id.csv").name.str[4:7]
    assert (found.question.target, people.nunique()) == ("status", 24)
    assert {*people[found.dataset.train_rows]}.isdisjoint(people[found.dataset.test_rows])


def test_a_date_in_parts_tests_on_the_latest_rows():
    assert asked("date-in-parts.csv").dataset.test_rows.tolist() == list(range(350, 500))


def test_serial_numbers_twins_and_follow_up_times_are_left_out():
    assert list(asked("id-used.csv").left_out) == ["CID"]
    assert list(asked("target-twin.csv").left_out) == ["Churn Label"]
    rng = np.random.default_rng(0)
    study = {
        "age": rng.integers(30, 80, 99),
        "rfstime": rng.integers(999, size=99),
        "status": [0, 1, 1] * 33,
    }
    found = ask(read_bytes(pd.DataFrame(study).to_csv(index=False).encode(), "a.csv"))
    assert list(found.left_out) == ["rfstime"]
    assert "how long each was followed" in found.notices[0].text


def test_the_target_goes_by_the_tables_structure():
    assert "left" in asked("target-missed.csv").other_targets
    assert asked("target-first-no-header.data").question.target == "column_1"
    assert asked("target-blank-for-a-class.csv").question.target == "status"
    postcode = asked("target-postcode.csv")
    assert "postal_code" not in (postcode.question.target, *postcode.candidates)


def test_few_test_rows_are_too_few_to_judge():
    rows = asked("few-test-rows.csv").dataset
    found = Findings.of(fit(rows.train, options_for("auto")), rows.test)
    assert overview(found)[-1] == "There are too few test rows to judge the segments."


def test_a_homeworks_scale_is_a_category_in_its_order():
    values = column(["high", "low", "medium"] * 4)[0]
    assert (list(values.cat.categories), values.cat.ordered) == (["low", "medium", "high"], False)


def test_the_textbooks_id3_learns_xor():
    X, y = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]}), [0, 1, 1, 0]
    assert ID3Classifier().fit(X, y).get_n_leaves() == 1
    assert not options_for("id3").textbook().stop_at_zero_gain
    assert ID3Classifier(stop_at_zero_gain=False).fit(X, y).score(X, y) == 1


def test_sampling_weights_have_no_scale_and_counts_have():
    rng = np.random.default_rng(0)
    X, y = rng.random((200, 2)), rng.integers(2, size=200)

    def leaves(weight, meaning):
        tree = CARTClassifier(min_samples_leaf=20, prune=False, weights=meaning)
        return tree.fit(X, y, np.full(200, weight)).get_n_leaves()

    assert leaves(100, "sampling") == leaves(100.5, "auto") == leaves(1, "auto")
    assert leaves(100, "auto") == leaves(100.5, "counts") > leaves(1, "auto")
    with pytest.raises(UserError, match="counts"):
        leaves(1, "other")


MISREAD = {
    "born": "years up to",
    "dates": "now read as date",
    "r-na": "no longer has “NA”",
    "questions-row": "30 rows, where it had 31",
    "durations": "some cells",
}


@pytest.mark.parametrize("path", sorted(FILES.glob("saved/*.json")), ids=lambda path: path.stem)
def test_work_saved_in_format_3_grows_its_tree_or_says_how_it_was_misread(path):
    saved = load_file(path)
    said = differences(
        saved, solve(rejoin(saved, TableFile.at(FILES / saved.data_name)), saved.options)
    )
    assert MISREAD[path.stem] in said[0] if path.stem in MISREAD else said == []
