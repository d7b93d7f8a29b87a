"""The values to which one column of a case could move, and how far each is."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.derived import DAY, date_part
from dtcore.data.encoding import UNSEEN
from dtcore.data.schema import Column, Kind
from dtcore.model.models import Model

_HOUR, _MINUTE = 3_600, 60


def new_values(
    model: Model, feature: int, now: float, known: Floats | None, parts: Sequence[Column]
) -> Floats:
    """Rising. `known` are the training values, and `parts` those of a date that the model asks."""
    column = model.schema.features[feature]
    if not column.is_numeric:
        new = np.arange(float(len(column.levels)))
    else:
        cuts = model.cuts(feature)
        new = _numbers(column, cuts, now, known)
        if parts:
            new = _dates(parts, cuts, now, new)
    return new[new != now]


def _dates(parts: Sequence[Column], cuts: Floats, now: float, across_cuts: Floats) -> Floats:
    """The nearest date with each weekday, month and hour: within a year, or a week of a cut."""
    start = across_cuts[0] if np.isnan(now) else now
    hours = np.arange(-23, 24) if any(part.part == "hour" for part in parts) else np.zeros(1)
    near = start + np.add.outer(np.arange(-366, 367) * DAY, hours * _HOUR).ravel()
    dates = np.append(near, np.add.outer(across_cuts, np.arange(-6, 7) * DAY))
    dates = dates[np.argsort(np.abs(dates - start), kind="stable")]
    kinds = [np.searchsorted(cuts, dates), *(date_part(part, dates) for part in parts)]
    return np.sort(dates[np.unique(kinds, axis=1, return_index=True)[1]])


def _numbers(column: Column, cuts: Floats, now: float, known: Floats | None) -> Floats:
    """The value nearest to `now` in each other range that the cuts make."""
    below, above = cuts[:1] if np.isnan(now) else cuts[cuts < now], cuts[~(cuts < now)]
    if unit := _unit(column, cuts, now, known):
        found = np.concatenate([below // unit, above // unit + 1]) * unit
    else:
        nearest = [_beside(column, cut, now)[1] for cut in above.tolist()]
        below = np.array([_beside(column, cut, now)[0] for cut in below.tolist()])
        found = np.append(below, np.minimum(nearest, np.append(above, np.inf)[1:]))
    return np.unique(found) if len(cuts) else np.zeros(int(np.isnan(now)))


def _unit(column: Column, cuts: Floats, now: float, known: Floats | None) -> int | None:
    """What the column's values are whole numbers of, if anything.

    Without training rows, the cuts tell: those between whole numbers are whole or end in a half.
    """
    shown = np.array([column.shown.get(cut, cut) for cut in cuts.tolist()])
    values = np.append(2 * shown if known is None else known, now)
    values = values[np.isfinite(values)]
    if np.abs(cuts).max(initial=0) >= 2**52:  # adding 1 would change nothing
        return None
    units = (DAY, _MINUTE, 1) if column.is_date or column.is_time else (1,)
    return next((unit for unit in units if not (values % unit).any()), None)


def _beside(column: Column, cut: float, now: float) -> tuple[float, float]:
    """The nearest value on each side, with no more decimals than the cut shows or `now` has.

    An imported tree's cut is shown in a short form, and these lie beyond that too.
    """
    shown = column.shown.get(cut, cut)
    written = [Decimal(repr(value)).normalize() for value in (shown, now) if np.isfinite(value)]
    step = Decimal(1).scaleb(min(0, *(int(value.as_tuple().exponent) for value in written)))
    low, high = (
        (Decimal(repr(end)) / step).to_integral_value(ROUND_FLOOR) * step
        for end in sorted((cut, shown))
    )
    return float(low), max(float(high + step), float(np.nextafter(cut, np.inf)))


def distances(column: Column, now: float, new: Floats, known: Floats | None) -> Floats:
    """From 0 to 1. Another category, or a value where there was none, counts as 1."""
    if not np.isfinite(now) or column.kind is Kind.NOMINAL:
        return np.ones(len(new))
    if column.kind is Kind.ORDINAL:
        return np.ones(len(new)) if now == UNSEEN else np.abs(new - now) / len(column.levels)
    gaps = np.abs(new / 2 - now / 2)
    relative = gaps / (gaps + (abs(now) / 2 or 1))
    if known is None:
        return relative
    ordered = np.sort(known[~np.isnan(known)])
    passed = np.abs(np.searchsorted(ordered, new) - np.searchsorted(ordered, now))
    if column.is_date and len(ordered) and (span := np.ptp(ordered)):
        # A weekday or a month can lead beyond the last date, where there are no rows to pass.
        beyond = np.abs(new - np.clip(new, min(ordered[0], now), max(ordered[-1], now)))
        passed = np.minimum(passed + len(ordered) * beyond / span, len(ordered))
    return (passed + relative) / (len(ordered) + 1)
