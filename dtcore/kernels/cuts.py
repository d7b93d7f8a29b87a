"""The best threshold on each numeric column at each node."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import (
    ENTROPY,
    TINY,
    VARIANCE,
    add_case,
    class_term,
    clear_row,
    purity_of,
    purity_of_terms,
    set_row,
    weight_of,
)
from dtcore.kernels.items import case_of, class_of, end_of_known, rank_of
from dtcore.kernels.jit import helper, kernel

LEFT, RIGHT, LEFT_TERMS, RIGHT_TERMS = range(4)
LARGEST_SCALED_MINIMUM = 25.0
NO_ROOM, NO_GAP = -1, -2


class Cuts(NamedTuple):
    """Columns × nodes. `position` is that of the first item above the cut, NO_ROOM or NO_GAP."""

    position: Ints
    known_end: Ints
    tries: Ints
    gained: Floats
    known: Floats
    left: Floats


@kernel
def smallest_side(minimum: float, share: float, known: float) -> float:
    """Quinlan's rule: a side needs a share of the known weight, within fixed bounds."""
    return max(minimum, min(share * known, LARGEST_SCALED_MINIMUM))


@kernel
def best_cuts(
    impurity: int,
    items: Ints,
    starts: Ints,
    sums: Floats,
    whole: Bools,
    target: Floats,
    weights: Floats,
    minimum: float,
    minimum_share: float,
    margins: Floats,
    n_log_n: Floats,
    out: Cuts,
) -> None:
    """A later cut must beat the best so far by the node's margin, so ties go to the lowest."""
    sides = np.empty((4, sums.shape[1]))
    counts = np.empty((2, sums.shape[1]), np.int64)
    for column in range(len(items)):
        line = items[column]
        for node in range(len(sums)):
            start, margin = starts[node], margins[node]
            end = end_of_known(line, start, starts[node + 1])
            clear_row(sides, LEFT)
            set_row(sides, RIGHT, sums, node)
            for position in range(end, starts[node + 1]):
                case = case_of(line[position])
                add_case(impurity, sides, RIGHT, target[case], -weights[case])
            known = weight_of(impurity, sides, RIGHT) if end > start else 0.0
            least = smallest_side(minimum, minimum_share, known) - TINY
            if end - start < 2 or rank_of(line[start]) == rank_of(line[end - 1]):
                found = NO_GAP, 0, 0.0, 0.0
            elif impurity == VARIANCE:
                found = _scan_variance(line, start, end, sides, target, weights, least, margin)
            elif whole[node]:
                found = _scan_counts(
                    impurity, line, start, end, sides, counts, n_log_n, least, margin
                )
            else:
                found = _scan_weights(impurity, line, start, end, sides, weights, least, margin)
            out.position[column, node], out.tries[column, node] = found[0], found[1]
            out.gained[column, node] = found[2] if found[0] >= 0 else 0.0
            out.left[column, node], out.known[column, node] = found[3], known
            out.known_end[column, node] = end


@helper
def _scan_counts(
    impurity: int,
    line: Ints,
    start: int,
    end: int,
    sides: Floats,
    counts: Ints,
    n_log_n: Floats,
    least: float,
    margin: float,
) -> tuple[int, int, float, float]:
    """Every weight is 1, so counts are integers, logarithms are looked up and nothing divides."""
    n, edge = end - start, max(int(np.ceil(least)), 1)
    squares, logs = 0, 0.0
    for k in range(sides.shape[1]):
        counts[LEFT, k], counts[RIGHT, k] = 0, int(sides[RIGHT, k])
        squares += counts[RIGHT, k] ** 2
        logs += n_log_n[counts[RIGHT, k]] if impurity == ENTROPY else 0.0
    before = logs - n_log_n[n] if impurity == ENTROPY else squares / n
    best, to_beat, best_size, tries = 0.0, -np.inf, -1, 0
    left_squares, right_squares = 0, squares
    for size in range(1, n - edge + 1):
        item = line[np.uint64(start + size - 1)]
        k = class_of(item)
        left = counts[LEFT, k]
        right = counts[RIGHT, k] - left
        counts[LEFT, k] = left + 1
        if impurity == ENTROPY:
            logs += (n_log_n[np.uint64(left + 1)] - n_log_n[np.uint64(left)]) + (
                n_log_n[np.uint64(right - 1)] - n_log_n[np.uint64(right)]
            )
            above, below = logs - n_log_n[np.uint64(size)] - n_log_n[np.uint64(n - size)], 1.0
        else:
            left_squares += 2 * left + 1
            right_squares -= 2 * right - 1
            above = float(left_squares) * (n - size) + float(right_squares) * size
            below = float(size * (n - size))
        is_gap = (rank_of(item) != rank_of(line[np.uint64(start + size)])) & (size >= edge)
        tries += is_gap
        if is_gap & (above > to_beat * below):
            best, best_size = above / below, size
            to_beat = best + margin
    return start + best_size if tries else NO_ROOM, tries, best - before, float(best_size)


@helper
def _scan_weights(
    impurity: int,
    line: Ints,
    start: int,
    end: int,
    sides: Floats,
    weights: Floats,
    least: float,
    margin: float,
) -> tuple[int, int, float, float]:
    """Terms are brought up to date only at a gap, and only for the classes that moved."""
    known, terms = weight_of(impurity, sides, RIGHT), 0.0
    for k in range(sides.shape[1]):
        sides[LEFT_TERMS, k], sides[RIGHT_TERMS, k] = 0.0, class_term(impurity, sides[RIGHT, k])
        terms += sides[RIGHT_TERMS, k]
    before = purity_of_terms(impurity, terms, known)
    best, best_position, best_left, tries = -np.inf, NO_ROOM, 0.0, 0
    left, left_terms, right_terms, scored = 0.0, 0.0, terms, start
    for position in range(start + 1, end):
        item = line[np.uint64(position - 1)]
        weight = weights[case_of(item)]
        sides[LEFT, class_of(item)] += weight
        left += weight
        if rank_of(item) == rank_of(line[np.uint64(position)]) or min(left, known - left) <= least:
            continue
        every_class = position - scored > sides.shape[1]
        for step in range(sides.shape[1] if every_class else position - scored):
            k = step if every_class else class_of(line[scored + step])
            on_left = class_term(impurity, sides[LEFT, k])
            on_right = class_term(impurity, sides[RIGHT, k] - sides[LEFT, k])
            left_terms += on_left - sides[LEFT_TERMS, k]
            right_terms += on_right - sides[RIGHT_TERMS, k]
            sides[LEFT_TERMS, k], sides[RIGHT_TERMS, k] = on_left, on_right
        scored, tries = position, tries + 1
        purity = purity_of_terms(impurity, left_terms, left)
        purity += purity_of_terms(impurity, right_terms, known - left)
        if purity > best + margin:
            best, best_position, best_left = purity, position, left
    return best_position, tries, best - before, best_left


@helper
def _scan_variance(
    line: Ints,
    start: int,
    end: int,
    sides: Floats,
    target: Floats,
    weights: Floats,
    least: float,
    margin: float,
) -> tuple[int, int, float, float]:
    known, total = sides[RIGHT, 0], sides[RIGHT, 1]
    best, best_position, best_left, tries = -np.inf, NO_ROOM, 0.0, 0
    left = left_sum = 0.0
    for position in range(start + 1, end):
        item = line[np.uint64(position - 1)]
        weight = weights[case_of(item)]
        left += weight
        left_sum += weight * target[case_of(item)]
        purity = left_sum**2 / left + (total - left_sum) ** 2 / (known - left)
        is_gap = rank_of(item) != rank_of(line[np.uint64(position)])
        is_gap &= min(left, known - left) > least
        tries += is_gap
        if is_gap & (purity > best + margin):
            best, best_position, best_left = purity, position, left
    return best_position, tries, best - purity_of(VARIANCE, sides, RIGHT), best_left
