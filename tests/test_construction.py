"""Stepping through growth and pruning."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.explain import explain
from dtcore.explain.construction import Action, Construction
from dtcore.model.text import to_text
from tests.trees import LEARNERS, fitted, frames, sample, typed


def steps_of(fit):
    construction = Construction(fit)
    return [construction.step(number + 1) for number in range(len(construction))]


def check(fit):
    steps = steps_of(fit)
    for step in steps[-1:]:
        assert to_text(step.fit.model) == to_text(fit.trees[0])
    for earlier, step in pairwise(steps):
        model = step.fit.model
        assert model.stats_of(fit.table) == pytest.approx(model.tree.stats, abs=1e-8)
        assert "nan" not in step.sentence
        if step.was:
            assert step.was.model.tree.asks_the_same(earlier.fit.model.tree)
            assert step.was.weight == pytest.approx(step.node.weight)
            record = model.tree.history[step.node.id]
            assert record["removed_column"] == step.was.split.question.feature
            assert record["removed_leaves"] == step.was.n_leaves
    return steps


@pytest.mark.parametrize(("algorithm", "regression"), [*LEARNERS, ("auto", False), ("auto", True)])
@settings(max_examples=6)
@given(st.data())
def test_each_step_follows_from_the_last_and_the_last_is_the_tree(algorithm, regression, data):
    frame = data.draw(frames(regression))[:60]
    costs = None if regression else data.draw(st.sampled_from([None, "balanced"]))
    most = data.draw(st.sampled_from([None, 4]))
    check(fitted(frame, algorithm, regression, max_leaves=most, costs=costs))


def test_c45_cuts_and_raises_by_the_estimates_shown():
    steps = check(fitted(sample("credit-g.csv")[:300], "c4.5"))
    assert {Action.SPLIT, Action.CUT, Action.RAISE} == {step.action for step in steps}
    for step in steps:
        record = step.node.model.tree.history[step.node.id]
        if step.sentence.startswith("Estimated errors"):
            taken = record["as_leaf" if step.action is Action.CUT else "as_branch"]
            assert taken <= record["as_subtree"] + 0.1 + 1e-6


def test_c50_regrows_on_its_way():
    actions = {step.action for step in check(fitted(sample("credit-g.csv")[:300], "c5.0"))}
    assert {Action.REGROW, Action.RAISE} < actions


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0"])
def test_the_steps_of_a_rule_set_end_on_the_tree_that_it_was_made_from(algorithm):
    check(fitted(sample("vote.csv"), algorithm, rules=True))


def test_a_cut_gives_the_errors_that_decided_it():
    """The leaves' estimates are N × (1 − 0.25^(1/N)): 1.238 + 1.285 + 0.75."""
    frame = typed("spending,y", ("n,D", 6), ("y,D", 9), ("u,R", 1))
    split, cut = steps_of(fitted(frame, "c4.5"))
    assert (split.fit.model.n_leaves, cut.fit.model.n_leaves) == (3, 1)
    assert (
        cut.sentence == "Estimated errors: 2.48 as one leaf, 3.27 with the split and its 3 leaves."
    )


def test_cart_cuts_the_weakest_link_first():
    steps = steps_of(fitted(sample("vote.csv"), "cart"))
    records = [step.node.model.tree.history[step.node.id] for step in steps if step.was]
    prices = [(r["as_leaf"] - r["as_subtree"]) / (r["removed_leaves"] - 1) for r in records]
    assert prices == sorted(prices)
    assert len(set(prices)) > 2
    for step in steps[:3]:
        assert explain(step.fit, step.node.id).winner.feature == step.node.split.question.feature
