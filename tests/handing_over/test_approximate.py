"""Any model as a small tree."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score

import dtcore
from dtcore.errors import UserError


def rows(n, seed):
    return pd.DataFrame(np.random.default_rng(seed).random((n, 3)), columns=list("abc"))


def test_its_fidelity_is_what_other_rows_show():
    X = rows(3_000, 0)
    y = np.where(X.a + X.b / 2 + rows(3_000, 1).a / 2 > 1, "churn", "stay")
    model = HistGradientBoostingClassifier(max_iter=30).fit(X, y)
    view, new = dtcore.approximate(model, X, max_leaves=8), rows(3_000, 2)
    assert view.model.n_leaves <= 8
    measured = r2_score(model.predict_proba(new)[:, 1], view.predict(new))
    assert view.fidelity == pytest.approx(measured, abs=0.03)
    assert "not the truth" in repr(view)
    view.save("tree.json")
    view.save("tree.html")
    assert dtcore.explore("tree.json").model.n_leaves == view.model.n_leaves


def test_many_classes_an_array_and_a_function():
    X, y = load_iris(return_X_y=True)
    model = LogisticRegression(max_iter=500).fit(X, y)
    view = dtcore.approximate(model, X)
    assert min(view.fidelity, (view.predict(X) == model.predict(X)).mean()) > 0.9
    assert dtcore.approximate(lambda X: 5.0 * (X.a > 0.5), rows(900, 0)).fidelity > 0.98


def test_explore_points_to_it_and_it_names_what_is_wrong():
    X = rows(50, 0)
    model = LogisticRegression().fit(X, X.a > 0.5)
    with pytest.raises(UserError, match="approximate"):
        dtcore.explore(model)
    with pytest.raises(UserError, match="cannot take X"):
        dtcore.approximate(model, X[["a"]])
