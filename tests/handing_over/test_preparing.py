"""Row filters, classes for a target, and ratios and differences."""

import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.export.formats import FORMATS
from dtcore.workspace import actions, opening, preparing
from dtcore.workspace.workspace import Workspace
from tests.databases.fixtures import on
from tests.databases.test_export import scored as scored_by
from tests.handing_over.loans import MADE, fitted, loans, scored
from tests.page.visitor import Visitor
from tests.saving.scorers import python_module


def described(capsys, *options):
    loans().to_csv("t.csv", index=False)
    assert main(["describe", "t.csv", "--json", *options]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("options", "query"),
    [
        (["region", "=", "north"], "region == 'North'"),
        (["region", "=", "East, far"], "region == 'East, far'"),
        (["region", "!=", "North,South"], "region == 'East, far'"),
        (["debt", ">=", "4500", "--where", "score", "<", "9"], "debt >= 4500 and score < 9"),
        (["debt", "!=", "100"], "debt > 100"),
        (["opened", "<", "2023-06-01"], "opened < '2023-06-01'"),
        (["burden", ">", "1", *MADE], "income > 0 and debt / income > 1"),
    ],
)
def test_a_filter_keeps_the_rows_that_pandas_keeps(capsys, options, query):
    assert described(capsys, "--target", "y", "--where", *options)["rows"] == len(
        loans().query(query)
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--where", "region", "=", "West"], "No row has region “West”"),
        (["--where", "region", "<", "North"], "have no order"),
        (["--where", "debt", ">", "much"], "needs a number"),
        (["--where", "debt", "~", "1"], "compares by one of"),
        (["--where", "debt", "<", "0"], "No row of t.csv has debt < 0"),
        (["--where", "dept", "<", "0"], "Did you mean debt"),
        (["--where", "debt", ">", "9", "--sample", "100"], "--query"),
        (["--ratio", "r", "debt", "region"], "two columns of numbers"),
        (["--ratio", "r", "closed", "opened"], "Dates have no ratio"),
        (["--ratio", "score", "debt", "income"], "a name of its own"),
        (["--target-cuts", "3"], "Only numbers can be cut"),
        (["--target-cuts", "x"], "Write the cuts as numbers"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(capsys, options, cause):
    loans().to_csv("t.csv", index=False)
    assert main(["fit", "t.csv", "--target", "y", *options]) == 2
    assert cause in capsys.readouterr().err


def test_a_value_at_a_cut_goes_below_and_classes_stand_against_the_rest(capsys):
    frame = loans()
    cut = described(capsys, "--target", "score", "--target-cuts", "8,12")["classes"]
    assert list(cut) == ["≤ 8", "8 to 12", "> 12"]
    assert list(cut.values()) == list(pd.cut(frame.score, [0, 8, 12, 99]).value_counts(sort=False))
    some = described(capsys, "--target", "region", "--target-class", "North,South")["classes"]
    far = (frame.region == "East, far").sum()
    assert some == {"North or South": len(frame) - far, "the rest": far}


def test_all_of_it_is_stated_saved_and_followed_by_scoring_and_checking(capsys):
    frame = loans().assign(score=lambda t: t.score + 10 * (t.y == "bad")).drop(columns="y")
    options = [
        "--target",
        "score",
        "--target-cuts",
        "15",
        "--where",
        "region",
        "!=",
        "North",
        *MADE,
    ]
    said = fitted(*options, frame=frame).sentence
    assert all(part in said for part in ("cut at 15", "debt / income", "with region ≠ North"))
    out = scored(frame)
    assert list(out["flags"].fillna("").str.contains("outside the filter")) == list(
        frame.region == "North"
    )
    assert set(out.prediction) == {"≤ 15", "> 15"}
    assert main(["export", "m.json", "--data", "t.csv"]) == 0
    capsys.readouterr()
    assert main(["check", "m.json", "t.csv", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["mix_changed"]) == ((frame.region != "North").sum(), False)


def test_a_test_file_is_prepared_alike():
    loans(300, 1).to_csv("other.csv", index=False)
    project = fitted("--test-file", "other.csv", "--where", "score", ">", "9", *MADE)
    assert project.n_test == (loans(300, 1).score > 9).sum()


def test_a_column_made_of_the_target_is_no_predictor():
    assert "burden" not in fitted("--target", "debt", *MADE).features
    assert not {"debt", "income"} & {*fitted("--target", "burden", *MADE).features}


@pytest.fixture
def made():
    """A model that asks only about the new columns, new rows, and its answers for them."""
    ignored = [word for name in loans().columns[:-1] for word in ("--ignore", name)]
    project, rows = fitted(*MADE, *ignored), loans(200, 1)
    assert len(project.model.used_features) == 2
    expected = scored(rows).prediction
    assert (expected == rows.y).mean() > 0.9
    return project, rows, list(expected)


def test_python_pmml_and_into_follow_from_the_raw_columns(made, jpmml):
    project, rows, expected = made
    predict = python_module(FORMATS["python"].write(project))["predict"]
    assert list(map(predict, pd.read_csv("new.csv").to_dict("records"))) == expected
    assert list(jpmml(FORMATS["pmml"].write(project), rows)["prediction"]) == expected
    with closing(sqlite3.connect("d.sqlite")) as database:
        rows.to_sql("t", database, index=False)
        assert main(["predict", "m.json", "d.sqlite", "--table", "t", "--into", "u"]) == 0
        assert list(pd.read_sql("SELECT * FROM u", database).prediction) == expected


@on("sqlite", "duckdb", "postgres", "mysql", "spark")
def test_sql_follows_from_the_raw_columns(made, database):
    project, rows, expected = made
    assert list(scored_by(database, project.model, rows)["prediction"]) == expected


def test_a_tree_of_one_nodes_rows_has_just_those_rows():
    workspace = Workspace()
    opening.open_files(workspace, [("t.csv", loans().to_csv(index=False).encode())])
    preparing.add_column(workspace, "burden", "ratio", "debt", "income")
    actions.choose_algorithm(workspace, "auto")
    work, state = workspace.work(), workspace.state
    tested = work.fit.model.stats_of(work.dataset.test).sum(axis=1)
    for node in map(work.fit.model.node, range(1, min(len(work.fit.model.tree), 12))):
        workspace.state = state
        preparing.keep_rows_of(workspace, node)
        assert len(workspace.reading().frame) == node.weight + tested[node.id]


def test_many_amounts_as_classes_offer_the_median_and_predict_asks_for_raw_columns():
    visitor = Visitor().upload(loans().to_csv(index=False)).set("Target", "debt").set("Task", False)
    visitor.press(next(label for label in visitor.labels() if "Cut it at the median" in label))
    assert len(visitor.workspace.work().fit.model.schema.classes) == 2
    visitor.set("Target", "y")
    preparing.add_column(visitor.workspace, "burden", "ratio", "debt", "income")
    visitor.go_to("predict").set("debt", 9_000.0).set("income", 1_000.0)
    assert "burden" not in visitor.labels()
    assert "Predicted y bad" in visitor.html("dt-answer")
