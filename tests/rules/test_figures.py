import numpy as np
import pytest
from scipy.stats import binomtest

from dtcore.data.holdout import Holdout
from dtcore.data.spreadsheet import to_csv
from dtcore.resources import home
from dtcore.results.segments import Segments
from dtcore.rule_tables import RuleReport
from dtcore.rules import RuleBook
from tests.rules.helpers import Trained, as_frame, every_model, every_tree, noisy, rows


def report_of(trained):
    model = trained.fit.trees[-1] if len(trained.fit.trees) > 1 else trained.model
    return RuleReport(RuleBook(model), trained.test, trained.train)


@pytest.mark.parametrize("kind", ["id3", "c4.5"])
def test_the_textbooks_overcast_rule(kind):
    golf = Trained((home() / "sample_data" / "play_golf.csv").read_text(), kind)
    frame = report_of(golf).frame()
    (rule,) = frame[frame.rule.str.contains("overcast", case=False)].itertuples()
    assert (len(frame), rule.prediction, rule.training_covered) == (5, "Yes", 4)
    figures = rule.training_support, rule.training_confidence, rule.training_lift
    assert figures == pytest.approx((4 / 14, 1, 14 / 9))


@every_tree
def test_rules_are_the_trees_own_leaves_with_their_counts(kind):
    trained = Trained(noisy(), kind, Holdout())
    report, model = report_of(trained), trained.model

    def leaves(node):
        return [node] if node.is_leaf else [n for child in node.children for n in leaves(child)]

    nodes = leaves(model.node())
    assert report.texts == [node.rule for node in nodes]
    assert report.in_training.covered == pytest.approx([node.weight for node in nodes])
    assert report.book.figures(trained.train).stats == pytest.approx(report.in_training.stats)
    assert report.book.conditions_of(np.array([2, 0])) == [nodes[2].conditions, nodes[0].conditions]


@every_model
def test_figures_equal_a_count_of_the_rows_that_meet_the_conditions(kind):
    trained = Trained(noisy(600, missing=0), kind, Holdout())
    report, test = report_of(trained), trained.test
    for rule in report.frame().itertuples():
        conditions = report.book.conditions[rule.Index]
        if not conditions or not rule.test_covered:
            continue
        covered = np.all([condition.holds(test.values) for condition in conditions], axis=0)
        has_class = np.take(test.schema.classes, test.labels) == rule.prediction
        assert rule.test_support == pytest.approx((covered & has_class).mean())
        assert rule.test_confidence == pytest.approx(has_class[covered].mean())
        assert rule.test_lift == pytest.approx(has_class[covered].mean() / has_class.mean())
        wilson = binomtest(has_class[covered].sum(), covered.sum()).proportion_ci(method="wilson")
        assert (rule.test_confidence_low, rule.test_confidence_high) == pytest.approx(wilson)


@every_tree
def test_a_leaf_without_test_rows_says_so(kind):
    text = rows("g,y", ("u,A", 4), ("v,B", 4), ("u,A", 1), ("u,B", 1))
    u, v = as_frame(to_csv(report_of(Trained(text, kind, Holdout("last", last=2))).frame())).iloc
    assert (u.training_right, u.training_covered, u.test_right, u.test_covered) == tuple("4412")
    assert (v.verdict, v.test_confidence) == ("too few to judge", "")


@pytest.mark.parametrize(
    ("test", "verdict"),
    [
        ((19, 1), "held"),
        ((2, 18), "did not hold"),
        ((11, 9), "unclear"),
        ((0, 3), "too few to judge"),
    ],
)
def test_a_rule_and_its_segment_get_one_verdict(test, verdict):
    lines = [("v,B", 40), ("u,A", 30), ("u,B", 3), *zip(["u,A", "u,B"], test, strict=True)]
    text = rows("g,y", *lines, ("v,A", test[1] + 20), ("v,B", test[0] + 20))
    trained = Trained(text, "id3", Holdout("last", last=2 * sum(test) + 40))
    report = report_of(trained)
    assert report.verdicts[0] == verdict
    for position in (0, 1):
        assert list(Segments(trained.model, position, report.test).verdicts) == list(
            report.verdicts
        )


@every_tree
def test_conditions_on_one_column_are_merged(kind):
    text = rows("age,y", ("30,N", 20), ("45,Y", 20), ("60,N", 20))
    middle = [text for text in report_of(Trained(text, kind)).texts if text.endswith("Y")]
    cuts = "37.5 < age ≤ 52.5" if kind == "cart" else "30 < age ≤ 45"
    assert middle == [f"IF {cuts} THEN y = Y"]


@pytest.mark.parametrize("kind", ["c5.0", "cart", "chaid"])
def test_grouped_levels_have_their_real_names(kind):
    text = rows("band,y", ("a,N", 8), ("b,Y", 8), ("c,N", 8), ("d,Y", 8))
    expected = ["IF band in {a, c} THEN y = N", "IF band in {b, d} THEN y = Y"]
    assert sorted(report_of(Trained(text, kind)).texts) == expected


@pytest.mark.parametrize("kind", ["cart", "chaid"])
def test_regression_rules_have_support_mean_and_error(kind):
    text = rows("g,y", ("u,1", 4), ("u,3", 4), ("v,50", 8), ("u,5", 2), ("v,49", 2))
    u, v = report_of(Trained(text, kind, Holdout("last", last=4), regression=True)).frame().iloc
    assert (u.training_support, u.training_mean, u.training_error) == pytest.approx((0.5, 2, 1))
    assert (u.test_mean, u.test_error, v.test_error) == pytest.approx((5, 3, 1))


@every_model
def test_a_class_joins_its_rules_and_counts_each_row_once(kind):
    trained = Trained(noisy(600, missing=0), kind, Holdout())
    report, test = report_of(trained), trained.test
    covers = [
        np.all([c.holds(test.values) for c in conditions], axis=0) & np.ones(len(test), bool)
        for conditions in report.book.conditions
    ]
    if "rules" in kind:
        covers[-1] = ~np.any(covers[:-1], axis=0)
    for label, joined in zip(report.classes, report.class_frame().itertuples(), strict=True):
        own = report.book.outcomes == label
        assert joined.rule.count(" OR ") == own.sum() - 1
        assert joined.test_covered == np.array(covers)[own].any(axis=0).sum()


def test_sorting_and_filtering():
    report = report_of(Trained(noisy(), "c4.5", Holdout()))
    frame = report.frame()
    chosen = frame.iloc[report.select("Lift", label=0, containing="G = Q", least_rows=3)]
    wanted = (frame.prediction == "hi") & frame.rule.str.contains("g = q")
    assert set(chosen.number) == set(frame.number[wanted & (frame.training_covered >= 3)]) != set()
    assert chosen.training_lift.is_monotonic_decreasing
    failed = frame.verdict == "did not hold"
    assert report.select(only_failed=True).tolist() == frame.index[failed].tolist()
    for order in report.orders:
        assert sorted(report.select(order)) == list(frame.index)


@every_tree
def test_a_download_of_rules_keeps_text_as_text(kind):
    text = rows("ticket type,y", ('"Bath, UK",=1+1', 8), ('"a""b\\c",>50K', 8))
    frame = as_frame(to_csv(report_of(Trained(text, kind)).frame()))
    assert sorted(frame.prediction) == ["'=1+1", ">50K"]
    assert sorted(frame.rule) == [
        "IF ticket type = Bath, UK THEN y = =1+1",
        'IF ticket type = a"b\\c THEN y = >50K',
    ]
