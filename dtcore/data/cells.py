"""A column of text as its distinct values, and which of those stand for a missing value."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Mask = NDArray[np.bool_]

_EXCEL_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#NOMBRE!", "#N/D", "#¡DIV/0!"),
    *("#¡VALOR!", "#VALOR!", "#VALORE!", "#N/B", "#WAARDE!", "#ERROR!"),
)
ALWAYS_MISSING = frozenset(
    ("", "?", "N/A", "n/a", "N/a", "NaN", "nan", "NAN", "NaT", "<NA>", "\\N", *_EXCEL_ERRORS)
)
MISSING_AMONG_NUMBERS = ALWAYS_MISSING | {
    spell(word)
    for word in ("na", "n.a.", "null", "(null)", "none", "nan", "missing", "-", "--", "–", "—", ".")
    for spell in (str.lower, str.upper, str.title)
}
SPACES = " \t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i holds `texts[codes[i]]`. Texts are trimmed, so two of them can be equal."""

    texts: pa.Array
    codes: NDArray[np.int32]
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Cells":
        encoded = column.dictionary_encode().combine_chunks()
        codes = encoded.indices.to_numpy()
        texts = pc.utf8_trim(encoded.dictionary, SPACES)
        return cls(texts, codes, np.bincount(codes, minlength=len(texts)))

    def rows(self, chosen: Mask) -> NDArray[np.int64]:
        """The rows that hold one of the chosen texts."""
        return np.flatnonzero(chosen[self.codes])

    def first(self, chosen: Mask) -> tuple[int, str]:
        row = int(chosen[self.codes].argmax())
        return row, self.texts[self.codes[row]].as_py()


def among(texts: pa.Array, choices: Collection[str]) -> Mask:
    return as_mask(pc.is_in(texts, pa.array(list(choices), pa.string())))


def matches(texts: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(texts, pattern))


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)
