"""What cards and the panel say: shares, rounded figures, long names and blank rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore import formatting
from dtcore.charts import embedding, model_charts, palette
from dtcore.data.read import read_table
from dtcore.data.table import training_table
from dtcore.explain.blanks import beyond_the_rule, unmet
from dtcore.explain.node_rows import reaching
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.models import TreeModel
from dtcore.model.rounding import EXACT, Rounding
from dtcore.model.split import Condition
from dtcore.resources import home
from dtcore.viewer.scene import Overlay, scene

FAULTS = Path(__file__).parents[1] / "data" / "faults"


def table_of(frame):
    return training_table(frame.iloc[:, :-1], frame.iloc[:, -1])


def grown(frame, algorithm, **chosen):
    table = table_of(frame)
    return fit(table, options_for(algorithm, **chosen)).trees[0], table


def at_most(values, cut):
    table = table_of(pd.DataFrame({"x": values, "y": "a"}))
    return Condition(0, table.schema.features[0], high=cut), table


def seconds(moment):
    return pd.Timestamp(moment).timestamp()


@pytest.mark.parametrize(
    ("values", "cut", "shown"),
    [
        ([98.1, 99.3], 98.621097033, "98.62"),
        ([98.6205, 99.3], 98.621097033, "98.63"),
        ([98.6209, 98.6215], 98.621097033, "98.621"),
        ([-5.5, -1.0], -3.14159265, "-3.142"),
        ([-5.0, -1.0], -3.14159265, "-4"),
        ([1.9, 3.0], 2.45, "2.45"),
        ([10_000.0, 90_000.0], 50_748.215, "50748"),
        (pd.to_datetime(["2023-03-01", "2023-03-02"]), seconds("2023-03-01 12:00"), "2023-03-01"),
        (
            pd.to_datetime(["2023-02-28 09:00", "2023-03-01 17:00"]),
            seconds("2023-03-01 12:00:30"),
            "2023-03-01 12:00",
        ),
    ],
)
def test_a_threshold_is_as_short_as_its_neighbours_allow(values, cut, shown):
    condition, table = at_most(values, cut)
    assert Rounding(table).condition(condition).label() == f"≤ {shown}"
    assert EXACT.condition(condition) == condition


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=8))
def test_the_threshold_that_is_read_parts_training_and_test_rows_as_the_tree_does(numbers):
    first, second, *rest = numbers
    cut = first / 2 + second / 2
    (condition, train), (_, test) = at_most([first, second], cut), at_most(rest, cut)
    read = float(Rounding(train, test).condition(condition).label().removeprefix("≤ "))
    assert [number <= read for number in numbers] == [number <= cut for number in numbers]


def test_cards_round_what_is_read_and_keep_the_exact_figures_for_hovering():
    frame = pd.DataFrame({"x": [0.1, 0.2345678, 0.4, 0.5, np.nan], "y": list("aabbb")})
    model, table = grown(frame, "c4.5", prune=False)
    low = scene(model, rounding=Rounding(table))["cards"][1]
    assert (low["branch"], low["condition"]) == ("≤ 0.2346", "x ≤ 0.2345678")
    assert low["exactly"] == "2.5"
    assert list(map(formatting.whole, (0, 0.37, 3.22, 1234.6))) == ["0", "<1", "3", "1,235"]
    shares = map(formatting.share, (0, 0.0004, 0.0588, 0.36, 0.997, 1))
    assert list(shares) == ["0%", "<0.1%", "5.9%", "36%", ">99%", "100%"]


def test_cards_show_the_share_of_the_class_and_are_shaded_where_it_is_rare():
    buyers = {"a": 1, "b": 10, "c": 19}
    rows = [(g, "yes" if k < n else "no") for g, n in buyers.items() for k in range(100)]
    model, _ = grown(pd.DataFrame(rows, columns=["g", "y"]), "id3")
    drawn = scene(model, focus=1)
    root, low, usual, high = drawn["cards"]
    assert (root["title"], root["caption"], root["count"]) == ("g?", "10% y: yes", "n = 300")
    assert [card["title"] for card in (low, usual, high)] == ["1%", "10%", "19%"]
    assert (high["caption"], high["count"]) == ("y: yes", "19 of 100")
    assert [low["colour"], high["colour"]] == [palette.class_colour(k) for k in (0, 1)]
    assert root["tint"] == usual["tint"] == 0 < min(low["tint"], high["tint"])
    assert drawn["legend"]["name"] == "10% y: yes overall"

    common = scene(model, focus=0)["cards"][1]
    assert (common["title"], common["count"]) == ("y: no", "99 of 100")
    assert "tint" not in common


@pytest.mark.parametrize("focus", [None, 1])
def test_ghosts_look_as_they_do_in_their_own_tree(focus):
    frame = pd.DataFrame({"g": list("a" * 20 + "b" * 3), "y": ["no"] * 20 + ["yes"] * 3})
    model, _ = grown(frame, "id3")
    stump = TreeModel(model.schema, model.tree.cut(np.arange(3) == 0))
    ghosts = scene(stump, Overlay(ghosts={0: model.node()}), focus=focus)["cards"][1:]
    own = scene(model, focus=focus)["cards"][1:]
    assert ghosts == [card | {"id": 0, "ghost": True} for card in own]


def test_long_questions_are_told_apart():
    model, _ = grown(read_table(FAULTS / "long-names.csv"), "cart", prune=False)
    titles = {card["title"] for card in scene(model)["cards"] if card["question"]}
    assert {f"How satisfied…{word}…?" for word in ("speed", "price", "manners")} <= titles


@pytest.mark.parametrize(
    "names",
    [
        [f"How would you rate the {a} of our {b} this year?" for a in "XY" for b in ("tea", "jam")],
        [f"average_monthly_spending_on_fuel{end}" for end in ("", "_2", "_3", "s")],
        [f"NumberOfTimesThatAPaymentWas{days}DaysLateOrWorse" for days in (30, 60, 90)],
        [
            f"你对我们客户服务团队在过去一年里所提供的各项服务的{w}是否满意"
            for w in ("速度", "价格")
        ],
    ],
)
def test_names_that_begin_alike_stay_different_when_short(names):
    short = set(formatting.told_apart(names, 26).values())
    assert len(short) == len(names)
    assert max(map(len, short)) <= 28


def test_a_value_with_a_comma_is_quoted_on_its_branch():
    model, _ = grown(read_table(FAULTS / "comma-set.csv"), "c5.0")
    assert '"Bath, UK" or a"b' in [card["branch"] for card in scene(model)["cards"]]


@pytest.mark.parametrize("algorithm", ["c4.5", "cart"])
def test_rows_that_the_rule_does_not_select_are_counted_and_marked(algorithm):
    frame = read_table(home() / "sample_data" / "vote.csv")
    model, table = grown(frame, algorithm, max_depth=1)
    assert beyond_the_rule(model.node(), table) == ""
    for way, node in model.node().branches:
        cells = frame[way.column.name]
        rows, _ = reaching(node, table)
        blank = cells.iloc[rows].isna()
        said = beyond_the_rule(node, table)
        outside = node.weight - (cells == way.label()).sum()
        assert f"They make up {outside:.0f} of the training rows" in said
        assert unmet(node, table, rows) == [f"blank in {way.column.name}" * b for b in blank]


def test_the_cut_off_lies_on_the_gains_curve():
    figure = model_charts.gains(np.array([0, 0.1, 1]), np.array([0, 0.4, 1]), "yes", cut=0.55)
    assert figure.data[-1].name == "Top 55%: 70% found"


def test_importance_is_sorted_and_its_tail_summed():
    shares = np.arange(14) / 91
    (bars,) = model_charts.column_importance(list("abcdefghijklmn"), shares).data
    assert list(bars.hovertext) == [*"nmlkjihgfe", "3 other columns"]
    assert bars.x[-1] == pytest.approx(6 / 91)


def test_a_title_cannot_end_the_script():
    figure = model_charts.column_importance(["</script>"], np.ones(1), "</script>")
    assert embedding.figure_html(figure, "x").count("</script>") == 1
