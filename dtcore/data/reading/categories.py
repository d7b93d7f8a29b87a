"""A column of text to categories, with a note of all that was changed."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore.data.column_format import UNTICKED, ColumnFormat
from dtcore.data.reading import levels, scales, ticks
from dtcore.data.reading.cells import MISSING_AMONG_WORDS, Cells, among
from dtcore.data.reading.limits import SMALL_TABLE
from dtcore.data.reading.raw_column import RawColumn, TypedColumn, markers
from dtcore.data.spellings import key, missing_words
from dtcore.errors import UserError
from dtcore.formatting import listed, quoted

_FEWEST_FOR_A_BOX = 6  # rows. Fewer may hold a single value by chance.


def as_categories(
    raw: RawColumn, merge: bool | None, reason: str, na_is_missing: Callable[[], bool]
) -> TypedColumn:
    """`merge` is the file's choice on spellings, and `reason` why these are not numbers or dates.

    A file to score keeps its spellings: each is matched to the model's values by itself, so that
    no row's meaning depends on the other rows.
    """
    cells, chosen, declared = raw.cells.distinct(), raw.chosen, raw.declared
    is_box = is_tick_box(raw)
    form = replace(
        raw.like
        or ColumnFormat(
            raw.name, "categorical", kept=_kept(raw, cells, na_is_missing), tick_box=is_box
        ),
        kind="ordered" if raw.kind == "ordered" else "categorical",
        missing=raw.codes,
        whole_scale=chosen.whole_scale,
        plain=not cells.rewritten,
    )
    present = ~among(cells.texts, missing_words(form)) & ~levels.are_codes(
        cells.texts, form.missing
    )
    merge = merge if chosen.merge_spellings is None else chosen.merge_spellings
    if merge is None and (declared.levels or raw.like or is_box):
        merge = is_box
    merged = {} if merge is False else levels.merge_spellings(cells, present, bool(merge))
    order = chosen.order or declared.levels
    values = levels.categorical(cells, present, merged, order, form.kind == "ordered")
    if form.tick_box:
        ticked = [level for level in values.categories if level != UNTICKED]
        values = values.set_categories([UNTICKED, *ticked]).fillna(UNTICKED)
    used = np.bincount(values.codes.astype(np.int64) + 1, minlength=len(values.categories) + 1)[1:]
    notes = _order_notes(raw, values, used)
    scale = None if raw.is_fixed or order else scales.shown_order(values.categories)
    if is_box:
        notes.append(raw.note("tick box", f"read as a tick box, so a blank is {quoted(UNTICKED)}."))
    elif scale and len(raw.grid.lines) < SMALL_TABLE:  # textbooks give each step its own branch
        values = values.reorder_categories(scale)
    elif scale:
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


def is_tick_box(raw: RawColumn) -> bool:
    """One answer, or an x or a 1, beside blanks. A kind that the user chose keeps them missing."""
    if raw.like or raw.chosen.kind or raw.kind not in ("categorical", "numeric"):
        return False
    if (
        len(raw.grid.lines) < _FEWEST_FOR_A_BOX
        or not 0 < len(raw.texts) < 5
        or raw.filled.all()
        or len(raw.declared.levels) > 1
    ):
        return False
    answers = set(map(key, raw.texts.to_pylist()))
    blanks = ("",) if levels.na_is_level(raw.cells.texts) else ("", "NA")
    has_blanks = bool(among(raw.cells.texts.filter(~raw.filled), blanks).all())
    return has_blanks and (answers <= {"1", "1.0"} if raw.kind == "numeric" else len(answers) == 1)


def _merges_text(merged: dict[str, str]) -> str:
    pairs = [
        f"{quoted(old)} into {quoted(new)}"
        for old, new in sorted(merged.items())
        if old.split() != new.split()  # nobody could see the difference
    ]
    return f"the spellings {listed(pairs)}" if pairs else "spellings that differ only in spaces"


def _kept(raw: RawColumn, cells: Cells, na_is_missing: Callable[[], bool]) -> tuple[str, ...]:
    if raw.declared.levels:
        return tuple(sorted(MISSING_AMONG_WORDS.intersection(raw.declared.levels) - {""}))
    if not levels.na_is_level(cells.texts) or is_tick_box(raw):
        return ()
    return () if na_is_missing() else ("NA",)


def _order_notes(raw: RawColumn, values: pd.Categorical, used: np.ndarray) -> list[str]:
    placed = len(set(raw.chosen.order))
    if placed and not used[:placed].any():
        raise UserError(f"None of the values in the order for {raw.name} is in that column.")
    if not placed or not len(rest := values.categories[placed:]):
        return []
    omitted = listed([quoted(level) for level in rest])
    return [raw.note("order", f"values that the order omits were put last ({omitted}).")]
