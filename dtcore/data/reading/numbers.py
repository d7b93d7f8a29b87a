"""Numbers as people write them: decimal commas, thousands, currency, percent and 125K."""

import re
from decimal import Context, Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dtcore.arrays import Floats, Ints
from dtcore.data.reading.cells import Mask, among, as_mask, matches, only

_SAMPLE = 1_000
_FIRST_TRIED = 50
_ANY_SIZE = Context(traps=[])
_GAP = "[ \u00a0\u2009\u202f]"
_CURRENCY = (
    "(?:(?:US|R|A|C|AU|CA|NZ|HK)?\\$|[€£¥￥₹₽₩₺₪₫₴₦₱฿]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK"
    "|PLN|CZK|BRL|CNY|zł|Kč|kr\\.?|Ft|Rs\\.?|円|元)"
)
_UNIT = f"{_GAP}*(?:{_CURRENCY}|%){_GAP}*"
DRESSING = f"{_UNIT}|{_GAP}|['’()]"
POWERS = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "bn": 9}
_SCALED = r"[0-9.,] ?(?:[kKmMB]|bn)"
_PLAIN = r"^[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))$"
_EITHER_WAY = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}(?:[^0-9.,eE].*|EUR)?$"
_POINTED = r"\.(?:[0-9]{1,2}|[0-9]{4,})$|^-?0\."  # where the point marks no thousands
_FEW_CODES = 8  # fewer different values show no pattern of padding
_CODE_NAME = (
    r"zip|post|code|phone|fips|\b(?:id|no|nr|number|key|ref|plz|cap|cep|cp|tel|account|sku|isbn"
    r"|ean|upc|ssn|sic|naics|icd\d*|state|county|tract|district|region|dept|department|branch"
    r"|store|route|ward|class|type|group|category)\W*$"
)
_AMOUNT_NAME = (
    r"\b(?:hour|hr|minute|second|day|week|month|year|age|amount|balance|price|cost|income|salary"
    r"|total|count|quantity|qty|score|weight|height|distance)s?\b"
)


def _pattern(decimal: str) -> str:
    point, group = ("\\.", ",") if decimal == "." else (",", "\\.")
    whole = (
        f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|{_GAP}|['’])[0-9]{{3}})+"
        f"|[1-9][0-9]?(?:{group}[0-9]{{2}})+{group}[0-9]{{3}})"  # lakhs and crores
    )
    mantissa = f"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)"
    digits = f"{mantissa}(?:[eE][+-]?[0-9]+|[kKMB]|bn)?"
    # Without a currency, 300 K is a temperature and 5m a length.
    money = f"{_CURRENCY}{_GAP}*{mantissa} ?(?:[kKmMB]|bn)|{mantissa} ?[kKM]{_GAP}*{_CURRENCY}"
    amount = f"(?:{_UNIT}{digits}|{digits}(?:{_UNIT})?|{money})"
    signed = f"[+−–-]?{amount}|{_UNIT}[−–-]{digits}|(?:{_UNIT})?\\({amount}\\)"
    ledger = f"{whole}{point}[0-9]+-|{_CURRENCY}{_GAP}*-|-{_GAP}*{_CURRENCY}"
    return f"^(?:{signed}|{ledger}|[+-]?(?i:inf|infinity))$"


WRITTEN = {decimal: _pattern(decimal) for decimal in ".,"}
_ANY_NUMBER = re.compile("|".join(WRITTEN.values()))


def is_number(text: str) -> bool:
    return len(text) < 400 and _ANY_NUMBER.match(text) is not None


def _plain_values(texts: pa.Array) -> Floats | None:
    """If all are digits with at most a sign, a point and an exponent.

    A few are tried first, since Arrow is slow to fail on many.
    """
    try:
        texts[:_FIRST_TRIED].cast(pa.float64())
        values: Floats = texts.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return None if np.isnan(values).any() else values


def written_as_numbers(texts: pa.Array) -> Mask:
    if _plain_values(texts) is not None:
        return np.ones(len(texts), bool)
    found = matches(texts, _PLAIN)
    if not found.all():
        rest = ~found & matches(texts, "[0-9-]")
        doubtful = texts.filter(rest)
        found[rest] = among(doubtful, set(filter(is_number, doubtful.unique().to_pylist())))
    return found


def parse(texts: pa.Array, decimal: str, strict: bool = False, fractions: bool = False) -> Floats:
    """NaN where a text is no number. Unless strict, one that needs the other mark gets it.

    12.5% is 12.5, or with `fractions` 0.125.
    """
    if decimal == "." and (values := _plain_values(texts)) is not None:
        return values
    values = np.full(len(texts), np.nan)
    if decimal == ".":
        plain = matches(texts, _PLAIN)
        values[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    for mark in decimal if strict else (decimal, other_mark(decimal)):
        rest = np.flatnonzero(np.isnan(values) & (pc.binary_length(texts).to_numpy() > 0))
        fitting = rest[matches(texts.take(rest), WRITTEN[mark])]
        if len(fitting):
            values[fitting] = _undress(texts.take(fitting), mark, fractions)
    return values


def parse_truths(texts: pa.Array) -> Floats:
    """1 for true and 0 for false, as a database has a column of those two, and otherwise NaN."""
    lowered = pc.ascii_lower(texts)
    return np.select([among(lowered, ["true"]), among(lowered, ["false"])], [1.0, 0.0], np.nan)


def _undress(texts: pa.Array, decimal: str, fractions: bool) -> Floats:
    negative = matches(texts, r"^[^0-9]*[(−–-]|-$")
    bare = pc.replace_substring_regex(texts, f"{DRESSING}|[{other_mark(decimal)}]", "")
    bare = pc.replace_substring(pc.utf8_trim(bare, "+−–-"), ",", ".")
    bare = pc.if_else(pc.equal(bare, ""), "0", bare)  # accountants write zero as "$ -"
    # An exponent moves the point exactly, where a product would round: 1.1 * 1000 is not 1100.
    if matches(bare, "[kKmMBb]").any():
        for suffix, power in POWERS.items():
            bare = pc.replace_substring(bare, suffix, f"e{power}")
    if fractions and (shares := matches(texts, "%")).any():
        moved = [
            str(Decimal(text).scaleb(-2, _ANY_SIZE)) for text in bare.filter(shares).to_pylist()
        ]
        bare = pc.replace_with_mask(bare, pa.array(shares), pa.array(moved, bare.type))
    return np.where(negative, -1.0, 1.0) * bare.cast(pa.float64()).to_numpy() + 0.0


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def shown_decimal(texts: pa.Array) -> str | None:
    """The decimal mark that most of the unambiguous values have, if there are any."""
    for part in (texts[:_SAMPLE], texts[_SAMPLE:]):
        if matches(part[:_FIRST_TRIED], _POINTED).any() and _plain_values(part) is not None:
            return "."
        marked = only(part, matches(part, "[.,]"))
        point, comma = (matches(marked, WRITTEN[mark]).sum() for mark in ".,")
        if point != comma:
            return "." if point > comma else ","
    return None


def speak_for_others(texts: pa.Array, counts: Ints) -> bool:
    """Whether a column's decimal mark is more than a stray cell, or a list such as 1,2."""
    marked = ~as_mask(pc.ascii_is_decimal(texts))
    return counts[marked].sum() >= 0.1 * counts.sum() and not are_lists(texts)


def are_lists(texts: pa.Array) -> bool:
    """Whether all with a comma are rising pairs of the others, as 1,2 and 1,3 among 1, 2 and 3."""
    has_comma = as_mask(pc.match_substring(texts, ","))
    if not has_comma.any():
        return False
    own = set(texts.filter(as_mask(pc.ascii_is_decimal(texts))).to_pylist())
    pairs = [text.split(",", 1) for text in texts.filter(has_comma).to_pylist()]
    are_halves = all(last == "5" for _, last in pairs)
    return not are_halves and all({a, b} <= own and int(a) < int(b) for a, b in pairs)


def currency_decimal(texts: pa.Array) -> str | None:
    """$8,500 and £8,500 are thousands, wherever they are written."""
    return "." if matches(texts[:_SAMPLE], r"^[^0-9R]*[$£¥￥₹₩][^.]*,").any() else None


def are_plain(texts: pa.Array) -> bool:
    """Whether all are digits with at most a sign, a point and an exponent, given that all parse."""
    return _plain_values(texts) is not None


def marks(texts: pa.Array, decimal: str) -> tuple[tuple[str, ...], bool]:
    """What these numbers have besides their digits, and whether SQL reads them all, given that."""
    shapes = pc.replace_substring_regex(texts, "[0-9]", "1").unique()
    is_read = matches(shapes, WRITTEN[decimal]) & ~matches(shapes, "(?i)1-$|inf")
    found = re.findall(f"{_CURRENCY}|bn|[^-+.1eE]", "1".join(shapes.filter(is_read).to_pylist()))
    if decimal == "," and matches(shapes, r"1\.1").any():
        found.append(".")
    return tuple(sorted(set(found))), bool(is_read.all())


def is_currency(mark: str) -> bool:
    return re.fullmatch(_CURRENCY, mark) is not None


def doubtfully_scaled(texts: pa.Array) -> Mask:
    """12B and 3M, which are seats or months unless there is also a 125K, a 1.5M or a $3M."""
    scaled = matches(texts, _SCALED)
    is_sure = matches(texts.filter(scaled), f"[kK.,]|bn|{_CURRENCY}").any()
    return scaled & (not is_sure)


def ambiguous(texts: pa.Array) -> Mask:
    """1,234 and 1.234, which are about one or about a thousand."""
    return matches(texts, _EITHER_WAY)


def has_leading_zero(texts: pa.Array, values: Floats) -> Mask:
    found = values == np.floor(values)
    found[found] = matches(only(texts, found), "^0[0-9]+$")
    return found


def is_named_as_code(name: str) -> bool:
    return re.search(_CODE_NAME, _spaced(name)) is not None


def _spaced(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z])|_", " ", name).lower()


def are_padded_amounts(name: str, texts: pa.Array, values: Floats) -> bool:
    """Whether numbers with leading zeros are amounts (00290, the hour 09) and not codes.

    Amounts of a fixed width differ in size, so many have several zeros. Few postcodes do.
    """
    padded = has_leading_zero(texts, values)
    widths = pc.utf8_length(texts.filter(padded)).unique().to_pylist()
    if len(widths) > 1 or is_named_as_code(name):
        return False
    if re.search(_AMOUNT_NAME, _spaced(name)):
        return True
    if len(texts) < _FEW_CODES:
        return False
    if widths == [2]:
        return bool(np.nanmax(values) <= 60)
    width = widths[0]
    is_fixed = (pc.utf8_length(texts).to_numpy() == width).mean() >= 0.9
    sizes = np.floor(np.log10(np.abs(values[~np.isnan(values)]) + 0.5))
    return bool(is_fixed and np.mean(sizes < max(width - 2, 2)) >= 0.1 and np.ptp(sizes) > 0)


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
