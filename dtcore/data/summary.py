"""What the Data page and `dtcore describe` say of a reading."""

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.data.options import DELIMITERS, NO_HEADER
from dtcore.data.read import Reading
from dtcore.data.reading import times

_FILE_TYPES = {
    "text": "Delimited text",
    "excel": "Workbook",
    "arff": "ARFF",
    "parquet": "Parquet",
    "spss": "SPSS",
    "stata": "Stata",
    "sas": "SAS",
    "files": "Parquet",
    "sqlite": "SQLite",
    "duckdb": "DuckDB",
    "postgres": "PostgreSQL",
    "spark": "Spark",
}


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
    if series.dtype.kind == "m":
        return " to ".join(times.text(end.total_seconds()) for end in (low, high))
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
