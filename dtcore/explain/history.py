"""What a tree records of a node without any rows: what pruning weighed, and the surrogates."""

from collections.abc import Collection

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.explain.sections import Section, score
from dtcore.kernels.error_estimates import ALLOWANCE, PruningSettings, extra_errors
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node
from dtcore.model.tree import Fate

_ESTIMATED = Fate.GROWN, Fate.PRUNED, Fate.RAISED


def fate_sentence(node: Node, fit: Fit | None = None) -> str:
    """What pruning or the user did here, or nothing for a node that is as it grew."""
    record, schema = node.model.tree.history[node.id], node.model.schema
    column = schema.features[record["removed_column"]].title
    leaves = formatting.plural(record["removed_leaves"], "leaf", "leaves")
    number = formatting.rounded if schema.is_regression else formatting.count
    as_leaf, as_subtree = number(record["as_leaf"]), number(record["as_subtree"])
    errors = "squared error" if schema.is_regression else "training errors"
    removed = f"Pruning removed a split on {column} with {leaves}"
    match node.fate:
        case Fate.COLLAPSED:
            return f"A split on {column} was grown and undone: its {leaves} fixed no errors."
        case Fate.PRUNED:
            return (
                f"{removed}: on new rows it is estimated to make {as_subtree} errors, "
                f"against {as_leaf} for this one leaf."
            )
        case Fate.RAISED:
            return (
                f"Pruning removed a split on {column} here and raised its largest branch in its "
                f"place, with {number(record['as_branch'])} estimated errors against {as_subtree}."
            )
        case Fate.PRUNED_GLOBALLY | Fate.COST_COMPLEXITY:
            if record["as_leaf"] - record["as_subtree"] <= 1e-9 * record["as_leaf"]:
                return f"{removed}: it did not lower the {errors}."
            return (
                f"{removed}: it lowered the {errors} only from {as_leaf} to {as_subtree}, "
                "too little for its size."
            )
        case Fate.BEST_OF_SIZE:
            return f"{removed}: {_why_this_size(record, fit)}."
        case Fate.ADDED:
            return "Pruning raised the split above, which then needed a branch for these rows."
        case Fate.MERGED:
            return f"After pruning, {leaves} side by side predicted {node.label} and were joined."
        case Fate.RESIZED:
            return f"At the size you chose, a split on {column} with {leaves} is cut off here."
        case Fate.USER_PRUNED:
            return f"You pruned a split on {column} with {leaves} here."
        case Fate.IMPORTED if node.is_leaf:
            return "The imported tree ends here."
    return ""


def figures_sentence(node: Node, fit: Fit) -> str:
    """What pruning compared when it cut this node, or raised a branch to it."""
    record = node.model.tree.history[node.id]
    number = formatting.rounded if node.model.schema.is_regression else formatting.count
    leaves = formatting.plural(record["removed_leaves"], "leaf", "leaves")
    figures = [
        f"{number(record['as_leaf'])} as one leaf",
        f"{number(record['as_subtree'])} with the split and its {leaves}",
    ]
    if node.fate is Fate.RAISED:
        figures.append(f"{number(record['as_branch'])} with its largest branch raised")
    return f"{_measure(node, fit)}: {', '.join(figures)}. {_why_cut(node, fit)}".strip()


def _why_cut(node: Node, fit: Fit) -> str:
    """Where the figures alone would seem to argue for the split."""
    record, price = node.model.tree.history[node.id], fit.learner.price
    taken = record["as_branch" if node.fate is Fate.RAISED else "as_leaf"]
    if taken <= record["as_subtree"]:
        return ""
    if node.fate is Fate.BEST_OF_SIZE:
        return f"It goes because {_why_this_size(record, fit)}."
    if node.fate is Fate.COST_COMPLEXITY and price:
        each = (taken - record["as_subtree"]) / max(record["removed_leaves"] - 1, 1)
        each, needed = formatting.rounded(each), formatting.rounded(price)
        return f"That saves {each} for each added leaf, and each must save more than {needed}."
    if node.fate in (Fate.PRUNED, Fate.RAISED):
        return f"The simpler form is taken unless it is worse by more than {ALLOWANCE}."
    return "Of all the splits, it saves the least for each added leaf, so it goes next."


def _measure(node: Node, fit: Fit | None) -> str:
    if node.fate in _ESTIMATED:
        return "Estimated errors"
    if node.fate is Fate.BEST_OF_SIZE:
        return fit.learner.loss_name.capitalize() if fit else "Loss"
    return "Squared error" if node.model.schema.is_regression else "Training errors"


def _why_this_size(record: np.void, fit: Fit | None) -> str:
    if fit is None:
        return "the best tree of this size goes without it"
    curve, most = fit.curve, fit.options.max_leaves
    if curve and curve.cp is None and most != 1:
        if curve.chosen_leaves == 1:
            return "in cross-validation no tree did better than a single leaf"
        size = f"{curve.chosen_leaves:,} leaves"
        size += ", the most allowed" if curve.chosen_leaves == most else ""
        return f"cross-validation chose {size}, and the best tree of that size goes without it"
    if most is None or (most > 1 and record["as_subtree"] >= record["as_leaf"]):
        return f"it did not lower the {fit.learner.loss_name}"
    return f"“Leaves, at most” is {most:,}, and the best tree within that goes without it"


def history_sections(
    node: Node, fit: Fit | None = None, hidden: Collection[int] = ()
) -> list[Section]:
    """Surrogates are for missing values, so they are left out for a table that has none."""
    has_gaps = fit is None or fit.table.n_missing > 0
    return [*_pruning(node, fit), *(_surrogates(node, hidden) if has_gaps else [])]


def _pruning(node: Node, fit: Fit | None) -> list[Section]:
    record = node.model.tree.history[node.id]
    fate, learner = node.fate, fit.learner if fit else None
    if np.isnan(record["as_leaf"]) or (fate >= Fate.ADDED and fate is not Fate.BEST_OF_SIZE):
        return []
    measure = _measure(node, fit)
    leaves = formatting.plural(record["removed_leaves"], "leaf", "leaves")
    table = [
        ("", measure),
        ("As one leaf", score(record["as_leaf"])),
        (f"With the split ({leaves})", score(record["as_subtree"])),
    ]
    if not np.isnan(record["as_branch"]):
        table.append(("With its largest branch raised", score(record["as_branch"])))
    text, formulas = "", []
    if fate in _ESTIMATED:
        text = f"The simpler form is taken unless it is worse by more than {ALLOWANCE}."
        if fit and (settings := fit.learner.pruning):
            counts = node.stats * (fit.learner.class_weights if len(fit.trees) == 1 else 1)
            worth = 1.0
            if fit.table.weights is not None:
                cases = fit.learner.cases_at(node.model.tree, node.id)
                worth = cases.effective_rows[0] / cases.node_weights[0]
            formulas = _estimate(counts, worth, settings, record["as_leaf"])
    elif fate is Fate.BEST_OF_SIZE:
        text = f"Of the prunings of this size, the one with the lowest {measure.lower()} is kept."
    elif fate is not Fate.COLLAPSED:
        saved, added = record["as_leaf"] - record["as_subtree"], record["removed_leaves"] - 1
        formulas = [
            f"Saved per added leaf = ({score(record['as_leaf'])} − {score(record['as_subtree'])})"
            f" / {added} = {score(saved / added)}"
        ]
        if learner and learner.price is not None and learner.root_risk:
            formulas.append(
                f"Needed per leaf = cp × the root's error = {learner.price / learner.root_risk:.4g}"
                f" × {score(learner.root_risk)} = {score(learner.price)}"
            )
    if fate is Fate.RAISED:
        text = f"{fate_sentence(node)} {text}"
    title = "Why pruning kept it" if fate is Fate.GROWN else "What pruning did"
    return [Section(title, text, tuple(table), tuple(formulas))]


def _estimate(
    counts: Floats, worth: float, settings: PruningSettings, recorded: float
) -> list[str]:
    """The leaf's estimate worked out, if the node still has the rows on which it was made.

    Each unit of its weight is `worth` so many effective rows.
    """
    weight, wrong = counts.sum(), counts.sum() - counts.max()
    rows, errors = weight * worth, wrong * worth
    extra = extra_errors(settings, rows, errors) / worth
    if abs(wrong + extra - recorded) > 1e-6:
        return []
    w, n, e = map(formatting.count, (weight, rows, errors))
    if errors < 1 or errors + 0.5 >= rows:
        made = f"{formatting.count(wrong)} errors in {w} rows"
        return [f"As one leaf = {made} + {score(extra)} = {score(recorded)}"]
    return [
        *([f"N = {n} effective rows, of which {e} are errors"] if n != w else []),
        f"f = (errors + 0.5) / N = ({e} + 0.5) / {n} = {score((errors + 0.5) / rows)}",
        f"z = {score(settings.z)}, for a confidence of {settings.confidence:g}",
        f"U = (f + z²/2N + z·√(f/N − f²/N + z²/4N²)) / (1 + z²/N) = {score(recorded / weight)}",
        f"As one leaf = {'N' if n == w else 'rows'} × U = {w} × {score(recorded / weight)}"
        f" = {score(recorded)}",
    ]


def _surrogates(node: Node, hidden: Collection[int]) -> list[Section]:
    if node.split is None or not node.split.surrogates:
        return []
    own = node.split.question
    table = [("Surrogate", f"Goes with {node.ways[0].label(2)}", "Agrees")] + [
        (
            q.column.title,
            "(not shown)" if q.feature in hidden else q.conditions()[0].label(3),
            formatting.percent(q.agreement),
        )
        for q in node.split.surrogates
    ]
    text = f"A row without {own.column.title} follows the first of these that it has."
    return [Section("Surrogate splits", text, tuple(table))]
