"""The texts that stand for a model's level. Prediction and every export go by these."""

import re
from collections import Counter
from collections.abc import Sequence

_TRUTHS = ("true", "yes", "t", "y"), ("false", "no", "f", "n")


def other_spellings(levels: Sequence[str]) -> dict[str, str]:
    """Lower-case texts that mean one level: its name, and what typed storage makes of it.

    A database or a spreadsheet holds TRUE as 1, yes as true, and the code 007 as 7 or 7.0.
    """
    alike = Counter(level.strip().casefold() for level in levels)
    own = {name.lower(): name for name in levels if alike[name.strip().casefold()] == 1}
    names = {level.lower() for level in levels}
    is_yes_or_no = any(names <= set(pair) for pair in zip(*_TRUTHS, strict=True))
    stored = [(text, level) for level in levels for text in _stored(level, is_yes_or_no)]
    claims = Counter(text for text, _ in stored)
    return own | {text: level for text, level in stored if claims[text] == 1 and text not in alike}


def _stored(level: str, is_yes_or_no: bool) -> set[str]:
    for words, bit in zip(_TRUTHS, "10", strict=True):
        if is_yes_or_no and level.lower() in words:
            return {*words, bit, f"{bit}.0"}
    if re.fullmatch(r"\d\d?:\d\d", level):
        return {f"{level:0>5}:00"}
    try:
        number = float(level)
    except ValueError:
        return set()
    return {repr(number), repr(number).removesuffix(".0")} if abs(number) < 1e15 else set()
