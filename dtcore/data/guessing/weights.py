"""A column that may be a survey's sampling weight. It is only ever offered."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from dtcore.data.guessing.column_facts import glance
from dtcore.data.guessing.vocabulary import Vocabulary, words
from dtcore.data.read import Reading

_WEIGHT = "weights?|wt|wgt|wght|gewicht|peso|poids|bobot|waga|вес|权重"
_SURVEY = "sampl(?:e|ing)|samp|survey|svy|design|final|fnl|post|pop|person|per|hh|case|row"
_SURE_NAME = re.compile(
    f"(?:{_SURVEY})(?:{_WEIGHT})|(?:{_WEIGHT})(?:{_SURVEY}|ss|ssall|int|mec|fa|var|factor)(?:\\d.*)?"
    "|[pdf]weight|pspwght|anweight|gewichtung|hochrechnungsfaktor|ponderacion|ponderador|ponderation|pondera"
    "|factor(?:de)?expansion|expansionfactor"
)
_BARE_NAME = re.compile(f"(?:{_WEIGHT})\\d*")
_OF_THINGS = Vocabulary(
    "height hgt ht length width bmi mpg speed grosse altura talla taille tinggi price рост 身高"
)
_FEWEST_ROWS = 100


def offered_weight(reading: Reading, predictors: Sequence[str]) -> str | None:
    for name in predictors:
        spelled = "".join(words(name))
        is_sure, series = _SURE_NAME.fullmatch(spelled), reading.frame[name]
        if not (is_sure or _BARE_NAME.fullmatch(spelled)) or series.dtype != np.float64:
            continue
        is_sound = series.min() >= 0 and np.isfinite(series.max())
        if is_sound and (is_sure or _is_unlike_kilograms(reading, glance(series))):
            return name
    return None


def _is_unlike_kilograms(reading: Reading, weights: pd.Series) -> bool:
    """Scaled to a mean of 1, or else more uneven than bodies are, in a table of answers."""
    if abs(weights.mean() - 1) < 0.05:
        return True
    if len(weights) < _FEWEST_ROWS or any(_OF_THINGS.is_in(c.name) for c in reading.columns):
        return False
    are_answers = np.mean([c.distinct <= 12 for c in reading.columns if c.used]) >= 0.5
    return bool(are_answers and weights.std() > 0.35 * weights.mean())
