"""The usual figures for a set of predictions."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn import metrics

from dtcore.arrays import Floats, Ints
from dtcore.evaluate.measure import Measure

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class ClassFigures:
    """`confusion` is [true, predicted]. A figure that would divide by zero is NaN."""

    accuracy: float
    balanced_accuracy: float
    kappa: float
    confusion: Ints
    precision: Floats
    recall: Floats
    f1: Floats


@dataclass(frozen=True)
class NumberFigures:
    rmse: float
    mae: float
    r2: float


@dataclass(frozen=True, eq=False)
class Ranking:
    """How well one class's probability ranks the rows, at each distinct probability, falling."""

    false_positive_rate: Floats
    true_positive_rate: Floats
    share_of_rows: Floats
    auc: float

    def lift_at(self, shares: Floats) -> Floats:
        """How many times its share of the class the likeliest part holds. Ties count evenly."""
        return np.interp(shares, self.share_of_rows, self.true_positive_rate) / shares


def class_figures(truth: Ints, predicted: Ints, n_classes: int) -> ClassFigures:
    classes = np.arange(n_classes)
    confusion = metrics.confusion_matrix(truth, predicted, labels=classes)
    # The filled cells stand in for the rows, which is far quicker on a large table.
    true, said = np.nonzero(confusion)
    cells = {"labels": classes, "sample_weight": confusion[true, said]}
    with warnings.catch_warnings(action="ignore"):  # about figures that we show as undefined
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            true, said, zero_division=np.nan, **cells
        )
        kappa = metrics.cohen_kappa_score(true, said, **cells)
    accuracy, balanced = float(confusion.trace() / len(truth)), float(np.nanmean(recall))
    return ClassFigures(accuracy, balanced, float(kappa), confusion, precision, recall, f1)


def number_figures(truth: Floats, predicted: Floats) -> NumberFigures:
    return NumberFigures(
        float(metrics.root_mean_squared_error(truth, predicted)),
        float(metrics.mean_absolute_error(truth, predicted)),
        float(metrics.r2_score(truth, predicted)) if truth.var() else np.nan,
    )


def interval(measure: Measure, losses: Floats) -> tuple[float, float]:
    """Wilson's for accuracy, and otherwise Student's on the mean loss's logarithm."""
    n = len(losses)
    if measure.is_accuracy:
        low, high = stats.binomtest(int(n - losses.sum()), n).proportion_ci(LEVEL, "wilson")
        return float(low), float(high)
    mean = losses.mean()
    if n < 2 or not mean:
        return np.nan, np.nan
    factor = np.exp(stats.t.ppf((1 + LEVEL) / 2, n - 1) * stats.sem(losses / mean))
    return measure.from_loss(mean / factor), measure.from_loss(mean * factor)


def ranking(is_class: np.ndarray, probabilities: Floats) -> Ranking | None:
    """None unless some rows are of the class and some are not."""
    share = is_class.mean()
    if not 0 < share < 1:
        return None
    # Probabilities that differ only by rounding are a tie.
    false, true, _ = metrics.roc_curve(is_class, probabilities.round(12), drop_intermediate=False)
    return Ranking(false, true, true * share + false * (1 - share), float(metrics.auc(false, true)))
