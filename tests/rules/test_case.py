from itertools import product

import numpy as np
import pandas as pd
import pytest

from dtcore.data.encoding import categorical_column, describe_features
from dtcore.data.schema import Schema
from dtcore.data.table import labelled_table
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.predict.case import answer, encode_case
from dtcore.predict.smallest_change import smallest_change
from tests.rules.helpers import MODELS, TREES, Trained, every_model, every_tree, noisy, rows


def ask(trained, **cells):
    return answer(trained.model, encode_case(trained.model.schema, cells))


def change(trained, **cells):
    return smallest_change(trained.model, encode_case(trained.model.schema, cells), trained.train)


def test_the_reason_names_the_conditions_and_the_rows():
    found = ask(Trained(rows("x,y", ("1,A", 6), ("9,B", 4)), "c4.5"), x=5)
    assert (
        found.reason == "Because x ≥ 2, the case reaches a leaf where 4 of 4 training rows are B."
    )
    assert (found.rule, found.paths) == ("IF x > 1 THEN y = B", ({2: 1.0},))


def test_a_missing_value_is_shared_among_the_paths():
    found = ask(Trained(rows("x,y", ("1,A", 6), ("9,B", 4)), "c4.5"), x=None)
    assert (found.label, found.missing) == ("A", ("x",))
    assert found.paths[0] == pytest.approx({1: 0.6, 2: 0.4})
    assert "(60.0% to A, 40.0% to B)" in found.reason


def test_an_unseen_value_stops_at_its_node():
    found = ask(Trained(rows("colour,y", ("red,A", 4), ("blue,B", 2)), "c4.5"), colour="green")
    assert (found.unseen, found.paths) == (("colour",), ({0: 1.0},))
    assert "never seen in training" in found.reason
    assert "4 of 6 training rows are A" in found.reason


def test_carts_reason_names_the_surrogate():
    trained = Trained(rows("x,z,y", ("1,2,A", 6), ("9,4,B", 4)), "cart")
    assert "As x is missing, z ≥ 4 stands in for x ≥ 6." in ask(trained, z=4).reason
    assert "follows most training rows to x ≤ 5" in ask(trained).reason


def test_the_reason_says_when_costs_decided():
    text = rows("g,y", ("u,A", 6), ("u,B", 3), ("v,A", 20))
    found = ask(Trained(text, "id3", costs=(("B", "A", 5.0),)), g="u")
    assert found.reason.endswith("with your costs B is cheaper.")


@every_model
def test_one_case_gets_what_a_file_gets_and_its_change_works(kind):
    text = noisy(missing=0.2)
    trained = Trained(text, kind)
    model, scored = trained.model, trained.download(text)
    for row in range(25):
        case = trained.train.values[:, [row]]
        found, changed = answer(model, case), smallest_change(model, case, trained.train)
        assert (found.label, found.rule) == (scored.prediction[row], scored.rule[row])
        assert found.label in found.reason
        assert changed.label == answer(model, changed.case).label != found.label
        same = np.isclose(changed.case, case, equal_nan=True)[:, 0]
        assert tuple(np.flatnonzero(~same)) == changed.features


@every_model
def test_no_change_of_fewer_columns_exists(kind):
    trained = Trained(noisy(missing=0), kind)
    model, values = trained.model, trained.train.values
    grid = np.array(list(product(*map(np.unique, values)))).T.copy()
    answers = model.predict(grid)
    for row in range(25):
        case = values[:, [row]]
        fewest = (grid != case).sum(axis=0)[answers != model.predict(case)].min()
        assert len(smallest_change(model, case).features) == fewest


@every_tree
def test_a_number_moves_to_the_nearer_threshold(kind):
    trained = Trained(
        rows("x,y", *((f"{x},{'ABBBBC'[x]}", 10) for x in range(6))),
        kind,
        **({"bins": 6} if kind == "id3" else {}),
    )
    assert change(trained, x=1).text == "With x = 0 instead of 1, the answer would be A."
    assert change(trained, x=4).text == "With x = 5 instead of 4, the answer would be C."


@pytest.mark.parametrize("knows_rows", [False, True])
@pytest.mark.parametrize(
    ("low", "high", "down", "up"),
    [
        (2, 3, 2, 3),
        (-8, -3, -6, -5),
        (1.2, 1.5, 1.35, 1.36),
        ("2024-01-10", "2024-01-13", "2024-01-11", "2024-01-12"),
    ],
)
def test_whole_numbers_and_days_stay_whole(low, high, down, up, knows_rows):
    trained = Trained(rows("x,y", (f"{low},A", 5), (f"{high},B", 5)), "cart")
    for now, new in ((high, down), (low, up)):
        case = encode_case(trained.model.schema, {"x": now})
        found = smallest_change(trained.model, case, trained.train if knows_rows else None)
        assert found.text.startswith(f"With x = {new} instead of {now},")


@pytest.mark.parametrize("kind", ["cart", "c5.0", "voting rules"])
def test_a_rows_rule_has_its_own_value_in_place_of_a_long_list(kind):
    lines = [(f"town{k},{'AB'[k % 2]}", 8) for k in range(120)]
    data = rows("town,y", *lines)
    trained = Trained(data, kind)
    scored = trained.score(data)
    frame = scored.frame
    assert list(frame.rule) == list("IF town = " + frame.town + " THEN y = " + frame.y)
    assert sum(map(len, scored.csv_parts())) < 10 * len(data)
    assert "town5" not in ask(trained, town="town7").reason


def test_a_time_moves_by_whole_minutes():
    trained = Trained(rows("at,y", ("16:50,A", 5), ("17:05,B", 5)), "cart")
    assert change(trained, at="9:00").text.startswith("With at = 16:58 instead of 09:00")


@every_model
def test_a_weekday_changes_only_with_its_date(kind):
    days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=200)})
    is_open = (days.day.dt.day_of_week < 5) | (days.day > "2024-06-01")
    schema = Schema(describe_features(days, derive=True), categorical_column(is_open))
    table, (algorithm, settings) = labelled_table(days, is_open, schema), MODELS[kind]
    model = fit(table, options_for(algorithm, **settings)).model
    answers = model.predict(table.values)
    for row in (9, 12, 190):
        found = smallest_change(model, table.values[:, [row]], table)
        day = found.text.split()[3]
        assert found.features == (0,)
        assert np.array_equal(found.case, encode_case(schema, {"day": day}))
        assert model.predict(found.case) != answers[row]
        nearest = np.abs(np.flatnonzero(answers != answers[row]) - row).min()
        assert abs(pd.Timestamp(day) - days.day[row]).days <= nearest


def test_a_date_moves_by_whole_days():
    trained = Trained(rows("day,y", ("2024-01-10,A", 5), ("2024-03-01,B", 5)), "c4.5")
    assert change(trained, day="2024-01-02").text.startswith(
        "With day = 2024-01-11 instead of 2024-01-02"
    )


@pytest.mark.parametrize("kind", [*TREES, "voting rules", "ordered rules"])
def test_several_columns_change_where_one_is_not_enough(kind):
    lines = [(",".join([*v, "AB"[v == ("t",) * 3]]), 20) for v in product("ft", repeat=3)]
    assert change(Trained(rows("p,q,r,y", *lines), kind), p="f", q="f", r="f").features == (0, 1, 2)


@every_model
def test_a_model_with_one_answer_has_no_change(kind):
    trained = Trained(rows("x,y", ("1,A", 6), ("9,B", 4)), kind, max_depth=0)
    assert (ask(trained, x=9).label, change(trained, x=9)) == ("A", None)


@pytest.mark.parametrize("kind", ["cart", "chaid"])
def test_regression(kind):
    trained = Trained(rows("g,y", ("u,1", 4), ("u,3", 4), ("v,50", 8)), kind, regression=True)
    assert (
        "the mean of 8 training rows is 2. At least 8 in 10 of them lie from 1 to 3."
        in ask(trained, g="u").reason
    )
    assert change(trained, g="u").text == "With g = v instead of u, the answer would be 50."
