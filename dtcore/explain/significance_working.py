"""A significance test worked out step by step."""

import numpy as np

from dtcore.arrays import Floats
from dtcore.data.schema import Kind
from dtcore.engine.cases import Cases
from dtcore.engine.significance import log_p_value
from dtcore.explain.column import ColumnWork
from dtcore.explain.sections import MOST_LINES, Section, joined, p_value, score
from dtcore.formatting import count
from dtcore.kernels.criteria import ENTROPY, VARIANCE
from dtcore.kernels.merge_by_test import statistics
from dtcore.kernels.tallies import Tallies
from dtcore.model.tree import MEAN


def outcome(work: ColumnWork) -> tuple[float, float, float, float]:
    """The statistic, its two degrees of freedom and the log of its unadjusted p-value."""
    kind, branches = work.method.criterion.impurity, work.branches
    counts, groups = branches.sums.copy(), np.arange(branches.n_nodes)
    if kind == VARIANCE:
        shift = branches.stats[:, MEAN] - work.known.stats[0, MEAN]
        counts[:, 1], counts[:, 2] = counts[:, 0] * shift, counts[:, 2] + counts[:, 0] * shift**2
    tallies = Tallies(np.array([0, len(groups)]), groups, counts)
    found = statistics(kind, tallies, branches.node_squares, groups)
    log_p = log_p_value(found[0], found[1], found[2] if kind == VARIANCE else None)
    return found[0, 0], found[1, 0], found[2, 0], log_p[0]


def significance_sections(work: ColumnWork) -> list[Section]:
    statistic, dof, within_dof, log_p = outcome(work)
    if work.method.criterion.impurity == VARIANCE:
        sections = [_f_test(work, statistic, dof, within_dof, log_p)]
    else:
        sections = _chi_square(work, statistic, dof, log_p)
    groups = None if work.given else work.groups
    if groups is None or groups.grouped.log_factor is None:
        return sections
    c, r, log_factor = len(groups.level), work.branches.n_nodes, groups.grouped.log_factor[0]
    if work.column.kind is Kind.NOMINAL:
        ways = f"S({c}, {r})"
    elif np.isnan(work.values).any():
        ways = f"C({c - 2}, {r - 2}) + {r} × C({c - 2}, {r - 1})"
    else:
        ways = f"C({c - 1}, {r - 1})"
    factor = (
        count(round(np.exp(log_factor))) if log_factor < 27 else f"10^{log_factor / np.log(10):.1f}"
    )
    capped = " (at most 1)" if log_p + log_factor > 0 else ""
    formulas = (
        f"Ways to make {r} groups of {c} values = {ways} = {factor}",
        f"Adjusted p = {p_value(log_p)} × {factor} = {p_value(log_p + log_factor)}{capped}",
    )
    text = "The best of many groupings looks better than it is, so p is multiplied by their number."
    return [*sections, Section("Bonferroni adjustment", text, formulas=formulas)]


def _worth(branches: Cases) -> Floats:
    """The effective rows that each unit of a branch's weight counts for in a test."""
    return branches.effective_rows / branches.node_weights


def _chi_square(work: ColumnWork, statistic: float, dof: float, log_p: float) -> list[Section]:
    present = np.flatnonzero(work.known.sums[0])
    observed = work.branches.sums[:, present] * _worth(work.branches)[:, None]
    classes = work.cases.table.schema.class_titles
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    table = [("", *(classes[k] for k in present[:MOST_LINES]))]
    for condition, seen, due in zip(work.conditions[:MOST_LINES], observed, expected, strict=False):
        cells = (f"{count(o)} ({e:,.2f})" for o, e in zip(seen[:MOST_LINES], due, strict=False))
        table.append((condition.label(3), *cells))
    pairs = list(zip(observed.ravel(), expected.ravel(), strict=True))
    if work.method.criterion.impurity == ENTROPY:
        terms = [f"{count(o)}·ln({count(o)}/{e:,.2f})" for o, e in pairs if o]
        formula = f"G² = 2 × ({joined(terms)})"
    else:
        formula = "χ² = " + joined([f"({count(o)} − {e:,.2f})²/{e:,.2f}" for o, e in pairs])
    formulas = (
        f"{formula} = {score(statistic)}",
        f"Degrees of freedom = ({len(observed)} − 1) × ({len(present)} − 1) = {count(dof)}",
        f"p = {p_value(log_p)}",
    )
    text = "Expected if the column made no difference: branch total × class total / all rows."
    if work.cases.sampling is not None:
        text = f"Each branch's counts are scaled to its effective rows. {text}"
    return [
        Section("Observed (and expected) counts", text, tuple(table)),
        Section("Chi-square test", formulas=formulas),
    ]


def _f_test(work: ColumnWork, f: float, dof: float, within_dof: float, log_p: float) -> Section:
    branches = work.branches
    sizes, means = branches.effective_rows, branches.stats[:, MEAN]
    mean, risks = float(np.average(means, weights=sizes)), branches.risks * _worth(branches)
    between, within = float(sizes @ (means - mean) ** 2), risks.sum()
    terms = [
        f"{count(n)} × ({score(m)} − {score(mean)})²" for n, m in zip(sizes, means, strict=True)
    ]
    formulas = (
        f"Between branches = {joined(terms)} = {score(between)}",
        f"Within branches = {joined([score(risk) for risk in risks])} = {score(within)}",
        f"F = ({score(between)} / {count(dof)}) / ({score(within)} / {count(within_dof)})"
        f" = {score(f)}",
        f"p = {p_value(log_p)}",
    )
    return Section("F test", "Sums of squares, each over its degrees of freedom.", (), formulas)
