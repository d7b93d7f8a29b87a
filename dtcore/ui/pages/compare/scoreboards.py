"""The page's HTML. Every piece of text goes through `escape`."""

from collections.abc import Iterable
from html import escape

from dtcore.charts.comparison_charts import contender_colour
from dtcore.compare.tables import Rows
from dtcore.compare.verdict import Verdict

_AUC = "How often a row of the rare class is ranked above another row: 0.5 by chance, 1 at best."
_MEANINGS = {
    "95% interval": "The range in which the score on many more such rows probably lies.",
    "Balanced accuracy": "The mean of the classes' recalls, so a rare class counts in full.",
    "Test expected cost": "The mean cost of a test row. Lower is better.",
    "Test RMSE": "Root mean squared error. Lower is better.",
    "MAE": "Mean absolute error on the test rows.",
    "R²": "The share of the test rows' variance that is explained.",
    "Depth": "The most questions on any path.",
    "Precision": "Of the rows given this class, the share that have it.",
    "Recall": "Of the rows that have this class, the share that were given it.",
    "F1": "The harmonic mean of precision and recall.",
    "Test AUC": _AUC,
    "Average AUC": _AUC,
    "AUC interval": "The range in which the AUC on many more such rows probably lies (95%).",
    "Average size": "Leaves, or the rules of a rule set, averaged over the folds.",
    "Adjusted": "Holm's adjustment for the number of comparisons.",
}


def dot(position: int) -> str:
    return f"<span class=dt-dot style='background:{contender_colour(position)}'></span>"


def heading(position: int, name: str, aside: str = "") -> str:
    words = f"<b>{escape(name)}</b> <small>{escape(aside)}</small>"
    return f"<div class=dt-who>{dot(position)}{words}</div>"


def verdict(given: Verdict, remarks: Iterable[str] = (), *more: str) -> str:
    return statement(given.sentence, " ".join([given.method, *remarks]), *more)


def statement(sentence: str, *asides: str) -> str:
    below = "".join(f"<p class=dt-aside>{escape(aside)}</p>" for aside in asides if aside)
    return f"<div class=dt-verdict><p>{escape(sentence)}</p>{below}</div>"


def scoreboard(rows: Rows) -> str:
    """A line for each contender, in its colour, and last the baseline."""
    return table(rows, [dot(k) for k in range(len(rows) - 2)], "dt-scoreboard")


def table(rows: Rows, marks: Iterable[str] = (), style: str = "") -> str:
    head = "".join(
        f'<th title="{escape(_MEANINGS[name])}">{escape(name)}</th>'
        if name in _MEANINGS
        else f"<th>{escape(name)}</th>"
        for name in rows[0]
    )
    before = iter(marks)
    body = "".join(
        f"<tr><th>{next(before, '')}{escape(name)}</th>"
        f"{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
        for name, *cells in rows[1:]
    )
    content = f"<table class='dt-scores {style}'><tr>{head}</tr>{body}</table>"
    return f"<div class=dt-scroll>{content}</div>"
