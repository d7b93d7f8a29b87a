from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore.data.holdout import Holdout, prepare
from dtcore.data.options import ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import read_bytes
from dtcore.edits import (
    ForceSplit,
    GrowLevel,
    MoveThreshold,
    Prune,
    Regrow,
    Resize,
    address,
    apply,
    replay,
)
from dtcore.edits.forcing import thresholds
from dtcore.edits.moving import own_threshold
from dtcore.edits.sizes import Sizes
from dtcore.edits.timeline import Timeline
from dtcore.errors import UserError
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.explain.construction import removed_branches
from dtcore.explain.stability import stability
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.text import to_text
from dtcore.results.headline import figures_to_compare
from dtcore.saving import project
from tests.trees import ALGORITHMS, LEARNERS, fitted, frames, nodes, sample, textbook, typed


def an_edit(data, model):
    at = address(model.node(data.draw(st.integers(0, len(model.tree) - 1))))
    movable = [node for node in nodes(model) if own_threshold(node) is not None][:3]
    cut = data.draw(st.floats(-1, 3))
    moves = [MoveThreshold(address(n), n.split.question.column.name, cut) for n in movable]
    column = data.draw(st.sampled_from(model.schema.features))
    if column.is_numeric:
        own = {"cuts": tuple(data.draw(st.lists(st.floats(-1, 3), min_size=1, max_size=2)))}
    else:
        own = {"groups": (tuple(data.draw(st.lists(st.sampled_from(column.levels), min_size=1))),)}
    splits = [ForceSplit(at, column.name), ForceSplit(at, column.name, **own)]
    others = [Prune(at), GrowLevel(at), Regrow(at), Resize(data.draw(st.integers(1, 20)))]
    return data.draw(st.sampled_from(splits + others + moves))


@pytest.mark.parametrize(("algorithm", "regression"), LEARNERS)
@settings(max_examples=20)
@given(st.data())
def test_any_edits_leave_a_valid_tree_that_undoes_and_saves(algorithm, regression, data):
    frame = data.draw(frames(regression))
    reading = read_bytes(frame.to_csv(index=False).encode(), "table.csv")
    dataset = prepare(frame, "y", list(frame.columns[:-1]), Holdout("none"), regression)
    costs = None if regression else data.draw(st.sampled_from([None, "balanced"]))
    table = dataset.train
    states, timeline = [fit(table, options_for(algorithm, regression, costs=costs))], Timeline()
    texts = [to_text(states[0].model)]
    for _ in range(6):
        edit = an_edit(data, states[-1].model)
        with suppress(UserError):
            states.append(apply(states[-1], edit))
            timeline = timeline.adding(edit)
            texts.append(to_text(states[-1].model))
            model = states[-1].model
            assert model.tree.n_roots == 1
            assert model.weights.min() > 0
            assert model.weights[model.tree.is_leaf].sum() == pytest.approx(len(table))
            assert model.stats_of(table) == pytest.approx(model.tree.stats, abs=1e-8)
    last = states[-1]
    for node in nodes(last.model)[:8]:
        assert "nan" not in as_text(full_worksheet(explain(last, node.id), 2))

    work = project.Project.of(
        reading,
        ReadOptions(),
        Question(table.schema.target.name, regression, table.schema.sources, Holdout("none")),
        dataset,
        last,
    )
    opened = project.load(project.save(work).encode())
    assert np.array_equal(opened.model.predict(table.values), last.model.predict(table.values))
    assert opened.edits == getattr(last, "edits", ())

    for state, text in zip(states[::-1], texts[::-1], strict=True):
        again = replay(states[0], timeline.edits).model
        assert again.tree.asks_the_same(state.model.tree)
        assert to_text(again) == to_text(state.model) == text
        timeline = timeline.undone()


def test_humidity_at_the_root_of_play_golf():
    golf = fitted(sample("play_golf.csv"), "id3")
    forced = apply(golf, ForceSplit((), "Humidity"))
    assert [child.stats.tolist() for child in forced.model.node().children] == [[4, 3], [1, 6]]
    assert explain(forced).summary == "You chose this split. The algorithm's own choice is Outlook."
    assert explain(forced, 1).summary.startswith("Not split yet. Outlook has the highest")
    assert figures_to_compare(forced, None) == {
        "Leaves": "2",
        "Depth": "1",
        "Training accuracy": "71.4%",
    }
    assert apply(forced, GrowLevel(())).model.depth == 2
    regrown = apply(forced, Regrow(()))
    assert regrown.model.node().split.question.column.name == "Humidity"
    assert figures_to_compare(regrown, None)["Training accuracy"] == "100.0%"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_threshold_stays_as_typed(algorithm):
    edited = apply(
        fitted(textbook("temperature.csv"), algorithm), ForceSplit((), "Temperature", (84.25,))
    )
    assert [c.label() for c, _ in edited.model.node().branches] == ["≤ 84.25", "> 84.25"]
    with pytest.raises(UserError, match="same branch"):
        apply(edited, ForceSplit((), "Temperature", (85.0,)))


def test_the_threshold_control_has_the_textbooks_gains():
    column = explain(fitted(textbook("temperature.csv"), "c4.5", criterion="entropy")).column(0)
    stops = thresholds(column)
    assert (len(stops), stops[84].score, stops[70.5].score) == (11, "0.1134", "0.0453")
    assert stops[70.5].outcomes.tolist() == [[1, 4], [4, 5]]
    assert list(thresholds(column, (70.0,)))[4] == 70


def test_a_preview_counts_rows_whatever_the_costs():
    dear = fitted(textbook("temperature.csv"), "cart", costs="balanced", prune=False)
    seen = thresholds(explain(dear).column(0))[70.5].in_rows(dear.learner.class_weights)
    np.testing.assert_allclose(seen.outcomes, [[1, 4], [4, 5]])
    np.testing.assert_allclose(seen.weights, [5, 9])


def test_replay_names_the_first_edit_whose_branch_is_gone():
    golf = fitted(sample("play_golf.csv"), "id3")
    below = Prune(address(golf.model.node(1)))
    with pytest.raises(UserError, match=r"Edit 2 \(Prune under Outlook\).*no longer has"):
        replay(golf, [ForceSplit((), "Windy"), below])


def test_only_a_single_tree_can_be_edited():
    with pytest.raises(UserError, match="single tree"):
        apply(fitted(sample("vote.csv"), "c5.0", trials=5), Prune(()))


def test_a_reset_can_be_undone_and_a_new_edit_drops_the_redo():
    timeline = Timeline().adding(Prune(())).then(())
    assert timeline.undone().edits == (Prune(()),)
    assert timeline.undone().redone().edits == ()
    assert not timeline.undone().adding(Regrow(())).can_redo


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_sizes_run_from_the_root_through_the_own_tree_to_the_grown(algorithm):
    credit = fitted(sample("credit-g.csv"), algorithm)
    sizes = Sizes(credit)
    assert (sizes.leaves[0], sizes.leaves[-1]) == (1, credit.growths[0].tree.is_leaf.sum())
    assert [sizes.model(n).n_leaves for n in sizes.leaves] == sizes.leaves
    assert sizes.model(credit.model.n_leaves) is credit.model


def test_ghosts_restore_what_pruning_removed():
    iris = fitted(sample("iris.csv"), "cart", cp=0.02)
    grown = iris.growths[0].tree.is_leaf.sum()
    ghosts = removed_branches(iris).values()
    assert iris.model.n_leaves + sum(ghost.n_leaves - 1 for ghost in ghosts) == grown > 3


@pytest.mark.parametrize("algorithm", ["c4.5", "c5.0", "cart"])
def test_a_moved_threshold_keeps_the_splits_below_and_counts_their_rows_again(algorithm):
    rows = [(x, z, "AB"[z] if x < 10 else "C") for x in range(20) for z in (0, 1) for _ in "123"]
    frame = pd.DataFrame(rows, columns=["x", "z", "y"])
    moved = apply(fitted(frame, algorithm), MoveThreshold((), "x", 12.25))
    assert [node.rule for node in nodes(moved.model)[2:]] == [
        "IF x > 12.25 THEN y = C",
        f"IF x ≤ 12.25 AND z ≤ {(cut := 0.5 if algorithm == 'cart' else 0)} THEN y = A",
        f"IF x ≤ 12.25 AND z > {cut} THEN y = B",
    ]
    assert moved.model.tree.stats[2:].tolist() == [[0, 0, 42], [30, 0, 9], [0, 30, 9]]
    assert explain(moved, 1).summary.startswith("This split on z was chosen on other rows.")
    assert "All rows" not in explain(moved, 3).summary
    assert apply(moved, ForceSplit((), "x", (12.25,))).model.n_leaves == 2


def test_a_split_that_a_moved_threshold_leaves_no_rows_to_part_gives_way():
    frame = pd.DataFrame({"x": range(30), "y": list("A" * 5 + "B" * 10 + "C" * 15)})
    steps = fitted(frame, "cart", prune=False)
    assert [own_threshold(node) for node in nodes(steps.model)[:2]] == [14.5, 4.5]
    assert apply(steps, MoveThreshold((), "x", 3.0)).model.weights.tolist() == [30, 4, 26]
    with pytest.raises(UserError, match="same branch"):
        apply(steps, MoveThreshold((), "x", 29.0))
    with pytest.raises(UserError, match="no threshold on x"):
        apply(steps, MoveThreshold(address(steps.model.node(2)), "x", 20.0))


def test_regrowing_keeps_to_the_limit_on_leaves():
    credit = fitted(sample("credit-g.csv"), "c4.5", max_leaves=9)
    regrown = replay(credit, [ForceSplit((), "duration"), Regrow(())])
    assert 2 < regrown.model.n_leaves <= 9


def test_stability_tells_a_sure_split_from_a_toss_up():
    sure = stability(explain(fitted(typed("x,z,y", ("1,a,A", 30), ("9,a,B", 30)), "c4.5")))
    assert (sure.wins, set(sure.thresholds)) == ([("x", 50)], {1})
    why = explain(fitted(sample("play_golf.csv"), "id3"))
    wins = dict(stability(why).wins)
    assert sum(wins.values()) == 50
    assert min(wins["Outlook"], wins["Humidity"]) > 5
    assert stability(why).wins == list(wins.items())
