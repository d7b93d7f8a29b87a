"""A sample of a table that is too large to read, and how it was drawn."""

from dataclasses import dataclass
from typing import Any

from dtcore.arrays import Bools, Floats

USUAL_SAMPLE = 1_000_000
NOT_COUNTED = "The test figures come from a sample of the test rows."
LEARNED_PART = 0.7
"""Of the rows that are drawn. The others stand in wherever test rows are needed one by one."""


@dataclass(frozen=True)
class SamplingPlan:
    """Each of the table's `n_rows` is drawn with this `chance`, so that about `size` are learned.

    Rows that agree in the columns `together` fall on one side, and are drawn from `group_chance`
    of their groups. `rare` gives the higher chance of each stored value of a rare class.
    """

    n_rows: int
    size: int
    chance: float
    seed: int = 0
    together: tuple[str, ...] = ()
    group_chance: float = 1.0
    target: str | None = None
    rare: tuple[tuple[Any, float], ...] = ()


@dataclass(frozen=True, eq=False)
class Sampled:
    """By row: whether it `learns`, and its chance where those differ.

    The `checksum` tells later whether the same rows are still in their places, and is None for a
    query or a view. `group` is a column that repeats in the whole table, though hardly in a sample.
    """

    plan: SamplingPlan
    learns: Bools
    chances: Floats | None
    checksum: int | None
    group: str | None = None
