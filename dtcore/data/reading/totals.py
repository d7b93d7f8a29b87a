"""Rows that sum up other rows: totals, subtotals and averages, with a label or without one.

A label alone seldom decides, as Total is also a firm and Average a grade. The row must add up, or
lack the words that the other rows have.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Bools, Floats, Ints
from dtcore.data.reading import numbers
from dtcore.data.reading.cells import SPACES, as_mask, matches
from dtcore.data.reading.grid import Grid
from dtcore.data.spellings import key

_SUM = (
    "(?:sub-? ?|sous-|zwischen|gesamt|eind)?(?:totals?|totaux|totale|totaal|totalt|sum|summe|somme"
    "|suma|ergebnis)|gesamt|insgesamt|razem|итого?|всего|[合小总総總][计計]|[합소총]계"
    "|celkem|ukupno|toplam|jumlah|összesen|yhteensä|i alt|σύνολο|разом|المجموع"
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


class _Finding(Enum):
    CASE = auto()
    LIKELY = auto()
    SURE = auto()


class _Match(NamedTuple):
    """How many of a row's amounts are the sums of a block of rows, or neither, or its means.

    `largest` is the largest of those sums.
    """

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
    is_for_model: bool = False

    def __len__(self) -> int:
        return len(self.after_blank)

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py().strip(SPACES) for column in self.columns]

    def is_apart(self, row: int) -> bool:
        return bool(self.after_blank[row : row + 2].any())

    def has_gap(self, cells: list[str]) -> bool:
        return any(not cells[j] or (j in self.words and cells[j] in _NOTHING) for j in self.full)

    def is_hollow(self, cells: list[str], label: int) -> bool:
        """Whether a row has no word but its label where others have, or has that among numbers."""
        others = [cells[j] not in _NOTHING for j in self.words if j != label and j in self.full]
        is_alone = sum(map(bool, cells)) == 1
        return is_alone or label not in self.words or (bool(others) and not any(others))


@np.errstate(over="ignore", invalid="ignore")
def find_totals(grid: Grid, rows: Bools, keep: Bools, known: Collection[str] | None) -> Bools:
    """Which of `rows` sum up others. Those in `keep` are known to be data.

    A file for a model comes with the categories that are `known` to it, and none labels a total.
    """
    found = np.zeros(len(rows), bool)
    n = int(rows.sum())
    if n < 3:
        return found
    columns = [c if n == len(rows) else c.filter(rows) for c in grid.columns[:_FIRST_COLUMNS]]
    labels = _labels(columns, known or ())
    table = _survey(columns, labels, np.diff(np.flatnonzero(rows), prepend=len(rows)) > 1)
    table = replace(table, is_for_model=known is not None)
    candidates = np.flatnonzero(((labels >= 0) | _unlabelled(table)) & ~keep[rows])
    if len(candidates):
        amounts = _amounts(table, candidates, grid)
        totals = _judge(table, labels, amounts, candidates, from_below=False)
        rest = np.setdiff1d(candidates[labels[candidates] >= 0], totals)
        if len(rest) and rest[0] == 0:  # statistical offices put a total above its parts
            amounts[totals] = np.nan
            totals += _judge(table, labels, amounts, rest, from_below=True)
        found[np.flatnonzero(rows)[totals]] = True
    return found


def _labels(columns: list[pa.ChunkedArray], known: Collection[str]) -> Ints:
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
        found, keys = _among_labels(columns[j].unique()), set(map(key, known))
        found = found.filter(pa.array([key(t) not in keys for t in found.to_pylist()], pa.bool_()))
        labels[as_mask(pc.is_in(columns[j], found))] = j
    return labels


def _among_labels(texts: pa.Array) -> pa.Array:
    is_short = pc.utf8_length(texts).to_numpy() <= 80
    texts = texts.filter(is_short & matches(texts, r"[^0-9.,eE+-]"))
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
    n = len(table)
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
        found |= table.after_blank
    found[-1] |= _ends_in_largest(table)
    return found


def _ends_in_largest(table: _Table) -> bool:
    """The last row may then be a total, under a label in any language or under none."""
    cells = table.cells(len(table) - 1)
    filled = [j for j, cell in enumerate(cells) if cell and j not in table.words]
    if not filled:
        return False
    last = pc.utf8_trim(table.columns[filled[-1]][-50:].combine_chunks(), SPACES)
    last = pc.if_else(pc.equal(last, ""), "0", last)
    amounts = np.nan_to_num(numbers.parse(last, numbers.shown_decimal(last) or "."))
    return bool(amounts.argmax() == len(last) - 1)


def sums(grid: Grid) -> tuple[float, ...]:
    """The `sums_above` of the part that follows this one."""
    found = np.zeros(len(grid.columns)) + (grid.sums_above or 0)
    for j, column in enumerate(grid.columns[:_FIRST_COLUMNS]):
        if numbers.written_as_numbers(column[:100].combine_chunks()).any():
            found[j] += np.nansum(_numbers(column, grid))
    return tuple(found)


def _numbers(column: pa.ChunkedArray, grid: Grid) -> Floats:
    texts = pc.utf8_trim(column.combine_chunks(), SPACES)
    usual = "," if grid.guesses.delimiter == ";" else "."
    return numbers.parse(texts, numbers.shown_decimal(texts[:_END_ROWS]) or usual)


def _amounts(table: _Table, candidates: Ints, grid: Grid) -> Floats:
    """Some of the columns of numbers, those that the candidates fill, as rows × columns."""
    last = candidates[-_FOOTER_ROWS:]
    filled = [j for j, column in enumerate(table.columns) if any(column.take(last).to_pylist())]
    numeric = [j for j in filled if j not in table.words][-_MOST_AMOUNTS:]
    amounts = np.empty((len(table), len(numeric)))
    for k, j in enumerate(numeric):
        amounts[:, k] = _numbers(table.columns[j], grid)
        if grid.sums_above:
            amounts[0, k] = np.nansum([amounts[0, k], grid.sums_above[j]])
    return np.where(np.isfinite(amounts), amounts, np.nan)


def _judge(
    table: _Table, labels: Ints, amounts: Floats, candidates: Ints, from_below: bool
) -> list[int]:
    """The candidates that are totals. Each is tried against the blocks that end beside it.

    A block starts with the table, or after a blank row, a total or a row with a total's label.
    """
    n, wanted = len(labels), set(candidates.tolist())
    breaks = set() if from_below else set(np.flatnonzero(table.after_blank).tolist())
    amounts = amounts[::-1] if from_below else amounts
    running = _tally(amounts[:0])
    starts, tallied, in_vain = [running], 0, 0
    found: dict[int, _Finding] = {}
    for row in sorted(wanted | breaks, reverse=from_below):
        i = n - 1 - row if from_below else row
        if in_vain > _MOST_IN_VAIN and i < n - _FOOTER_ROWS:
            continue
        running, tallied = running + _tally(amounts[tallied:i]), i
        if row in breaks:
            starts.append(running)
        if row not in wanted:
            continue
        blocks = running - np.array([starts[0], *starts[-_MOST_STARTS:]])
        j = int(labels[row])
        match = _match(amounts[i], amounts[i - 1] if i else np.nan, blocks, is_labelled=j >= 0)
        if from_below:
            finding = _Finding.LIKELY if match.sums > match.misses else _Finding.CASE
        elif j < 0:
            finding = _without_label(table, row, match, row - 1 in found)
        else:
            finding = _with_label(table, row, j, match, row - 1 in found)
        if finding is _Finding.CASE:
            running, in_vain = running + _tally(amounts[i : i + 1]), in_vain + 1
        else:
            found[row], in_vain = finding, 0
        tallied = i + 1
        if row in found or j >= 0:
            starts.append(running)
    return _confirmed(table, labels, found)


def _tally(block: Floats) -> Floats:
    """Each column's sum, its number of amounts, and how many of those are not zero."""
    return np.array([np.nansum(block, 0), np.isfinite(block).sum(0), (abs(block) > 0).sum(0)])


def _match(own: Floats, before: Floats | float, blocks: Floats, is_labelled: bool) -> _Match:
    """Against the block that fits best. A year or a row number that goes on says nothing."""
    sums, cells, terms = blocks.transpose(1, 0, 2)
    is_whole, goes_on = own == np.round(own), (own == before) | (own == before + 1)
    slack = 0.01 if is_labelled else np.where(is_whole, 1e-9, 1e-4)
    is_sum = abs(sums - own) <= slack * abs(own)
    is_sum &= (terms >= 3) | ((terms == 2) & ((is_labelled & ~goes_on) | (abs(own) >= 100)))
    is_mean = abs(sums / np.maximum(cells, 1) - own) <= 0.002 * abs(own)
    misses = (~(is_sum | is_mean | goes_on | np.isnan(own) | (own == sums))).sum(axis=1)
    is_mean &= ~is_whole & ~goes_on & (cells >= 3)
    best = int((is_sum.sum(axis=1) * 2 + is_mean.sum(axis=1) - misses).argmax())
    largest = float(abs(own[is_sum[best]]).max(initial=0))
    return _Match(int(is_sum[best].sum()), int(misses[best]), int(is_mean[best].sum()), largest)


def _without_label(table: _Table, row: int, match: _Match, follows_total: bool) -> _Finding:
    """Small numbers add up by chance, so a row in the midst of others needs more."""
    if not table.has_gap(table.cells(row)):
        is_total = match.sums > 1 and not match.misses
    elif follows_total or table.is_apart(row) or row == len(table) - 1:
        is_mean = match.means > 0 and not match.misses and not table.is_for_model
        is_total = match.sums > match.misses or is_mean
    else:
        is_total = not match.misses and (match.sums > 1 or match.largest >= 50)
    return _Finding.SURE if is_total else _Finding.CASE


def _with_label(table: _Table, row: int, j: int, match: _Match, follows_total: bool) -> _Finding:
    cells = table.cells(row)
    label = re.match(_LABEL, cells[j])
    if label is None or row == 0 or (label["all"] and label["before"]):
        return _Finding.CASE
    has_gap, is_hollow = table.has_gap(cells), table.is_hollow(cells, j)
    of_what = f"{label['before'] or ''} {label['after'] or ''}".strip().casefold()
    groups = {*_OF_ALL, *(cell.casefold() for cell in table.cells(row - 1) if cell)}
    is_of_group = re.sub("^(for|of) ", "", of_what) in groups and not label["all"]
    if is_of_group and (is_hollow or has_gap or match.sums or not match.misses):
        # "Total loss" also follows "Loss" now and then, and is a value like any other.
        return _Finding.SURE if match.sums and (is_hollow or has_gap) else _Finding.LIKELY
    is_footer = not of_what and row >= len(table) - _FOOTER_ROWS
    if label["mean"] or label["other"]:
        # Blanks are common in rows to score, and a model keeps no values of an unused column.
        is_bare_mean = bool(label["mean"]) and not table.is_for_model
        is_odd = j not in table.words or (has_gap and (table.is_apart(row) or is_bare_mean))
        is_likely = is_footer and (is_odd or follows_total or match.means > match.misses)
    elif match.sums >= max(1, match.misses) and (has_gap or is_hollow):
        return _Finding.SURE
    else:
        is_last_sum = row == len(table) - 1 and match.largest >= 50
        is_plain = bool(label["sum"]) and not of_what
        is_likely = match.sums > match.misses or (is_plain and (is_hollow or is_last_sum))
    return _Finding.LIKELY if is_likely else _Finding.CASE


def _confirmed(table: _Table, labels: Ints, found: dict[int, _Finding]) -> list[int]:
    """A likely total is one if its label nearly always marks one. Any other adds up by chance."""
    sure = [row for row, finding in found.items() if finding is _Finding.SURE]
    likely = {row: table.columns[labels[row]][row].as_py() for row in found.keys() - sure}
    votes, uses = Counter(likely.values()), Counter[str]()
    doubtful = labels.copy()
    doubtful[sure] = -1
    for j in {labels[row] for row in likely}:
        uses.update(table.columns[j].filter(doubtful == j).to_pylist())
    return sure + [row for row, label in likely.items() if votes[label] >= 0.75 * uses[label]]
