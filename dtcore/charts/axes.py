"""A numeric column along an axis, be it of numbers, dates or times."""

from typing import Any

import numpy as np

from dtcore.arrays import Floats
from dtcore.charts import style
from dtcore.data.derived import DAY
from dtcore.data.schema import Column

_LONGEST_TITLE = 34


class Axis:
    """Plotly has no axis for times. They are drawn as one day's moments or, if longer, as hours."""

    def __init__(self, column: Column, values: Floats) -> None:
        self.column, self.values = column, values
        self.is_clock = column.is_time and not ((values < 0) | (values >= DAY)).any()

    def at(self, values: Floats) -> np.ndarray:
        if self.column.is_date or self.is_clock:
            return (values * 1e3).astype("datetime64[ms]")
        return values / 3_600 if self.column.is_time else values

    def labels(self, name: str = "") -> dict[str, Any]:
        title = style.label(name or self.column.name, _LONGEST_TITLE)
        if self.is_clock:
            span = np.nanmax(self.values) - np.nanmin(self.values)
            clock = "%H:%M" if span > 600 else "%H:%M:%S"
            return {"title": {"text": title}, "tickformat": clock, "hoverformat": "%H:%M:%S"}
        return {"title": {"text": title + " (hours)" * self.column.is_time}}
