"""The texts that stand for one value. Reading, prediction and every export go by these."""

import re
from collections import Counter
from collections.abc import Sequence

from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading.cells import MISSING_AMONG_WORDS

YES_AND_NO = ({"yes", "y"}, {"no", "n"}), ({"true", "t"}, {"false", "f"})
_TRUTHS = {"yes", "y", "true", "t", "1", "1.0"}, {"no", "n", "false", "f", "0", "0.0"}


def key(text: str) -> str:
    """What is left of a text without its letter case, spare spaces and closing full stop."""
    folded = " ".join(text.split()).replace("İ", "i").casefold()
    return folded[:-1] if re.search(r"[^. ]\.$", folded) else folded


def answer_key(text: str) -> str:
    """The same for one of a cell's ticked answers, where no space counts."""
    return key("".join(text.split()))


def missing_words(form: ColumnFormat) -> list[str]:
    """The texts that mean missing among categories, when spelled exactly so."""
    return sorted(MISSING_AMONG_WORDS - set(form.kept), key=lambda word: (len(word), word))


def missing_keys(codes: Sequence[str]) -> list[str]:
    """The keys of the user's codes for a missing value, also as typed storage has them."""
    return sorted({text for code in codes for text in (key(code), *_stored(code))})


def other_spellings(levels: Sequence[str]) -> dict[str, str]:
    """The keys that mean one level: its own, and what typed storage makes of it.

    A database or a spreadsheet holds TRUE as 1, yes as true, and the code 007 as 7 or 7.0.
    """
    keys = [key(level) for level in levels]
    alike = Counter(keys)
    own = {text: level for text, level in zip(keys, levels, strict=True) if alike[text] == 1}
    if any(set(keys) <= yes | no for yes, no in (*YES_AND_NO, ({"1"}, {"0"}))):
        forms = [sorted(next(words for words in _TRUTHS if text in words)) for text in keys]
    else:
        forms = [_stored(level) for level in levels]
    stored = [(text, level) for level, texts in zip(levels, forms, strict=True) for text in texts]
    claims = Counter(text for text, _ in stored)
    return own | {text: level for text, level in stored if claims[text] == 1 and text not in alike}


def _stored(level: str) -> list[str]:
    if re.fullmatch(r"\d\d?:\d\d", level):
        return [f"{level:0>5}:00"]
    try:
        number = float(level)
    except ValueError:
        return []
    return sorted({repr(number), repr(number).removesuffix(".0")}) if abs(number) < 1e15 else []
