"""Cells that list several ticked answers, such as "Bus; Car"."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dtcore.arrays import Ints
from dtcore.data.reading.cells import matches
from dtcore.data.spellings import answer_key

MOST_ANSWERS = 50
_SAMPLE = 1_000


def split(text: str, separators: str) -> dict[str, str]:
    """A cell's answers in order, by their keys."""
    pieces = (piece.strip() for piece in re.split(f"[{re.escape(separators)}]", text))
    return {key: piece for piece in pieces if (key := answer_key(piece))}


def shown_separators(texts: pa.Array, counts: Ints) -> str:
    """The marks between the answers, or nothing if these are not lists of answers.

    Where some cells have semicolons, a comma may be part of an answer.
    """
    step = max(1, len(texts) // _SAMPLE)
    sample, counts = texts[::step], counts[::step]
    if counts[matches(sample, "[,;|]")].sum() < 0.05 * counts.sum():
        return ""
    cells = sample.to_pylist()
    found = {marks: _count_answers(cells, counts, marks) for marks in (";|", ",;|")}
    if not matches(sample, ",").any():
        del found[";|"]
    return min((marks for marks in found if found[marks]), key=found.__getitem__, default="")


def _count_answers(texts: Sequence[str], counts: Ints, separators: str) -> int:
    """How many answers there are, if a few recur in many combinations, and otherwise 0.

    In "Bath, UK" and "Smith, Jo" each place in the list has its own words. An answer moves up to
    the first place whenever those before it are not ticked.
    """
    lists = [list(split(text, separators)) for text in texts]
    rows: Counter[str] = Counter()
    for answers, count in zip(lists, counts.tolist(), strict=True):
        rows.update(dict.fromkeys(answers, count))
    common = {answer for answer, count in rows.most_common(MOST_ANSWERS) if count > 1}
    later = common & {answer for answers in lists for answer in answers[1:]}
    first = {answers[0] for answers in lists if answers}
    combinations = {frozenset(answers) for answers in lists}
    recur = np.sum([rows[answer] for answer in common]) >= 0.8 * rows.total()
    move_up = len(later & first) * 2 >= len(later) > 0
    return len(rows) if recur and move_up and len(combinations) > len(common) else 0
