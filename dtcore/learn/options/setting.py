"""One option of an algorithm: its label, its limits and its check."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from dtcore.errors import UserError


@dataclass(frozen=True)
class Setting:
    """`unset` says what None means, where it is allowed.

    `brief` words a changed value in a model's name, or is empty if the title says it already.
    """

    label: str
    help: str
    type: type
    low: float | None = None
    high: float | None = None
    choices: Mapping[str, str] | None = None
    unset: str | None = None
    brief: str | None = None

    def check(self, name: str, value: Any) -> None:
        if value is None and self.unset:
            return
        if self.choices is not None:
            valid, wanted = value in list(self.choices), f"one of {', '.join(self.choices)}"
        elif self.type is bool:
            valid, wanted = isinstance(value, bool | np.bool_), "true or false"
        else:
            valid = isinstance(value, Integral if self.type is int else Real)
            valid = valid and self.low <= value <= (self.high or np.inf)
            limits = f"from {self.low} to {self.high}" if self.high else f"of {self.low} or more"
            wanted = f"a {'whole ' if self.type is int else ''}number {limits}"
        if not valid:
            raise UserError(f"{name} must be {wanted}, not {value!r}.")


def setting_field(default: Any, *description: Any, **limits: Any) -> Any:
    """A dataclass field that carries its Setting."""
    return field(default=default, metadata={"setting": Setting(*description, **limits)})
