"""Text to categories: which texts are missing, which are one value, and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.data.reading.cells import ALWAYS_MISSING, Cells, Mask, among, matches

_MISSING = ALWAYS_MISSING | {"NULL"}
_SHORTENED = ({"yes", "no", "y", "n"}, {"true", "false", "t", "f"})
_ANSWERS = (*_SHORTENED, {"m", "f"}, {"ja", "nein"})


def na_is_level(texts: pa.Array) -> bool:
    """NA is North America or Namibia only among other short codes in capitals."""
    others = texts.filter(~among(texts, _MISSING | {"NA"}))
    if not len(others) or not matches(others, "^[A-Z]{2,5}$").all():
        return False
    return not _are_answers(others)


def missing_words(texts: pa.Array, keep_na: bool) -> Mask:
    return among(texts, _MISSING if keep_na else _MISSING | {"NA"})


def case_matters(texts: pa.Array) -> bool:
    """Whether values differ by letter case on purpose, as genotypes and one-letter codes do."""
    if not len(texts) or _are_answers(texts):
        return False
    if pc.max(pc.utf8_length(texts)).as_py() <= 2:
        return True
    inner = matches(texts, r"\p{Ll}\p{Lu}")
    if not inner.any():
        return False
    lowered = pc.utf8_lower(texts.unique())
    counts = lowered.value_counts()
    colliding = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return bool(pc.any(pc.is_in(pc.utf8_lower(texts.filter(inner)), colliding)).as_py())


def _are_answers(texts: pa.Array) -> bool:
    lowered = pc.utf8_lower(texts)
    return any(among(lowered, answers).all() for answers in _ANSWERS)


def merge_spellings(cells: Cells, present: Mask, ignore_case: bool) -> dict[str, str]:
    """Each spelling that gives way to a commoner one, from which it differs by case or spaces.

    In a column of nothing but yes and no, their initials merge with them too.
    """
    texts = cells.texts.filter(present)
    keys = pc.replace_substring_regex(texts, r"[\s\p{Zs}]+", " ")
    if ignore_case and any(among(pc.utf8_lower(keys), words).all() for words in _SHORTENED):
        keys = pc.utf8_slice_codeunits(keys, 0, 1)
    groups = (pc.utf8_lower(keys) if ignore_case else keys).dictionary_encode().indices.to_numpy()
    shared = np.bincount(groups)[groups] > 1
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    for group, text, count in zip(
        groups[shared], texts.filter(shared).to_pylist(), cells.counts[present][shared], strict=True
    ):
        spellings[group][text] += count
    merged = {}
    for counts in spellings.values():
        # A tie goes by the text, not by which came first, so that row order never matters.
        label = min(counts, key=lambda text: (-counts[text], len(text), text.isupper(), text))
        merged.update({text: label for text in counts if text != label})
    return merged


def categorical(
    cells: Cells, present: Mask, merged: dict[str, str], order: Sequence[str], ordered: bool
) -> pd.Categorical:
    """Levels in `order` come first, and the rest are sorted."""
    texts = cells.texts
    if merged:
        labels = pa.array(merged.values(), texts.type)
        texts = pc.coalesce(labels.take(pc.index_in(texts, pa.array(list(merged)))), texts)
    levels = texts.filter(present).unique().sort()
    if order or ordered:
        first = dict.fromkeys(merged.get(level, level) for level in order)
        rest = [level for level in levels.to_pylist() if level not in first]
        levels = pa.array([*first, *sorted(rest, key=_natural if ordered else None)], texts.type)
    codes = np.where(present, pc.index_in(texts, levels).fill_null(-1).to_numpy(), -1)
    return pd.Categorical.from_codes(codes[cells.codes], pd.Index(levels, dtype="str"), ordered)


def _natural(level: str) -> tuple[float, int, str]:
    """By the first number in it, so that <5, 5-9 and 10+ fall in that order."""
    number = re.search(r"(?:^-)?[0-9]+(?:\.[0-9]+)?", level)
    side = -1 if level.startswith(("<", "≤")) else level.startswith((">", "≥"))
    return float(number[0]) if number else np.inf, side, level
