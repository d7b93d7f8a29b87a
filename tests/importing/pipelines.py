"""A table of customers, and random Pipelines for it."""

import warnings

import numpy as np
import pandas as pd
from sklearn import preprocessing as pre
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ExtraTreeClassifier,
    ExtraTreeRegressor,
)

NUMBERS, WORDS = ["age", "income", "stamp"], ["city", "plan"]
CITIES = ["Paris", "Rome", "Oslo", "Bern", "Lima", "Kyiv"]


def customers(n=120, seed=0, blanks=0.1):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 70, n).astype(float),
            "income": rng.normal(0, 30, n).round(1),
            "stamp": 1.7e9 + rng.random(n) * 2_000,  # finer than single precision
            "city": rng.choice(CITIES, n, p=[0.3, 0.3, 0.2, 0.12, 0.04, 0.04]),
            "plan": rng.choice([1, 2, 10], n),
        }
    )
    for name in "age", "income", "city":
        X[name] = X[name].mask(rng.random(n) < blanks)
    merit = (X.age > 40) + 2.0 * X.city.isin(["Paris", "Oslo"]) + X.income.isna() + (X.plan == 2)
    amount = (merit + rng.random(n) * 2).round(1).rename("spend")
    return X, pd.cut(amount, [-1, 2, 3.5, 9], labels=["low", "mid", "top"]).astype(str), amount


def usual_pipeline(tree, **encoder):
    numbers = make_pipeline(SimpleImputer(strategy="median"), pre.StandardScaler())
    words = pre.OneHotEncoder(handle_unknown="ignore", **encoder)
    return make_pipeline(ColumnTransformer([("n", numbers, NUMBERS), ("w", words, WORDS)]), tree)


def any_pipeline(random):
    """Also says whether it takes a number that is missing."""
    pick = random.choice
    scalers = [
        pre.StandardScaler(),
        pre.MinMaxScaler(clip=pick([True, False])),
        pre.RobustScaler(),
        pre.MaxAbsScaler(),
        pre.QuantileTransformer(n_quantiles=9),
    ]
    strategy = pick(["mean", "median", "most_frequent", "constant"])
    imputer = SimpleImputer(strategy=strategy, add_indicator=pick([True, False]))
    steps = random.sample([imputer, *random.sample(scalers, 2)], random.randint(0, 3))
    rare = pick([{}, {"min_frequency": 8}, {"max_categories": 3}])
    unknown = pick(["ignore", "infrequent_if_exist", "warn"])
    encoder = pick(
        [
            pre.OneHotEncoder(
                drop=pick([None, "first", "if_binary"]), handle_unknown=unknown, **rare
            ),
            pre.OrdinalEncoder(
                handle_unknown="use_encoded_value",
                unknown_value=pick([-1, 99, np.nan]),
                encoded_missing_value=pick([-2, np.nan]),
                **rare,
            ),
        ]
    )
    before = pick(
        [
            "passthrough",
            SimpleImputer(strategy="most_frequent", add_indicator=True),
            SimpleImputer(strategy="constant", fill_value="none"),
        ]
    )
    words = Pipeline([("before", before), ("encoder", encoder)])
    numbers = make_pipeline(*steps) if steps else "passthrough"
    is_sparse = imputer in steps and isinstance(encoder, pre.OneHotEncoder)
    columns = ColumnTransformer(
        [("city", words, ["city"]), ("plan", encoder, pick([["plan"], [4], slice(4, 5)]))],
        remainder=numbers,
        sparse_threshold=float(is_sparse and pick([True, False])),
    )
    after = pick([[], [pre.StandardScaler(with_mean=False)], [VarianceThreshold(1e-12)]])
    return make_pipeline(columns, *after, any_tree(random))


def any_tree(random):
    pick = random.choice
    settings = {
        "max_features": pick([None, None, 2]),
        "min_samples_leaf": pick([1, 3, 0.05]),
        "max_depth": pick([None, 4]),
        "max_leaf_nodes": pick([None, None, 9]),
        "random_state": random.randrange(99),
    }
    if pick([True, False]):
        criterion = pick(["squared_error", "absolute_error", "poisson"])
        return pick([DecisionTreeRegressor, ExtraTreeRegressor])(criterion=criterion, **settings)
    return pick([DecisionTreeClassifier, ExtraTreeClassifier])(
        criterion=pick(["gini", "entropy", "log_loss"]),
        class_weight=pick([None, "balanced", {"low": 0.1, "mid": 0.3}]),
        **settings,
    )


def around_the_cuts(model, X):
    """Rows that reach each split with a value on or next to its cut, blank, or unseen."""
    rows, complete = [], model.tree.parent
    for node in map(model.node, range(len(complete))):
        if node.split:
            row = dict(X.iloc[node.id % len(X)])
            for way in node.conditions:
                row[way.column.name] = _passing(way, X)
            column, cut = node.split.question.column, node.split.question.keys[0]
            values = ["Quito" if column.name == "city" else 7, *X[column.name].unique()[:7]]
            if column.is_numeric:
                cut = cut if np.isfinite(cut) else 0.0
                values = [cut, np.nextafter(cut, np.inf), column.shown.get(cut, cut), np.nan]
            rows += [row | {column.name: value} for value in values]
    return pd.concat([X, pd.DataFrame(rows)], ignore_index=True).astype(X.dtypes)


def _passing(way, X):
    if way.levels is None:
        return way.high if way.high is not None else np.nextafter(way.low or 0.0, np.inf)
    if not way.levels:
        return 7 if way.column.name == "plan" else np.nan
    text = way.column.levels[min(way.levels)]
    return text if way.column.name == "city" else int(text) if text.isdigit() else 7


def quietly(call, *arguments, **more):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of unknown categories
        return call(*arguments, **more)
