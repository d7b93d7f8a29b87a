"""A column of text to categories, with a note of all that was changed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading import levels, scales, ticks
from dtcore.data.reading.cells import MISSING_AMONG_WORDS, Cells, among
from dtcore.data.reading.raw_column import RawColumn, TypedColumn, markers
from dtcore.data.spellings import key, missing_words
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted


def as_categories(raw: RawColumn, merge: bool | None, reason: str = "") -> TypedColumn:
    """`merge` is the file's choice on spellings, and `reason` why these are not numbers or dates.

    A file to score keeps its spellings: each is matched to the model's values by itself, so that
    no row's meaning depends on the other rows.
    """
    cells, chosen, declared = raw.cells.distinct(), raw.chosen, raw.declared
    form = replace(
        raw.like or ColumnFormat(raw.name, "categorical", kept=_kept(raw, cells)),
        kind="ordered" if raw.kind == "ordered" else "categorical",
        missing=raw.codes,
        whole_scale=chosen.whole_scale,
        plain=not cells.rewritten,
    )
    present = ~among(cells.texts, missing_words(form)) & ~levels.are_codes(
        cells.texts, form.missing
    )
    merge = merge if chosen.merge_spellings is None else chosen.merge_spellings
    if merge is None and (declared.levels or raw.like):
        merge = False
    merged = {} if merge is False else levels.merge_spellings(cells, present, bool(merge))
    order = chosen.order or declared.levels
    values = levels.categorical(cells, present, merged, order, form.kind == "ordered")
    used = np.bincount(values.codes.astype(np.int64) + 1, minlength=len(values.categories) + 1)[1:]
    notes = _order_notes(raw, values, used)
    if not (raw.is_fixed or order) and (scale := scales.shown_order(values.categories)):
        values, form = values.reorder_categories(scale, ordered=True), replace(form, kind="ordered")
        notes.append(f"{raw.name} is ordered, from {quoted(scale[0])} to {quoted(scale[-1])}.")
    elif not raw.like and form.kind == "categorical":
        marks = ticks.shown_separators(cells.texts.filter(present), cells.counts[present])
        form = replace(form, separators=marks)
        if reason:
            notes.append(f"{raw.name} is categorical because {reason}.")
    if merged:
        rare = {c for text in merged for c in text if not " " <= c <= "~" and key(c) != c}
        form = replace(form, marks=tuple(sorted(rare)))
        notes.append(raw.note("spellings", f"merged {_merges_text(merged)}."))
    distinct = int(np.count_nonzero(used))
    return TypedColumn(values, form, distinct, tuple(notes), markers(cells, ~present))


def _merges_text(merged: dict[str, str]) -> str:
    pairs = [
        f"{quoted(old)} into {quoted(new)}"
        for old, new in sorted(merged.items())
        if old.split() != new.split()  # nobody could see the difference
    ]
    return f"the spellings {listed(pairs)}" if pairs else "spellings that differ only in spaces"


def _kept(raw: RawColumn, cells: Cells) -> tuple[str, ...]:
    if raw.declared.levels:
        return tuple(sorted(MISSING_AMONG_WORDS.intersection(raw.declared.levels) - {""}))
    return ("NA",) if levels.na_is_level(cells.texts) else ()


def _order_notes(raw: RawColumn, values: pd.Categorical, used: np.ndarray) -> list[str]:
    placed = len(set(raw.chosen.order))
    if placed and not used[:placed].any():
        raise UserError(f"None of the values in the order for {raw.name} is in that column.")
    if not placed or not len(rest := values.categories[placed:]):
        return []
    omitted = listed([quoted(level) for level in rest])
    return [raw.note("order", f"values that the order omits were put last ({omitted}).")]
