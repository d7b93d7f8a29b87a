"""CART with missing values sent to the branch where they score best."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore.data.table import training_table
from dtcore.edits import ForceSplit, apply
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for


def rows(seed, n=120):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(6, size=(n, 2)).astype(float), columns=["a", "b"])
    y = (X.a + 3 * rng.random(n) > 4) * 1.0
    return X.mask(rng.random((n, 2)) < 0.1 + 0.3 * rng.random() * y.to_numpy()[:, None]), y.rename(
        "y"
    )


def grown(X, y, regression=False, **given):
    options = options_for("cart", regression, on_missing="best_branch", prune=False, **given)
    return fit(training_table(X, y, regression), options)


@settings(max_examples=30)
@given(st.integers(0, 10_000), st.booleans(), st.sampled_from([1, 25]))
def test_a_split_gains_what_scikit_learns_does(seed, regression, least):
    X, y = rows(seed)
    peer = DecisionTreeRegressor if regression else DecisionTreeClassifier
    stump = peer(max_depth=1, min_samples_leaf=least).fit(X, y).tree_
    gain = stump.impurity[0] - stump.impurity[1:] @ stump.n_node_samples[1:] / len(y)
    why = explain(grown(X, y, regression, max_depth=1, min_samples_leaf=least))
    assert why.winner.score == pytest.approx(gain)


@pytest.mark.parametrize("seed", range(4))
def test_every_rule_selects_exactly_its_rows_and_no_surrogate_is_kept(seed):
    X, y = rows(seed)
    X["c"] = pd.Categorical(X.b.sample(frac=1, random_state=0).to_numpy(), ordered=bool(seed % 2))
    found = grown(X, y)
    model, other = found.model, found.table.values[:, np.random.default_rng(1).permutation(len(y))]
    other[0] = found.table.values[0]
    assert len(model.tree.splits.column) == len(model.tree) - model.n_leaves
    for values in found.table.values, other:
        ends = model.ends(values)
        for leaf in np.flatnonzero(model.tree.is_leaf):
            selected = np.all([c.holds(values) for c in model.node(leaf).conditions], axis=0)
            assert selected.tolist() == (ends == leaf).tolist()
    for node in range(len(model.tree)):
        assert "nan" not in as_text(full_worksheet(explain(found, node)))


def test_being_missing_can_be_the_split():
    X = pd.DataFrame({"a": [1, 2, 3, 4, np.nan, np.nan]})
    found = grown(X, pd.Series(list("uuuuvv"), name="y"))
    assert [way.text() for way in found.model.node().ways] == ["a is not missing", "a is missing"]
    assert "parts the 2 rows here with no value" in as_text(full_worksheet(explain(found)))


def test_a_forced_cut_places_them_too_and_the_worksheet_shows_both_sides():
    X, y = pd.DataFrame({"a": [1, 2, 3, 4, 5, np.nan]}), pd.Series(list("uuvvvu"), name="y")
    found = grown(X, y)
    sheet = as_text(full_worksheet(explain(found)))
    assert " ".join(sheet.split()).count("≤ 2.5 0.5000 chosen > 2.5 0.2500") == 1
    forced = apply(found, ForceSplit((), "a", cuts=(1.5,))).model
    assert [way.label() for way in forced.node().ways] == ["≤ 1.5 or missing", "> 1.5"]


def test_without_missing_values_in_training_they_take_the_larger_branch():
    model = grown(pd.DataFrame({"a": [1.0, 2, 3]}), pd.Series(list("uvv"), name="y")).model
    assert model.predict(np.array([[np.nan]])).tolist() == [1]
