"""Models of every kind, each with rows that take every route through it."""

from dataclasses import dataclass
from functools import cache

import msgspec
import numpy as np
import pandas as pd

from dtcore import edits
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import encode
from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import read_bytes
from dtcore.data.table import training_table
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.models import CutOff, Model, TreeModel
from dtcore.saving.from_records import decode
from dtcore.saving.project import Project
from dtcore.saving.records import ModelRecord

AWKWARD = [
    *("Bath, UK", "St John's", 'a"b', "back\\slash", "ends in \\", "**x**", "<b>x</b>", "![](x)"),
    *(
        "=1+1",
        "&amp;",
        "two\nlines",
        "É ß 日本",
        "'); DROP TABLE data; --",
        '"""',
        "\\N x",
        "{{x}}",
    ),
    *("</script>", "None", "unseen", "AB", "Ab", "*/"),
]
TEXT, NUMBER = 'ticket "type"\'s', "debt<5k & \\n"
CLASSES = np.array(["<low", ">=high", ">50K's"])
COSTS = (("<low", ">=high", 4.0), (">50K's", "<low", 0.5))
SETTINGS = {
    "id3": ("id3", {}),
    "c4.5": ("c4.5", {}),
    "c4.5 unpruned": ("c4.5", {"prune": False}),
    "c4.5 costs": ("c4.5", {"costs": COSTS}),
    "c4.5 rules": ("c4.5", {"rules": True}),
    "c5.0": ("c5.0", {}),
    "c5.0 rules": ("c5.0", {"rules": True}),
    "c5.0 boosted": ("c5.0", {"trials": 4}),
    "c5.0 boosted costs": ("c5.0", {"trials": 3, "costs": "balanced"}),
    "cart": ("cart", {"max_depth": 5, "prune": False}),
    "cart unpruned": ("cart", {"prune": False}),
    "cart costs": ("cart", {"costs": COSTS, "surrogates": 0, "cp": 0.002}),
    "cart regression": ("cart", {"cp": 0.002}),
    "chaid": ("chaid", {"alpha_split": 0.9, "bonferroni": False}),
    "chaid regression": ("chaid", {}),
}
SPECIAL = ("edited", "root only", "deep", "deep shared", "wide", "close numbers", "tied")
CUT = ("c4.5", "c4.5 costs", "c4.5 rules", "c5.0 rules", "c5.0 boosted", "cart")
KINDS = (*SETTINGS, *SPECIAL, *(f"{kind}, cut off" for kind in CUT))


@dataclass(frozen=True, eq=False)
class Case:
    model: Model
    trees: tuple[TreeModel, ...]
    rows: pd.DataFrame

    @property
    def values(self):
        return encode(self.rows, self.model.schema)

    @property
    def expected(self):
        predicted, classes = self.model.predict(self.values), self.model.schema.classes
        return [classes[k] for k in predicted] if classes else predicted.tolist()

    @property
    def records(self):
        return self.rows.astype(object).where(self.rows.notna(), None).to_dict("records")


def mixed(n, seed, blank):
    """Numbers, text, a grade and a date, with a class and an amount that depend on all of them."""
    rng = np.random.default_rng(seed)
    x, level, grade = rng.normal(size=n).round(2), rng.integers(0, 22, n), rng.integers(0, 4, n)
    hours = rng.integers(0, 2_000, n) * 12
    score = x + level % 3 + grade / 2 + hours / 12_000 + rng.normal(size=n) / 2
    frame = pd.DataFrame(
        {
            NUMBER: x,
            "select": (x + rng.normal(size=n) / 2).round(1),
            TEXT: np.array(AWKWARD, object)[level],
            "grade": pd.Categorical.from_codes(grade, ["poor", "fair", "good", "best"], True),
            "día": np.datetime64("2037-01-01", "us") + hours.astype("timedelta64[h]"),
        }
    )
    return frame.mask(rng.random(frame.shape) < blank), score


def to_score(training):
    """The training rows, and new ones with many missing, unseen and respelled values."""
    rows, _ = mixed(200, 1, 0.3)
    rows = pd.concat([training, rows], ignore_index=True).astype({"grade": object})
    rows.loc[rows.index[-200::7], TEXT] = "never seen"
    rows.loc[rows.index[-199::11], TEXT] = " BATH, uk "
    rows.loc[rows.index[-198::13], TEXT] = "aB"
    rows.loc[rows.index[-200::9], "grade"] = "superb"
    rows.loc[rows.index[-1], :] = np.nan
    return rows


@cache
def case(kind):
    if kind.endswith(", cut off"):
        plain = case(kind.removesuffix(", cut off"))
        chances = plain.model.predict_proba(plain.values)[:, 2]
        # Some rows lie exactly on it, and it overrules the likeliest class of many.
        model = plain.model.cut_at(CutOff(2, float(np.quantile(chances, 0.45, method="higher"))))
        return Case(model, (model,) if isinstance(model, TreeModel) else plain.trees, plain.rows)
    if kind in SETTINGS or kind in ("edited", "root only"):
        algorithm, settings = SETTINGS.get(kind, ("c4.5", {"max_depth": 0}))
        frame, score = mixed(300, 0, 0.08)
        labels = CLASSES[np.digitize(score, [2.2, 3.4])]
        fitted = fitted_on(frame, score if "regression" in kind else labels, algorithm, **settings)
        if kind == "edited":
            force = edits.ForceSplit((), NUMBER, cuts=(-0.5, 0.25))
            fitted = edits.replay(fitted_on(frame, labels, "c4.5"), [force, edits.Regrow(())])
        return Case(fitted.model, fitted.trees, to_score(frame))
    if kind.startswith("deep"):
        return _chain(1_100, [0, 1]) if kind == "deep" else _chain(150, [0.01, 0.99])
    if kind == "wide":
        names = np.array([f"v{k}" for k in range(1_200)], object)
        frame = pd.DataFrame({"x": names.repeat(4)})
        fitted = fitted_on(frame, np.arange(1_200).repeat(4) % 3, "c4.5", prune=False)
        return Case(fitted.model, fitted.trees, pd.DataFrame({"x": [*names[::17], None, "new"]}))
    if kind == "tied":
        frame = pd.DataFrame({"x": np.arange(7.0).repeat(7)})
        fitted = fitted_on(frame, np.repeat(list("dbgacfe"), 7), "c4.5")
        return Case(fitted.model, fitted.trees, pd.DataFrame({"x": [np.nan, 0, 6]}))
    rng = np.random.default_rng(0)
    x = np.concatenate([rng.normal(size=40) * 10.0 ** rng.integers(-300, 300, 40), [16777216, 0.1]])
    x = np.unique([*x, *np.nextafter(x, np.inf), 16777217, -np.inf, np.inf, 5e-324, 0])
    frame = pd.DataFrame({"x": x})
    fitted = fitted_on(frame, np.arange(len(x)) % 2, "cart", prune=False)
    return Case(fitted.model, fitted.trees, frame)


def _chain(depth, shares):
    """A tree that peels off one value at each of its levels."""
    nodes = [{"id": 2 * depth, "counts": [1, 2]}]
    for k in reversed(range(depth)):
        split = {"split": {"column": "x", "cuts": [k]}, "children": [2 * k + 1, 2 * k + 2]}
        nodes.append({"id": 2 * k + 1, "counts": [k % 2, 1 - k % 2]})
        nodes.append({"id": 2 * k, "counts": [1, 1], "shares": shares, **split})
    target = {"name": "y", "kind": "nominal", "levels": ["odd", "even"]}
    schema = {"features": [{"name": "x", "kind": "numeric"}], "target": target}
    record = msgspec.convert({"schema": schema, "trees": [{"nodes": nodes[::-1]}]}, ModelRecord)
    formats = ColumnFormat("x", "numeric"), ColumnFormat("y", "categorical")
    return Case(*decode(record, formats), pd.DataFrame({"x": [*range(0, depth + 9, 7), np.nan]}))


def fitted_on(frame, target, algorithm, **settings):
    target = pd.Series(target, name="the target")
    regression = target.dtype.kind == "f" and target.nunique() > 10
    options = options_for(algorithm, regression, **settings)
    return fit(training_table(frame, target, regression), options)


def project(text, algorithm="c4.5", options=None, changes=(), holdout=None, **settings):
    """Saved work on a CSV whose last column is the target."""
    options, holdout = options or ReadOptions(), holdout or Holdout("none")
    reading = read_bytes(text.encode(), "data.csv", options)
    *features, target = reading.frame.columns
    regression = settings.pop("regression", False)
    question = Question(
        target, regression, tuple(features), holdout, settings.pop("derived", False)
    )
    dataset = question.dataset(reading)
    fitted = fit(dataset.train, options_for(algorithm, regression, **settings))
    return Project.of(reading, options, question, dataset, edits.replay(fitted, changes))
