"""What a cell of a column of numbers, dates or times means, given the column's format."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading import dates, numbers, times, unit_words
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS, among, matches
from dtcore.data.reading.levels import are_codes
from dtcore.errors import UserError
from dtcore.formatting import quoted

NOUNS = {"numeric": "number", "date": "date", "time": "time"}
_EXAMPLES = {"numeric": "1234.5", "date": "2024-12-31", "time": "17:30"}


def read(texts: pa.Array, form: ColumnFormat) -> Floats:
    """For cells that come without a file, where no note could tell of a guess or a typo."""
    found = np.full(len(texts), np.nan)
    filled = ~among(texts, MISSING_AMONG_NUMBERS) & ~are_codes(texts, form.missing)
    texts = unit_words.without(texts.filter(filled), form.unit)
    unsure = np.zeros(len(texts), bool)
    if form.kind == "numeric":
        decimal = numbers.shown_decimal(texts) or form.decimal or numbers.currency_decimal(texts)
        form = replace(form, decimal=decimal)
        if decimal is None:
            unsure = numbers.ambiguous(texts) & matches(texts, ",")
    elif form.kind == "date":
        shown = dates.shown_day_first(texts)
        form = form if shown is None else replace(form, day_first=shown)
        if form.day_first is None:
            unsure = dates.ambiguous(texts)
    found[filled] = as_floats(parse(texts, form))
    for wrong, fault in (np.isnan(found[filled]), "is not one"), (unsure, "can be read two ways"):
        if wrong.any():
            cell = quoted(texts[wrong.argmax()].as_py())
            raise UserError(
                f"{form.name} needs a {NOUNS[form.kind]}, and {cell} {fault}. "
                f"Write it like {_EXAMPLES[form.kind]}, or leave it empty."
            )
    return shortest_single(found) if form.single else found


def parse(texts: pa.Array, form: ColumnFormat) -> np.ndarray:
    """Numbers, seconds or moments, and NaN or NaT where a text is none.

    A text that fits only the other decimal mark, or only the other date order, is read that way.
    """
    if form.kind == "time":
        return times.parse(texts, form.clock)
    if form.kind == "date":
        moments = dates.parse(texts, bool(form.day_first), form.latest_year)
        if (rest := np.isnat(moments)).any():
            others = texts.filter(rest)
            found = dates.parse(others, not form.day_first, form.latest_year)
            digits = matches(others, r"^\d+(\.\d+)?$")
            found[digits] = dates.parse_numbered(others.filter(digits))
            moments[rest] = found
        return moments
    texts = unit_words.without(texts, form.unit)
    values = numbers.parse(texts, form.decimal or ".", fractions=form.fractions)
    if (rest := np.isnan(values)).any():
        values[rest] = numbers.parse_truths(texts.filter(rest))
    return values


def as_floats(values: np.ndarray) -> Floats:
    """Moments as seconds since 1970, durations as seconds, and numbers as they are."""
    if values.dtype.kind not in "Mm":
        return values
    micros = values.astype(f"{values.dtype.kind}8[us]")
    return np.where(np.isnat(micros), np.nan, micros.view(np.int64) / 1e6)


def of_codes(form: ColumnFormat) -> Floats:
    """The values of the user's codes, so that 999 also stands for 999.0 and $999."""
    plain = ColumnFormat(form.name, form.kind, day_first=form.day_first, clock=form.clock)
    values = as_floats(parse(pa.array(form.missing, pa.string()), plain))
    return values[~np.isnan(values)]


def shortest_single(values: Floats) -> Floats:
    """Each as the shortest decimal of its 32-bit float: 4.900000095367432 is 4.9."""
    with np.errstate(over="ignore"):
        texts = pa.array(values.astype(np.float32)).cast(pa.string())
    return texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
