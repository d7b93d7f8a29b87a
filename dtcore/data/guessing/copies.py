"""Whether identical rows are copies, or repeat by chance as rows of a few categories do."""

import numpy as np
import pandas as pd

from dtcore.data.roles import Keys, cell_keys, row_keys

_FEWEST_COPIES = 8  # a handful of repeats can be luck
_FEWEST_ORIGINALS = 20  # fewer different rows are a table of categories
_LEAST_SHARE = 0.05  # fewer copies hardly flatter a test score
_TIMES_CHANCE = 5  # a wide margin, since related columns make twins too
_GLANCE = 2_000
_ENOUGH_ROWS = 50_000


def has_copies(frame: pd.DataFrame) -> bool:
    """Whether enough rows to matter repeat another, and far more than chance would have it."""
    frame = _slice_of(frame)
    originals = len(pd.unique(row_keys(frame)))
    are_enough = len(frame) - originals >= max(_FEWEST_COPIES, _LEAST_SHARE * len(frame))
    is_varied = originals >= _FEWEST_ORIGINALS and frame.shape[1] > 2
    return are_enough and is_varied and are_beyond_chance(frame)


def are_beyond_chance(frame: pd.DataFrame, other: pd.DataFrame | None = None) -> bool:
    """Of the pairs of identical rows within a frame, or between two.

    Rows that repeat naturally also have near twins, which differ in a single column. Each column's
    twins, with the odds that two rows agree in it, tell how many identical pairs to expect.
    """
    frames = [frame] if other is None else [frame, other]
    keys = [row_keys(part) for part in frames]
    identical = _equal_pairs(keys)
    pairs = len(frame) * (len(frame) - 1 if other is None else len(other))
    if_independent = float(pairs)
    for place, name in enumerate(frame):
        cells = [cell_keys(part[name], place) for part in frames]
        agreeing = _equal_pairs(cells) / max(pairs, 1)
        if_independent *= agreeing
        if agreeing < 0.9:  # a column that hardly varies has too few twins to go by
            others = [whole - cell for whole, cell in zip(keys, cells, strict=True)]
            twins = _equal_pairs(others) - identical
            if identical <= _TIMES_CHANCE * twins * agreeing / (1 - agreeing):
                return False
    return identical > _TIMES_CHANCE * if_independent


def _slice_of(frame: pd.DataFrame) -> pd.DataFrame:
    """Of a long table, the rows with some values of one column, so that copies stay together."""
    if len(frame) < 2 * _ENOUGH_ROWS:
        return frame
    distinct = frame.iloc[:: len(frame) // _GLANCE].nunique()
    step = np.uint64(max(1, min(len(frame) // _ENOUGH_ROWS, distinct.max() // 3)))
    lots = cell_keys(frame[distinct.idxmax()], 0) % step
    # The lot of middling size is neither empty nor swollen by the blanks.
    kinds, sizes = np.unique(lots, return_counts=True)
    return frame[lots == kinds[np.argsort(sizes)[len(sizes) // 2]]]


def _equal_pairs(keys: list[Keys]) -> float:
    """Ordered pairs within one array, or pairs between two."""
    codes, distinct = pd.factorize(np.concatenate(keys))
    first = np.bincount(codes[: len(keys[0])], minlength=len(distinct)).astype(float)
    second = first - 1 if len(keys) == 1 else np.bincount(codes, minlength=len(distinct)) - first
    return float(first @ second)
