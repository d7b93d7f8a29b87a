"""`dtcore.approximate`: any model as a small tree that imitates it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.data.encoding import encode, level_text
from dtcore.data.frames import frame_of
from dtcore.data.holdout import DEFAULT_SHARE, SMALL_TABLE
from dtcore.data.splitting import Splitter
from dtcore.data.table import labelled_table
from dtcore.errors import UserError
from dtcore.estimators import training_rows
from dtcore.formatting import free_name
from dtcore.learn.fitting import fit
from dtcore.learn.options import AUTOMATIC, options_for
from dtcore.notebook import keeping
from dtcore.notebook.exploration import Exploration
from dtcore.notebook.given import Given
from dtcore.results.measure import Measure, NumberFigures
from dtcore.viewer.view import View


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Approximation(Exploration):
    """`fidelity` is R² for a probability or a number, and otherwise the share of equal classes."""

    fidelity: float


def approximate(model: Any, X: Any, max_leaves: int = 12) -> Approximation:
    """A small tree of what a model answers, as a view like that of `explore`.

    Parameters
    ----------
    model
        Anything fitted that has `predict_proba` or `predict`, or a function of X. Of two classes
        the tree follows the second one's probability, and of more the predicted class.
    X
        Rows as the model takes them. 30% of them are kept back, to measure the `fidelity` on.
    max_leaves
        The most leaves. Cross-validation may choose fewer.
    """
    frame = frame_of(X).rename(columns=str).reset_index(drop=True)
    if len(frame) < SMALL_TABLE:
        raise UserError(f"X needs at least {SMALL_TABLE} rows to show what the model does.")
    name, answers = _answers(model, X)
    if len(answers) != len(frame):
        raise UserError(f"The model gave {len(answers):,} answers for {len(frame):,} rows.")
    target = pd.Series(answers, name=free_name(name, frame.__contains__))
    regression = target.dtype.kind == "f"
    strata = pd.factorize(target, sort=True)[0].astype(np.float64)
    parts = [part.rows for part in Splitter(strata, regression).split(DEFAULT_SHARE)]
    train, test = (Given(frame.iloc[rows], target.iloc[rows], "X") for rows in parts)
    table = training_rows(train.X, train.target, None, regression, "auto")
    options = options_for(AUTOMATIC, regression, max_leaves=max_leaves)
    grown, schema = fit(table, options, keep_contests=True), table.schema
    tested = labelled_table(test.X, test.target, schema)
    predicted = grown.model.predict(tested.values)
    if regression:
        fidelity = NumberFigures.of(tested, predicted).r2
        fidelity = 1.0 if np.isnan(fidelity) and not np.ptp(answers) else fidelity
        measured = f"it explains {formatting.share(max(fidelity, 0))} of their variance (R²)"
    else:
        fidelity = Measure(schema).score(tested, predicted)
        measured = f"it gives the same class for {formatting.share(fidelity)}"
    note = (
        "This tree describes the model's answers, and not the truth. On "
        f"{formatting.plural(len(tested), 'row')} that it did not use, {measured}."
    )
    labels = pd.Series(answers).drop_duplicates()
    by_level = dict(zip(map(level_text, labels), labels, strict=True)) if not regression else {}
    return Approximation(
        View(grown, tested, note=note),
        lambda X: encode(frame_of(X).rename(columns=str), schema, grown.model.used_features),
        None if regression else np.array([by_level[level] for level in schema.classes]),
        lambda: keeping.project_with_rows(replace(grown, notes=(note,)), tested, train),
        lambda: keeping.table_of(grown.model, [train.X, test.X], [train, test]),
        fidelity=float(fidelity),
    )


def _answers(model: Any, X: Any) -> tuple[str, np.ndarray]:
    """What to call them, and one for each row. Only a probability or a number is a float."""
    ask = getattr(model, "predict_proba", None) or getattr(model, "predict", model)
    if not callable(ask):
        raise UserError(f"This {type(model).__name__} has no predict_proba or predict method.")
    try:
        answers = np.asarray(ask(X))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise UserError(f"The model cannot take X. It says: {cause}") from None
    if answers.ndim == 2 and answers.shape[1] > 1:
        classes = np.asarray(getattr(model, "classes_", np.arange(answers.shape[1])))
        if not np.allclose(answers.sum(axis=1), 1, atol=1e-3):
            raise UserError("The model predicts several targets. Give a function that picks one.")
        if len(classes) == 2:
            return f"probability of {classes[1]}", answers[:, 1].astype(np.float64)
        return "predicted class", classes[answers.argmax(axis=1)].astype(object)
    answers = answers.ravel()
    if hasattr(model, "classes_") or answers.dtype.kind not in "fiu":
        return "predicted class", answers.astype(object)
    return "prediction", answers.astype(np.float64)
