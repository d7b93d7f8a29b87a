"""The usual figures for a set of predictions."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn import metrics

from dtcore.arrays import Floats, Ints
from dtcore.data.table import Table
from dtcore.data.weighing import mean_of
from dtcore.evaluate.measure import Measure
from dtcore.evaluate.units import Units, wilson


@dataclass(frozen=True, eq=False)
class ClassFigures:
    """`confusion` is [true, predicted], rounded if weighted. A figure without a divisor is NaN."""

    accuracy: float
    balanced_accuracy: float
    kappa: float
    confusion: Ints
    precision: Floats
    recall: Floats
    f1: Floats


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


def class_figures(
    truth: Ints, predicted: Ints, n_classes: int, amounts: Floats | None = None
) -> ClassFigures:
    classes = np.arange(n_classes)
    confusion = metrics.confusion_matrix(truth, predicted, labels=classes, sample_weight=amounts)
    # The filled cells stand in for the rows, which is far quicker on a large table.
    true, said = np.nonzero(confusion)
    cells = {"labels": classes, "sample_weight": confusion[true, said]}
    with warnings.catch_warnings(action="ignore"):  # about figures that we show as undefined
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            true, said, zero_division=np.nan, **cells
        )
        kappa = metrics.cohen_kappa_score(true, said, **cells)
    accuracy, balanced = float(confusion.trace() / confusion.sum()), float(np.nanmean(recall))
    rows = np.rint(confusion).astype(np.int64)
    return ClassFigures(accuracy, balanced, float(kappa), rows, precision, recall, f1)


def interval(measure: Measure, table: Table, losses: Floats) -> tuple[float, float]:
    """Wilson's for accuracy, and otherwise Student's on the mean loss's logarithm."""
    units, mean = Units(table), mean_of(table, losses)
    if measure.is_accuracy:
        every, right = (sparse.csr_array(a[None]) for a in (np.ones(len(table)), 1 - losses))
        low, high = wilson(np.array([1 - mean]), units.effective_sizes(every, right))
        return float(low[0]), float(high[0])
    if units.size < 2 or not mean:
        return np.nan, np.nan
    factor = np.exp(units.reach(losses / mean - 1))
    return measure.from_loss(mean / factor), measure.from_loss(mean * factor)


def ranking(
    is_class: np.ndarray, probabilities: Floats, amounts: Floats | None = None
) -> Ranking | None:
    """None unless some rows are of the class and some are not."""
    if is_class.all() or not is_class.any():
        return None
    share = np.average(is_class, weights=amounts)
    # Probabilities that differ only by rounding are a tie.
    false, true, _ = metrics.roc_curve(
        is_class, probabilities.round(12), sample_weight=amounts, drop_intermediate=False
    )
    return Ranking(false, true, true * share + false * (1 - share), float(metrics.auc(false, true)))
