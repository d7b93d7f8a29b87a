"""Columns of text to numbers, dates, times and categories, with a note of all that was changed."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.column_format import USUAL_LATEST_YEAR, ColumnFormat
from dtcore.data.options import ReadOptions
from dtcore.data.reading import dates, numbers, times, unit_words, values
from dtcore.data.reading.categories import as_categories, is_tick_box
from dtcore.data.reading.cells import Mask, among, matches, only
from dtcore.data.reading.grid import Declared, Grid
from dtcore.data.reading.levels import na_is_level
from dtcore.data.reading.raw_column import RawColumn, TypedColumn, markers, survey
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

PARSED_SHARE = 0.9  # typos are rare, so a column with more unreadable cells is text
_SAMPLE = 1_000
_ROWS_FOR_THREADS = 20_000


def type_columns(
    grid: Grid, names: Sequence[str], options: ReadOptions, like: Sequence[ColumnFormat] = ()
) -> list[TypedColumn]:
    """`like` gives the kinds and conventions of a model's columns, by name."""
    formats = map({column.name: column for column in like}.get, names)
    declared = grid.declared or [Declared()] * len(names)
    chosen = map(options.column, names)
    # Arrow and NumPy work without the interpreter's lock, so long columns are typed side by side.
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        each: Any = pool.map if len(grid.lines) >= _ROWS_FOR_THREADS else map
        raws = list(each(partial(survey, grid), grid.columns, chosen, declared, formats))
        return list(each(_Typist(grid, options, raws).convert, raws))


def column_notes(typed: Sequence[TypedColumn]) -> list[str]:
    """The columns' own notes, then one on the words that were taken to mean missing."""
    notes = [note for column in typed for note in column.notes]
    if names := [column.format.name for column in typed if column.markers]:
        words = sorted({quoted(marker) for column in typed for marker in column.markers})
        notes.append(f"Read {listed(words, 6)} as missing in {listed(names)}.")
    return notes


class _Typist:
    """Settles a convention from the column, then the model, the rest of the file, the delimiter."""

    def __init__(self, grid: Grid, options: ReadOptions, raws: Sequence[RawColumn]) -> None:
        self.options = options
        self.decimal = _commonest(
            [s.decimal for s in raws if s.decimal and numbers.speak_for_others(*_sample(s))]
        )
        self.day_first = _commonest([raw.day_first for raw in raws])
        self.semicolons = grid.guesses.delimiter == ";"
        self.raws, self.na_is_missing = raws, cache(self._na_is_missing)

    def _na_is_missing(self) -> bool:
        """Whether some column has NA where it can be no code, as R writes a missing value."""
        having = (raw for raw in self.raws if among(raw.cells.texts, ["NA"]).any())
        return any(not (raw.declared.levels or na_is_level(raw.cells.texts)) for raw in having)

    def convert(self, raw: RawColumn) -> TypedColumn:
        readers = {"numeric": self._numbers, "date": self._dates, "time": self._times}
        if is_tick_box(raw):
            readers = {}
        typed = readers[raw.kind](raw) if raw.kind in readers else _mixed_units(raw.units)
        if isinstance(typed, str):
            typed = as_categories(raw, self.options.merge_spellings, typed, self.na_is_missing)
        form = replace(typed.format, padded=raw.cells.padded, blanks=tuple(sorted(typed.markers)))
        return replace(typed, format=_labelled(form, raw, typed.values))

    # Each of the next three gives the column, or else the reason why it is not of that kind.

    def _numbers(self, raw: RawColumn) -> TypedColumn | str:
        texts, like, stored = raw.texts, raw.like, raw.declared.stored
        decimal, notes = self._decimal(raw)
        form = ColumnFormat(
            raw.name,
            "numeric",
            decimal,
            fractions=raw.chosen.fractions or bool(like and like.fractions),
            single=raw.declared.single,
            unit=raw.units[0] if raw.units else "",
        )
        parsed = values.parse(texts, replace(form, decimal=".") if stored else form)
        failed = np.isnan(parsed)
        plain = not failed.any() and numbers.are_plain(texts)
        units = [] if plain else numbers.units(only(texts, ~failed))
        distinct = _count_distinct(parsed[~failed])
        if not raw.is_fixed and (reason := self._why_no_numbers(raw, parsed, plain, units)):
            return reason
        if distinct < len(texts) - failed.sum() and (reason := _why_too_long(raw, parsed)):
            return reason
        if "%" in units:
            form = replace(form, percent=True)
            if stored and not form.fractions:  # a sheet's 0.123 is a hair off, and it shows 12.3%
                parsed = np.array([float(f"{value:.15g}") for value in parsed.tolist()])
        elif len(parsed) and not failed.all():
            form = replace(form, fractions=bool(np.nanmax(np.abs(parsed)) <= 1))
        if like and like.single:
            parsed = values.shortest_single(parsed)
        if decimal == "," and not stored:
            unsure = texts.filter(numbers.ambiguous(texts))
            dotted = matches(unsure, r"\.").any()
            form = replace(form, thousandths=bool(len(unsure) and not dotted))
            plain = plain and not dotted
        if not plain or np.isinf(parsed).any():
            marks, plain = numbers.marks(only(texts, ~failed), decimal or ".")
            form = replace(form, marks=marks)
        if form.unit:
            spellings = unit_words.spellings(raw.cells.texts, form.unit)
            form = replace(form, marks=tuple(sorted({*form.marks, *spellings})))
            if not like:
                unit = quoted(max(spellings, key=str.islower).strip())
                notes.append(raw.note("unit", f"read as numbers, in the unit {unit}."))
        notes += _percent_notes(raw, form, parsed)
        return _finish(raw, replace(form, plain=plain), parsed, distinct, notes)

    def _decimal(self, raw: RawColumn) -> tuple[str | None, list[str]]:
        if raw.declared.stored:
            return self.decimal, []
        texts, like = raw.texts, raw.like
        known = self.options.decimal or raw.decimal or raw.chosen.decimal
        known = known or (like.decimal if like else None) or numbers.currency_decimal(texts)
        known = known or self.decimal
        if known or not (unsure := numbers.ambiguous(texts)).any():
            return known, []
        # Semicolons go with decimal commas, but 1.004 alone is still about one.
        comma = self.semicolons and matches(texts, r",|€|^-?[1-9][0-9]{1,2}$").any()
        guess = "," if comma else "."
        value = formatting.exact(numbers.parse(texts.filter(unsure)[:1], guess)[0])
        return guess, [
            raw.note(
                "decimal mark",
                f"{raw.example(unsure)} was read as {value}. Nothing in the file "
                "says which mark is the decimal one, so set the decimal mark if this is wrong.",
            )
        ]

    def _why_no_numbers(self, raw: RawColumn, parsed: Floats, plain: bool, units: list[str]) -> str:
        texts, failed = raw.texts, np.isnan(parsed)
        if self.options.decimal and not raw.declared.stored:
            failed = np.isnan(numbers.parse(texts, self.options.decimal, strict=True))
        if reason := _why_not(raw, failed, "number"):
            return reason
        padded = numbers.has_leading_zero(texts, parsed)
        if padded.any() and not numbers.are_padded_amounts(raw.name, texts, parsed):
            return f"it has codes with leading zeros, such as {raw.example(padded)}"
        if plain:
            return ""
        if (coded := numbers.doubtfully_scaled(texts) & ~failed).any():
            return f"it has codes such as {raw.example(coded)}"
        if raw.decimal == "," and not self.semicolons and numbers.are_lists(texts[:_SAMPLE]):
            return f"it has lists such as {raw.example(matches(texts, ','))}"
        return _mixed_units([*raw.units, *units])

    def _dates(self, raw: RawColumn) -> TypedColumn | str:
        texts, like = raw.texts, raw.like.day_first if raw.like else None
        choices = self.options.day_first, raw.day_first, raw.chosen.day_first, like
        known = next((choice for choice in (*choices, self.day_first) if choice is not None), None)
        notes: list[str] = []
        if known is None and (unsure := dates.ambiguous(texts)).any():
            dotted = matches(texts[:_SAMPLE], r"^\d\d?[.-]").any()
            known = bool(dotted or self.semicolons or self.decimal == ",")
            notes.append(
                raw.note(
                    "date order",
                    f"{raw.example(unsure)} was read with the "
                    f"{'day' if known else 'month'} first. Every date fits both ways, so set the "
                    "date order if this is wrong.",
                )
            )
        plain = dates.are_plain(texts)
        packed = not plain and dates.are_packed(texts)
        form = ColumnFormat(raw.name, "date", day_first=known, plain=plain or packed, packed=packed)
        form = replace(
            form, zoned=raw.chosen.says_utc and (raw.declared.zoned or dates.are_zoned(texts))
        )
        if not form.plain:
            form = replace(form, latest_year=_latest_year(raw, bool(known), notes))
        parsed = (
            dates.parse_numbered(texts)
            if packed
            else dates.parse(texts, bool(known), form.latest_year)
        )
        if (odd := np.isnat(parsed)).any():
            if not raw.is_fixed and (reason := _why_not(raw, odd, "date")):
                return reason
            parsed[odd] = values.parse(texts.filter(odd), form)
            if (turned := odd & ~np.isnat(parsed) & matches(texts, r"^\d\d?[/.-]")).any():
                notes.append(
                    raw.note(
                        "odd order",
                        f"{raw.example(turned)} was read with the "
                        f"{'month' if known else 'day'} first, unlike the other dates.",
                    )
                )
        distinct = _count_distinct(parsed[~np.isnat(parsed)].view(np.int64))
        return _finish(raw, form, parsed, distinct, notes)

    def _times(self, raw: RawColumn) -> TypedColumn | str:
        clock = raw.like.clock if raw.like else times.shown_clock(raw.texts)
        plain = clock != "m:s" and times.are_plain(raw.texts)
        form = ColumnFormat(raw.name, "time", clock=clock, plain=plain)
        parsed = values.parse(raw.texts, form)
        failed = np.isnan(parsed)
        if not raw.is_fixed and (reason := _why_not(raw, failed, "time")):
            return reason
        spans = np.round(parsed * 1e6).astype("timedelta64[us]")
        return _finish(raw, form, spans, _count_distinct(parsed[~failed]), [])


def _labelled(form: ColumnFormat, raw: RawColumn, found: Any) -> ColumnFormat:
    labels = dict(raw.chosen.value_labels)
    if labels and isinstance(found, pd.Categorical):
        if absent := sorted(labels.keys() - {*found.categories}):
            known = listed([quoted(level) for level in found.categories], 10)
            raise UserError(
                f"{raw.name} has no value {quoted(absent[0])} to label. It has {known}."
            )
        if len({labels.get(level, level) for level in found.categories}) < len(found.categories):
            raise UserError(f"Two values of {raw.name} would have the same label.")
    label = raw.chosen.label.strip() or raw.declared.label
    return replace(
        form, label="" if label == raw.name else label, value_labels=tuple(labels.items())
    )


def _latest_year(raw: RawColumn, day_first: bool, notes: list[str]) -> int:
    """Adds a note where the century had to be guessed."""
    if given := raw.chosen.latest_year or (raw.like and raw.like.latest_year):
        return given
    if not len(short := dates.short_years(raw.texts, day_first)):
        return USUAL_LATEST_YEAR
    latest = dates.likely_latest_year(short, raw.name)
    years = latest - (latest - short) % 100
    text = f"years of two digits were read as {years.min()} to {years.max()}."
    notes.append(raw.note("century", f"{text} Set its latest year if this is wrong."))
    return latest


def _mixed_units(units: list[str]) -> str:
    return f"it mixes units ({listed(units)})" if len(units) > 1 else ""


def _sample(raw: RawColumn) -> tuple[pa.Array, np.ndarray]:
    return raw.texts[:_SAMPLE], raw.cells.counts[np.flatnonzero(raw.filled)[:_SAMPLE]]


def _commonest(shown: Sequence[Any]) -> Any:
    ranked = Counter(choice for choice in shown if choice is not None).most_common()
    return ranked[0][0] if len(ranked) == 1 or (ranked and ranked[0][1] > ranked[1][1]) else None


def _why_not(raw: RawColumn, failed: Mask, noun: str) -> str:
    """Why the cells that did not parse are more than stray typos, if they are."""
    if not failed.any():
        return ""
    counts, odd = raw.counts, raw.texts.filter(failed)
    groups = odd.dictionary_encode().indices.to_numpy()
    real = np.zeros_like(failed)
    real[failed] = (np.bincount(groups, counts[failed])[groups] > 1) | numbers.is_bound(odd)
    if real.any():
        return f"{raw.example(real)} is not a {noun}, and does not look like a typo"
    if counts[~failed].sum() < PARSED_SHARE * counts.sum():
        return f"too many cells are not {noun}s, such as {raw.example(failed)}"
    return ""


def _why_too_long(raw: RawColumn, parsed: Floats) -> str:
    """Long whole numbers, such as account numbers, that would round to one another."""
    if raw.is_fixed or not (long := np.abs(parsed) >= 2**53).any():
        return ""
    long[long] = matches(raw.texts.filter(long), "^[0-9]+$")
    if len(raw.texts.filter(long).unique()) == len(np.unique(parsed[long])):
        return ""
    return f"{raw.example(long)} has too many digits to be kept as a number"


def _percent_notes(raw: RawColumn, form: ColumnFormat, parsed: Floats) -> list[str]:
    name, like = raw.name, raw.like
    if form.percent and not form.fractions:
        bare = ~np.isnan(parsed) & (parsed != 0) & ~matches(raw.texts, "%")
        if bare.any():
            example = raw.example(bare)
            return [
                raw.note(
                    "percent", f"{example} has no percent sign, and was read as if it had one."
                )
            ]
    if not like or like.percent == form.percent or like.fractions or not len(parsed):
        return []
    here, there = ("has", "had none") if form.percent else ("has no", "had them")
    return [
        f"{name} {here} percent signs here, and the training data {there}. "
        "Check that both are on one scale: 12.5% is read as 12.5."
    ]


def _finish(
    raw: RawColumn, form: ColumnFormat, parsed: np.ndarray, distinct: int, notes: list[str]
) -> TypedColumn:
    """The column, from the value of each of its texts."""
    cells, failed, missing = raw.cells, np.isnan(parsed), ~raw.filled
    form = replace(
        form, missing=raw.codes, plain=form.plain and not (cells.rewritten or failed.any())
    )
    every = np.full(len(missing), "nan" if parsed.dtype.kind == "f" else "NaT", parsed.dtype)
    nothing = every[:1].copy()
    every[raw.filled] = parsed
    if form.missing and (coded := np.isin(values.as_floats(every), values.of_codes(form))).any():
        distinct -= len(np.unique(every[coded]))
        every[coded], missing = nothing, missing | coded
    rows = cells.rows(raw.spread(failed)) if failed.any() else np.empty(0, np.int64)
    if len(rows):
        notes.append(
            raw.note(
                "unreadable",
                f"{formatting.plural(len(rows), 'cell')} could not be read as a "
                f"{values.NOUNS[form.kind]} and became missing "
                f"({'first ' if len(rows) > 1 else ''}{raw.example(failed)}).",
            )
        )
    words = markers(cells, missing)
    return TypedColumn(every[cells.codes], form, distinct, tuple(notes), words, rows)


def _count_distinct(found: np.ndarray) -> int:
    """Sorts `found` in place."""
    found.sort()
    return int(np.count_nonzero(found[1:] != found[:-1])) + bool(len(found))
