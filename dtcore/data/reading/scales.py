"""The order that people mean by common answers: never to always, S to XL, 1-5 years."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from dtcore.data.spellings import key

_MOST_STEPS = 30
_MOST_LONE_NUMBERS = 6
_STRONG = "strongly", "very", "v", "extremely", "completely", "totally", "highly", "much", "extra"
_WEAK = "somewhat", "slightly", "mildly", "fairly", "rather", "tend to", "a little", "a bit"
_MIDDLE = (
    "neutral|neither|undecided|medium|med|mid|middle|moderate|average|normal|fair|ok|okay"
    "|same|about the same|no change|intermediate"
)
_OPPOSITES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("uncomfortable", "comfortable"),
    ("disapprove", "approve"),
    ("dislike", "like"),
    ("oppose", "support|favor|favour"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("bad|poor", "good"),
    ("worse", "better"),
    ("low", "high"),
    ("small", "large|big"),
)
_QUALITIES = (
    *("important", "likely", "satisfied", "useful", "helpful", "interested", "confident"),
    *("concerned", "familiar", "effective", "happy", "well", "worried", "difficult"),
)
_LISTED = (
    "never; almost never|very rarely|hardly ever; rarely|seldom; occasionally; sometimes"
    "|some of the time; about half the time; often|frequently|regularly; usually|mostly"
    "|most of the time; very often|very frequently; almost always; always|all the time",
    "never; yearly|annually|once a year; a few times a year|quarterly; monthly|once a month;"
    " a few times a month|fortnightly; weekly|once a week; a few times a week|several times a week;"
    " daily|every day|once a day; several times a day",
    "none|no|absent; minimal|very low; mild|slight|minor|low|light; moderate|medium|med;"
    " severe|major|high|heavy|marked; very severe|very high; extreme|critical",
    "terrible|awful; very poor|very bad; poor|bad; below average; fair; average|ok|okay;"
    " above average; good; very good; great; excellent; outstanding",
    "not at all|none; a little|little; somewhat|some; a moderate amount|moderately; quite a bit;"
    " a lot|very much; a great deal|extremely",
    "3xs|xxxs; 2xs|xxs; xs|x small; s|small; m|medium; l|large; xl|x large; 2xl|xxl|xx large;"
    " 3xl|xxxl; 4xl|xxxxl; 5xl",
    "beginner|novice|basic; intermediate; advanced; expert",
)
# People mean these in order too, but as names, so they are ordered only when that is asked for.
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August", "September"),
    *("October", "November", "December"),
)
_WHEN_ASKED = (
    *("; ".join(f"{name}|{name[:3]}".lower() for name in names) for names in (WEEKDAYS, MONTHS)),
    "spring; summer; autumn|fall; winter",
    "morning; noon|midday; afternoon; evening; night",
    "cold; cool; mild; warm; hot",
    "child; young|youth; adult|middle aged; old|senior|elderly",
    "first; second; third; fourth; fifth",
    "bronze; silver; gold; platinum",
    "none; primary; secondary|high school; some college; bachelor|bachelors|bachelor's|college;"
    " master|masters|master's; doctorate|phd",
    "l; m; h",
    "no; maybe; yes",
)


def _steps(scale: str) -> dict[str, int]:
    return {word: at for at, step in enumerate(scale.split("; ")) for word in step.split("|")}


def _two_sided(low: str, high: str) -> dict[str, int]:
    steps = dict.fromkeys(_MIDDLE.split("|"), 0)
    for side, words in (-1, low.split("|")), (1, high.split("|")):
        for word in words:
            steps[word] = 3 * side
            steps[f"v{word}"] = 4 * side
            for size, degrees in (1, _WEAK), (2, ("moderately", "mostly")), (4, _STRONG):
                for degree in degrees:
                    steps[f"{degree} {word}"] = steps[f"{word} {degree}"] = size * side
    return steps


def _one_sided(quality: str) -> dict[str, int]:
    degrees = _steps(
        "not at all; not; not very|not too|not so; slightly|a little; somewhat;"
        " moderately|fairly; quite|pretty; ; very; extremely|completely"
    )
    steps = {f"{degree} {quality}".strip(): step for degree, step in degrees.items()}
    return steps | {f"not {quality} at all": 0}


_SCALES = (
    *(_two_sided(*pair) for pair in _OPPOSITES),
    *map(_steps, _LISTED),
    *map(_one_sided, (*_QUALITIES, "")),
)
_NUMBER = r"[$€£]?(-?\d[\d,]*(?:\.\d+)?k?)"
_AMOUNT = re.compile(
    r"(?P<before>[<>≤≥]=?|under|below|less than|fewer than|up to|over|above|more than|at least"
    rf"|[(\[])? ?{_NUMBER}(?:(?: ?[a-z%]*?) ?(?:-|–|to|\.\.\.?|,) ?{_NUMBER})?"
    r"(?P<after>[^\d]*)"
)
_UPWARDS = r"\+|\b(?:or |and )?(?:more|over|above|older|up|plus)\b"
_DOWNWARDS = r"\b(?:or |and )(?:less|fewer|under|below|younger)\b"
_DAYS = {"min": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365 / 12, "year": 365}


def shown_order(levels: Sequence[str]) -> list[str] | None:
    """From low to high, if there are three or more and all are steps of one common scale."""
    if not 3 <= len(levels) <= _MOST_STEPS:
        return None
    words = [_words(level) for level in levels]
    for scale in _SCALES:
        if all(word in scale for word in words) and len({scale[w] for w in words}) == len(words):
            return sorted(levels, key=lambda level: scale[_words(level)])
    spans = {level: span for level in levels if (span := _span(level))}
    if len(spans) < len(levels):
        return None
    order = sorted(levels, key=spans.__getitem__)
    lone = sum(low == high for low, high, _ in spans.values())
    apart = all(spans[a][1] <= spans[b][0] for a, b in pairwise(order))
    one_unit = len({unit for *_, unit in spans.values()} - {""}) <= 1
    return order if apart and one_unit and lone <= min(_MOST_LONE_NUMBERS, len(order) - 1) else None


def proposed_order(levels: Sequence[str]) -> list[str]:
    """By the scale that has most of them, with the rest last, or else by their numbers."""
    if order := shown_order(levels):
        return order
    words = {level: _words(level) for level in levels}
    scales = (*_SCALES, *map(_steps, _WHEN_ASKED))
    scale = max(scales, key=lambda steps: len(steps.keys() & words.values()))
    if len(scale.keys() & words.values()) < 2:
        scale = {}
    return sorted(levels, key=lambda level: (scale.get(words[level], math.inf), *_size(level)))


def _words(level: str) -> str:
    words = key(re.sub(r"[-_.]|(?<=[a-z]{2})(?=[A-Z])", " ", level))
    return "neither" if words.startswith("neither ") else words


def _size(level: str) -> tuple[float, float, str]:
    if span := _span(level):
        return span[0], span[1], level
    number = re.search(r"(?:^-)?[0-9]+(?:\.[0-9]+)?", level)
    size = float(number[0]) if number else math.inf
    return size, size, level


def _span(level: str) -> tuple[float, float, str] | None:
    """The lowest and highest amount of "1-5 years", "<5" or "3", and its unit."""
    text = re.sub(r"\ban? (?=[a-z]+$)", "1 ", key(level))
    if text in ("none", "never"):
        return 0, 0, ""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace(",", ", ")
    found = _AMOUNT.fullmatch(" ".join(text.split()))
    if not found:
        return None
    before, after = found["before"] or "", found["after"]
    first, last = (
        float(n.replace(",", "").replace("k", "e3")) for n in (found[2], found[3] or "0")
    )
    if found[3]:
        low, high = first, last
        is_list = "," in text[found.start(2) : found.start(3)] and before not in ("(", "[")
        if low >= high or is_list:  # 1,2 is two answers or a decimal, and (1,2] a range
            return None
    elif re.match("[<≤]|under|below|less|fewer|up", before) or re.search(_DOWNWARDS, after):
        low, high = -math.inf, first
    elif before or re.search(_UPWARDS, after):
        low, high = first, math.inf
    else:
        low = high = first
    unit = re.sub(rf"{_DOWNWARDS}|{_UPWARDS}|\W|s\b", "", after)
    unit = {"yr": "year", "yearold": "year", "hr": "hour", "minute": "min"}.get(unit, unit)
    days = _DAYS.get(unit)
    if days is None:
        return low, high, unit
    return round(low * days, 6), round(high * days, 6), "time"
