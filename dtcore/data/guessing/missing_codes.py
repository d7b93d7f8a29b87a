"""Values such as 999 that probably stand for a missing one. They are suggested, never assumed."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.reading.values import as_floats

_HIGH = r"9|9+[6-9](?:\.9+)?|8{2,}|7{2,}"
_LOW = r"-(?:[1-9]|9+[6-9](?:\.9+)?|8{2,}|7{2,}|6{2,})"
_DATES = r"9999-.*|2999-12-31|2099-12-31|0001-01-01|1753-01-01|1899-12-3[01]|1900-01-01|1970-01-01"
_MOST_CODES = 4
_YEAR = 365 * 86_400


@dataclass(frozen=True)
class Suggestion:
    """`codes` are as `ColumnOptions.missing` takes them, and `rows` hold one of them."""

    column: str
    codes: tuple[str, ...]
    rows: int

    @property
    def sentence(self) -> str:
        codes, rows = " or ".join(self.codes), formatting.plural(self.rows, "row")
        return (
            f"{self.column} is {codes} in {rows}, unlike its other values. "
            "That may be a code for a missing value."
        )


def suggested_codes(frame: pd.DataFrame) -> tuple[Suggestion, ...]:
    found = (_suggestion(series) for _, series in frame.items() if series.dtype.kind in "fM")
    return tuple(filter(None, found))


def _suggestion(series: pd.Series) -> Suggestion | None:
    is_date, rest = series.dtype.kind == "M", as_floats(series.to_numpy())

    def text(value: float) -> str:
        return (
            str(np.datetime64(int(value), "s")).removesuffix("T00:00:00")
            if is_date
            else formatting.exact(value)
        )

    sides: list[dict[float, int]] = []
    for end, pattern in (np.fmin, _LOW), (np.fmax, _HIGH):
        sides.append({})
        while len(rest) and len(sides[-1]) < _MOST_CODES and np.isfinite(code := end.reduce(rest)):
            if not re.fullmatch(_DATES if is_date else pattern, text(code)):
                break
            kept = rest[rest != code]
            sides[-1][float(code)], rest = len(rest) - len(kept), kept
    if not any(sides) or len(distinct := pd.unique(rest[~np.isnan(rest)])) < 2:
        return None
    codes = {
        c: n
        for side in sides
        if side and _stand_apart(side, distinct, is_date)
        for c, n in side.items()
    }
    if not codes:
        return None
    return Suggestion(str(series.name), tuple(map(text, sorted(codes))), sum(codes.values()))


def _stand_apart(codes: dict[float, int], others: Floats, is_date: bool) -> bool:
    """Far beyond the other values, or the only negative ones among amounts."""
    low, high, rows = others.min(), others.max(), sum(codes.values())
    nearest = [*codes][-1]
    gap = max(low - nearest, nearest - high)
    if is_date:
        return bool(gap > max((high - low) / 2, 10 * _YEAR))
    if nearest == 9:  # beside answers from 1 to 5
        return bool(rows > 2 and low >= 0 and high <= 5 and len(others) == high - low + 1 > 2)
    if nearest > 0:
        return bool(gap > max((high - low) * (0.5 if rows > 2 else 5), nearest / 10))
    if nearest < -9:
        return bool(low >= 0 or gap > high - low)
    # -1, 0 and 1 are a scale of their own, and so are -2 to 5.
    runs_on = low == 0 and nearest > -7 and (len(codes) > 1 or len(others) < 20)
    return bool(low >= 0 and rows > 2 and len(others) > 2 and not runs_on)
