"""Groups, times, counts, weights and copies: found where they are, and nowhere else."""

import numpy as np
import pandas as pd
import pytest

from dtcore.data.asking import ask
from dtcore.data.guessing.copies import has_copies
from dtcore.data.holdout import Holdout
from dtcore.data.question import NONE
from dtcore.data.read import read_bytes, read_file
from tests.question.helpers import FAULTS, asked, beside, days, notice, ordinary, reading_of

RNG = np.random.default_rng(1)
RUNS, SCATTERED = np.arange(60).repeat(5), RNG.integers(60, size=300)
YEARS = np.tile(np.arange(2001, 2006), 60)


def sides(frame, result, name):
    dataset = result.dataset
    return frame[name].iloc[dataset.train_rows], frame[name].iloc[dataset.test_rows]


@pytest.mark.parametrize(
    "columns",
    [
        {"id": RUNS},
        {"PatientID": SCATTERED},
        {"customer_no": SCATTERED + 1000},
        {"Kundennummer": SCATTERED},
        {"customer": [f"name {k}" for k in SCATTERED]},
        {"School": np.sort(SCATTERED)},
        {"subject": np.arange(10).repeat(30)},
        {"k": RUNS * 7, "year": YEARS},
        {"land": [f"land {k}" for k in RUNS], "year": YEARS},
        {"k": RUNS * 7, "height": RNG.normal(size=60).repeat(5)},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_whole_groups_are_held_out(columns):
    frame, name = beside(ordinary(), **columns), next(iter(columns))
    result = asked(frame)
    assert result.question.group == name
    assert name not in result.question.predictors
    train, test = sides(frame, result, name)
    assert not {*train} & {*test}
    assert len(train) + len(test) == 300
    assert 0.2 < test.nunique() / frame[name].nunique() < 0.4


def test_a_panel_is_found_in_any_order_and_with_gaps():
    frame = beside(ordinary(), land=[f"land {k}" for k in RUNS], year=YEARS)
    frame = frame.sample(frac=0.7, random_state=0).sort_values("year")
    question = asked(frame).question
    assert (question.group, question.time) == ("land", None)


@pytest.mark.parametrize(
    "columns",
    [
        {"age": RUNS + 18},
        {"dose": RUNS * 5},
        {"school": RNG.integers(6, 22, size=300)},
        {"subject": RNG.choice([letter * 4 for letter in "abcdefghijklmnopqrst"], 300)},
        {"family_size": SCATTERED % 20},
        {"no_customer": SCATTERED},
        {"amount": np.sort(np.maximum(SCATTERED - 35, 0))},
        {"town": [f"t{k}" for k in SCATTERED % 20], "region": [f"r{k}" for k in SCATTERED % 4]},
        {"id": np.arange(300) % 295},
        {"store_id": SCATTERED % 5},
    ],
    ids=lambda columns: "+".join(columns),
)
def test_other_repeats_are_no_group(columns):
    assert asked(beside(ordinary(), **columns)).question.group is None


def test_many_sorted_classes_are_the_target_and_no_group():
    frame = ordinary()[["x", "z"]].assign(kind=[f"kind {k // 3}" for k in RUNS])
    question = asked(frame).question
    assert (question.target, question.group) == ("kind", None)


def test_a_group_can_be_a_predictor_or_the_target_or_be_dropped():
    frame = beside(ordinary(), id=RUNS)
    used = asked(frame, use=("id",)).question
    assert (used.group, used.predictors[0]) == ("id", "id")
    assert asked(frame, target="id").question.group is None
    (remedy,) = notice(asked(frame), "id names 60 groups").remedies
    assert (remedy.flag, ask(reading_of(frame), remedy.choices).question.group) == (
        "--no-group",
        None,
    )


def test_a_split_of_the_users_own_that_parts_a_group_is_warned_of():
    result = asked(
        beside(ordinary(), id=np.tile(np.arange(60), 5)), holdout=Holdout("last", last=60)
    )
    assert notice(result, "In 60 of 60 test rows").is_warning


@pytest.mark.parametrize(
    "when",
    [days(300), days(300)[::-1], days(100).repeat(3), np.tile(days(100), 3)],
    ids=["rising", "falling", "ties", "stacked"],
)
def test_a_table_in_date_order_is_tested_on_its_latest_rows(when):
    frame = beside(ordinary(), when=when)
    result = asked(frame)
    train, test = sides(frame, result, "when")
    assert (result.question.time, len(test)) == ("when", 90)
    assert train.max() < test.min()
    assert result.dataset.train.times.max() < result.dataset.test.times.min()
    assert "when (weekday)" in [column.name for column in result.dataset.train.schema.features]


@pytest.mark.parametrize(
    ("name", "when"),
    [
        ("when", days(99)),
        ("when", RNG.permutation(days(300))),
        ("date_of_birth", days(300)),
        ("time", np.arange(300) * 3 + 4),
        ("year", np.arange(2000, 2010).repeat(30)),
    ],
)
def test_other_tables_are_tested_on_random_rows(name, when):
    question = asked(beside(ordinary(len(when)), **{name: when})).question
    assert (question.time, question.holdout.kind) == (None, "random")


def test_the_split_can_be_at_any_date_or_year():
    frame = beside(ordinary(), when=RNG.permutation(days(300)), year=YEARS)
    result = asked(frame, holdout=Holdout("latest", since="2023-10-01"))
    assert sorted(sides(frame, result, "when")[1]) == list(days(300)[273:])
    result = asked(frame, time="year", holdout=Holdout("latest", since="2005"))
    assert sides(frame, result, "year")[1].tolist() == [2005] * 60
    assert "60 rows with year from 2005 on" in result.sentence


def test_dated_rows_of_repeated_customers_are_tested_on_later_rows_of_others():
    frame = beside(ordinary(), when=days(300), customer_id=SCATTERED)
    result = asked(frame)
    (early, late), (seen, unseen) = (sides(frame, result, name) for name in ("when", "customer_id"))
    assert early.max() < late.min()
    assert not {*seen} & {*unseen}
    left_out = notice(result, f"Left out {300 - len(early) - len(late)} rows")
    assert [remedy.flag for remedy in left_out.remedies] == ["--no-time", "--no-group"]


def test_a_cross_tabulation_is_counted():
    reading = read_file(FAULTS / "weights.csv")
    result = ask(reading)
    assert (result.question.count, result.question.target) == ("count", "buys")
    assert result.dataset.test.counts.sum() == 120
    assert asked(reading.frame, target="count").question.count is None
    assert "count" in asked(reading.frame, count=NONE).question.predictors


@pytest.mark.parametrize(
    "frame",
    [
        ordinary().assign(count=SCATTERED),
        {"spray": list("abc") * 12, "side": list("lr") * 18, "count": SCATTERED[:36]},
        {"year": YEARS[:10], "shop": list("ab") * 5, "count": SCATTERED[:10]},
        {"a": list("ppqq"), "b": list("stst"), "yield": [31, 45, 27, 38]},
    ],
    ids=["measurements", "replicates", "by year", "unnamed"],
)
def test_a_count_that_is_an_outcome_is_left_alone(frame):
    assert asked(frame).question.count is None


def test_a_weight_is_offered_and_never_assumed():
    frame = beside(ordinary(), weight=RNG.lognormal(8, 0.7, 300).round(2)).drop(columns=["x", "z"])
    result = asked(frame)
    assert result.question.weight is result.dataset.train.weights is None
    (remedy,) = notice(result, "may be a sampling weight").remedies
    weighed = ask(reading_of(frame), remedy.choices)
    assert (remedy.flag, weighed.question.predictors) == ("--weight weight", ("colour",))
    assert weighed.dataset.train.weights.tolist() == sides(frame, weighed, "weight")[0].tolist()
    assert not asked(frame.assign(weight=RNG.normal(75, 12, 300).round(1))).notices


def test_a_file_may_declare_its_weights():
    arff = "@relation r\n@attribute a {p,q}\n@attribute b {s,t}\n@data\np,s,{2}\nq,t\nq,s,{0.5}\n"
    result = ask(read_bytes(arff.encode(), "r.arff"))
    assert (result.question.target, result.dataset.train.weights.tolist()) == ("b", [2, 1, 0.5])


@pytest.mark.parametrize("categories", [False, True])
def test_copies_stay_on_one_side(categories):
    frame = ordinary(200)
    if categories:
        frame = pd.DataFrame(RNG.choice(list("pqrs"), (200, 7))).add_prefix("c")
    frame = pd.concat([frame, frame[:100]]).sample(frac=1, random_state=0).reset_index(drop=True)
    result = asked(beside(frame, row=np.arange(300)))
    train, test = (
        frame.iloc[rows] for rows in (result.dataset.train_rows, result.dataset.test_rows)
    )
    assert train.merge(test).empty
    assert notice(result, f"{frame.duplicated().sum()} rows copy another")
    assert asked(frame, copies=()).dataset.train.groups is None


@pytest.mark.parametrize("agreement", [0.5, 0.9])
def test_a_few_categories_repeat_naturally(agreement):
    """At 0.9 the columns go together, as votes along party lines do."""
    party = RNG.random((600, 1)) < 0.5
    votes = np.where(party == (RNG.random((600, 12)) < agreement), "y", "n")
    frame = pd.DataFrame(votes).add_prefix("c")
    assert frame.duplicated().sum() > 30
    assert not asked(frame).question.copies
    assert asked(frame[:400], frame[400:], holdout=Holdout("file")).dataset.copies is None


def test_a_test_files_copies_are_set_apart():
    frame = ordinary(120)
    result = asked(frame[:100], frame[95:], holdout=Holdout("file"))
    assert result.dataset.test_rows.tolist() == list(range(5, 25))
    assert len(result.dataset.copies) == 5
    assert notice(result, "5 of 25 test rows copy a training row").is_warning


def test_a_long_table_is_judged_on_a_slice():
    rng = np.random.default_rng(0)
    few = pd.DataFrame(rng.integers(12, size=(120_000, 4)).astype(float))
    assert not has_copies(few)
    measured = few.assign(x=rng.random(len(few)))
    assert not has_copies(measured)
    assert has_copies(pd.concat([measured, measured[-20_000:]]))


@pytest.mark.parametrize(
    ("name", "is_group"),
    [("paciente", True), ("subj", True), ("customer", True), ("school", False)],
)
def test_numbers_in_no_order_are_people_if_the_name_can_mean_nothing_else(name, is_group):
    numbers = np.random.default_rng(1).integers(1, 40, 300)
    assert (asked(beside(ordinary(), **{name: numbers})).question.group == name) == is_group


@pytest.mark.parametrize(("form", "step"), [("%Y%m%d", "D"), ("%Y%m", "MS")])
def test_dates_packed_into_numbers_are_a_time(form, step):
    packed = pd.date_range("2001-01-01", periods=300, freq=step).strftime(form)
    assert asked(beside(ordinary(), booked=packed)).question.time == "booked"
    serial = int(packed[0]) + 3 * np.arange(300)
    assert asked(beside(ordinary(), booked=serial)).question.time is None


def test_a_guessed_role_never_takes_the_only_predictor():
    table = {"reason": np.repeat([f"r{i}" for i in range(30)], 9), "y": ordinary(270).outcome}
    alone = asked(table).question
    assert (alone.group, alone.predictors) == (None, ("reason",))
    assert asked(table | {"x": ordinary(270).x}, target="y").question.group == "reason"
    tally = asked({"y": list("abcdef"), "Freq": [30, 12, 9, 41, 7, 22]}, target="y").question
    assert (tally.count, tally.predictors) == (None, ("Freq",))
