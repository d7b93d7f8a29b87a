"""Results as rows of plain text, headings first, for the page, the terminal and the report."""

import numpy as np

from dtcore import formatting
from dtcore.compare.auc import GUESSING
from dtcore.compare.cross_validation import CrossValidation
from dtcore.compare.held_out import Comparison, Outcome, Ranked, Scores
from dtcore.compare.verdict import Verdict
from dtcore.formatting import p_text
from dtcore.results.measure import Measure
from dtcore.results.metrics import Confusion

Rows = list[list[str]]
BASELINE = "Baseline"
NONE = "–"


def main_table(comparison: Comparison) -> Rows:
    """A row for each contender, and last the baseline."""
    measure = comparison.measure
    has_rules = any(o.fit.options.makes_rules for o in comparison.outcomes)
    scored = [_scored(measure, o.scores) for o in comparison.outcomes]
    scored.append(_scored(measure, comparison.baseline))
    if ranked := comparison.ranked:
        leads = comparison.leading is ranked.measure
        both = zip(_ranked(ranked), scored, strict=True)
        scored = [auc | rest if leads else rest | auc for auc, rest in both]
    names = [o.name for o in comparison.outcomes]
    names.append(f"{BASELINE}: {measure.baseline_text(comparison.train)}")
    lines = zip(names, scored, [*map(_size, comparison.outcomes), [NONE] * 3], strict=True)
    return [
        [
            "Contender",
            *scored[0],
            "Leaves or rules" if has_rules else "Leaves",
            "Depth",
            "Fit time",
        ],
        *([name, *cells.values(), *size] for name, cells, size in lines),
    ]


def _ranked(ranked: Ranked) -> list[dict[str, str]]:
    measure = ranked.measure
    lines = [(entry.score, ends_text(measure, entry.interval)) for entry in ranked.entries]
    return [
        {"Test AUC": measure.text(auc), "AUC interval": interval}
        for auc, interval in (*lines, (GUESSING, NONE))
    ]


def _scored(measure: Measure, scores: Scores) -> dict[str, str]:
    figures = scores.figures
    cells = {
        f"Test {measure.name}": measure.text(scores.test),
        "95% interval": ends_text(measure, scores.interval),
        f"Training {measure.name}": measure.text(scores.training),
    }
    if scores.copies is not None:
        cells["On copies of training rows"] = measure.text(scores.copies)
    if not isinstance(figures, Confusion):
        return cells | {"MAE": formatting.rounded(figures.mae), "R²": _decimal(figures.r2)}
    return cells | {
        "Test accuracy": formatting.percent(figures.accuracy),
        "Balanced accuracy": formatting.percent(figures.balanced_accuracy),
    }


def _size(outcome: Outcome) -> list[str]:
    model, seconds = outcome.fit.model, outcome.fit.seconds
    time = f"{seconds:,.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"
    return [f"{model.n_leaves:,}", f"{model.depth:,}", NONE if outcome.contender.edited else time]


def class_table(matrix: Confusion, kind: str = "test") -> Rows:
    shares = np.column_stack([matrix.precision, matrix.recall, matrix.f1])
    lines = zip(matrix.classes, matrix.counts.sum(axis=1), shares, strict=True)
    return [
        ["Class", f"{kind.capitalize()} rows", "Precision", "Recall", "F1"],
        *([name, f"{n:,}", *map(_decimal, row)] for name, n, row in lines),
    ]


def kappa_sentence(matrix: Confusion) -> str:
    return f"Cohen's kappa is {_decimal(matrix.kappa)}, where guessing gives 0 and no errors 1."


def fold_table(result: CrossValidation) -> Rows:
    measure = result.measure

    def scored(by_fold: np.ndarray) -> list[str]:
        return [
            measure.text(by_fold.mean()),
            ends_text(measure, result.interval(by_fold)),
            ends_text(measure, (by_fold.min(), by_fold.max())),
        ]

    lines = zip(result.contenders, result.scores, result.sizes, strict=True)
    return [
        ["Contender", f"Average {measure.name}", "95% interval", "Range of folds", "Average size"],
        *([c.name, *scored(scores), f"{sizes.mean():,.1f}"] for c, scores, sizes in lines),
        [f"{BASELINE}: {result.judge.baseline_text}", *scored(result.baseline), NONE],
    ]


def pair_table(verdict: Verdict, measure: Measure) -> Rows:
    """Every test behind a verdict."""
    rows = [["Pair", f"Gap in {measure.name}", "p-value", "Adjusted"]]
    for pair in verdict.pairs:
        gap = f"{100 * pair.gap:+.1f} points" if measure.is_accuracy else f"{pair.gap:+.4g}"
        p_values = (p_text(p).removeprefix("p ").strip("= ") for p in (pair.p_value, pair.adjusted))
        rival = pair.second.name if pair.second else "the baseline"
        rows.append([f"{pair.first.name} against {rival}", gap, *p_values])
    return rows


def ends_text(measure: Measure, ends: tuple[float, float]) -> str:
    return NONE if np.isnan(ends[0]) else " to ".join(map(measure.text, ends))


def _decimal(value: float) -> str:
    return NONE if np.isnan(value) else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")
