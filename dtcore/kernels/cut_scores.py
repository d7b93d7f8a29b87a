"""The score of every cut on one column at one node, for the worksheet's curve."""

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import VARIANCE, add_case, purity_of
from dtcore.kernels.items import case_of, class_of, rank_of
from dtcore.kernels.jit import kernel

_MIXED = -1


@kernel
def score_every_cut(
    impurity: int, items: Ints, width: int, target: Floats, weights: Floats
) -> tuple[Ints, Floats, Bools]:
    """For each gap: the position above it, the purity gained, and whether it is a class boundary,
    which it is unless both neighbouring values have one and the same class.
    """
    n = len(items)
    positions, gained = np.empty(n, np.int64), np.empty(n)
    only_class = np.empty(n + 1, np.int64)
    sides, gaps = np.zeros((2, width)), 0
    for position in range(n):
        case = case_of(items[position])
        add_case(impurity, sides, 1, target[case], weights[case])
    before = purity_of(impurity, sides, 1)
    for position in range(n):
        item = items[position]
        if position and rank_of(item) == rank_of(items[position - 1]):
            only_class[gaps] = class_of(item) if only_class[gaps] == class_of(item) else _MIXED
        else:
            if position:
                positions[gaps] = position
                gained[gaps] = (
                    purity_of(impurity, sides, 0) + purity_of(impurity, sides, 1) - before
                )
                gaps += 1
            only_class[gaps] = class_of(item)
        add_case(impurity, sides, 0, target[case_of(item)], weights[case_of(item)])
        add_case(impurity, sides, 1, target[case_of(item)], -weights[case_of(item)])
    boundary = np.zeros(gaps, np.bool_)
    for gap in range(0 if impurity == VARIANCE else gaps):
        boundary[gap] = only_class[gap] == _MIXED or only_class[gap] != only_class[gap + 1]
    return positions[:gaps], gained[:gaps], boundary
