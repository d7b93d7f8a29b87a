"""Columns of text to numbers, dates and categories, with a note of all that was changed."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from dtcore import formatting
from dtcore.arrays import Floats, Ints
from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import ColumnKind, ReadOptions
from dtcore.data.reading import dates, levels, numbers
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS, Cells, Mask, among, matches, only
from dtcore.data.reading.grid import Declared, Grid
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

PARSED_SHARE = 0.9
_SAMPLE = 1_000
_ROWS_FOR_THREADS = 20_000


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """`unparsed` are the rows whose cell became missing because it is no number or date."""

    values: Any
    format: ColumnFormat
    distinct: int
    notes: tuple[str, ...]
    markers: frozenset[str]
    unparsed: Ints = field(default_factory=lambda: np.empty(0, np.int64))


@dataclass(frozen=True, eq=False)
class _Source:
    """A column's cells, and what they alone show. `filled` and `texts` omit missing markers."""

    name: str
    cells: Cells
    declared: Declared
    like: ColumnFormat | None
    filled: Mask
    texts: pa.Array
    kind: ColumnKind
    is_fixed: bool
    decimal: str | None
    day_first: bool | None

    def spread(self, chosen: Mask) -> Mask:
        """A mask over `texts` as one over all the cells' texts."""
        result = np.zeros(len(self.filled), bool)
        result[self.filled] = chosen
        return result


def type_columns(
    grid: Grid, names: Sequence[str], options: ReadOptions, like: Sequence[ColumnFormat] = ()
) -> list[TypedColumn]:
    """`like` gives the kinds and conventions of a model's columns, by name."""
    formats = {column.name: column for column in like}
    declared = grid.declared or [Declared()] * len(names)
    kinds = [options.column(name).kind for name in names]
    # Arrow and NumPy work without the interpreter's lock, so long columns are typed side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each: Any = pool.map if len(grid.lines) >= _ROWS_FOR_THREADS else map
        sources = list(each(_survey, names, grid.columns, declared, kinds, map(formats.get, names)))
        return list(each(_Typist(grid, options, sources).convert, sources))


def _survey(
    name: str,
    column: pa.ChunkedArray,
    declared: Declared,
    chosen: ColumnKind | None,
    like: ColumnFormat | None,
) -> _Source:
    cells = Cells.of(column)
    filled = ~among(cells.texts, MISSING_AMONG_NUMBERS)
    texts = only(cells.texts, filled)
    fixed = chosen or (like.kind if like else declared.kind)
    weights = cells.counts[np.flatnonzero(filled)[:_SAMPLE]]
    kind = fixed or _likely_kind(texts[:_SAMPLE], weights)
    decimal = numbers.shown_decimal(texts) if kind == "numeric" and not declared.stored else None
    day_first = dates.shown_day_first(texts) if kind == "date" else None
    return _Source(
        name, cells, declared, like, filled, texts, kind, bool(fixed), decimal, day_first
    )


def _likely_kind(sample: pa.Array, weights: Ints) -> ColumnKind:
    if weights[numbers.written_as_numbers(sample)].sum() * 2 > weights.sum():
        return "numeric"
    if weights[dates.written_as_dates(sample)].sum() * 2 > weights.sum():
        return "date"
    return "categorical"


def _commonest(shown: Sequence[Any]) -> Any:
    ranked = Counter(choice for choice in shown if choice is not None).most_common()
    return ranked[0][0] if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else None


class _Typist:
    """Settles a convention from the column, then the rest of the file, the model, the delimiter."""

    def __init__(self, grid: Grid, options: ReadOptions, sources: Sequence[_Source]) -> None:
        self.grid = grid
        self.options = options
        self.decimal: str | None = _commonest([source.decimal for source in sources])
        self.day_first: bool | None = _commonest([source.day_first for source in sources])
        self.semicolons = grid.guesses.delimiter == ";"

    def convert(self, source: _Source) -> TypedColumn:
        if source.kind == "numeric":
            return self._numbers(source)
        if source.kind == "date":
            return self._dates(source)
        return self._categories(source)

    def _example(self, source: _Source, chosen: Mask) -> str:
        row, text = source.cells.first(source.spread(chosen))
        return f"{quoted(text)} on {self.grid.line_word} {self.grid.lines[row]}"

    def _numbers(self, source: _Source) -> TypedColumn:
        texts, like = source.texts, source.like
        chosen = None if source.declared.stored else self.options.decimal
        known = chosen or source.decimal or self.decimal or (like and like.decimal) or None
        notes = []
        decimal = "." if source.declared.stored else known or "."
        if not source.declared.stored and not known and (unsure := numbers.ambiguous(texts)).any():
            known = decimal = self._decimal_by_delimiter(texts)
            value = numbers.parse(texts.filter(unsure)[:1], decimal)[0]
            notes.append(
                f"{source.name}: {self._example(source, unsure)} was read as "
                f"{formatting.exact(value)}. Nothing in the file says which mark is the decimal "
                "one, so set the decimal mark if this is wrong."
            )
        parsed = numbers.parse(texts, decimal, strict=bool(chosen))
        failed = np.isnan(parsed)
        units = numbers.units(only(texts, ~failed))
        distinct = _count_distinct(parsed[~failed])
        if not source.is_fixed:
            reason = self._why_not(source, failed, "number") or self._why_codes(
                source, parsed, units
            )
            if not reason and distinct < len(texts) - failed.sum():
                reason = self._why_too_long(source, parsed)
            if reason:
                return self._categories(source, reason)
        percent = "%" in units
        if percent and (bare := ~failed & (parsed != 0) & ~matches(texts, "%")).any():
            notes.append(
                f"{source.name}: {self._example(source, bare)} has no percent sign, and was read "
                "as if it had one."
            )
        if like and like.percent != percent and len(texts):
            here, there = ("has", "had none") if percent else ("has no", "had them")
            notes.append(
                f"{source.name} {here} percent signs here, and the training data {there}. "
                "Check that both are on one scale: 12.5% is read as 12.5."
            )
        values = np.full(len(source.filled), np.nan)
        values[source.filled] = parsed
        form = ColumnFormat(source.name, "numeric", known, percent)
        return self._finish(source, values, form, distinct, failed, notes)

    def _decimal_by_delimiter(self, texts: pa.Array) -> str:
        """Semicolons go with decimal commas, but 1.004 alone is still about one."""
        if not self.semicolons:
            return "."
        return "," if matches(texts, r",|€|^-?[1-9][0-9]{1,2}$").any() else "."

    def _dates(self, source: _Source) -> TypedColumn:
        like = source.like.day_first if source.like else None
        choices = (self.options.day_first, source.day_first, self.day_first, like)
        known = next((choice for choice in choices if choice is not None), None)
        notes = []
        if known is None and (unsure := dates.ambiguous(source.texts)).any():
            dotted = matches(source.texts[:_SAMPLE], r"^\d\d?[.-]").any()
            known = bool(dotted or self.semicolons or self.decimal == ",")
            notes.append(
                f"{source.name}: {self._example(source, unsure)} was read with the "
                f"{'day' if known else 'month'} first. Every date fits both ways, so set the "
                "date order if this is wrong."
            )
        parsed = dates.parse(source.texts, bool(known))
        if source.is_fixed:
            digits = matches(source.texts, r"^\d+(\.\d+)?$")
            parsed[digits] = dates.parse_numbered(source.texts.filter(digits))
        failed = np.isnat(parsed)
        if not source.is_fixed and (reason := self._why_not(source, failed, "date")):
            return self._categories(source, reason)
        values = np.full(len(source.filled), np.datetime64("NaT", "us"))
        values[source.filled] = parsed
        form = ColumnFormat(source.name, "date", day_first=known)
        distinct = _count_distinct(parsed[~failed].view(np.int64))
        return self._finish(source, values, form, distinct, failed, notes)

    def _why_not(self, source: _Source, failed: Mask, noun: str) -> str:
        """Why the cells that did not parse are more than stray typos, if they are."""
        if not failed.any():
            return ""
        counts = source.cells.counts[source.filled]
        odd = source.texts.filter(failed)
        groups = odd.dictionary_encode().indices.to_numpy()
        real = np.zeros_like(failed)
        real[failed] = (np.bincount(groups, counts[failed])[groups] > 1) | numbers.is_bound(odd)
        if real.any():
            return f"{self._example(source, real)} is not a {noun}, and does not look like a typo"
        if counts[~failed].sum() < PARSED_SHARE * counts.sum():
            return f"too many cells are not {noun}s, such as {self._example(source, failed)}"
        return ""

    def _why_codes(self, source: _Source, parsed: Floats, units: Sequence[str]) -> str:
        if (padded := numbers.has_leading_zero(source.texts, parsed)).any():
            return f"it has codes with leading zeros, such as {self._example(source, padded)}"
        return f"it mixes units ({listed(units)})" if len(units) > 1 else ""

    def _why_too_long(self, source: _Source, parsed: Floats) -> str:
        """Long whole numbers, such as account numbers, that would round to one another."""
        long = np.abs(parsed) >= 2**53
        if not long.any():
            return ""
        long[long] = matches(source.texts.filter(long), "^[0-9]+$")
        if len(source.texts.filter(long).unique()) == len(np.unique(parsed[long])):
            return ""
        return f"{self._example(source, long)} has too many digits to be kept as a number"

    def _finish(
        self,
        source: _Source,
        values: Any,
        form: ColumnFormat,
        distinct: int,
        failed: Mask,
        notes: list[str],
    ) -> TypedColumn:
        cells = source.cells
        markers = _markers(cells, ~source.filled)
        if not failed.any():
            return TypedColumn(values[cells.codes], form, distinct, tuple(notes), markers)
        rows = cells.rows(source.spread(failed))
        noun = "date" if form.kind == "date" else "number"
        notes.append(
            f"{source.name}: {formatting.counted(len(rows), 'cell')} could not be read as a {noun} "
            f"and became missing ({'first ' * (len(rows) > 1)}{self._example(source, failed)})."
        )
        return TypedColumn(values[cells.codes], form, distinct, tuple(notes), markers, rows)

    def _categories(self, source: _Source, reason: str = "") -> TypedColumn:
        cells, declared, like = source.cells.distinct(), source.declared, source.like
        chosen = self.options.column(source.name)
        if declared.levels:
            keep_na, present = "NA" in declared.levels, ~among(cells.texts, [""])
        else:
            keep_na = like.na_is_level if like else levels.na_is_level(cells.texts)
            present = ~levels.missing_words(cells.texts, keep_na)
        merge = self.options.merge_spellings
        merge = merge if chosen.merge_spellings is None else chosen.merge_spellings
        if merge is None and (declared.levels or (like and not like.merge_spellings)):
            merge = False
        ignore_case = (
            not levels.case_matters(cells.texts.filter(present)) if merge is None else merge
        )
        merged = {} if merge is False else levels.merge_spellings(cells, present, ignore_case)
        kind: ColumnKind = "ordered" if source.kind == "ordered" else "categorical"
        order = chosen.order or declared.levels
        values = levels.categorical(cells, present, merged, order, kind == "ordered")
        used = np.bincount(values.codes.astype(np.int64) + 1, minlength=len(values.categories) + 1)
        if chosen.order and not used[1 : len(set(chosen.order)) + 1].any():
            raise UserError(f"None of the values in the order for {source.name} is in that column.")
        notes = [f"{source.name} is categorical because {reason}."] if reason else []
        if chosen.order and len(rest := values.categories[len(set(chosen.order)) :]):
            notes.append(
                f"{source.name}: values that the order omits were put last "
                f"({listed([quoted(level) for level in rest])})."
            )
        if merged:
            pairs = [f"{quoted(old)} into {quoted(new)}" for old, new in sorted(merged.items())]
            notes.append(f"{source.name}: merged the spellings {listed(pairs)}.")
        form = ColumnFormat(source.name, kind, na_is_level=keep_na, merge_spellings=ignore_case)
        distinct = int(np.count_nonzero(used[1:]))
        return TypedColumn(values, form, distinct, tuple(notes), _markers(cells, ~present))


def _count_distinct(values: np.ndarray) -> int:
    """Sorts `values` in place."""
    values.sort()
    return int(np.count_nonzero(values[1:] != values[:-1])) + bool(len(values))


def _markers(cells: Cells, missing: Mask) -> frozenset[str]:
    return frozenset(cells.texts.filter(missing).unique().to_pylist()) - {""}


def column_notes(typed: Sequence[TypedColumn]) -> list[str]:
    """The columns' own notes, then one on the words that were taken to mean missing."""
    notes = [note for column in typed for note in column.notes]
    if names := [column.format.name for column in typed if column.markers]:
        markers = sorted({quoted(marker) for column in typed for marker in column.markers})
        notes.append(f"Read {listed(markers, 6)} as missing in {listed(names)}.")
    return notes
