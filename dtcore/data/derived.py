"""The columns that people mean by one: a date's weekday, month and hour, or each ticked answer.

They are in a model's schema and in no table of the user's, so whatever scores a row derives them.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import Part
from dtcore.data.reading import ticks
from dtcore.data.reading.scales import MONTHS, WEEKDAYS
from dtcore.data.schema import Column, Kind
from dtcore.data.spellings import answer_key

DAY = 86_400
EPOCH_WEEKDAY = WEEKDAYS.index("Thursday")
PARTS: dict[Part, tuple[Kind, tuple[str, ...]]] = {
    "weekday": (Kind.ORDINAL, WEEKDAYS),
    "month": (Kind.ORDINAL, MONTHS),
    "hour": (Kind.NUMERIC, ()),
    "answer": (Kind.NOMINAL, ("no", "yes")),
}


def part_name(name: str, form: ColumnFormat, part: Part, answer: str = "") -> str:
    if part == "answer":
        return f"{name} includes {answer}"
    return f"{name} ({part}{' in UTC' if form.zoned else ''})"


def date_parts(date: Column, seconds: Floats) -> list[Column]:
    """Those that vary in these rows. Dates that only name a month have no weekday."""
    parts = [
        Column(part_name(date.name, date.format, part), *PARTS[part], date.format, part)
        for part in PARTS
        if part != "answer"
    ]
    seconds = pd.unique(seconds[~np.isnan(seconds)])
    if not len(seconds):
        return []
    days = pd.unique(seconds // DAY).astype("datetime64[D]")
    if any((day == day.astype("datetime64[M]")).all() for day in (days, days + 1)):
        del parts[0]
    return [part for part in parts if np.ptp(date_part(part, seconds))]


def date_part(column: Column, seconds: Floats) -> Floats:
    known = ~np.isnan(seconds)
    hours = np.floor(np.where(known, seconds, 0) / 3_600).astype(np.int64)
    if column.part == "hour":
        found = hours % 24
    elif column.part == "weekday":
        found = (hours // 24 + EPOCH_WEEKDAY) % 7
    else:
        found = (hours // 24).view("datetime64[D]").astype("datetime64[M]").view(np.int64) % 12
    return np.where(known, found, np.nan)


def answers(column: Column, cells: pd.Series) -> list[Column]:
    """One for each of the commonest answers that some of these rows tick, and others do not."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    counts = cells.value_counts()
    for text, count in counts[counts > 0].items():
        for key, answer in ticks.split(str(text), column.format.separators).items():
            spellings[key][answer] += count
    rows = {key: own.total() for key, own in spellings.items() if 1 < own.total() < counts.sum()}
    commonest = sorted(rows, key=lambda key: (-rows[key], key))[: ticks.MOST_ANSWERS]
    labels = (
        max(sorted(spellings[key]), key=spellings[key].__getitem__) for key in sorted(commonest)
    )
    return [
        Column(
            part_name(column.name, column.format, "answer", a),
            *PARTS["answer"],
            column.format,
            "answer",
            a,
        )
        for a in labels
    ]


def are_ticked(columns: Sequence[Column], texts: Sequence[str]) -> Floats:
    """Answers × texts: 1 where the text lists the answer, and otherwise 0."""
    place = {answer_key(column.answer): j for j, column in enumerate(columns)}
    ticked = np.zeros((len(columns), len(texts)))
    for i, text in enumerate(texts):
        for key in ticks.split(text, columns[0].format.separators).keys() & place.keys():
            ticked[place[key], i] = 1
    return ticked
