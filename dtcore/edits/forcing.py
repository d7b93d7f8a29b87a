"""The split that a user asks for, and how it would score."""

from dataclasses import dataclass, replace

import numpy as np

from dtcore.arrays import Floats, Ints, owners_of
from dtcore.edits.kinds import ForceSplit
from dtcore.engine.candidates import Candidates
from dtcore.engine.cases import Cases
from dtcore.engine.method import Method
from dtcore.engine.significance import log_p_value
from dtcore.errors import UserError
from dtcore.explain.column import ColumnWork
from dtcore.explain.gain_working import gains_by_missing_side
from dtcore.explain.sections import brief_score, p_value
from dtcore.kernels.criteria import VARIANCE
from dtcore.kernels.descent import tally_nodes
from dtcore.kernels.group_scores import GroupScores, score_groups
from dtcore.kernels.merge_by_test import statistics
from dtcore.kernels.splits import Splits
from dtcore.kernels.tallies import Tallies
from dtcore.kernels.thresholds import midpoints
from dtcore.model.tree import MEAN

MOST_THRESHOLDS = 200


def forced_split(method: Method, cases: Cases, edit: ForceSplit) -> Splits:
    names = [column.name for column in cases.table.schema.features]
    if edit.column not in names:
        raise UserError(f"There is no column {edit.column} to split on.")
    work = ColumnWork(method, cases, names.index(edit.column))
    if not edit.cuts and not edit.groups:
        if not work.is_searched or work.splits is None:
            raise UserError(
                f"{edit.column} has no split here within the settings. Choose your own."
            )
        return method.publish(work.splits)
    if work.column.is_numeric != bool(edit.cuts) or not np.isfinite(edit.cuts).all():
        raise UserError(f"{edit.column} needs {'a threshold' if edit.groups else 'groups'}.")
    known = work.values[~np.isnan(work.values)]
    keys, branches = _by_cuts(known, edit) if edit.cuts else _by_groups(work, known, edit)
    n_branches = int(branches.max(initial=-1)) + 1
    if n_branches < 2:
        raise UserError("That would send every row down the same branch.")
    if n_branches > 2 and method.is_binary:
        raise UserError("This algorithm's splits have two branches.")
    ends = np.array([0, len(keys)])
    splits = Splits.one_each(np.array([work.feature]), not edit.cuts, ends, keys, branches)
    if len(known) == len(cases) or not method.groups.missing_is_level:
        return splits
    side = n_branches
    if method.cuts.places_missing:
        side = int(np.argmax(gains_by_missing_side(replace(work, given=splits))))
    return splits._replace(missing_branch=np.array([side]))


def _by_cuts(known: Floats, edit: ForceSplit) -> tuple[Floats, Ints]:
    """An interval that holds no rows joins its neighbour."""
    ends = np.append(np.unique(edit.cuts), np.inf)
    keys = ends[np.unique(np.searchsorted(ends, known))]
    keys[-1:] = np.inf
    return keys, np.arange(len(keys))


def _by_groups(work: ColumnWork, known: Floats, edit: ForceSplit) -> tuple[Floats, Ints]:
    group_of = {name: number for number, group in enumerate(edit.groups) for name in group}
    keys = np.unique(known)
    groups = [group_of.get(work.column.levels[int(key)], len(edit.groups)) for key in keys]
    return keys, np.unique(np.array(groups, np.int64), return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Preview:
    """Each branch's weight, and its classes' weights or its mean. The score has no penalty."""

    score: str
    weights: Floats
    outcomes: Floats

    def in_rows(self, class_weights: Floats) -> "Preview":
        """As the tree counts them, without the weights that costs give the classes."""
        if self.outcomes.ndim == 1:
            return self
        rows = self.outcomes / class_weights
        return Preview(self.score, rows.sum(axis=1), rows)


def preview(work: ColumnWork) -> Preview:
    branches = work.branches
    cases = np.searchsorted(work.cases.rows, branches.rows)
    return _previews(work, _tally(work, branches.starts, cases)[None])[0]


def thresholds(work: ColumnWork, also: tuple[float, ...] = ()) -> dict[float, Preview]:
    """The cuts to slide over: all of them, or an even spread of the rows, and those in `also`."""
    order = np.argsort(work.values, kind="stable")
    order = order[: np.count_nonzero(~np.isnan(work.values))]
    values = work.values[order]
    gaps = np.flatnonzero(values[:-1] != values[1:])
    if len(gaps) > MOST_THRESHOLDS:
        gaps = gaps[np.linspace(0, len(gaps) - 1, MOST_THRESHOLDS).round().astype(np.int64)]
    if not len(gaps):
        return {}
    extra = np.array([cut for cut in also if values[0] <= cut < values[-1]])
    cuts = np.concatenate([extra[::-1], midpoints(values[gaps], values[gaps + 1])])
    ends, firsts = np.unique(np.searchsorted(values, cuts, side="right"), return_index=True)
    starts = np.concatenate([[0], ends, [len(values)]])
    between = _tally(work, starts, order)
    below = np.cumsum(between, axis=0)[:-1]
    above = np.cumsum(between[::-1], axis=0)[::-1][1:]
    tables = np.stack([below, above], axis=1)
    if len(order) < len(work.cases) and work.method.groups.missing_is_level:
        lacking = np.flatnonzero(np.isnan(work.values))
        own = _tally(work, np.array([0, len(lacking)]), lacking)
        if work.method.cuts.places_missing:
            both = [tables + own * np.eye(2)[side, :, None] for side in (0, 1)]
            gains = [_group_scores(work, placed).gained for placed in both]
            tables = np.where((gains[0] >= gains[1])[:, None, None], *both)
        else:
            tables = np.concatenate([tables, np.tile(own, (len(tables), 1, 1))], axis=1)
    return dict(zip(cuts[firsts].tolist(), _previews(work, tables), strict=True))


def _tally(work: ColumnWork, starts: Ints, chosen: Ints) -> Floats:
    """For runs of the chosen cases, their tally and then their squares."""
    cases, impurity = work.cases, work.method.criterion.impurity
    target, weights = cases.target[chosen], cases.weights[chosen]
    tallies = tally_nodes(impurity, cases.sums.shape[1], starts, target, weights)
    squares = np.bincount(owners_of(starts), cases.squares[chosen], len(tallies))
    return np.column_stack([tallies, squares])


def _as_tallies(tables: Floats) -> Tallies:
    n, n_branches, width = tables.shape
    counts = tables[..., :-1].reshape(-1, width - 1).copy()
    return Tallies(np.arange(n + 1) * n_branches, np.tile(np.arange(n_branches), n), counts)


def _group_scores(work: ColumnWork, tables: Floats) -> GroupScores:
    found, tallies = GroupScores.blank(len(tables)), _as_tallies(tables)
    impurity, cells = work.method.criterion.impurity, np.arange(len(tables))
    score_groups(impurity, tallies, tallies.level.copy(), cells, found)
    return found


def _previews(work: ColumnWork, given: Floats) -> list[Preview]:
    """`given` is splits × branches × `_tally`. They are scored by the kernels that growth uses."""
    tables, squares, tallies = given[..., :-1], given[..., -1].flatten(), _as_tallies(given)
    criterion, group = work.method.criterion, tallies.level.copy()
    regression = criterion.impurity == VARIANCE
    if criterion.is_test:
        statistic, dof, within_dof = statistics(criterion.impurity, tallies, squares, group)
        texts = map(p_value, log_p_value(statistic, dof, within_dof if regression else None))
    else:
        found, scored = _group_scores(work, given), Candidates.blank(1, len(given))
        weight = work.cases.node_weights
        gain, column = found.gained / weight, np.array([0])
        scored.score_by_gain(criterion, column, gain, found.size_terms, found.known, weight)
        texts = map(brief_score, scored.score[0])
    weights = tables[..., 0] if regression else tables.sum(axis=2)
    outcomes = work.cases.stats[0, MEAN] + tables[..., 1] / weights if regression else tables
    return [Preview(*parts) for parts in zip(texts, weights, outcomes, strict=True)]
