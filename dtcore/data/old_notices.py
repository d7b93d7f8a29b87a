"""Warnings about data that would make a tree look better or worse than it is."""

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore import formatting
from dtcore.arrays import Ints
from dtcore.data.encoding import level_text
from dtcore.data.reading import numbers
from dtcore.data.target import is_continuous
from dtcore.formatting import listed, quoted

FEW_ROWS = 5
_MOST_ROWS = 20_000
_MANY_NUMBERS = 20
_FEWEST_ROWS = 20
_BINS = 64


def for_split(train: pd.DataFrame, test: pd.DataFrame | None, target: str) -> list[str]:
    """Every kind of notice. `train` has the used columns and the target."""
    return [
        *giveaway_columns(train.drop(columns=target), train[target]),
        *numbers_as_categories(train.drop(columns=target)),
        *([] if test is None else different_mix(train, test, target)),
        *rare_classes(train[target]),
    ]


def giveaway_columns(features: pd.DataFrame, target: pd.Series) -> list[str]:
    """A sentence on each column that alone all but decides the target. Pass training rows."""
    rows = np.flatnonzero(target.notna())
    if len(rows) < _FEWEST_ROWS:
        return []
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(rows, _MOST_ROWS, replace=False)
    test = _tracks if is_continuous(target) else _decides
    outcome = target.iloc[rows]
    names = [str(name) for name in features if test(features[name].iloc[rows], outcome)]
    if not names:
        return []
    verb, it = ("all but gives", "it") if len(names) == 1 else ("each all but give", "one")
    return [
        f"{listed(names, 5)} {verb} away {target.name}. If {it} is known only after "
        "the outcome, leave it out, or the tree will look better than it is."
    ]


def numbers_as_categories(features: pd.DataFrame) -> list[str]:
    """A sentence on each column of many numbers that a recurring word has made categorical."""
    notices = []
    for name, column in features.select_dtypes("category").items():
        levels = column.cat.categories
        if len(levels) > _MANY_NUMBERS and not column.cat.ordered:
            words = levels[~numbers.written_as_numbers(pa.array(levels.astype(str).tolist()))]
            if 0 < len(words) <= len(levels) / 10:
                notices.append(
                    f"{name} is read as {len(levels):,} categories, because {quoted(words[0])} is "
                    "among its numbers. Set its kind to numeric to take such cells as missing."
                )
    return notices


def _decides(column: pd.Series, target: pd.Series) -> bool:
    """Whether the column removes over 96% of the errors of always guessing the commonest class."""
    labels, classes = pd.factorize(target)
    baseline = len(labels) - np.bincount(labels).max()
    if baseline < FEW_ROWS:
        return False
    groups = _groups(column, labels)
    pairs, counts = np.unique(groups * len(classes) + labels, return_counts=True)
    right = np.zeros(groups.max() + 1, np.int64)
    np.maximum.at(right, pairs // len(classes), counts)
    lone = (np.bincount(groups) == 1).sum()  # a value seen once is memorised, not predicted
    return bool(len(labels) - right.sum() + lone < 0.04 * baseline)


def _groups(column: pd.Series, labels: Ints) -> Ints:
    """Rows by level or, for numbers, by runs of values with one commonest class."""
    codes, values = pd.factorize(column, sort=True)
    if isinstance(column.dtype, pd.CategoricalDtype) or len(values) <= FEW_ROWS:
        return codes + 1
    label_of = np.zeros(len(values), np.int64)
    label_of[codes[codes >= 0]] = labels[codes >= 0]
    runs = np.cumsum(np.diff(label_of, prepend=-1) != 0)
    if runs[-1] > min(_BINS, max(labels.max() + 1, len(labels) // 20)):
        runs = np.arange(len(values)) * min(_BINS, len(labels) // 10) // len(values) + 1
    return np.append(runs, 0)[codes]


def _tracks(column: pd.Series, target: pd.Series) -> bool:
    """Whether a numeric column ranks the rows as a continuous target does."""
    both = column.notna()
    if column.dtype != np.float64 or both.mean() < 0.9:
        return False
    one, other = column[both].rank(), target[both].rank()
    return bool(one.std() > 0 and other.std() > 0 and abs(one.corr(other)) >= 0.995)


def rare_classes(target: pd.Series) -> list[str]:
    """A sentence naming the classes with too few rows to learn. Pass training rows."""
    if is_continuous(target):
        return []
    counts = target.value_counts().sort_values(kind="stable")
    # In a textbook's dozen rows every class is small, and that is no news.
    rare = counts[(counts > 0) & (counts < FEW_ROWS) & (counts * 4 <= counts.max())]
    if rare.empty:
        return []
    names = [f"{level_text(name)} ({formatting.counted(n, 'row')})" for name, n in rare.items()]
    subject = "class has" if len(names) == 1 else "classes have"
    return [
        f"{len(names):,} {subject} very few rows to learn from: {listed(names, 5)}. "
        "Their scores mean little."
    ]


def different_mix(train: pd.DataFrame, test: pd.DataFrame, target: str) -> list[str]:
    """Sentences on a target, and on columns, whose test rows differ by far more than chance."""
    names = [name for name in train if name in test.columns]
    shifts = {name: _shift(train[name], test[name], len(names)) for name in names}
    notices = []
    if shifts.get(target):
        notices.append(
            f"The test rows have another mix of {target} than the training rows: {shifts[target]}. "
            "Test scores will mislead unless you expect that mix. A random split avoids it."
        )
    if others := [f"{name} ({text})" for name, text in shifts.items() if text and name != target]:
        notices.append(f"The test rows differ from the training rows in {listed(others, 2)}.")
    return notices


def _shift(train: pd.Series, test: pd.Series, comparisons: int) -> str:
    """The share that moved most, if it moved by 20 points and by too much to be luck."""
    train, test = (part.iloc[:: len(part) // _MOST_ROWS + 1].dropna() for part in (train, test))
    if min(len(train), len(test)) < FEW_ROWS:
        return ""
    if is_continuous(train) and train.dtype.kind == test.dtype.kind:
        middle = train.sort_values().iloc[(len(train) - 1) // 2]
        shown = f"{middle:%Y-%m-%d}" if train.dtype.kind == "M" else formatting.rounded(middle)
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
