"""Whether any contender is really better, in one sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dtcore.arrays import Floats
from dtcore.compare import paired
from dtcore.compare.contenders import Contender, size_text
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.sentence import leak_caution
from dtcore.data.units import Units
from dtcore.formatting import p_text, plural
from dtcore.results.measure import Measure

ALPHA = 0.05
_FEW_OF_A_CLASS = 10
_CLEARLY_LARGER = 1.5  # times the leaves
_FRACTIONS = dict(
    enumerate(
        ("half", "a third of", "a quarter of", "a fifth of", "a sixth of", "a seventh of"), start=2
    )
) | {8: "an eighth of", 9: "a ninth of", 10: "a tenth of"}


@dataclass(frozen=True, eq=False)
class Entry:
    """`paired` holds a loss or the placements of each test row, or a score for each fold."""

    contender: Contender
    score: float
    size: float
    paired: Floats
    interval: tuple[float, float] = (np.nan, np.nan)


@dataclass(frozen=True)
class Pair:
    """`second` is None for the baseline. `gap` is the first's score less the second's."""

    first: Contender
    second: Contender | None
    gap: float
    p_value: float
    adjusted: float


@dataclass(frozen=True, eq=False)
class Verdict:
    """`method` says in a sentence how it was reached."""

    winner: Contender | None
    sentence: str
    method: str
    pairs: tuple[Pair, ...]


@dataclass(frozen=True, eq=False)
class Judge:
    """A winner must beat every other contender, and the baseline too.

    On pure noise a pruned tree really does beat an overgrown one, by being nearer the baseline.
    `too_few` names the evidence where there is too little of it, such as "4 test rows".
    `notes` say how the rows were counted. `leaks` are columns that all but give the answer.
    With `of_folds`, scores and sizes are averages.
    """

    measure: Measure
    test: Callable[[Floats], float]
    method: str
    baseline_text: str
    baseline_score: float
    baseline_paired: Floats
    too_few: str = ""
    notes: Sequence[str] = ()
    leaks: Sequence[str] = ()
    of_folds: bool = False

    def verdict(self, entries: Sequence[Entry]) -> Verdict:
        ranked = sorted(entries, key=lambda entry: (-self.measure.sign * entry.score, entry.size))
        best = ranked[0]
        mutual = self._pairs(list(combinations(ranked, 2)))
        against_baseline = self._pairs([(entry, None) for entry in ranked])
        beaten = [pair.second for pair in mutual[: len(ranked) - 1] if self._is_won(pair)]
        level = [entry for entry in ranked if entry.contender not in beaten]
        learned = any(map(self._is_won, against_baseline))
        winner = None
        if len(level) == 1 and self._is_won(against_baseline[0]):
            winner = best.contender
            sentence = self._won(ranked, max(p.adjusted for p in mutual[: len(ranked) - 1]))
        else:
            sentence = self._undecided(level, [e for e in ranked if e not in level], learned)
        method = self.method
        if len(mutual) > 1:
            method += f", adjusted for {len(mutual)} comparisons (Holm)"
        elif not winner:
            method += f": {p_text(mutual[0].adjusted)}"
        if self.leaks:
            sentence += f" Note that {leak_caution(self.leaks)}"
        notes = list(self.notes)
        if not winner and (len(level) == 1 or not learned):
            doubted = level if learned else ranked
            notes += self._why_intervals_mislead(doubted, against_baseline)
        method = " ".join([f"{method}.", *notes])
        return Verdict(winner, sentence, method, (*mutual, *against_baseline))

    def _pairs(self, matches: Sequence[tuple[Entry, Entry | None]]) -> list[Pair]:
        p_values = [
            self.test(paired.differences(a.paired, b.paired if b else self.baseline_paired))
            for a, b in matches
        ]
        adjusted = paired.holm(np.array(p_values)).tolist()
        return [
            Pair(
                a.contender,
                b.contender if b else None,
                a.score - (b.score if b else self.baseline_score),
                *p,
            )
            for (a, b), *p in zip(matches, p_values, adjusted, strict=True)
        ]

    def _is_won(self, pair: Pair) -> bool:
        return pair.adjusted < ALPHA and self.measure.sign * pair.gap > 0

    def _won(self, ranked: Sequence[Entry], p_value: float) -> str:
        best, second, text = ranked[0], ranked[1], self.measure.text
        rival = second.contender.name if len(ranked) == 2 else "the next best"
        score = f"{'average ' if self.of_folds else ''}{self.measure.name} {text(best.score)}"
        return (
            f"{best.contender.name} wins{self.measure.task}, with {score} against "
            f"{text(second.score)} for {rival}, a gap unlikely to be luck ({p_text(p_value)})."
        )

    def _why_intervals_mislead(self, entries: Sequence[Entry], pairs: Sequence[Pair]) -> list[str]:
        """Of entries that did not beat the baseline, though their intervals seem to."""
        sign, bar = self.measure.sign, self.baseline_score
        if not any(all(sign * (end - bar) > 0 for end in entry.interval) for entry in entries):
            return []
        reason = "that score is uncertain too"
        if any(pair.p_value < ALPHA for pair in pairs[: len(entries)]):
            reason = f"with {len(pairs)} contenders, one may get there by luck"
        side = "above" if sign > 0 else "below"
        return [f"An interval {side} the baseline's score is not yet a win: {reason}."]

    def _undecided(self, level: Sequence[Entry], behind: Sequence[Entry], learned: bool) -> str:
        baseline = f"{self.baseline_text} ({self.measure.text(self.baseline_score)})"
        sentence, is_a_pair = f"No clear winner{self.measure.task}", len(level) + len(behind) == 2
        if len(level) == 1:
            rivals = _names(behind) if len(behind) == 1 else "the others"
            return (
                f"{sentence}: {_names(level)} beats {rivals}, "
                f"but is not clearly better than {baseline}."
            )
        if self.too_few and not behind:
            return f"{sentence}: {self.too_few} too few to judge by."
        if len(behind) >= len(level):
            sentence += f" {'between' if len(level) == 2 else 'among'} {_names(level)}"
        elif behind:
            sentence += f", though {_names(behind)} {'is' if len(behind) == 1 else 'are'} behind"
        if smaller := (_smaller(level) if learned or is_a_pair else ""):
            sentence += f"; {'on average ' if self.of_folds else ''}{smaller}"
        if not learned:
            nobody = "neither" if is_a_pair else "none"
            sentence += f", {'but' if smaller else 'and'} {nobody} clearly beats {baseline}"
        return sentence + "."


def too_few(units: Units, kind: str, label: str = "") -> str:
    """'4 test rows are', if that is too little evidence. With a `label`, they are of that class."""
    if units.size >= (_FEW_OF_A_CLASS if label else SMALL_TABLE):
        return ""
    few = plural(units.size, f"{kind} {units.noun}") + (f" with “{label}”" if label else "")
    return f"{few} {'is' if units.size == 1 else 'are'}"


def _smaller(level: Sequence[Entry]) -> str:
    least, following, *others = sorted(level, key=lambda entry: entry.size)
    if round(following.size) < _CLEARLY_LARGER * round(least.size):
        return ""
    name, size = least.contender.name, size_text(least.contender.options, least.size)
    if others:
        return f"{name} is the smallest in the running, with {size}"
    has_rules = any(entry.contender.options.makes_rules for entry in level)
    ratio = following.size / max(least.size, 1)
    if not has_rules and round(ratio) in _FRACTIONS and abs(ratio / round(ratio) - 1) < 0.1:
        return f"{name} does it with {_FRACTIONS[round(ratio)]} the leaves"
    theirs = size_text(following.contender.options, following.size)
    return f"{name} does it with {size} against {theirs if has_rules else theirs.split()[0]}"


def _names(entries: Sequence[Entry]) -> str:
    *others, last = (entry.contender.name for entry in entries)
    return f"{', '.join(others)} and {last}" if others else last
