"""Signs that scores will mislead: tiny classes, and test rows unlike the training rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore import formatting
from dtcore.data.encoding import describe_column, encode_column, level_text
from dtcore.data.guessing.task import is_continuous
from dtcore.data.reading import numbers
from dtcore.data.roles import Rows

FEW_ROWS = 5  # too few to learn a class from, or to compare shares
_MANY_NUMBERS = 20  # fewer numbers beside a word may well be codes


def word_among_numbers(column: pd.Series) -> str | None:
    """The recurring word that has made a column of many numbers categorical, if one has."""
    if not isinstance(column.dtype, pd.CategoricalDtype) or column.cat.ordered:
        return None
    levels = column.cat.categories
    if len(levels) <= _MANY_NUMBERS:
        return None
    for looked_at in (levels[:: len(levels) // 1_000 + 1], levels):  # names fail at a glance
        words = looked_at[~numbers.written_as_numbers(pa.array(looked_at.astype(str)))]
        if len(words) > len(looked_at) / 10:
            return None
    return words[0] if len(words) else None


def rare_classes(train: Rows, target: str) -> dict[str, int]:
    """The classes with too few rows to learn, smallest first."""
    labels, classes = pd.factorize(train[target], sort=True)
    counts = np.bincount(labels, train.counts)
    # In a textbook's dozen rows every class is small, and that is no news.
    rare = np.flatnonzero((counts < FEW_ROWS) & (counts * 4 <= counts.max()))
    return {level_text(classes[k]): int(counts[k]) for k in sorted(rare, key=counts.take)}


def shifts(train: Rows, test: Rows, names: Sequence[str]) -> dict[str, str]:
    """In words, how each column's test rows differ, where it is by far more than chance."""
    train, test = train.sample(), test.sample()
    found = {name: _shift(train[name], test[name], len(names)) for name in names}
    return {name: text for name, text in found.items() if text}


def _shift(train: pd.Series, test: pd.Series, comparisons: int) -> str:
    """The share that moved most, if it moved by 20 points and by too much to be luck."""
    train, test = train.dropna(), test.dropna()
    if min(len(train), len(test)) < FEW_ROWS:
        return ""
    if is_continuous(train) and train.dtype.kind == test.dtype.kind:
        middle = train.sort_values().iloc[(len(train) - 1) // 2]
        column = describe_column(train)
        shown = column.text(float(encode_column(pd.Series([middle]), column)[0]))
        if train.dtype.kind == "f":
            shown = formatting.rounded(middle)
        label, before, after = f"above {shown}", (train > middle).mean(), (test > middle).mean()
    else:
        shares = [part.value_counts(normalize=True).rename(level_text) for part in (train, test)]
        table = pd.concat(
            [share.groupby(share.index.astype(str)).sum() for share in shares], axis=1
        )
        table = table.fillna(0.0)
        gain = table.iloc[:, 1] - table.iloc[:, 0]
        label = (gain.abs() + 1e-9 * gain).idxmax()
        before, after = table.loc[label]
    pooled = (before * len(train) + after * len(test)) / (len(train) + len(test))
    error = np.sqrt(pooled * (1 - pooled) * (1 / len(train) + 1 / len(test)))
    if abs(after - before) < max(0.2, error * np.sqrt(2 * np.log(50 * comparisons))):
        return ""
    return f"{after:.0%} are {label}, against {before:.0%} in training"
