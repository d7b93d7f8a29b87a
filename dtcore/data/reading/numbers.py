"""Numbers as people write them: decimal commas, thousands, currency and percent."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Floats
from dtcore.data.reading.cells import Mask, as_mask, matches, only

_SAMPLE = 1_000
_GAP = "[ \u00a0\u2009\u202f]"
_CURRENCY = (
    "(?:(?:US|R|A|C|AU|CA|NZ|HK)?\\$|[€£¥￥₹₽₩₺₪₫₴₦₱฿]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK"
    "|PLN|CZK|BRL|CNY|zł|Kč|kr\\.?|Ft|Rs\\.?|円|元)"
)
UNIT = f"{_GAP}*(?:{_CURRENCY}|%){_GAP}*"
_PLAIN = r"^[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))$"
_EITHER_WAY = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}(?:[^0-9.,eE].*|EUR)?$"


def _pattern(decimal: str) -> str:
    point, group = ("\\.", ",") if decimal == "." else (",", "\\.")
    whole = (
        f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|{_GAP}|['’])[0-9]{{3}})+"
        f"|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}})"  # lakhs and crores
    )
    digits = f"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    amount = f"(?:{UNIT}{digits}|{digits}(?:{UNIT})?)"
    signed = f"[+−–-]?{amount}|{UNIT}[−–-]{digits}|(?:{UNIT})?\\({amount}\\)"
    ledger = f"{whole}{point}[0-9]+-|{_CURRENCY}{_GAP}*-|-{_GAP}*{_CURRENCY}"
    return f"^(?:{signed}|{ledger}|[+-]?(?i:inf|infinity))$"


_WRITTEN = {decimal: _pattern(decimal) for decimal in ".,"}
_ANY_NUMBER = "|".join(_WRITTEN.values())


def is_number(text: str) -> bool:
    return len(text) < 400 and re.match(_ANY_NUMBER, text) is not None


def written_as_numbers(texts: pa.Array) -> Mask:
    found = matches(texts, _PLAIN)
    if not found.all():
        rest = ~found & matches(texts, "[0-9-]")
        found[rest] = matches(texts.filter(rest), _ANY_NUMBER)
    return found


def parse(texts: pa.Array, decimal: str, strict: bool = False) -> Floats:
    """NaN where a text is no number. Unless strict, one that needs the other mark gets it."""
    if decimal == "." and matches(texts[:_SAMPLE], _PLAIN).all():
        try:
            return texts.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass  # further down, some are not plain
    values = np.full(len(texts), np.nan)
    if decimal == ".":
        plain = matches(texts, _PLAIN)
        values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    for mark in decimal if strict else (decimal, other_mark(decimal)):
        rest = np.flatnonzero(np.isnan(values))
        fits = rest[matches(texts.take(rest), _WRITTEN[mark])]
        if len(fits):
            values[fits] = _undress(texts.take(fits), mark)
    return values


def _undress(texts: pa.Array, decimal: str) -> Floats:
    negative = matches(texts, r"^[^0-9]*[(−–-]|-$")
    bare = pc.replace_substring_regex(texts, f"{UNIT}|{_GAP}|['’(){other_mark(decimal)}]", "")
    bare = pc.replace_substring(pc.utf8_trim(bare, "+−–-"), ",", ".")
    bare = pc.if_else(pc.equal(bare, ""), "0", bare)  # accountants write zero as "$ -"
    return np.where(negative, -1.0, 1.0) * bare.cast(pa.float64()).to_numpy() + 0.0


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def shown_decimal(texts: pa.Array) -> str | None:
    """The decimal mark that most of the unambiguous values have, if there are any."""
    for part in (texts[:_SAMPLE], texts[_SAMPLE:]):
        marked = part.filter(~as_mask(pc.ascii_is_decimal(part)))
        if matches(marked, r"^-?[0-9]+\.[0-9]+$").all() and not ambiguous(marked).all():
            return "."
        point, comma = (matches(marked, _WRITTEN[mark]).sum() for mark in ".,")
        if point != comma:
            return "." if point > comma else ","
    return None


def ambiguous(texts: pa.Array) -> Mask:
    """1,234 and 1.234, which are about one or about a thousand."""
    return matches(texts, _EITHER_WAY)


def has_leading_zero(texts: pa.Array, values: Floats) -> Mask:
    found = values == np.floor(values)
    found[found] = matches(only(texts, found), "^0[0-9]+$")
    return found


def is_bound(texts: pa.Array) -> Mask:
    """Values such as 3+, <5, 10-20 and 5more, which say something that no number can."""
    return matches(
        texts,
        r"(?i)^(?:[<>≤≥~]=?|under|over|less than|more than|up to)\s*\S?[0-9.,]+"
        r"|[0-9]\s*(?:\+|(?:or |and )?(?:more|less|over|under|plus))$"
        r"|^[0-9.,]+\s*(?:-|–|to)\s*[0-9.,]+$",
    )


def units(texts: pa.Array) -> list[str]:
    """The currency and percent signs on these numbers, judged from an even sample."""
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    if not matches(sample, "[^0-9.,-]").any():
        return []
    found = pc.extract_regex(sample, f"(?P<unit>{_CURRENCY}|%)").drop_null()
    return sorted(found.field("unit").unique().to_pylist())
