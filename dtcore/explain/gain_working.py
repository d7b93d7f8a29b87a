"""A split's gain worked out step by step, as a student would write it."""

from dataclasses import replace

import numpy as np

from dtcore.arrays import Floats
from dtcore.engine.candidates import n_log_n
from dtcore.engine.cases import Cases
from dtcore.explain.column import ColumnWork
from dtcore.explain.impurities import ABSOLUTE, POISSON, impurity_of
from dtcore.explain.sections import MOST_LINES, Section, joined, score
from dtcore.formatting import count, plural
from dtcore.kernels.criteria import ENTROPY, GINI, VARIANCE
from dtcore.kernels.thresholds import midpoints

_MEASURES = {
    ENTROPY: "Entropy",
    GINI: "Gini",
    VARIANCE: "Variance",
    ABSOLUTE: "Absolute error",
    POISSON: "Poisson deviance",
}
_GAINS = {
    ENTROPY: "Gain",
    GINI: "Gini decrease",
    VARIANCE: "Variance reduction",
    ABSOLUTE: "Absolute-error reduction",
    POISSON: "Poisson deviance reduction",
}
_DEFINITIONS = {
    ENTROPY: "Entropy = −Σ p·log₂(p) over the classes' shares p. It is 0 for a single class.",
    GINI: "Gini = 1 − Σ p² over the classes' shares p. It is 0 for a single class.",
    VARIANCE: "Variance = the squared distances from the mean, summed and divided by the rows.",
    ABSOLUTE: "Absolute error = the distances from the median, summed and divided by the rows.",
    POISSON: "Half the deviance, as scikit-learn has it: Σ y·ln(y / mean), divided by the rows.",
}


def impurities(kind: int, cases: Cases) -> Floats:
    sums, weights = cases.sums, cases.node_weights
    if kind in (ABSOLUTE, POISSON):
        nodes = map(slice, cases.starts[:-1], cases.starts[1:])
        return np.array([impurity_of(kind, cases.outcomes[n], cases.weights[n]) for n in nodes])
    if kind == VARIANCE:
        return cases.risks / weights
    if kind == GINI:
        return 1 - (sums**2).sum(axis=1) / weights**2
    return np.maximum(n_log_n(weights) - n_log_n(sums).sum(axis=1), 0) / weights


def gain_sections(work: ColumnWork) -> list[Section]:
    criterion, branches, known = work.method.criterion, work.branches, work.known
    kind, measure = criterion.impurity, _MEASURES[criterion.impurity]
    weight, total, sizes = work.cases.node_weights[0], known.node_weights[0], branches.node_weights
    before, each = impurities(kind, known)[0], impurities(kind, branches)
    after = sizes @ each / total
    gain = (before - after) * total / weight
    lines = [
        f"{condition.label(3)}: {_impurity(kind, branches, b)} = {score(each[b])}"
        for b, condition in enumerate(work.conditions[:MOST_LINES])
    ]
    terms = [f"({count(n)}/{count(total)}) × {score(h)}" for n, h in zip(sizes, each, strict=True)]
    difference, text = f"{score(before)} − {score(after)}", ""
    if len(known) < len(work.cases):
        difference = f"({count(total)}/{count(weight)}) × ({difference})"
        text = "Only the rows whose value is known are measured, so the result is scaled down."
    steps = [f"{_GAINS[kind]} = {difference} = {score(gain)}"]
    penalty = 0.0 if work.given else work.figure("penalty")
    if penalty:
        what, by = ("cuts tried", weight) if work.is_cut else ("possible groupings", total)
        by *= work.cases.effective_rows[0] / weight
        bits, rows = penalty * by, "rows" if work.cases.sampling is None else "effective rows"
        choices = count(2**bits) if bits < 40 else f"2^{bits:.1f}"
        steps += [
            f"Penalty = log₂({what}) / {rows} = log₂({choices}) / {count(by)} = {score(penalty)}",
            f"Gain less penalty = {score(gain)} − {score(penalty)} = {score(gain - penalty)}",
        ]
    sections = [
        Section(
            f"{measure} before the split",
            _DEFINITIONS[kind],
            formulas=(f"{_impurity(kind, known, 0)} = {score(before)}",),
        ),
        Section(f"{measure} of each branch", formulas=tuple(lines)),
        Section(
            f"{measure} after the split",
            "Each branch counts by its share of the rows.",
            formulas=(f"{joined(terms)} = {score(after)}",),
        ),
        Section("Information gain" if kind == ENTROPY else _GAINS[kind], text, (), tuple(steps)),
    ]
    if criterion.as_ratio:
        (parts, info), kept = _split_info(work), gain - penalty
        formulas = (
            f"Split info = {_entropy(parts)} = {score(info)}",
            f"Gain ratio = {score(kept)} / {score(info)} = {score(kept / info)}",
        )
        text = "Split info is the entropy of the branches' sizes. It grows with their number."
        sections.append(Section("Gain ratio", text, formulas=formulas))
    return sections


def gains_by_missing_side(work: ColumnWork) -> list[float]:
    """Of a split in two, with the missing values in the first branch and then in the second."""
    assert work.splits is not None
    kind, gains = work.method.criterion.impurity, []
    for side in (0, 1):
        placed = replace(work, given=work.splits._replace(missing_branch=np.array([side])))
        after = placed.branches.node_weights @ impurities(kind, placed.branches)
        gains.append(float(impurities(kind, work.cases)[0] - after / work.cases.node_weights[0]))
    return gains


def missing_section(work: ColumnWork) -> list[Section]:
    """Where the search itself places the missing values."""
    lacking = work.cases.weights[np.isnan(work.values)].sum()
    if not (work.method.cuts.places_missing and lacking and work.conditions):
        return []
    title, rows = "Missing values", f"{plural(lacking, 'row')} here"
    if any(way.levels == frozenset() for way in work.conditions):
        return [Section(title, f"The best split parts the {rows} with no value from all others.")]
    table = [("With them in", _GAINS[work.method.criterion.impurity], "")]
    for way, gain in zip(work.conditions, gains_by_missing_side(work), strict=True):
        table.append(
            (replace(way, missing=False).label(3), score(gain), "chosen" if way.missing else "")
        )
    return [Section(title, f"The {rows} with no value go to one branch together.", tuple(table))]


def cut_section(work: ColumnWork) -> list[Section]:
    profile, column = work.profile, work.column
    if profile is None or work.given:
        return []
    name, n = _GAINS[work.method.criterion.impurity], len(profile.gain)

    def place(gap: int) -> str:
        return f"between {column.text(profile.low[gap])} and {column.text(profile.high[gap])}"

    regression = work.cases.table.schema.is_regression
    text = f"{n + 1:,} different values leave {plural(n, 'gap')}"
    if not regression:
        text += f", with {plural(profile.boundary.sum(), 'class boundary', 'class boundaries')}"
    best = int(np.argmax(profile.gain >= profile.gain.max() * (1 - 1e-9)))
    text += f". The best {name.lower()} is {score(profile.gain[best])}, {place(best)}."
    side = f"{plural(work.smallest_side, 'row')} on each side"
    if profile.chosen is None and work.splits is not None:
        text += " Being missing tells more."
    elif profile.chosen is None:
        text += f" No cut leaves {side}."
    elif not profile.allowed[best]:
        text += (
            f" With {side} it is {score(profile.gain[profile.chosen])}, {place(profile.chosen)}."
        )
    table = []
    if n <= 2 * MOST_LINES and column.is_numeric:
        cuts = midpoints(profile.low, profile.high)
        table = [("Cut", name, "")]
        for gap in range(n):
            marks = (["boundary"] if profile.boundary[gap] else []) + (
                ["best"] if gap == profile.chosen else []
            )
            marks += ["side too small"] if not profile.allowed[gap] else []
            table.append((column.text(cuts[gap]), score(profile.gain[gap]), ", ".join(marks)))
    return [Section("Choosing the cut", text, tuple(table))]


def _split_info(work: ColumnWork) -> tuple[Floats, float]:
    parts, weight = work.branches.node_weights, work.cases.node_weights
    if len(work.known) < len(work.cases):
        parts = np.append(parts, weight - parts.sum())
    return parts, float((n_log_n(weight)[0] - n_log_n(parts).sum()) / weight[0])


def _entropy(parts: Floats) -> str:
    shares = [f"({count(part)}/{count(parts.sum())})" for part in parts if part > 0]
    return "−" + joined([f"{share}·log₂{share}" for share in shares], " − ")


def _impurity(kind: int, cases: Cases, node: int) -> str:
    sums, weight = cases.sums[node], count(cases.node_weights[node])
    if cases.table.schema.is_regression:
        return f"{score(impurities(kind, cases)[node] * cases.node_weights[node])} / {weight}"
    if kind == GINI:
        return "1 − " + joined([f"({count(part)}/{weight})²" for part in sums if part > 0], " − ")
    return _entropy(sums)
