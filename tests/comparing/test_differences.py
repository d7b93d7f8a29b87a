"""Where two trees part, disagree and lean."""

import numpy as np
import pandas as pd
import pytest

from dtcore.compare import differences
from dtcore.compare.contenders import contenders
from dtcore.compare.held_out import compare
from dtcore.learn.options import options_for
from tests.comparing.helpers import compared, split
from tests.trees import sample, typed


def on_all_rows(frame, *settings):
    """The two outcomes, from trees that saw the whole frame."""
    data = split(pd.concat([frame, frame], ignore_index=True), last=len(frame))
    return compare(data.train, data.test, contenders(settings)).outcomes


def test_gain_takes_the_column_of_many_values_and_gain_ratio_does_not():
    rows = [(f"{code},u,A", 2) for code in "abcd"] + [(f"{code},v,B", 2) for code in "efgh"]
    frame = typed("code,side,y", *rows)
    outcomes = on_all_rows(frame, options_for("id3"), options_for("id3", criterion="gain_ratio"))
    parting = differences.first_parting(*outcomes)
    assert parting.sentence == (
        "They part ways at the root: ID3 splits on code (8 branches), "
        "while ID3 (gain ratio) splits on side (u; v)."
    )
    assert "side (1.0000), ties with code" in parting.reasons[0]
    assert "code (0.3333), has a lower gain ratio than side" in parting.reasons[1]


def test_thresholds_that_divide_the_rows_alike_are_no_parting():
    frame = typed("x,g,y", ("1,u,A", 9), ("1,v,A", 9), ("9,u,B", 9), ("9,v,C", 4))
    whole = on_all_rows(frame, options_for("c4.5"), options_for("cart", prune=False))
    assert [o.fit.model.node().split.question.keys[0] for o in whole] == [1, 5]
    assert differences.first_parting(*whole) is None

    short = on_all_rows(frame, options_for("c4.5"), options_for("cart", prune=False, max_depth=1))
    parting = differences.first_parting(*short)
    assert parting.sentence.startswith("They part ways where x > 1: C4.5 splits on g (u; v), while")
    assert parting.sentence.endswith("stops and answers B.")
    assert "depth" in parting.reasons[1]


def test_the_same_column_cut_differently_names_each_way():
    frame = pd.DataFrame({"x": range(40), "y": ["A"] * 15 + ["B"] * 25})
    parting = differences.first_parting(
        *on_all_rows(frame, options_for("id3"), options_for("c4.5"))
    )
    assert parting.sentence.endswith("C4.5 splits on x at 14.")
    assert "each bin" in parting.reasons[0]
    assert "in two" in parting.reasons[1]


def test_each_disagreement_ends_where_the_row_meets_the_rule_and_gets_that_answer():
    comparison = compared(split(sample("credit-g.csv")))
    test, outcomes = comparison.test, comparison.outcomes
    rows = differences.disagreements(comparison, *outcomes)
    answers = [outcome.fit.model.predict(test.values) for outcome in outcomes]
    assert rows.tolist() == [row for row in range(300) if answers[0][row] != answers[1][row]]
    for row in rows:
        for outcome, said in zip(outcomes, answers, strict=True):
            (end,) = differences.ends(outcome.fit.model, test, row)
            node = outcome.fit.model.node(end)
            assert all(condition.holds(test.values)[row] for condition in node.conditions)
            assert node.label == test.schema.classes[said[row]]


def test_importance_is_what_shuffling_costs_in_theory():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(0, 2, (6000, 3)), columns=list("abc"))
    comparison = compared(split(frame.assign(y=(frame.a & frame.b) > 0)))
    before = comparison.test.values.copy()
    # A shuffle changes a in half the rows, which matters in the half where b is 1.
    assert differences.importances(comparison) == pytest.approx(
        np.array([[0.25, 0.25, 0]] * 2), abs=0.02
    )
    assert (comparison.test.values == before).all()

    numeric = compared(split(frame.assign(y=4.0 * frame.a), regression=True), ("cart", "chaid"))
    assert differences.importances(numeric) == pytest.approx(
        np.array([[8**0.5, 0, 0]] * 2), abs=0.05
    )
