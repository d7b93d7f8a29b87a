"""Segment figures, against counts made with pandas from each rule's own words."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore import explore
from dtcore.cli import main
from dtcore.data.holdout import Holdout
from dtcore.results import Findings, overview
from dtcore.results.findings import WEIGHTED, importances
from dtcore.results.focus import Focus
from dtcore.rule_tables import RuleReport
from dtcore.rules import RuleBook
from dtcore.saving.project import load, save
from tests.findings.helpers import MODELS, customers, study
from tests.saving.cases import fitted_on

ROLES = [{}, {"count": "people"}, {"weight": "weight"}, {"group": "street"}]


def meeting(rows, rule):
    query = rule.replace("≤", "<=").replace(" AND ", " and ")
    query = re.sub(r"in \{(.*?)\}", lambda found: f"in {found[1].split(', ')}", query)
    return rows.query(re.sub(r" = (\w+)", r" == '\1'", query))


def rate(rows, target="buys", label="yes"):
    return rows["amount"][rows[target] == label].sum() / rows["amount"].sum()


@pytest.mark.parametrize("roles", ROLES, ids=str)
def test_shares_lifts_and_gains(roles):
    made = study(**roles)
    frame = made.found.segments.frame()
    assert len(frame) > 2
    assert frame["training_rate"].is_monotonic_decreasing
    assert list(frame["segment"]) == list(range(1, len(frame) + 1))
    bought = 0
    for segment in frame.itertuples():
        train, test = (meeting(rows, segment.rule) for rows in (made.train, made.test))
        bought += test.query("buys == 'yes'")["amount"].sum()
        assert segment.training_rows == pytest.approx(train["amount"].sum())
        assert segment.test_rows == pytest.approx(test["amount"].sum())
        assert (segment.training_rate, segment.test_rate) == pytest.approx(
            (rate(train), rate(test))
        )
        assert segment.test_lift == pytest.approx(rate(test) / rate(made.test))
        everyone = made.test.query("buys == 'yes'")["amount"].sum()
        assert segment.test_cumulative_gain == pytest.approx(bought / everyone)
        if not {"weight", "group"} & roles.keys():
            n = round(test["n"].sum())
            wilson = stats.binomtest(round(rate(test) * n), n).proportion_ci(method="wilson")
            assert (segment.test_rate_low, segment.test_rate_high) == pytest.approx(wilson)


@pytest.mark.parametrize("roles", ROLES[:2], ids=str)
def test_means_and_usual_ranges(roles):
    made = study(target="spend", **roles)
    frame = made.found.segments.frame()
    assert frame["training_mean"].is_monotonic_decreasing
    for segment in frame.itertuples():
        parts = (meeting(rows, segment.rule) for rows in (made.train, made.test))
        train, test = (rows["spend"].repeat(rows["n"]) for rows in parts)
        assert (segment.training_mean, segment.test_mean) == pytest.approx(
            (train.mean(), test.mean())
        )
        usual = np.quantile(train, [0.1, 0.9], method="inverted_cdf")
        assert [segment.usual_low, segment.usual_high] == list(usual)
        student = stats.ttest_1samp(test, 0).confidence_interval()
        assert (segment.test_mean_low, segment.test_mean_high) == pytest.approx(student)


def test_copies_within_a_group_do_not_narrow_the_interval_of_a_mean():
    people = customers().head(400).assign(street=range(400))
    once, thrice = (
        study(target="spend", frame=rows, group="street", holdout=Holdout("last", last=n))
        for rows, n in ((people, 200), (people.loc[people.index.repeat(3)], 600))
    )
    segments = Findings.of(once.learned, thrice.data.test).segments
    np.testing.assert_allclose(segments.interval, once.found.segments.interval)


@pytest.mark.parametrize("model", MODELS)
def test_every_kind_of_model_parts_the_rows_and_remembers_them(model):
    made = study(model, "stays")
    frame = made.found.segments.frame()
    assert len(frame) > 2
    assert frame["training_rate"].dropna().is_monotonic_decreasing
    assert list(frame[["training_rows", "test_rows"]].sum()) == pytest.approx([1_050, 450])
    saved = load(save(made.project)).findings()
    own = ["segment", "rule", "training_rows", "training_rate"]
    pd.testing.assert_frame_equal(saved.segments.frame()[own], frame[own])
    assert saved.gains is saved.confusion is saved.contact(0.1) is None
    assert overview(saved)[1] == overview(made.found)[1]


def test_any_class_can_be_ranked_and_the_rarest_is_the_guess():
    made = study(target="plan", focus=Focus("plus"))
    best = made.found.segments.frame().iloc[0]
    assert best.test_rate == pytest.approx(rate(meeting(made.test, best.rule), "plan", "plus"))
    assert Findings.of(made.learned).label == made.train["plan"].value_counts().idxmin()
    said = np.take(made.found.confusion.classes, made.found.predicted)
    counted = pd.crosstab(made.test["plan"].to_numpy(), said)
    assert (
        made.found.confusion.counts.tolist()
        == counted.reindex(columns=counted.index, fill_value=0).values.tolist()
    )


def test_the_overview_quotes_the_best_and_worst_segment_that_held():
    made = study()
    quality, drivers, best, worst = overview(made.found)
    held = made.found.segments.frame().query("verdict == 'held'")
    assert quality.startswith("On 450 test rows")
    assert made.found.importance[0][0] in drivers
    for text, segment in ((best, held.iloc[0]), (worst, held.iloc[-1])):
        assert f"no. {segment.segment}:" in text
        assert f"{len(meeting(made.test, segment.rule))} test rows" in text
    assert held.iloc[0].test_rate_low > rate(made.test) > held.iloc[-1].test_rate_high


def test_nothing_holds_in_noise():
    noise = customers().assign(buys=np.random.default_rng(0).permutation(customers()["buys"]))
    quality, _, segments = overview(study(("cart", {"prune": False}), frame=noise).found)
    assert "not clearly better than chance" in quality
    assert segments.startswith("No segment differs")


@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_importance_is_scikit_learns(peer):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    y = x["a"] + x["b"] * x["c"] + rng.normal(size=400)
    y = y if peer is DecisionTreeRegressor else np.digitize(y, [-1, 1])
    ours = fitted_on(x, y, "cart", max_depth=2, prune=False).model
    theirs = peer(max_depth=2, random_state=0).fit(x, y)
    np.testing.assert_allclose(importances(ours), theirs.feature_importances_, atol=1e-9)


def test_ordered_rules_list_as_they_apply_and_the_default_is_always_last():
    made = study("ordered rules", "stays")
    report = RuleReport(RuleBook(made.learned.model), made.data.test)
    assert list(report.select(report.default_order)) == list(range(len(report.book)))
    for order in report.orders:
        assert report.texts[report.select(order)[-1]].startswith("OTHERWISE")


def test_the_command_writes_segments_and_refuses_early(tmp_path, capsys):
    data, out = tmp_path / "customers.csv", tmp_path / "segments.csv"
    customers()[["age", "cars", "region", "weight", "buys"]].to_csv(data, index=False)
    command = ["fit", str(data), "--target", "buys", "--algorithm", "auto", "--no-weight"]
    for wrong, message in (
        (["--focus", "maybe", "--segments", str(out)], "There are “no”, “yes”"),
        (["--segments", str(data)], "one of the inputs"),
        (["--segments", str(out), "--output", str(out)], "Two outputs"),
        (["--top", "15"], "such as 0.15"),
    ):
        assert main([*command, *wrong])
        assert message in capsys.readouterr().err
        assert not out.exists()
    assert not main([*command, "--focus", "YES", "--segments", str(out)])
    assert "of all “buys: yes” are in the top 10%" in capsys.readouterr().out
    frame = pd.read_csv(out)
    fixed = "segment rule training_rows training_rate test_rows test_rate test_lift"
    assert list(frame)[:7] == fixed.split()
    for segment in frame.itertuples():
        rows = meeting(customers(), segment.rule)
        assert segment.training_rows + segment.test_rows == len(rows)
        bought = (
            segment.training_rows * segment.training_rate + segment.test_rows * segment.test_rate
        )
        assert bought == pytest.approx((rows["buys"] == "yes").sum())


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_note_says_when_training_figures_are_weighted(class_weight):
    X, y = np.arange(40.0)[:, None], np.arange(40) % 5 == 0
    tree = DecisionTreeClassifier(max_depth=2, class_weight=class_weight).fit(X, y)
    notes = Findings.of(explore(tree, X, y).fit).segment_notes
    assert (WEIGHTED in notes) == bool(class_weight)
