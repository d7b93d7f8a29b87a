"""Rows that are not data: blank ones, the header again, totals and notes below the table."""

import re
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from dtcore import formatting
from dtcore.data.reading import dates, numbers
from dtcore.data.reading.cells import SPACES, Mask, as_mask
from dtcore.data.reading.grid import Grid
from dtcore.errors import UserError
from dtcore.formatting import quoted

MOST_FOOTERS = 20
_TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|sum|summe|gesamt|gesamtergebnis|totale|totaal|somme|suma|razem"
    r"|average|mean|итого|合计|合計)\s*:?"
)
_REMARK = re.compile(r"[#*(©`].*|.*\w: .*|.*:|\S+(\s+\S+){2,}|\d+ (rows?|records?)\b.*", re.DOTALL)


def is_remark(text: str) -> bool:
    """Whether a row's only cell reads like "Source: survey" or "(20 rows)", not like a value."""
    text = text.strip(SPACES)
    return bool(_REMARK.fullmatch(text)) and not numbers.is_number(text) and not dates.is_date(text)


def data_rows(grid: Grid, keeps_gaps: bool = False) -> Grid:
    """The grid without such rows, and with a note on each kind that it lost.

    `keeps_gaps` keeps the empty rows above the last filled one, as cases with nothing known.
    """
    if not len(grid.lines):
        raise UserError("The file has column names but no rows of data.")
    if len(grid.columns) == 1:  # its blank rows are missing values
        return grid
    blank = blank_rows(grid)
    notes = []
    if not keeps_gaps and (inside := int(np.trim_zeros(~blank).size - (~blank).sum())):
        notes.append(f"Skipped {formatting.counted(inside, 'blank row')}.")
    keep = ~blank
    if grid.header and (again := _headers_again(grid, grid.header)).any():
        where = f"{grid.line_word} {grid.lines[again.argmax()]}"
        count = formatting.counted(int(again.sum()), "repeat")
        notes.append(f"Skipped {count} of the header, starting on {where}.")
        keep &= ~again
    for row, text in _footers(grid, np.flatnonzero(keep), keeps_gaps):
        notes.append(
            f"Skipped {grid.line_word} {grid.lines[row]} below the table ({quoted(text)})."
        )
        keep[row] = False
    if not keep.any():
        raise UserError("The file has column names but no rows of data.")
    if keeps_gaps:
        keep |= blank & (np.arange(len(keep)) < np.flatnonzero(keep)[-1])
    if keep.all():
        return grid
    columns = [column.filter(keep) for column in grid.columns]
    return replace(grid, columns=columns, lines=grid.lines[keep], notes=(*grid.notes, *notes))


def blank_rows(grid: Grid) -> Mask:
    return _equal_to(grid, [""] * len(grid.columns))


def _headers_again(grid: Grid, header: list[str]) -> Mask:
    """As joining files leaves them. Where each name is also a value, such a row is data."""
    again = _equal_to(grid, header)
    if again.any():
        pairs = zip(grid.columns, header, strict=True)
        again &= any(as_mask(pc.equal(column, name)).sum() <= again.sum() for column, name in pairs)
    return again


def _equal_to(grid: Grid, cells: list[str]) -> Mask:
    same = np.ones(len(grid.lines), bool)
    narrowest_first = sorted(zip(grid.columns, cells, strict=True), key=lambda pair: pair[0].nbytes)
    for column, cell in narrowest_first:
        if not same.any():
            break
        candidates = column if same.all() else column.filter(same)
        same[same] = as_mask(pc.equal(pc.utf8_trim(candidates, SPACES), cell.strip(SPACES)))
    return same


def _footers(grid: Grid, rows: np.ndarray, keeps_gaps: bool) -> list[tuple[int, str]]:
    found: list[tuple[int, str]] = []
    for i in range(len(rows) - 1, max(1, len(rows) - MOST_FOOTERS), -1):
        row = int(rows[i])
        cells = [column[row].as_py().strip(SPACES) for column in grid.columns]
        j, label = next((j, cell) for j, cell in enumerate(cells) if cell)
        rest = [cell for cell in cells[j + 1 :] if cell]
        above = grid.columns[j][max(0, rows[0], row - 1_000) : row].to_pylist()
        above = [text.strip(SPACES) for text in above]
        if label in above:
            break
        set_apart = (np.diff(grid.lines[rows[max(0, i - 5) : i + 1]]) > 1).any()
        is_total = _TOTAL.fullmatch(label) and rest and all(map(numbers.is_number, rest))
        is_total = is_total and _is_summary(grid, row, j, cells, above)
        usual_remark = sum(map(is_remark, above)) * 2 > len(above)
        is_word = not numbers.is_number(label) and not dates.is_date(label)
        is_note = j == 0 and not rest and not usual_remark
        is_note = is_note and (is_remark(label) or (set_apart and is_word and len(cells) > 2))
        if keeps_gaps and not set_apart and not re.match(r"[#*(©`]|.*:", label):
            is_note = False  # a long name, of whom nothing more is known
        if not (is_total or is_note or (label.endswith(":") and len(rest) == 1 and set_apart)):
            break
        found.append((row, label))
    return found[::-1]


def _is_summary(grid: Grid, row: int, j: int, cells: list[str], above: list[str]) -> bool:
    """A grade called Average, or a firm called Total, is a value if its row is like the rest."""
    previous = [column[row - 1].as_py().strip(SPACES) for column in grid.columns]
    has_gaps = any(before and not cell for before, cell in zip(previous, cells, strict=True))
    if has_gaps or any(map(numbers.is_number, above[-5:])):
        return True
    if re.match("(?i)average|mean", cells[j]):
        return False
    for column in grid.columns[j + 1 :]:
        texts = pc.utf8_trim(column[: row + 1].combine_chunks(), SPACES)
        amounts = numbers.parse(texts, numbers.shown_decimal(texts) or ".")
        if amounts[-1] and np.isclose(np.nansum(amounts[:-1]), amounts[-1], rtol=0.01):
            return True
    return False
