"""Small inputs on which other tree tools have failed, and the rules that the peers' data miss."""

import numpy as np
import pandas as pd
import pytest

from dtcore.data.encoding import encode
from dtcore.data.holdout import Holdout, prepare
from dtcore.data.table import labelled_table
from dtcore.edits import ForceSplit, apply
from dtcore.engine.candidates import Standing
from dtcore.engine.run import Run
from dtcore.errors import UserError
from dtcore.explain import explain
from dtcore.explain.explanation import root_only_reason
from dtcore.explain.node_rows import outcome_figures
from dtcore.kernels.error_estimates import extra_errors
from dtcore.model.address import Step
from dtcore.model.tree import Fate
from tests.trees import ALGORITHMS, fitted, nodes, sample, typed

each_algorithm = pytest.mark.parametrize("algorithm", ALGORITHMS)


def answers(fit, **columns):
    return fit.model.predict_proba(encode(pd.DataFrame(columns), fit.model.schema))


@each_algorithm
def test_an_unseen_value_takes_the_nodes_answer(algorithm):
    fit = fitted(typed("colour,y", ("red,A", 4), ("blue,B", 2)), algorithm)
    assert answers(fit, colour=["green", "blue"]) == pytest.approx(np.array([[4, 2], [0, 6]]) / 6)


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0"])
def test_a_missing_value_goes_down_both_branches(algorithm):
    fit = fitted(typed("x,y", ("1,A", 6), ("9,B", 4)), algorithm)
    assert answers(fit, x=[np.nan])[0] == pytest.approx([0.6, 0.4])


@each_algorithm
def test_missing_text_trains_and_is_reported(algorithm):
    fit = fitted(typed("job,y", ("cook,A", 4), ("nurse,B", 4), (",A", 2)), algorithm)
    assert fit.model.n_leaves >= 2
    assert fit.model.node().weight == 10
    assert any(note.startswith("2 missing cells") for note in fit.notes)


@each_algorithm
@pytest.mark.parametrize("values", [("1,1", "9,9"), ("u,u", "v,v")])
def test_identical_columns_tie_and_the_first_wins(algorithm, values):
    fit = fitted(typed("p,q,y", (f"{values[0]},A", 5), (f"{values[1]},B", 5)), algorithm)
    why = explain(fit)
    assert [(c.name, c.verdict_text) for c in why.candidates] == [("p", "chosen"), ("q", "tie")]
    assert "q ties with p" in why.summary


@each_algorithm
@pytest.mark.parametrize(
    ("low", "high"),
    [
        (16777216, 16777217),
        (0.1, 0.3),
        (1e-6, 2e-6),
        (1e-300, 2e-300),
        (-1.7e308, 1.7e308),
        (1.0, np.nextafter(1.0, 2)),
        (-np.inf, 0.0),
        (3.0, np.inf),
    ],
)
def test_the_printed_threshold_is_the_models(algorithm, low, high):
    fit = fitted(pd.DataFrame({"x": [low] * 4 + [high] * 4, "y": list("AAAABBBB")}), algorithm)
    printed = float(fit.model.node().children[0].condition.text().removeprefix("x ≤ "))
    assert fit.model.n_leaves == 2
    assert low <= printed < high
    probes = np.array([low, low / 2 + high / 2, printed, np.nextafter(printed, np.inf), high])
    assert answers(fit, x=probes)[:, 0].tolist() == (probes <= printed).tolist()


def test_values_that_differ_only_in_their_last_bits_are_sorted():
    x = 1 + np.random.default_rng(0).permutation(3000) * np.finfo(float).eps
    model = fitted(pd.DataFrame({"x": x, "y": x > np.sort(x)[999]}), "cart", prune=False).model
    assert model.tree.stats.tolist() == [[1000, 2000], [1000, 0], [0, 2000]]


@pytest.mark.parametrize("algorithm", ["c5.0", "cart", "chaid"])
def test_grouped_levels_have_their_names(algorithm):
    fit = fitted(typed("band,y", ("a,N", 8), ("b,Y", 8), ("c,N", 8), ("d,Y", 8)), algorithm)
    assert [child.rule for child in fit.model.node().children] == [
        "IF band in {a, c} THEN y = N",
        "IF band in {b, d} THEN y = Y",
    ]


@each_algorithm
def test_a_leaf_without_test_rows_says_so(algorithm):
    model = fitted(typed("g,y", ("u,A", 4), ("v,B", 4)), algorithm).model
    test = typed("g,y", ("u,A", 1), ("u,B", 1))
    stats = model.stats_of(labelled_table(test, test.y, model.schema))
    u, v = model.node().children
    assert outcome_figures(u, u.stats) == {"Correct": "4 of 4 (100%)"}
    assert outcome_figures(u, stats[u.id]) == {"Correct": "1 of 2 (50%)"}
    assert outcome_figures(v, stats[v.id]) == {"Correct": "no test rows"}


@each_algorithm
@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"min_samples_leaf": 30}, "“Minimum rows in a branch” is 30"),
        ({"min_samples_leaf": 5}, "“Minimum rows in a branch” is 5"),
        ({"max_depth": 0}, "“Maximum depth” is 0"),
    ],
)
def test_a_root_alone_names_the_setting(algorithm, setting, named):
    fit = fitted(typed("g,y", ("u,A", 8), ("v,B", 4)), algorithm, **setting)
    assert named in root_only_reason(fit)[0]


def test_a_root_alone_names_the_rule():
    noise = pd.DataFrame(np.random.default_rng(1).integers(0, 2, (200, 4))).astype(str)
    noise[3] = np.where(np.arange(200) % 5, "A", "B")
    for algorithm, rule in [
        ("c4.5", "fixed no errors"),
        ("cart", "Pruning"),
        ("chaid", "Significance"),
    ]:
        assert rule in root_only_reason(fitted(noise, algorithm))[0]


def test_many_valued_columns_stay_out_of_the_average_gain():
    """code has 5 levels in 14 rows, and would raise the average above every other column."""
    golf = sample("play_golf.csv")
    code = np.where(golf["Play Golf"] == "No", "n", np.resize(list("abcd"), 14))
    why = explain(fitted(golf.assign(code=code), "c4.5", target="Play Golf"))
    assert why.bar == pytest.approx((0.2467 + 0.1518 + 0.0481 + 0.0292) / 4, abs=1e-4)
    assert why.winner.name == "code"
    alone = pd.DataFrame({"code": code, "x": 1.0, "y": golf["Play Golf"]})
    assert explain(fitted(alone, "c4.5")).candidates[0].verdict is Standing.MANY_VALUES
    assert explain(fitted(alone[["code", "y"]], "c4.5")).winner.name == "code"


@pytest.mark.parametrize(
    ("rows", "errors", "extra"),
    [
        (6, 0, 6 * 0.2063),  # Quinlan's U(0, 6)
        (1, 0, 0.75),
        (2, 1.6, 0.4),
        (1.2, 0.5, 1.2 * (1 - 0.25 ** (1 / 1.2)) / 2 + 0.2 / 2),
        (14, 5, 1.7611),
    ],
)
def test_pessimistic_errors(rows, errors, extra):
    rules = fitted(sample("play_golf.csv"), "c4.5").learner.pruning
    assert extra_errors(rules, float(rows), float(errors)) == pytest.approx(extra, abs=1e-3)


def test_of_two_equally_heavy_children_the_last_is_raised():
    """b and c say the same, so either child would serve in the root's place."""
    cells = [(f"{a},{v},{v},{v}", 8) for a in "lr" for v in "PQ"]
    fit = fitted(typed("a,b,c,y", *cells), "c4.5")
    for edit in (ForceSplit((), "a"), ForceSplit(side("l"), "b"), ForceSplit(side("r"), "c")):
        fit = apply(fit, edit)
    pruned = fit.learner.prune(Run(), fit.model.tree, fit.learner.root, [])
    assert pruned.splits.main_column.tolist() == [2, -1, -1]
    assert pruned.history["fate"][0] == Fate.RAISED
    assert pruned.stats.tolist() == [[16, 16], [16, 0], [0, 16]]


def side(level):
    return (Step("a", None, None, (level,), False),)


@each_algorithm
def test_costs_move_predictions_and_leave_counts_as_rows(algorithm):
    frame = typed("g,y", ("u,good", 60), ("u,bad", 30), ("v,good", 60))
    plain = fitted(frame, algorithm)
    dear = fitted(frame, algorithm, costs=(("bad", "good", 5.0),))
    assert {node.label for node in nodes(plain.model)} == {"good"}
    assert [child.label for child in dear.model.node().children] == ["bad", "good"]
    assert dear.model.tree.stats == pytest.approx(np.array([[30, 120], [30, 60], [0, 60]]))


def test_cart_follows_a_surrogate():
    x = np.arange(40.0)
    frame = pd.DataFrame({"x": x, "twin": 100 - x + 30 * (x == 25), "y": x >= 15})
    fit = fitted(frame, "cart")
    assert fit.model.node().split.surrogates[0].agreement == 39 / 40
    scored = answers(fit, x=[np.nan] * 3, twin=[99, 70, np.nan])
    assert scored.tolist() == [[1, 0], [0, 1], [0, 1]]


def test_winnowing_drops_noise_and_says_so():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 3)), columns=["signal", "noise", "hum"])
    fit = fitted(frame.assign(y=frame.signal > 0), "c5.0", winnow=True)
    assert fit.notes == ("Winnowing dropped noise, hum.",)
    assert [c.verdict_text for c in explain(fit).candidates[1:]] == ["winnowed out"] * 2


def test_the_holdout_is_stratified_seeded_and_unseen():
    frame = typed("g,y", ("u,A", 70), ("v,B", 29), ("w,C", 1), ("u,", 3))
    first, again, other = (prepare(frame, "y", ["g"], Holdout(seed=s)) for s in (0, 0, 1))
    assert np.bincount(first.test.labels).tolist() == [21, 9]
    assert first.test_rows.tolist() == again.test_rows.tolist() != other.test_rows.tolist()
    assert first.notes == ("Left out 3 rows with no y.",)
    last = prepare(frame, "y", ["g"], Holdout("last", last=1))
    assert (last.train.schema.classes, last.train.schema.features[0].levels) == (
        ("A", "B"),
        ("u", "v"),
    )
    assert last.test.schema.classes == ("A", "B", "C")


def test_a_single_class_is_refused_plainly():
    with pytest.raises(UserError, match="single class"):
        prepare(typed("g,y", ("u,A", 3), ("v,A", 3)), "y", ["g"], Holdout())


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0", "cart", "chaid"])
def test_an_ordered_level_without_rows_goes_with_its_neighbours(algorithm):
    sizes = pd.Categorical(["S"] * 20 + ["L"] * 20, ["XS", "S", "M", "L", "XL"], ordered=True)
    model = fitted(pd.DataFrame({"size": sizes, "y": ["no"] * 20 + ["yes"] * 20}), algorithm).model
    assert model.predict_proba(np.arange(5.0)[None])[:, 1].tolist() == [0, 0, 0, 1, 1]
