"""Text to categories: which texts are missing, which are one value, and in what order."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.data.reading import scales
from dtcore.data.reading.cells import MISSING_AMONG_WORDS, Cells, Mask, among, matches
from dtcore.data.spellings import YES_AND_NO, key, missing_keys

_SHORTENED = tuple(yes | no for yes, no in YES_AND_NO)
_ANSWERS = (*_SHORTENED, {"m", "f"}, {"ja", "nein"})


def na_is_level(texts: pa.Array) -> bool:
    """NA is North America or Namibia only among other short codes in capitals."""
    others = texts.filter(~among(texts, MISSING_AMONG_WORDS))
    if not len(others) or not matches(others, "^[A-Z]{2,5}$").all():
        return False
    return not _are_among(pc.utf8_lower(others), _ANSWERS)


def keys(texts: pa.Array) -> pa.Array:
    """`spellings.key` of each, which for most is only its lower case."""
    lowered = pc.ascii_lower(texts)
    special = matches(texts, r"[^ -~]|  |\.$")
    if not special.any():
        return lowered
    own = pa.array([key(text) for text in texts.filter(special).to_pylist()], texts.type)
    return pc.replace_with_mask(lowered, pa.array(special), own)


def are_codes(texts: pa.Array, codes: Sequence[str]) -> Mask:
    """Which texts are among the user's codes for a missing value."""
    return among(keys(texts), missing_keys(codes)) if codes else np.zeros(len(texts), bool)


def merge_spellings(cells: Cells, present: Mask, always: bool) -> dict[str, str]:
    """Each spelling that gives way to a commoner one with the same key.

    In a column of nothing but yes and no, their initials merge with them too. Unless `always`,
    spellings stay apart where their letter case has a meaning.
    """
    texts = cells.texts.filter(present)
    folded = keys(texts)
    are_short = len(texts) > 0 and pc.max(pc.utf8_length(folded)).as_py() <= 2
    are_short = are_short and not _are_among(folded, _ANSWERS)
    if _are_among(folded, _SHORTENED):
        folded = pc.utf8_slice_codeunits(folded, 0, 1)
    groups = folded.dictionary_encode().indices.to_numpy()
    shared = np.bincount(groups)[groups] > 1
    spellings: dict[int, Counter[str]] = defaultdict(Counter)
    for group, text, count in zip(
        groups[shared], texts.filter(shared).to_pylist(), cells.counts[present][shared], strict=True
    ):
        spellings[group][text] += count
    merged = {}
    for counts in spellings.values():
        if always or not _case_matters(list(counts), are_short):
            # A tie goes by the text, not by which came first, so that row order never matters.
            label = min(counts, key=lambda text: (-counts[text], len(text), text.isupper(), text))
            merged.update({text: label for text in counts if text != label})
    return merged


def _case_matters(spellings: Sequence[str], are_short: bool) -> bool:
    """It does in short codes, in genotypes (RrYy) and in keys that nobody types (aB3x, Ab3X).

    PayPal is among none of them, beside the Paypal and paypal that people also type.
    """
    letters = {"".join(filter(str.isalpha, text.replace(" x ", ""))) for text in spellings}
    if len(letters) == 1:
        return False
    inner = [any(a.islower() and b.isupper() for a, b in pairwise(text)) for text in spellings]
    is_genotype = re.fullmatch(r"(?:(.)\1){2,}", min(letters).lower())
    return bool(are_short or all(inner) or (is_genotype and any(inner)))


def _are_among(lowered: pa.Array, families: Sequence[set[str]]) -> bool:
    return any(
        among(lowered[:9], words).all() and among(lowered, words).all() for words in families
    )


def categorical(
    cells: Cells, present: Mask, merged: dict[str, str], order: Sequence[str], ordered: bool
) -> pd.Categorical:
    """Levels in `order` come first, and the rest are sorted, or put in their likely order."""
    texts = cells.texts
    if merged:
        labels = pa.array(merged.values(), texts.type)
        texts = pc.coalesce(labels.take(pc.index_in(texts, pa.array(list(merged)))), texts)
    levels = texts.filter(present).unique().sort()
    if order or ordered:
        first = dict.fromkeys(merged.get(level, level) for level in order)
        rest = [level for level in levels.to_pylist() if level not in first]
        levels = pa.array([*first, *(scales.proposed_order(rest) if ordered else rest)], texts.type)
    codes = np.where(present, pc.index_in(texts, levels).fill_null(-1).to_numpy(), -1)
    return pd.Categorical.from_codes(codes[cells.codes], pd.Index(levels, dtype="str"), ordered)
