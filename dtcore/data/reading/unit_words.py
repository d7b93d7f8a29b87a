"""Numbers with a unit after them, such as 28 kg."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from dtcore.data.reading import numbers

_WORD = r"[^\W\d_]|[°µ²³]"
_WITH_UNIT = re.compile(rf"(.*\d) ?((?:{_WORD})(?:{_WORD}|/){{0,11}}\.?)")
_ORDINAL = re.compile(r"(?i)\d(?:st|nd|rd)$")
_FEWEST_NUMBERS = 8  # fewer are as well read as categories, such as "36 months" and "60 months"
_MOST_UNITS = 4  # more are codes, such as seats or flats
_SAMPLE = 1_000


def shown_units(texts: pa.Array, is_numeric: bool) -> list[str]:
    """The commonest first. Unless the column `is_numeric` anyway, most cells must have one."""
    sample = texts[:: len(texts) // _SAMPLE + 1].to_pylist()
    if not is_numeric and sum(text[:1] in "+-.0123456789" for text in sample) * 2 <= len(sample):
        return []
    pairs = [m.groups() for text in sample if not numbers.is_number(text) and (m := _split(text))]
    units = [unit for unit, _ in Counter(_key(word) for _, word in pairs).most_common()]
    if is_numeric:
        return units if len(pairs) * 2 > len(sample) else []
    is_varied = len({number for number, _ in pairs}) >= _FEWEST_NUMBERS
    are_codes = any(re.search(r"\d[A-Z]$", text) or _ORDINAL.search(text) for text in sample)
    is_usual = len(pairs) * 2 > len(sample) and len(units) <= _MOST_UNITS
    return units if is_varied and is_usual and not are_codes else []


def pattern(unit: str) -> str:
    """For every spelling of it, with the gap before it. The digit before that is group 1."""
    plural = "s?" if len(unit) > 1 else ""
    return rf"(?i)([0-9]) ?{re.escape(unit)}{plural}\.?$"


def without(texts: pa.Array, unit: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern(unit), r"\1") if unit else texts


def spellings(texts: pa.Array, unit: str) -> set[str]:
    """As these cells write it, the gap included."""
    own = texts.filter(pc.match_substring_regex(texts, pattern(unit)))
    return set(pc.replace_substring_regex(own, "^.*[0-9]", "").unique().to_pylist())


def _split(text: str) -> re.Match[str] | None:
    found = _WITH_UNIT.fullmatch(text)
    return found if found and numbers.is_number(found[1]) else None


def _key(word: str) -> str:
    word = word.lower().removesuffix(".")
    return word.removesuffix("s") if len(word) > 2 and word[-2].isalpha() else word
