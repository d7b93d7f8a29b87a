"""What the chart is told about a tree, and the line of results above it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from dtcore.data.holdout import Holdout, prepare
from dtcore.data.read import read_table
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.address import address, deepest
from dtcore.model.models import TreeModel
from dtcore.resources import home
from dtcore.results.headline import headline
from dtcore.viewer.scene import Overlay, scene


def fitted(name, algorithm, regression=False, **settings):
    frame = read_table(home() / "sample_data" / name)
    data = prepare(frame, "class", list(frame.columns[:-1]), Holdout(), regression)
    return fit(data.train, options_for(algorithm, regression, **settings)), data.test


@pytest.fixture(scope="module")
def bushy():
    return fitted("credit-g.csv", "c4.5", prune=False)[0].trees[0]


def test_cards_agree_with_the_model(bushy):
    cards = scene(bushy, budget=10_000)["cards"]
    by_key = {card["key"]: card for card in cards}
    assert [card["id"] for card in by_key.values()] == list(range(len(bushy.tree)))
    for card in cards[1:]:
        node = bushy.node(card["id"])
        assert by_key[card["parent"]]["id"] == node.parent.id
        assert (card["condition"], card["answer"]) == (node.condition.text(), node.label)
        shares = [share for _, share in card["bar"]]
        assert shares == pytest.approx(node.stats[node.stats > 0] / node.weight, abs=1e-4)


def test_a_small_budget_still_reaches_what_is_asked_for(bushy):
    last = len(bushy.tree) - 1
    few = scene(bushy, budget=5)["cards"]
    assert len(few) == 5
    assert last in [card["id"] for card in scene(bushy, reach=[last], budget=5)["cards"]]
    shut = next(card for card in few[1:] if card["leaves"])
    more = scene(bushy, opened=[shut["key"]], budget=5)["cards"]
    below = [card["id"] for card in more if card["parent"] == shut["key"]]
    assert below == [child.id for child in bushy.node(shut["id"]).children]


def test_nodes_and_keys_are_found_again_after_a_cut(bushy):
    cut = TreeModel(bushy.schema, bushy.tree.cut(np.arange(len(bushy.tree)) == 1))
    before, after = (
        [card["key"] for card in scene(m, budget=10_000)["cards"]] for m in (bushy, cut)
    )
    for old in range(len(bushy.tree)):
        new = deepest(cut, address(bushy.node(old)))
        if 1 in bushy.tree.path(old):
            assert new.id == 1
        else:
            assert (new.rule, after[new.id]) == (bushy.node(old).rule, before[old])


def test_accuracy_and_cost_equal_scikit_learns():
    result, test = fitted("credit-g.csv", "c4.5", costs=(("bad", "good", 5.0),))
    predicted = result.model.predict(test.values)
    cost, accuracy, *_ = headline(result, test)
    (_, bad_as_good), (good_as_bad, _) = metrics.confusion_matrix(test.labels, predicted)
    assert accuracy.value == f"{metrics.accuracy_score(test.labels, predicted):.1%}"
    assert accuracy.baseline == "majority baseline 70.0%"
    assert cost.value == f"{(5 * bad_as_good + good_as_bad) / 300:.3f}"


def test_regression_scores_equal_scikit_learns():
    result, test = fitted("cpu.with.vendor.csv", "cart", regression=True)
    predicted = result.model.predict(test.values)
    scores = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    lines = headline(result, test)
    for line, score in zip(lines[:3], scores, strict=True):
        assert float(line.value) == pytest.approx(score(test.target, predicted), rel=1e-3)
    guess = np.full(len(test), result.table.target.mean())
    assert lines[0].baseline == f"baseline {scores[0](test.target, guess):.4g}"


def test_cards_count_a_sources_test_rows_in_place_of_its_sample():
    found, test = fitted("credit-g.csv", "c4.5", prune=False)
    counted = replace(test, counts=np.full(len(test), 1_000.0))
    cards = scene(found.model, Overlay(counted=counted), budget=10_000, focus=0)["cards"]
    stats = 1_000 * found.model.stats_of(test)
    assert (cards[0]["count"], cards[0]["side"]) == ("n = 300,000", "Test")
    assert [card["weight"] for card in cards] == pytest.approx(stats.sum(axis=1))
    assert any(card["count"] == "0 of 0" and not card["bar"] for card in cards)
    assert cards[1]["bar"][0][1] == pytest.approx(stats[1, 0] / stats[1].sum(), abs=1e-4)
