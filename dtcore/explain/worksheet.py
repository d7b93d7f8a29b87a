"""The worksheet of one column at one node, and of a whole node."""

from collections.abc import Collection

import numpy as np

from dtcore.explain.column import ColumnWork
from dtcore.explain.explanation import Explanation
from dtcore.explain.gain_working import cut_section, gain_sections, missing_section
from dtcore.explain.history import history_sections
from dtcore.explain.reasons import reason
from dtcore.explain.sections import MOST_LINES, Section, p_value, score
from dtcore.explain.significance_working import significance_sections
from dtcore.formatting import count, listed, plural, rounded
from dtcore.kernels.merging import MOST_GROUPS
from dtcore.kernels.subsets import MOST_LEVELS_TRIED_IN_FULL

_MOST_TABLE_ROWS = 40


def worksheet(why: Explanation, feature: int) -> list[Section]:
    candidate = next(c for c in why.candidates if c.feature == feature)
    verdict = Section("Verdict", f"{candidate.name} {reason(why, candidate)}.")
    work = why.column(feature)
    if not work.is_searched and work.given is None:
        return [verdict]
    search = [*cut_section(work), *_grouping(why, work), *missing_section(work)]
    if work.splits is None:
        return [*search, verdict]
    working = significance_sections(work) if why.is_test else gain_sections(work)
    is_stored = work.given is not None and feature == why.feature
    return [*search, _count_table(work), *working, *([] if is_stored else [verdict])]


def ranking(why: Explanation) -> Section:
    shows_gain = why.method.criterion.as_ratio
    name = why.score_name[0].upper() + why.score_name[1:]
    table = [("Column", *(["Gain"] if shows_gain else []), name, "Verdict")] + [
        (c.name, *([score(c.gain)] if shows_gain else []), c.shown, c.verdict_text)
        for c in why.candidates
    ]
    text = "" if why.bar is None else f"To compete, a column needs a gain of {score(why.bar)}."
    return Section("Every column", text, tuple(table))


def full_worksheet(
    why: Explanation, most_columns: int | None = None, hidden: Collection[int] = ()
) -> list[Section]:
    """The outcome, the ranking, the working of the leading columns and what pruning did.

    No value of a `hidden` feature is shown, so it has no working.
    """
    title = "Why it stopped" if why.node.is_leaf else "Why this split"
    sections = [Section(title, " ".join([why.summary, *why.remarks]))]
    if why.candidates:
        sections.append(ranking(why))
    for candidate in [c for c in why.candidates if c.feature not in hidden][:most_columns]:
        for part in worksheet(why, candidate.feature):
            title = f"{candidate.name}: {part.title}"
            sections.append(Section(title, part.text, part.table, part.formulas))
    return sections + history_sections(why.node, why.fit, hidden)


def _count_table(work: ColumnWork) -> Section:
    cases, schema = work.cases, work.cases.table.schema
    shown = np.flatnonzero(cases.sums[0])[:MOST_LINES]

    def row(label: str, stats: np.ndarray) -> tuple[str, ...]:
        if schema.is_regression:
            return label, count(stats[0]), rounded(stats[1]), score(stats[2])
        return label, *(count(stats[k]) for k in shown), count(stats.sum())

    header = ("Rows", "Mean", "Squared error")
    table = [
        (
            work.column.title,
            *(
                header
                if schema.is_regression
                else (*(schema.class_titles[k] for k in shown), "Rows")
            ),
        )
    ]
    branches = zip(work.conditions[:_MOST_TABLE_ROWS], work.branches.stats, strict=False)
    table += [row(condition.label(6), stats) for condition, stats in branches]
    table.append(row("Together", work.known.stats[0]))
    notes = []
    if len(work.conditions) > _MOST_TABLE_ROWS:
        notes.append(f"The first {_MOST_TABLE_ROWS} of {len(work.conditions):,} branches.")
    if len(work.known) < len(cases):
        unknown = cases.node_weights[0] - work.known.node_weights[0]
        notes.append(f"Not counted: {plural(unknown, 'row')} without this value.")
    return Section("Counts", " ".join(notes), tuple(table))


def _grouping(why: Explanation, work: ColumnWork) -> list[Section]:
    found = None if work.given else work.groups
    if found is None or len(found.level) < 3:
        return []
    n, merges = len(found.level), found.grouped.merges
    if work.method.is_binary:
        if why.fit.options.regression or np.count_nonzero(work.cases.sums[0]) <= 2:
            how = "were put in order of their average outcome, and each cut in that order was tried"
        elif n <= MOST_LEVELS_TRIED_IN_FULL:
            how = f"can be divided in {2 ** (n - 1) - 1:,} ways, and all were tried"
        else:
            how = "are too many to try every division, so a quick search found a good one"
        return [Section("Choosing the two sets", f"The {n:,} values {how}.")]
    if merges is None:
        return []
    text = why.fit.learner.merging_note
    if n > MOST_GROUPS:
        text += f" The {n:,} values were first pooled into {MOST_GROUPS} groups of like ones."
    n_steps = int(merges.n_steps[0])
    if not n_steps:
        return [Section("Merging values", f"{text} No pair merged here.")]
    members = [[name] for name in work.level_names(found.level)]
    table = [("Step", "Merged", "With", "p" if why.is_test else "Score")]
    n_kept = min(n, MOST_GROUPS) - int(found.grouped.group.max()) - 1
    for step in range(n_steps):
        into, absorbed = members[merges.into[step]], members[merges.absorbed[step]]
        figure = merges.figure[step]
        if why.is_test:
            shown = p_value(np.log(abs(figure))) + (" (too few rows)" if figure < 0 else "")
        else:
            shown = "alike" if np.isnan(figure) else score(figure)
            shown += " (kept)" if step + 1 == n_kept else ""
        table.append((str(step + 1), _group_name(work, into), _group_name(work, absorbed), shown))
        into += absorbed
    return [Section("Merging values", text, tuple(table))]


def _group_name(work: ColumnWork, members: list[str]) -> str:
    """Neighbouring bins read as one range."""
    bins = [name for name in members if name != "missing"]
    if not work.column.is_numeric or len(bins) < 2:
        return listed(members, 4)
    ends = [end for end in bins[0].split(", ") if end.startswith(">")]
    ends += [end for end in bins[-1].split(", ") if end.startswith("≤")]
    return (", ".join(ends) or "any number") + (" or missing" if len(bins) < len(members) else "")
