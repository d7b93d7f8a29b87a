"""Choices, the question that they come to, and the rows that it gives."""

from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.data.asking import ask
from dtcore.data.holdout import Holdout
from dtcore.data.question import NONE, Choices, Question
from dtcore.errors import UserError
from dtcore.saving.project import fingerprint
from tests.question.helpers import asked, beside, days, notice, ordinary, reading_of

RNG = np.random.default_rng(0)
RICH = reading_of(
    beside(
        ordinary(200),
        day=days(200),
        customer_id=RNG.integers(60, size=200),
        n=RNG.integers(4, size=200),
        w=RNG.random(200) + 0.5,
    )
)


def role(name):
    return st.sampled_from([None, NONE, name])


@settings(max_examples=12)
@given(
    st.builds(
        Choices,
        target=st.sampled_from([None, "x", "colour"]),
        count=role("n"),
        weight=role("w"),
        group=role("customer_id"),
        time=role("day"),
        ignore=st.sampled_from([(), ("z",)]),
        holdout=st.sampled_from([Holdout(), Holdout(seed=3), Holdout("last", last=40)]),
    )
)
def test_a_saved_question_gives_the_same_rows_and_pins_every_choice(choices):
    first = ask(RICH, choices)
    question = msgspec.json.decode(msgspec.json.encode(first.question), type=Question)
    again = question.dataset(RICH)
    assert fingerprint(again) == fingerprint(first.dataset)
    for name in ("counts", "weights", "groups", "times"):
        np.testing.assert_equal(getattr(again.test, name), getattr(first.dataset.test, name))
    assert ask(RICH, question.choices(RICH)).question == question
    assert ask(RICH, replace(choices, target=question.target)).question == question


def test_equal_choices_are_equal():
    one = Choices().using(["b"], False).using(["a"], False).using(["c"], True)
    assert {one} == {Choices(use=("c",), ignore=("b", "a", "a"))}
    assert one.using(["a", "b", "c"], None) == Choices()
    assert Choices(group="a").with_role("time", "a") == Choices(time="a")
    assert Choices(group="a", regression=True).with_target("a") == Choices("a")
    assert ask(RICH, Choices(holdout=Holdout(share=0.3))).question == ask(RICH).question


def test_the_sentence_states_every_role():
    assert asked(ordinary(100)).sentence == (
        "Predicting outcome from 3 columns, tested on 30 rows that the tree never saw."
    )
    assert asked(ordinary(10), ignore=("z", "colour")).sentence == (
        "Predicting outcome from x, learning from all 10 rows and tested on none."
    )
    sentence = ask(RICH, Choices(count="n", weight="w", group="customer_id", time="day")).sentence
    for part in ("each row n times", "weighted by w", "cases by day", "customers that the tree"):
        assert part in sentence


def test_a_count_splits_as_the_rows_that_it_stands_for():
    lines = pd.DataFrame(
        [(a, b, y) for a in "pqr" for b in "st" for y in ("no", "yes")], columns=["a", "b", "y"]
    )
    counts = [9, 0, 14, 3, 22, 8, 5, 5, 0, 0, 0, 0]
    counted = asked(lines.assign(Freq=counts)).dataset
    expanded = asked(lines.loc[lines.index.repeat(counts)]).dataset
    assert counted.train.schema.features[0].levels == ("p", "q")
    for few, many in ((counted.train, expanded.train), (counted.test, expanded.test)):
        assert few.values.repeat(few.counts.astype(int), axis=1).tolist() == many.values.tolist()
        assert few.target.repeat(few.counts.astype(int)).tolist() == many.target.tolist()


def test_billions_of_cases_are_never_expanded():
    frame = {"a": list("ppqq"), "b": list("stst"), "y": list("nyyn"), "n": [3e9, 1e9, 2e9, 4e9]}
    dataset = asked(frame, count="n").dataset
    assert dataset.train.counts.sum() + dataset.test.counts.sum() == 1e10
    assert dataset.test.counts.sum() == pytest.approx(3e9, rel=1e-3)


def test_rows_without_a_weight_are_left_out_and_counted():
    result = asked(ordinary(50).assign(w=[np.nan] * 2 + [0] * 3 + [2.5] * 45), weight="w")
    assert len(result.dataset.train) + len(result.dataset.test) == 45
    assert notice(result, "Left out 2 rows with no w.")


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"count": "w"}, "A count is a whole number, and w holds"),
        ({"weight": "z"}, "z cannot be the weight: it holds -"),
        ({"weight": "colour"}, "must be a column of numbers"),
        ({"time": "colour"}, "dates, numbers or ordered values"),
        ({"target": "colour", "regression": True}, "Regression needs a target of numbers"),
        ({"group": "customer"}, "Did you mean customer_id"),
        ({"ignore": ("color",)}, "Did you mean colour"),
        ({"target": "n", "count": "n"}, "n is the target, so it cannot be the count too"),
        ({"time": NONE, "holdout": Holdout("latest")}, "needs a time column"),
        ({"holdout": Holdout("latest", since="2031-01-01")}, "No day is from 2031-01-01 on"),
        ({"holdout": Holdout("latest", since="2001-01-01")}, "No day is before 2001-01-01"),
        ({"holdout": Holdout("latest", since="soon")}, "2024-12-31"),
        ({"holdout": Holdout("file")}, "needs a file with a outcome column"),
    ],
)
def test_a_choice_that_cannot_be_met_is_explained(choices, message):
    with pytest.raises(UserError, match=message):
        ask(RICH, Choices(**choices))


def test_too_few_usable_columns_are_explained():
    with pytest.raises(UserError, match=r"no usable column to predict y from.*id \(an identifier"):
        asked({"id": [7, 3, 9], "y": list("ABA")})
    with pytest.raises(UserError, match=r"No column is usable.*a single row"):
        asked({"x": [1], "y": ["A"]})
