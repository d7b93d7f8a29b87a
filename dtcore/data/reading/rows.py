"""Rows that are not data: blank ones, the header again, totals and notes below the table."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from dtcore import formatting
from dtcore.data.reading import dates, numbers
from dtcore.data.reading.cells import SPACES, Mask, as_mask
from dtcore.data.reading.grid import CELLS_SHOWN, Grid, NoRows, Row, SkippedRow, skipped_row
from dtcore.data.reading.totals import find_totals
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

MOST_FOOTERS = 20
TOTAL, NOTE, CHOSEN = "a total", "a note below the table", "your choice"
_REMARK = re.compile(r"[#*(©`].*|.*\w: .*|.*:|\S+(\s+\S+){2,}|\d+ (rows?|records?)\b.*", re.DOTALL)


def is_remark(text: str) -> bool:
    """Whether a row's only cell reads like "Source: survey" or "(20 rows)", not like a value."""
    text = text.strip(SPACES)
    return bool(_REMARK.fullmatch(text)) and not numbers.is_number(text) and not dates.is_date(text)


def data_rows(grid: Grid, keep_rows: Sequence[int], known: Collection[str] | None = None) -> Grid:
    """The grid without such rows, but for those in `keep_rows`, and with a note on each kind.

    A file for a model comes with the categories that are `known` to it. Its rows stay in place down
    to the last case or total, so that answers line up with them, and are only listed as skipped.
    """
    keeps_gaps = known is not None
    if not len(grid.lines):
        raise NoRows
    if len(grid.columns) == 1:  # its blank rows are missing values
        return grid
    blank = blank_rows(grid)
    is_data = np.isin(grid.lines, keep_rows)
    notes, skipped = [], []
    if not keeps_gaps and (inside := int(np.trim_zeros(~blank).size - (~blank).sum())):
        notes.append(f"Skipped {formatting.plural(inside, 'blank row')}.")
    keep = ~blank
    if grid.header and (again := _headers_again(grid, grid.header) & ~is_data).any():
        where = f"{grid.line_word} {grid.lines[again.argmax()]}"
        count = formatting.plural(int(again.sum()), "repeat")
        notes.append(f"Skipped {count} of the header, starting on {where}.")
        skipped += _listed_rows(grid, again, "the header again")
        keep &= ~again
    footers = _footers(grid, np.flatnonzero(keep), keeps_gaps) & ~is_data
    totals = find_totals(grid, keep & ~footers, is_data, known)
    if totals.any():  # a note may lie above them
        footers |= _footers(grid, np.flatnonzero(keep & ~totals), keeps_gaps) & ~is_data
        found = _listed_rows(grid, totals, TOTAL)
        places = listed([f"{grid.line_word} {row.line} ({quoted(row.text, 25)})" for row in found])
        done = "Set aside" if keeps_gaps else "Skipped"
        notes.append(f"{done} {formatting.plural(len(found), 'total')}: {places}.")
        skipped += found
    for row in _listed_rows(grid, footers, NOTE):
        notes.append(f"Skipped {grid.line_word} {row.line} below the table ({quoted(row.text)}).")
        skipped.append(row)
    keep &= ~footers & ~totals
    if not keep.any():
        raise NoRows
    if keeps_gaps:
        keep = np.arange(len(keep)) <= np.flatnonzero(keep | totals)[-1]
    return _with_only(grid, keep, notes, skipped)


def only_cases(grid: Grid) -> Grid:
    """With empty cells in the rows that were skipped but kept their place."""
    is_case = ~np.isin(grid.lines, [row.line for row in grid.skipped])
    if is_case.all():
        return grid
    return replace(grid, columns=[pc.if_else(is_case, column, "") for column in grid.columns])


def chosen_rows(grid: Grid, skip_rows: Sequence[int]) -> Grid:
    """The grid without the rows that the user leaves out."""
    if not skip_rows:
        return grid
    chosen = np.isin(grid.lines, skip_rows)
    if chosen.all():
        raise UserError("Every row is left out. Put some back.")
    skipped = _listed_rows(grid, chosen, CHOSEN)
    lines = sorted(row.line for row in (*grid.skipped, *skipped) if row.why == CHOSEN)
    absent = sorted(set(skip_rows) - {row.line for row in (*grid.skipped, *skipped)})
    notes = [
        sentence.format(
            f"{grid.line_word}{'s' if len(found) > 1 else ''} {listed(list(map(str, found)), 5)}"
        )
        for sentence, found in (
            ("Left out {}, as you chose.", lines),
            ("There is no row to leave out on {}.", absent),
        )
        if found
    ]
    return _with_only(grid, ~chosen, notes, skipped)


def _with_only(grid: Grid, keep: Mask, notes: list[str], skipped: list[SkippedRow]) -> Grid:
    return replace(
        grid,
        columns=grid.columns if keep.all() else [column.filter(keep) for column in grid.columns],
        lines=grid.lines[keep],
        notes=(*grid.notes, *notes),
        skipped=tuple(sorted((*grid.skipped, *skipped), key=lambda row: row.line)),
    )


def _listed_rows(grid: Grid, chosen: Mask, why: str) -> list[SkippedRow]:
    if not chosen.any():
        return []
    cells = (column.filter(chosen).to_pylist() for column in grid.columns[:CELLS_SHOWN])
    rows = zip(grid.lines[chosen].tolist(), *cells, strict=True)
    return [skipped_row(Row(line, texts), why, can_keep=True) for line, *texts in rows]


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
    pairs = zip(grid.columns, cells, strict=True)
    narrowest_first = sorted(pairs, key=lambda pair: pair[0].get_total_buffer_size())
    for column, cell in narrowest_first:
        if not same.any():
            break
        candidates = column if same.all() else column.filter(same)
        same[same] = as_mask(pc.equal(pc.utf8_trim(candidates, SPACES), cell.strip(SPACES)))
    return same


def _footers(grid: Grid, rows: np.ndarray, keeps_gaps: bool) -> Mask:
    found = np.zeros(len(grid.lines), bool)
    for i in range(len(rows) - 1, max(1, len(rows) - MOST_FOOTERS), -1):
        row = int(rows[i])
        cells = [column[row].as_py().strip(SPACES) for column in grid.columns]
        j, label = next((j, cell) for j, cell in enumerate(cells) if cell)
        rest = [cell for cell in cells[j + 1 :] if cell]
        above = grid.columns[j][max(0, rows[0], row - 1_000) : row].to_pylist()
        above = [text.strip(SPACES) for text in above]
        if label in above:
            break
        set_apart = any(np.diff(rows[max(0, i - 5) : i + 1]) > 1)
        usual_remark = sum(map(is_remark, above)) * 2 > len(above)
        is_word = not numbers.is_number(label) and not dates.is_date(label)
        is_note = j == 0 and not rest and not usual_remark
        is_note = is_note and (is_remark(label) or (set_apart and is_word and len(cells) > 2))
        if keeps_gaps and not set_apart and not re.match(r"[#*(©`]|.*:", label):
            is_note = False  # a long name, of whom nothing more is known
        if not (is_note or (label.endswith(":") and len(rest) == 1 and set_apart)):
            break
        found[row] = True
    return found
