"""A column of text as its distinct values, and which of those stand for a missing value."""

import unicodedata
from collections.abc import Collection, Sequence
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
MISSING_AMONG_WORDS = ALWAYS_MISSING | {"NA", "NULL"}
MISSING_AMONG_NUMBERS = (
    ALWAYS_MISSING
    | {
        spell(word)
        for word in (
            "na",
            "n.a.",
            "null",
            "(null)",
            "none",
            "nan",
            "missing",
            "-",
            "--",
            "–",
            "—",
            ".",
        )
        for spell in (str.lower, str.upper, str.title)
    }
    | {"..", "...", ":"}
)  # the statistical offices'
SPACES = " \0\t\r\n\v\f\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"
_SAMPLE = 2_000
_FEW = 100


@dataclass(frozen=True, eq=False)
class Cells:
    """Row i holds `texts[codes[i]]`. Texts are trimmed, and two of them can be equal.

    `padded`: some needed trimming. `rewritten`: some needed more,
    as ="007" and full-width digits do.
    """

    texts: pa.Array
    codes: NDArray[np.int32]
    counts: NDArray[np.int64]
    rewritten: bool
    padded: bool

    @classmethod
    def of(cls, column: pa.ChunkedArray) -> "Cells":
        if _are_measurements(column[:_SAMPLE]):  # few recur, so looking for repeats only costs
            codes = np.arange(len(column), dtype=np.int32)
            texts, *changes = _tidy(column.combine_chunks())
            return cls(texts, codes, np.broadcast_to(np.int64(1), len(column)), *changes)
        encoded = column.dictionary_encode().combine_chunks()
        codes = encoded.indices.to_numpy()
        texts, *changes = _tidy(encoded.dictionary)
        return cls(texts, codes, np.bincount(codes, minlength=len(texts)), *changes)

    def distinct(self) -> "Cells":
        """The same cells, with no text twice."""
        encoded = self.texts.dictionary_encode()
        merged = encoded.indices.to_numpy()
        if len(encoded.dictionary) == len(self.texts):
            return self
        counts = np.bincount(merged, self.counts).astype(np.int64)
        return Cells(encoded.dictionary, merged[self.codes], counts, self.rewritten, self.padded)

    def rows(self, chosen: Mask) -> NDArray[np.int64]:
        """The rows that hold one of the chosen texts."""
        return np.flatnonzero(chosen[self.codes])

    def first(self, chosen: Mask) -> tuple[int, str]:
        row = int(chosen[self.codes].argmax())
        return row, self.texts[self.codes[row]].as_py()


def _are_measurements(sample: pa.ChunkedArray) -> bool:
    if len(sample) < _SAMPLE:
        return False
    distinct = sample.unique()
    return len(distinct) > 0.8 * _SAMPLE and matches(distinct, "^[-+.,0-9eE]*$").mean() > 0.9


def tidy(texts: Sequence[str]) -> list[str]:
    return _tidy(pa.array(texts, pa.string()))[0].to_pylist()


def _tidy(texts: pa.Array) -> tuple[pa.Array, bool, bool]:
    """Undo what differs between programs and not to the eye, and spreadsheets' marks for text."""
    # One look at the raw bytes spares most columns these passes.
    raw = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    is_ascii = raw.max(initial=0) < 128
    if is_ascii and raw.min(initial=127) > ord("'"):
        return texts, False, False
    given, rewritten = texts, False
    if not is_ascii:
        wide = ~as_mask(pc.string_is_ascii(texts))
        spaced = [
            text.strip(SPACES).replace("\u00a0", " ") for text in texts.filter(wide).to_pylist()
        ]
        plain = [_plain(text) for text in spaced]
        rewritten = plain != spaced
        texts = pc.replace_with_mask(texts, pa.array(wide), pa.array(plain, texts.type))
    texts = trimmed = pc.utf8_trim(texts, SPACES)
    if (raw == ord("=")).any():
        texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
    if (raw == ord("'")).any():
        texts = pc.replace_substring_regex(texts, "^'([=+@-])", r"\1")
    return texts, rewritten or not texts.equals(trimmed), not trimmed.equals(given)


def _plain(text: str) -> str:
    is_full_width = min(text, default="") >= "！" and max(text) <= "～"
    return unicodedata.normalize("NFKC" if is_full_width else "NFC", text)


def is_blank(column: pa.ChunkedArray) -> bool:
    parts = (column[:100], column)
    return all(pc.all(pc.equal(pc.utf8_trim(part, SPACES), "")).as_py() for part in parts)


def among(texts: pa.Array, choices: Collection[str]) -> Mask:
    if len(texts) <= _FEW:  # Arrow would spend longer on setting up
        return np.array([text in choices for text in texts.to_numpy(zero_copy_only=False)], bool)
    longest = max(map(len, map(str.encode, choices)), default=-1)
    found = pc.binary_length(texts).to_numpy() <= longest
    if found.any():
        found[found] = as_mask(pc.is_in(only(texts, found), pa.array(list(choices), pa.string())))
    return found


def only(texts: pa.Array, chosen: Mask) -> pa.Array:
    return texts if chosen.all() else texts.filter(chosen)


def matches(texts: pa.Array, pattern: str) -> Mask:
    if not len(texts):  # compiling the pattern is most of the cost for a short column
        return np.zeros(0, bool)
    return as_mask(pc.match_substring_regex(texts, pattern))


def integers(parts: pa.StructArray, name: str) -> NDArray[np.int64]:
    """What a pattern's group has matched, and 0 where it took no part."""
    return pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.int64()).to_numpy()


def microseconds(parts: pa.StructArray) -> NDArray[np.int64]:
    """Of the digits after a second's decimal mark, in the group `part`."""
    digits = pc.utf8_slice_codeunits(pc.utf8_rpad(parts.field("part"), 6, "0"), 0, 6)
    return digits.cast(pa.int64()).to_numpy()


def as_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    return flags.to_numpy(zero_copy_only=False)
