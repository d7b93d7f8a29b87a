"""Rows that sum up other rows: totals, subtotals and averages, with a label or without one.

A label alone seldom decides, as Total is also a firm and Average a grade. The row must add up, or
lack the words that the other rows have.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.reading import numbers
from dtcore.data.reading.cells import SPACES, as_mask, matches
from dtcore.data.reading.grid import Grid

_SUM = (
    "(?:sub-? ?|sous-|zwischen|gesamt)?(?:totals?|totaux|totale|totaal|totalt|sum|summe|somme|suma"
    "|ergebnis)|gesamt|insgesamt|razem|итого?|всего|[合小总総][计計]"
)
_MEAN = "average|avg|mean|mittelwert|moyenne|promedio"
_OTHER = r"median|count|min(?:imum)?|max(?:imum)?|st(?:an)?d?(?:ard)?\.? ?dev(?:iation)?|anzahl"
_LABEL = (
    f"(?i)^(?:(?P<before>.*) )?(?:(?P<sum>{_SUM})|(?P<mean>{_MEAN})|(?P<other>{_OTHER})"
    r"|(?P<all>all|overall))(?: ?[:-]?| ?[:-]? (?P<after>.*))$"
)
_OF_ALL = ("grand", "overall", "général", "general", "generale", "geral")
_FIRST_COLUMNS = 50
_MOST_AMOUNTS = 8
_END_ROWS = 2_000
_MOST_IN_VAIN = 200
_MOST_STARTS = 200
_FOOTER_ROWS = 8
_NOTHING = ("", "-", "0")


class _Fit(NamedTuple):
    """How many of a row's amounts are the sums of a block of rows, or its means, or neither."""

    sums: int
    misses: int
    means: int
    largest: float


@dataclass(frozen=True, eq=False)
class _Table:
    """The first columns, and which of them hold words and are seldom empty."""

    columns: list[pa.ChunkedArray]
    words: list[int]
    full: list[int]
    after_blank: Bools

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py().strip(SPACES) for column in self.columns]


def find_totals(grid: Grid, rows: Bools, keep: Bools) -> Bools:
    """Which of `rows` sum up others. Those in `keep` are known to be data."""
    found = np.zeros(len(rows), bool)
    n = int(rows.sum())
    if n < 3:
        return found
    columns = [c if n == len(rows) else c.filter(rows) for c in grid.columns[:_FIRST_COLUMNS]]
    labels = _labels(columns)
    table = _survey(columns, labels, np.diff(grid.lines[rows], prepend=grid.lines[rows][0]) > 1)
    candidates = np.flatnonzero(((labels >= 0) | _unlabelled(table)) & ~keep[rows])
    if len(candidates):
        amounts = _amounts(table, candidates, "," if grid.guesses.delimiter == ";" else ".")
        totals = _judge(table, labels, amounts, candidates, from_below=False)
        rest = np.setdiff1d(candidates[labels[candidates] >= 0], totals)
        if len(rest) and rest[0] == 0:  # statistical offices put a total above its parts
            amounts[totals] = np.nan
            totals += _judge(table, labels, amounts, rest, from_below=True)
        found[np.flatnonzero(rows)[totals]] = True
    return found


def _labels(columns: list[pa.ChunkedArray]) -> Ints:
    """For each row, the first column in which it has a word such as Total, or -1.

    A long column is searched only if its ends have one, where a table with totals always does.
    """
    n = len(columns[0])
    ends = [
        chunk
        for c in columns
        for part in (c[:_END_ROWS], c[_END_ROWS:][-_END_ROWS:])
        for chunk in part.chunks
    ]
    sample = pa.concat_arrays(ends)
    is_label = as_mask(pc.is_in(sample, _among_labels(sample.unique())))
    labels = np.full(n, -1, np.int64)
    for j in np.flatnonzero(is_label.reshape(len(columns), -1).any(axis=1))[::-1]:
        labels[as_mask(pc.is_in(columns[j], _among_labels(columns[j].unique())))] = j
    return labels


def _among_labels(texts: pa.Array) -> pa.Array:
    texts = texts.filter(matches(texts, r"^.{0,80}$") & matches(texts, r"[^0-9.,eE+-]"))
    return texts.filter(matches(pc.utf8_trim(texts, SPACES), _LABEL))


def _survey(columns: list[pa.ChunkedArray], labels: Ints, after_blank: Bools) -> _Table:
    plain = labels[:100] < 0
    plain |= plain.sum() < 2
    plain[-1] = False
    sample = pa.concat_arrays([c[:100].filter(plain).combine_chunks() for c in columns])
    sample = pc.utf8_trim(sample, SPACES)
    filled = as_mask(pc.not_equal(sample, "")).reshape(len(columns), -1)
    is_number = numbers.written_as_numbers(sample).reshape(filled.shape)
    is_full = filled.sum(axis=1) * 3 > 2 * plain.sum()
    is_word = is_number.sum(axis=1) * 2 < filled.sum(axis=1)
    words, full = np.flatnonzero(is_word).tolist(), np.flatnonzero(is_full).tolist()
    return _Table(columns, words, full, after_blank)


def _unlabelled(table: _Table) -> Bools:
    """Rows that may be a sum as AutoSum leaves it, with nothing in the columns of words."""
    n = len(table.after_blank)
    found = np.ones(n, bool)
    for j in table.words or [0]:
        if found.any():
            column = table.columns[j] if found.all() else table.columns[j].filter(found)
            found[found] = as_mask(
                pc.is_in(
                    pc.utf8_trim(column, SPACES), pa.array(_NOTHING[: 3 if table.words else 1])
                )
            )
    at_edge = table.after_blank | np.roll(table.after_blank, -1) | (np.arange(n) >= n - 2)
    if found.sum() * 3 > n or found.sum() > _END_ROWS * 10:  # they are missing values
        found &= at_edge
    if not table.words:
        last = pc.utf8_trim(table.columns[-1][-50:].combine_chunks(), SPACES)
        found[-1] |= np.nan_to_num(numbers.parse(last, ".")).argmax() == len(last) - 1
        found |= table.after_blank
    return found


def _amounts(table: _Table, candidates: Ints, usual_decimal: str) -> Floats:
    """Some of the columns of numbers, those that the candidates fill, as rows × columns."""
    numeric = [c for j, c in enumerate(table.columns) if j not in table.words]
    numeric = [c for c in numeric if any(c.take(candidates[-_FOOTER_ROWS:]).to_pylist())]
    amounts = np.empty((len(table.after_blank), min(len(numeric), _MOST_AMOUNTS)))
    for j, column in enumerate(numeric[-_MOST_AMOUNTS:]):
        texts = pc.utf8_trim(column.combine_chunks(), SPACES)
        amounts[:, j] = numbers.parse(texts, numbers.shown_decimal(texts) or usual_decimal)
    return np.where(np.isfinite(amounts), amounts, np.nan)


def _judge(
    table: _Table, labels: Ints, amounts: Floats, candidates: Ints, from_below: bool
) -> list[int]:
    """The candidates that are totals. Each is tried against the blocks that end beside it.

    A block starts with the table, or after a blank row or an earlier candidate with a label.
    """
    n = len(labels)
    place = np.arange(n)[:: -1 if from_below else 1]
    breaks = place[table.after_blank] + from_below
    wanted = set(place[candidates].tolist())
    amounts = amounts[place]
    running = _tally(amounts[:0])
    starts, done, in_vain = [running], 0, 0
    sure: list[int] = []
    likely: dict[int, str] = {}
    for i in sorted({*wanted, *breaks.tolist()} - {n}):
        if in_vain > _MOST_IN_VAIN and i < n - _FOOTER_ROWS:
            continue
        block, row, done = amounts[done:i], int(place[i]), i
        running = running + _tally(block)
        if table.after_blank[row] and not from_below:
            starts.append(running)
        if i not in wanted:
            continue
        blocks = running - np.array([starts[0], *starts[1:][-_MOST_STARTS:]])
        before = amounts[i - 1] if i else amounts[i] * np.nan
        fit = _fit(amounts[i], before, blocks, is_labelled=labels[row] >= 0)
        if from_below:
            verdict = False if fit.sums > fit.misses else None
        else:
            verdict = _verdict(table, row, int(labels[row]), fit, sure[-1:] == [row - 1])
        in_vain = in_vain + 1 if verdict is None else 0
        if verdict:
            sure.append(row)
        elif verdict is not None:
            likely[row] = table.columns[labels[row]][row].as_py()
        if verdict is not None or labels[row] >= 0:
            if verdict is None:
                running = running + _tally(amounts[i : i + 1])
            starts.append(running)
            done = i + 1
    return sure + _confirmed(table, labels, likely, sure)


def _tally(block: Floats) -> Floats:
    """Each column's sum, its number of amounts, and how many of those are not zero."""
    return np.array([np.nansum(block, 0), np.isfinite(block).sum(0), (abs(block) > 0).sum(0)])


def _fit(own: Floats, before: Floats, blocks: Floats, is_labelled: bool) -> _Fit:
    """Against the block that fits best. A year or a row number that goes on is no miss."""
    sums, cells, terms = blocks.transpose(1, 0, 2)
    is_whole = own == np.round(own)
    slack = 0.01 if is_labelled else np.where(is_whole, 1e-9, 1e-4)
    is_sum = abs(sums - own) <= slack * abs(own)
    is_sum &= (terms >= 3) | ((terms == 2) & (is_labelled | (abs(own) >= 100)))
    is_mean = abs(sums / np.maximum(cells, 1) - own) <= 0.002 * abs(own)
    goes_on = (own == before) | (own == before + 1) | np.isnan(own) | (own == sums)
    misses = (~(is_sum | is_mean | goes_on)).sum(axis=1)
    is_mean &= ~is_whole & (cells >= 3)
    best = int((is_sum.sum(axis=1) * 2 + is_mean.sum(axis=1) - misses).argmax())
    largest = float(abs(own[is_sum[best]]).max(initial=0))
    return _Fit(int(is_sum[best].sum()), int(misses[best]), int(is_mean[best].sum()), largest)


def _verdict(table: _Table, row: int, j: int, fit: _Fit, follows_total: bool) -> bool | None:
    """True for a total, None for data, and False where other rows with its label must agree."""
    cells = table.cells(row)
    has_gap = any(not cells[k] or (k in table.words and cells[k] in _NOTHING) for k in table.full)
    is_last = row == len(table.after_blank) - 1
    is_apart = follows_total or bool(table.after_blank[row : row + 2].any())
    if j < 0:
        if not has_gap:
            return (fit.sums > 1 and not fit.misses) or None
        if is_last or is_apart:
            return fit.sums > fit.misses or (fit.means > 0 and not fit.misses) or None
        return (not fit.misses and (fit.sums > 1 or fit.largest >= 50)) or None
    label = re.match(_LABEL, cells[j])
    if label is None or row == 0:
        return None
    name = f"{label['before'] or ''} {label['after'] or ''}".strip().casefold()
    other_words = [cells[k] not in _NOTHING for k in table.words if k != j and k in table.full]
    is_hollow = bool(other_words) and not any(other_words)
    is_hollow |= j not in table.words or not any(cells[:j] + cells[j + 1 :])
    above = {cell.casefold() for cell in table.cells(row - 1) if cell}
    is_of_group = name in _OF_ALL or re.sub("^(for|of) ", "", name) in above
    if is_of_group and not label["all"] and (is_hollow or has_gap or fit.sums or fit.means):
        return True
    is_footer = not name and row >= len(table.after_blank) - _FOOTER_ROWS
    if label["mean"] or label["other"]:
        is_odd = j not in table.words or (has_gap and (is_apart or bool(label["mean"])))
        return False if is_footer and (is_odd or follows_total or fit.means > fit.misses) else None
    if fit.sums and (has_gap or is_hollow) and fit.sums >= fit.misses:
        return True
    if fit.sums > fit.misses or (fit.sums and is_footer and not label["all"]):
        return False
    return False if label["sum"] and is_hollow and not name else None


def _confirmed(table: _Table, labels: Ints, likely: dict[int, str], sure: list[int]) -> list[int]:
    """Those whose label nearly always marks a total. Any other adds up by chance."""
    votes, rows = Counter(likely.values()), Counter[str]()
    doubtful = labels.copy()
    doubtful[sure] = -1
    for j in {labels[row] for row in likely}:
        rows.update(table.columns[j].filter(doubtful == j).to_pylist())
    return [row for row, label in likely.items() if votes[label] >= 0.75 * rows[label]]
