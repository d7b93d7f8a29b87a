"""Ways through one node's sorted items in search of the best cut.

sides[RIGHT] holds the tally of the items. A scan passes over only the cuts that provably cannot
beat the best so far by `margin`. Given a positive `floor`, it looks only for a cut that gains
more, and does not count the cuts.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import ENTROPY, class_term, purity_of_terms, weight_of
from dtcore.kernels.items import case_of, class_of, is_gap
from dtcore.kernels.jit import few_turns, helper, span, unsigned

LEFT, RIGHT, LEFT_TERMS, RIGHT_TERMS = range(4)
NO_ROOM = -1
_PACKED_CLASSES = 8  # as many as have their counts in a block packed in an integer, a byte each
_BITS_PER_NAT = 1 / np.log(2)
_SLACK = 1e-4  # keeps a bound true despite rounding
_LIGHT = 1e-4

Found = tuple[int, int, float, float]
"""The cut's position or NO_ROOM, the cuts allowed, the purity gained and the weight below it."""


class Stretch(NamedTuple):
    """Positions in a line. That of a cut is that of the first item above it."""

    start: int  # the node's items that have a value run from here up to `end`
    end: int
    lowest: int  # the cuts from here to `highest` leave enough on both sides
    highest: int


@helper
def scan_counts(
    impurity: int,
    line: Ints,
    at: Stretch,
    sides: Floats,
    counts: Ints,
    n_log_n: Floats,
    margin: float,
    floor: float,
) -> Found:
    """Every weight is 1, so counts are integers and logarithms are looked up.

    counts[LEFT] follows the classes below the cut, and counts[RIGHT] keeps their totals. A cut's
    purity is `above` / `below`, which spares a division.
    """
    start, n, edge, n_classes = at.start, at.end - at.start, at.lowest - at.start, sides.shape[1]
    for k in range(n_classes):
        few_turns()
        counts[LEFT, k], counts[RIGHT, k] = 0, int(sides[RIGHT, k])
    logs, _, squares = _terms(impurity, counts, n_log_n)
    before = logs - n_log_n[n] if impurity == ENTROPY else squares / n
    block = _block_size(n) if n_classes <= _PACKED_CLASSES else n
    best, to_beat, best_size = 0.0, before + floor if floor > 0 else -np.inf, -1
    for done in range(0, n - edge, block):
        stop = min(done + block, n - edge)
        if done and stop - done == block:
            packed = _count_block(line, start + done, start + stop)
            if _is_hopeless(impurity, counts, packed, done, stop, n, to_beat - before - _SLACK):
                for k in range(n_classes):
                    few_turns()
                    counts[LEFT, k] += _unpack(packed, k)
                continue
        logs, left_squares, right_squares = _terms(impurity, counts, n_log_n)
        for size in range(done + 1, stop + 1):
            k = class_of(line[unsigned(start + size - 1)])
            left = counts[LEFT, k]
            right = counts[RIGHT, k] - left
            counts[LEFT, k] = left + 1
            if impurity == ENTROPY:
                logs += (n_log_n[unsigned(left + 1)] - n_log_n[unsigned(left)]) + (
                    n_log_n[unsigned(right - 1)] - n_log_n[unsigned(right)]
                )
                above, below = logs - n_log_n[unsigned(size)] - n_log_n[unsigned(n - size)], 1.0
            else:
                left_squares += 2 * left + 1
                right_squares -= 2 * right - 1
                above = float(left_squares) * (n - size) + float(right_squares) * size
                below = float(size * (n - size))
            if above > to_beat * below and size >= edge and is_gap(line, start + size):
                best, best_size = above / below, size
                to_beat = best + margin
    if best_size < 0:
        return NO_ROOM, 0, 0.0, 0.0
    tries = 0 if floor > 0 else _count_gaps(line, at)
    return start + best_size, tries, best - before, float(best_size)


@helper
def _count_gaps(line: Ints, at: Stretch) -> int:
    gaps = 0
    for position in range(at.lowest, at.highest + 1):
        gaps += is_gap(line, position)
    return gaps


@helper
def _terms(impurity: int, counts: Ints, n_log_n: Floats) -> tuple[float, int, int]:
    """The sum of n log n over both sides, and each side's sum of squares."""
    logs, left_squares, right_squares = 0.0, 0, 0
    for k in range(counts.shape[1]):
        few_turns()
        left, right = counts[LEFT, k], counts[RIGHT, k] - counts[LEFT, k]
        left_squares, right_squares = left_squares + left * left, right_squares + right * right
        if impurity == ENTROPY:
            logs += n_log_n[unsigned(left)] + n_log_n[unsigned(right)]
    return logs, left_squares, right_squares


@helper
def _block_size(n: int) -> int:
    """Near the square root, which is how far chance moves the counts."""
    return n if n <= 32 else 16 if n < 512 else 32 if n < 2048 else 64 if n < 8192 else 128


@helper
def _count_block(line: Ints, start: int, end: int) -> int:
    packed = 0
    for position in span(start, end):
        packed += 1 << (8 * class_of(line[position]) & 63)
    return packed


@helper
def _unpack(packed: int, k: int) -> int:
    return (packed >> (8 * k & 63)) & 255


@helper
def _is_hopeless(
    impurity: int, counts: Ints, packed: int, done: int, stop: int, n: int, gain: float
) -> bool:
    """Whether no cut after `done` to `stop` items can gain this much.

    With e the surplus of a class on the left over its even share, a cut at size s gains
    sum(e²) × n / (s × (n − s)) in Gini. For entropy, each class's term is divided by its share
    and multiplied by at most (1 + x) / 2 nats, where x ≤ 1 is the part of it that a side lacks.
    """
    reach, smaller_side = 0.0, min(done, n - stop)
    for k in range(counts.shape[1]):
        few_turns()
        total, own = counts[RIGHT, k], _unpack(packed, k)
        surplus = counts[LEFT, k] * n - total * done
        most = float(max(surplus + own * (n - total), (stop - done - own) * total - surplus))
        scale = 1.0
        if impurity == ENTROPY:
            even = float(max(total, 1) * smaller_side)
            scale = (even + min(most, even)) * (_BITS_PER_NAT / 2 * n * smaller_side) / even**2
        reach += most * most * scale
    narrowest = min(done * (n - done), stop * (n - stop))
    return reach < gain * n * narrowest


@helper
def scan_weights(
    impurity: int, line: Ints, at: Stretch, sides: Floats, weights: Floats, margin: float
) -> Found:
    """Terms are brought up to date only where a cut may win, and only for the classes that moved.

    `ceiling` bounds the purity without logarithms: moving weight w of a class to the left adds at
    most w × log(r) ≤ w × (r − 1), where r is the class's share on the left over that on the right.
    """
    known, terms = weight_of(impurity, sides, RIGHT), 0.0
    for k in range(sides.shape[1]):
        few_turns()
        sides[LEFT, k] = sides[LEFT_TERMS, k] = 0.0
        sides[RIGHT_TERMS, k] = class_term(impurity, sides[RIGHT, k])
        terms += sides[RIGHT_TERMS, k]
    before = purity_of_terms(impurity, terms, known)
    best, best_position, best_left, tries = -np.inf, NO_ROOM, 0.0, 0
    left, left_terms, right_terms, scored, ceiling = 0.0, 0.0, terms, at.start, np.inf
    for position in range(at.start + 1, at.highest + 1):
        item = line[unsigned(position - 1)]
        weight, own = weights[case_of(item)], class_of(item)
        moved = sides[LEFT, own] + weight
        sides[LEFT, own] = moved
        left += weight
        ratio = moved * (known - left) / max((sides[RIGHT, own] - moved) * left, 1e-200)
        ceiling += weight * _BITS_PER_NAT * (ratio - 1)
        is_allowed = is_gap(line, position) & (position >= at.lowest)
        tries += is_allowed
        if not is_allowed & (ceiling > best + margin):
            continue
        every_class = position - scored > sides.shape[1]
        for step in range(sides.shape[1] if every_class else position - scored):
            k = step if every_class else class_of(line[scored + step])
            on_left = class_term(impurity, sides[LEFT, k])
            on_right = class_term(impurity, sides[RIGHT, k] - sides[LEFT, k])
            left_terms += on_left - sides[LEFT_TERMS, k]
            right_terms += on_right - sides[RIGHT_TERMS, k]
            sides[LEFT_TERMS, k], sides[RIGHT_TERMS, k] = on_left, on_right
        if known - left < _LIGHT * known:  # the rounding in the running sum would swamp it
            right_terms = 0.0
            for k in range(sides.shape[1]):
                few_turns()
                right_terms += sides[RIGHT_TERMS, k]
        purity = purity_of_terms(impurity, left_terms, left)
        purity += purity_of_terms(impurity, right_terms, known - left)
        scored, ceiling = position, purity + _SLACK if impurity == ENTROPY else np.inf
        if purity > best + margin:
            best, best_position, best_left = purity, position, left
    return best_position, tries, best - before, best_left


@helper
def scan_variance(
    line: Ints,
    at: Stretch,
    sides: Floats,
    target: Floats,
    reciprocal: Floats,
    margin: float,
    floor: float,
) -> Found:
    """Every weight is 1. `surplus` is how far the targets below the cut exceed the mean, in sum."""
    start, n, edge = at.start, at.end - at.start, at.lowest - at.start
    mean = sides[RIGHT, 1] / sides[RIGHT, 0]
    best, to_beat, best_size, surplus = 0.0, floor if floor > 0 else -np.inf, -1, 0.0
    for size in range(1, n - edge + 1):
        surplus += target[case_of(line[unsigned(start + size - 1)])] - mean
        gain = surplus**2 * (reciprocal[unsigned(size)] + reciprocal[unsigned(n - size)])
        if gain > to_beat and size >= edge and is_gap(line, start + size):
            best, to_beat, best_size = gain, gain + margin, size
    if best_size < 0:
        return NO_ROOM, 0, 0.0, 0.0
    tries = 0 if floor > 0 else _count_gaps(line, at)
    return start + best_size, tries, best, float(best_size)


@helper
def scan_weighted_variance(
    line: Ints, at: Stretch, sides: Floats, target: Floats, weights: Floats, margin: float
) -> Found:
    known, mean = sides[RIGHT, 0], sides[RIGHT, 1] / sides[RIGHT, 0]
    best, best_position, best_left, left, surplus = -np.inf, NO_ROOM, 0.0, 0.0, 0.0
    for position in range(at.start + 1, at.highest + 1):
        case = case_of(line[unsigned(position - 1)])
        left, surplus = left + weights[case], surplus + weights[case] * (target[case] - mean)
        gain = surplus**2 * (1 / left + 1 / (known - left))
        if gain > best + margin and position >= at.lowest and is_gap(line, position):
            best, best_position, best_left = gain, position, left
    return best_position, _count_gaps(line, at), best, best_left


@helper
def screen_variance(
    items: Ints, start: int, end: int, excess: Floats, reciprocal: Floats, most: Floats
) -> None:
    """The most that `scan_variance` could find in each column, if every cut were allowed.

    `excess` is each case's target less the mean. Four columns abreast keep the processor busy.
    """
    n, last = end - start, len(items) - 1
    for column in range(0, len(items), 4):
        first, second = unsigned(column), unsigned(min(column + 1, last))
        third, fourth = unsigned(min(column + 2, last)), unsigned(min(column + 3, last))
        a = b = c = d = most_a = most_b = most_c = most_d = 0.0
        for size in range(1, n):
            position = unsigned(start + size - 1)
            scale = reciprocal[unsigned(size)] + reciprocal[unsigned(n - size)]
            a, most_a = _step(a + excess[case_of(items[first, position])], scale, most_a)
            b, most_b = _step(b + excess[case_of(items[second, position])], scale, most_b)
            c, most_c = _step(c + excess[case_of(items[third, position])], scale, most_c)
            d, most_d = _step(d + excess[case_of(items[fourth, position])], scale, most_d)
        most[first], most[second], most[third], most[fourth] = most_a, most_b, most_c, most_d


@helper
def _step(surplus: float, scale: float, most: float) -> tuple[float, float]:
    gain = surplus**2 * scale
    return surplus, gain if gain > most else most
