"""Each dialect's query, run by its database, answers as the model does."""

import datetime
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot
from sklearn.tree import DecisionTreeClassifier
from sqlglot import exp

from dtcore import explore
from dtcore.cli import main
from dtcore.errors import UserError
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.query import to_sql
from tests.databases.fixtures import SOURCES, later, on
from tests.databases.tables import COLUMNS, expected_of, labelled, numbered
from tests.importing import pipelines
from tests.saving.cases import KINDS, Case, case, fitted_on, project
from tests.saving.scorers import in_sqlite
from tests.saving.test_agreement import assert_same

SAMPLE_DATA = Path(__file__).parents[2] / "sample_data"
EXECUTED = (*SOURCES, "mysql")
QUICK_KINDS = ("c4.5 costs", "c5.0 rules", "c5.0 boosted", "cart", "chaid regression", "tied")
PARSED = ("tsql", "bigquery", "snowflake")


def scored(database, model, rows, **how):
    return run(database, model, database.load(numbered(rows)), **how)


def run(database, model, table, **how):
    query = to_sql(model, DIALECTS[database.dialect], table, **how)
    advice = re.match("-- It starts much sooner after: (.*)", query)
    return database.query(query, before=advice and advice[1]).sort_values("line")


def assert_agrees(database, example, **how):
    model, rows = example.model, example.rows
    if database.dialect == "mysql":  # it has no infinity
        rows = rows[~rows.isin([np.inf, -np.inf]).any(axis=1)]
    example, found = Case(model, (), rows), scored(database, model, rows, **how)
    assert_same(found["prediction"].tolist(), example)
    if how and not model.schema.is_regression:
        chances = found[[f"probability_{label}" for label in model.schema.classes]].astype(float)
        np.testing.assert_allclose(chances, model.predict_proba(example.values), atol=1e-12)


@on(*EXECUTED)
@pytest.mark.parametrize("kind", later(KINDS, but=QUICK_KINDS))
def test_every_kind_of_model(database, kind):
    assert_agrees(database, case(kind), probabilities=True)


@on(*EXECUTED)
def test_votes_without_their_probabilities(database):
    assert_agrees(database, case("c5.0 rules"))


@on("sqlite", "postgres")
@pytest.mark.parametrize("seed", range(12))
def test_a_small_tree_with_shared_rows(database, seed):
    rng = np.random.default_rng(seed)
    rows = case("c4.5").rows.drop(columns='ticket "type"\'s' if seed % 4 else [])
    train = rows[:300].astype(
        {"grade": pd.CategoricalDtype(["poor", "fair", "good", "best"], True)}
    )
    score = train.iloc[:, 0].fillna(0) + (train["grade"] == "good") + rng.normal(size=300) / 2
    algorithm, settings = [
        ("c4.5", {"max_depth": 3}),
        ("c5.0", {"max_depth": 2, "costs": "balanced"}),
        ("chaid", {"max_depth": 2}),
    ][seed % 3]
    labels = pd.cut(score, [-9, 0, 1, 9], labels=["a", "b", "c"]).astype(str)
    model = fitted_on(train, labels, algorithm, **settings).model
    assert_agrees(database, Case(model, (), rows))


@on(*EXECUTED)
@pytest.mark.parametrize("algorithm", later(["cart", "c4.5"], but=["c4.5"]))
def test_columns_as_databases_hold_them(database, algorithm):
    for name, column in COLUMNS.items():
        # Only the other rows show that its 1.500 is not written as in training.
        if database.dialect not in column.not_on and name != "decimal commas":
            saved = labelled(column, algorithm)
            rows, types = pa.table({"order": column.stored}), column.types(database)
            expected = expected_of(saved, rows)["prediction"]
            table = database.load(numbered(rows), types=types)
            found = run(database, saved.model, table, probabilities=algorithm == "cart")[
                "prediction"
            ]
            found = found.set_axis(expected.index)
            assert list(found if column.is_tidy else found.fillna(expected)) == list(expected), name


@on("duckdb", "postgres", "spark")
def test_a_list_is_read_as_ticked_answers(database):
    saved = labelled(COLUMNS["ticked answers"], "cart")
    lists = [["Bus", "Car"], ["Car"], ["Vélo", "Bus"], ["Bus"]]
    made = "array({})" if database.dialect == "spark" else "ARRAY[{}]"
    rows = (f"({made.format(str(own)[1:-1])}, {n})" for n, own in enumerate(lists))
    table, name = database.new_name(), database.quoted("order")
    values = f"(VALUES {', '.join(rows)}) AS t({name}, line)"
    database.query(f"CREATE TABLE {table} AS SELECT * FROM {values}")
    expected = expected_of(saved, pa.table({"order": lists}))["prediction"]
    assert list(run(database, saved.model, table)["prediction"]) == list(expected)


@on("mysql")
@pytest.mark.parametrize("cells", ["01", ("no", "yes")])
def test_a_bit_is_zero_or_one(database, cells):
    model = project("x,y\n" + f"{cells[0]},A\n{cells[1]},B\n{cells[1]},B\n" * 4).model
    table = database.load(numbered(pd.DataFrame({"x": [0, 1]})), types={"x": "BIT(1)"})
    assert list(run(database, model, table)["prediction"]) == ["A", "B"]


@on("sqlite")
@pytest.mark.parametrize("how", [["--algorithm", "auto"], ["--rules"]])
def test_the_segment_is_that_of_a_scored_file(database, how, tmp_path, capsys):
    data, saved = str(SAMPLE_DATA / "credit-g.csv"), str(tmp_path / "model.json")
    main(["fit", data, *how, "--output", saved])
    main(["predict", saved, data, "--output", str(tmp_path / "scored.csv")])
    database.load(pd.read_csv(data), "data")
    capsys.readouterr()
    assert main(["export", saved, "--format", "sql", "--segments"]) == 0
    found, expected = database.query(capsys.readouterr().out), pd.read_csv(tmp_path / "scored.csv")
    for name in "prediction", "segment":
        assert found[name].fillna(0).tolist() == expected[name].fillna(0).tolist()


def test_a_tree_of_ten_leaves_takes_under_60_lines():
    text = (SAMPLE_DATA / "credit-g.csv").read_text()
    model = project(text, "cart", max_leaves=10, surrogates=0, prune=False).model
    assert model.n_leaves == 10
    assert to_sql(model).count("\n") < 60


def test_names_as_each_database_takes_them():
    assert DIALECTS["snowflake"].table('sales."my orders"') == '"SALES"."my orders"'
    for pasted in "[dbo].[a.b]", "`dbo`.`a.b`", 'dbo."a.b"':
        assert DIALECTS["tsql"].table(pasted) == "[dbo].[a.b]"
    model = project("x,y\n" + "1,Yes (paid)\n9,No\n" * 4).model
    query = sqlglot.parse_one(to_sql(model, DIALECTS["bigquery"], probabilities=True), "bigquery")
    assert query.named_selects[-1] == "probability_Yes_paid"


@on(*EXECUTED)
def test_an_imported_tree_places_unseen_categories(database):
    X, y, _ = pipelines.customers()
    pipeline = pipelines.usual_pipeline(DecisionTreeClassifier(random_state=0)).fit(X, y)
    model = explore(pipeline).model
    rows = pipelines.around_the_cuts(model, X)
    expected = list(pipelines.quietly(pipeline.predict, rows))
    assert list(scored(database, model, rows)["prediction"]) == expected
    assert list(scored(database, model, rows, probabilities=True)["prediction"]) == expected
    assert list(in_sqlite(model, rows)["prediction"]) == expected


@on("duckdb", "postgres", "spark")
def test_a_moment_with_a_zone_is_read_in_utc_whatever_the_sessions_zone(database):
    saved = project("at,y\n" + "2024-03-01 10:00,A\n2024-03-01 11:00,B\n" * 3)
    moments = [datetime.datetime(2024, 3, 1, hour, tzinfo=datetime.UTC) for hour in (10, 11)]
    table = database.load(numbered(pa.table({"at": moments})))
    query = to_sql(saved.model, DIALECTS[database.dialect], table)
    found = database.query(query, before="SET TIME ZONE 'Asia/Tokyo'")
    assert list(found.sort_values("line")["prediction"]) == ["A", "B"]


@on("sqlite")
def test_sqlite_reads_the_text_columns_that_its_import_makes(database):
    model = project("x,y\n" + "9,A\n" * 3 + "10,B\n" * 3 + ",C\n" * 3, "chaid", alpha_split=1).model
    rows = pd.DataFrame({"x": ["9", "10", "100", " 8.5", "", "NA", None]})
    assert list(scored(database, model, rows)["prediction"]) == list("ABBACCC")


def nesting(node):
    cases = (exp.Case, exp.Coalesce, exp.Nullif)
    return max(
        sum(isinstance(above, cases) for above in ancestors(case)) + 1
        for case in node.find_all(*cases)
    )


def ancestors(node):
    while node := node.parent:
        yield node


@pytest.mark.parametrize("key", PARSED)
def test_the_other_dialects_parse(key):
    kinds = ["cart", "c5.0 rules, cut off", "c4.5 costs", "close numbers"]
    kinds += ["c5.0 boosted costs", "cart unpruned"] * (key == "tsql")
    models = [case(kind).model for kind in kinds]
    models += [labelled(column, "c4.5").model for column in COLUMNS.values()]
    for model in models:
        query = sqlglot.parse_one(to_sql(model, DIALECTS[key], "my.table"), key)
        assert query.named_selects[-1] == "prediction"
        assert key != "tsql" or (nesting(query) <= 10 and not query.find(exp.Boolean))


@on("sqlite")
def test_a_tree_too_bushy_to_nest_repeats_its_tests(database):
    rows = pd.DataFrame({"x": np.arange(512.0)})
    bits = {f"bit {k}": rows["x"] // 2**k % 2 for k in range(9)}
    model = fitted_on(pd.DataFrame(bits), rows["x"], "cart", prune=False, surrogates=0).model
    assert (model.depth, model.n_leaves) == (9, 512)
    assert list(scored(database, model, pd.DataFrame(bits))["prediction"]) == list(rows["x"])
    assert nesting(sqlglot.parse_one(to_sql(model, DIALECTS["tsql"]), "tsql")) == 7


def test_a_query_past_a_databases_limit_is_refused():
    rows = pd.DataFrame({"x": [f"{k}{'x' * 2_000}" for k in range(1_200)]})
    model = fitted_on(rows, np.arange(1_200) % 3, "id3").model
    with pytest.raises(UserError, match=r"BigQuery .* characters, and the limit is 1,024,000"):
        to_sql(model, DIALECTS["bigquery"])
    x = np.arange(22_000)
    model = fitted_on(pd.DataFrame({"x": x}), x * 1.0, "cart", prune=False, surrogates=0).model
    with pytest.raises(UserError, match="in one expression, and the limit is 65,535"):
        to_sql(model, DIALECTS["tsql"])


@on("sqlite")
def test_added_columns_take_no_name_of_the_tables(database):
    saved = project("Prediction,y\n" + "1,AB\n9,Ab\n" * 4)
    found = scored(database, saved.model, pd.DataFrame({"Prediction": [9]}), probabilities=True)
    assert found.iloc[0, -3:].to_dict() == {
        "prediction_2": "Ab",
        "probability_AB": 0,
        "probability_Ab_2": 1,
    }


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("weather") / "model.json")
    assert main(["fit", str(SAMPLE_DATA / "weather_numeric.csv"), "--output", path]) == 0
    return path


@pytest.mark.parametrize("key", DIALECTS)
def test_a_small_tree_is_one_plain_case(weather, key, capsys):
    capsys.readouterr()
    arguments = ["--format", "sql", "--dialect", DIALECTS[key].title, "--table", "farm.days"]
    assert main(["export", weather, *arguments]) == 0
    query = capsys.readouterr().out
    everything, prediction = sqlglot.parse_one(query, key).expressions
    assert (type(everything), type(prediction.this)) == (exp.Star, exp.Case)
    assert re.search(r"(?i)FROM .farm...days.", query)
    tree = query[query.rindex("SELECT") :]
    assert all(
        word in tree for word in ("dtcore_outlook = ", "'overcast'", "dtcore_humidity <= 75")
    )
    assert tree.count("\n") < 24


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--format", "pmml", "--dialect", "spark"], "--format sql"),
        (["--format", "text", "--table", "days"], "--format sql"),
        (["--dialect", "oracle"], "Choose from sqlite"),
        (["--dialect", "spark", "--table", "a..b"], "not the name of a table"),
    ],
)
def test_options_that_do_not_go_together(weather, arguments, reason, capsys):
    assert main(["export", weather, *arguments]) == 2
    assert reason in capsys.readouterr().err
