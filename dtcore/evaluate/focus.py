"""The class that a user wants to find, such as the buyers among all customers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dtcore.arrays import Floats

RARE = 0.2


@dataclass(frozen=True)
class Focus:
    """`label` None leaves the class to the guess. `top` is a cut-off, as the share to contact.

    `gain` is what finding one of the class brings, and `cost` what each contact costs.
    """

    label: str | None = None
    top: float | None = None
    gain: float | None = None
    cost: float | None = None

    def position(self, classes: Sequence[str], totals: Floats) -> int | None:
        """The chosen class, or of two the rarer in these training totals."""
        if self.label is not None and self.label in classes:
            return classes.index(self.label)
        return 1 - int(np.argmax(totals)) if len(classes) == 2 else None


def is_rare(position: int | None, totals: Floats) -> bool:
    """Whether a tree is better judged by how it ranks the rows than by how often it is right."""
    return position is not None and bool(totals[position] <= RARE * totals.sum())
