"""What the Data page and `dtcore describe` say of a reading."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.data import old_notices as notices
from dtcore.data.encoding import level_text
from dtcore.data.options import DELIMITERS, NO_HEADER
from dtcore.data.read import ColumnInfo, Reading
from dtcore.data.target import check_target, is_continuous

_FILE_TYPES = {
    "text": "Delimited text",
    "excel": "Workbook",
    "arff": "ARFF",
    "parquet": "Parquet",
    "spss": "SPSS",
    "stata": "Stata",
    "sas": "SAS",
}


@dataclass(frozen=True, eq=False)
class Summary:
    """Everything is over `frame`, the rows that have a target. `columns` omits the target."""

    target: str
    frame: pd.DataFrame
    classes: dict[str, int] | None
    columns: tuple[ColumnInfo, ...]
    notes: tuple[str, ...]


def summarise(
    reading: Reading, target: str, regression: bool | None = None, count: str | None = None
) -> Summary:
    """With `count`, the classes are in cases and not in rows."""
    check_target(reading, target)
    frame, notes = reading.frame, reading.notes
    columns = [column for column in reading.columns if column.name != target]
    if lacking := int(frame[target].isna().sum()):
        frame = frame[frame[target].notna()]
        notes = (*notes, f"Left out {formatting.counted(lacking, 'row')} with no {target}.")
        columns = [_recount(column, frame[column.name]) for column in columns]
    classes = None
    if not (is_continuous(frame[target]) if regression is None else regression):
        by_class = frame.groupby(frame[target])
        counts = by_class[count].sum() if count else by_class.size()
        classes = {level_text(label): int(n) for label, n in counts.items() if n}
    return Summary(target, frame, classes, tuple(columns), notes)


def _recount(column: ColumnInfo, series: pd.Series) -> ColumnInfo:
    return replace(column, missing=int(series.isna().sum()), distinct=series.nunique())


def data_notices(summary: Summary) -> list[str]:
    """The notices that need no test rows."""
    features = summary.frame[[column.name for column in summary.columns if column.used]]
    target = summary.frame[summary.target]
    about_columns = notices.giveaway_columns(features, target)
    return about_columns + notices.numbers_as_categories(features) + notices.rare_classes(target)


def mean(series: pd.Series) -> float | None:
    """The mean of a numeric column's finite values, if it has any."""
    if series.dtype != np.float64:
        return None
    values = series.to_numpy()
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    return float(values.mean() if np.abs(values).max() < 1e290 else (values / len(values)).sum())


def values_text(series: pd.Series) -> str:
    """A column in a few words: its range, or its commonest values."""
    if not series.count():
        return ""
    if isinstance(series.dtype, pd.CategoricalDtype):
        if series.cat.ordered:
            levels = series.cat.categories
            return " < ".join(levels if len(levels) <= 6 else [*levels[:4], "…", levels[-1]])
        counts = series.value_counts()
        if counts.iloc[0] == 1 and len(counts) > 3:
            return f"all different, such as {_short(counts.index[0])}"
        common = [f"{_short(level)} ({n:,})" for level, n in counts.head(3).items() if n]
        return ", ".join(common) + (", …" if (counts > 0).sum() > 3 else "")
    low, high = series.min(), series.max()
    if series.dtype.kind == "M":
        return f"{low.date()} to {high.date()}"
    average = mean(series)
    text = f"{low:.10g} to {high:.10g}"
    return text if average is None else f"{text}, mean {formatting.rounded(average)}"


def _short(text: str, length: int = 24) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def how_read(reading: Reading) -> str:
    """The choices in force, in a line."""
    guesses = reading.guesses
    parts = [_FILE_TYPES[reading.file_type]]
    if guesses.sheet is not None:
        parts.append(f"sheet {guesses.sheet}")
    if guesses.encoding:
        parts.append(guesses.encoding.upper().replace("WINDOWS", "Windows").removesuffix("-SIG"))
    if guesses.delimiter is not None:
        names = {mark: name for name, mark in DELIMITERS.items()}
        mark = names.get(guesses.delimiter, f"“{guesses.delimiter}”")
        parts[0] = (
            f"{mark.capitalize()}-separated text" if guesses.delimiter else "One column of text"
        )
    if guesses.header_row == NO_HEADER:
        parts.append("no header")
    elif guesses.header_row:
        parts.append(f"header on {reading.line_word} {guesses.header_row}")
    if guesses.decimal:
        parts.append("decimal point" if guesses.decimal == "." else "decimal comma")
    if guesses.day_first is not None:
        parts.append("day first" if guesses.day_first else "month first")
    return ", ".join(parts)
