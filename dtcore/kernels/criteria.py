"""Impurity, as every search measures it.

A row of a tally holds each class's weight, or for VARIANCE the weight, sum and sum of squares of
the target. Its purity is minus weight × impurity, up to a term that no split can change, so that
gain = (the branches' purities − the purity of them all together) / the node's weight.
"""

import math

import numpy as np

from dtcore.arrays import Floats
from dtcore.kernels.jit import few_turns, helper, unsigned

ENTROPY, GINI, VARIANCE = range(3)
TINY = 1e-6
"""Weights closer than this are equal, as in Weka."""
_N_LOG_N = np.array([n * math.log2(max(n, 1)) for n in range(512)])


@helper
def n_log_n(weight: float) -> float:
    whole = int(weight) & (len(_N_LOG_N) - 1)
    if whole == weight:
        return _N_LOG_N[whole]
    return weight * np.log2(weight) if weight >= TINY else 0.0


@helper
def class_term(impurity: int, weight: float) -> float:
    return n_log_n(weight) if impurity == ENTROPY else weight * weight


@helper
def purity_of_terms(impurity: int, terms: float, weight: float) -> float:
    if impurity == ENTROPY:
        return terms - n_log_n(weight)
    return terms / weight if weight > 0 else 0.0


@helper
def weight_of(impurity: int, tally: Floats, row: int) -> float:
    weight = 0.0
    for k in range(1 if impurity == VARIANCE else tally.shape[1]):
        few_turns()
        weight += tally[row, k]
    return weight


@helper
def purity_of(impurity: int, tally: Floats, row: int) -> float:
    if impurity == VARIANCE:
        return purity_of_terms(impurity, tally[row, 1] ** 2, tally[row, 0])
    terms = weight = 0.0
    for k in range(tally.shape[1]):
        few_turns()
        terms += class_term(impurity, tally[row, k])
        weight += tally[row, k]
    return purity_of_terms(impurity, terms, weight)


@helper
def add_case(impurity: int, tally: Floats, row: int, target: float, weight: float) -> None:
    if impurity == VARIANCE:
        tally[row, 0] += weight
        tally[row, 1] += weight * target
        tally[row, 2] += weight * target * target
    else:
        tally[row, unsigned(int(target))] += weight


@helper
def add_row(tally: Floats, row: int, other: Floats, other_row: int, times: float) -> None:
    for k in range(tally.shape[1]):
        few_turns()
        tally[row, k] += times * other[other_row, k]


@helper
def set_row(tally: Floats, row: int, other: Floats, other_row: int) -> None:
    for k in range(tally.shape[1]):
        few_turns()
        tally[row, k] = other[other_row, k]


@helper
def clear_row(tally: Floats, row: int) -> None:
    for k in range(tally.shape[1]):
        few_turns()
        tally[row, k] = 0.0
