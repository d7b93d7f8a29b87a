"""One case: the model's answer, and the reason in words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.encoding import UNSEEN, encode
from dtcore.data.schema import Column, Schema
from dtcore.formatting import listed
from dtcore.model.ensemble import Ensemble
from dtcore.model.models import CutOff, Model, Node, TreeModel, decide
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition, merge
from dtcore.model.tree import Fate
from dtcore.predict.deciding import deciders

_DETOURS_TOLD = 2


@dataclass(frozen=True, eq=False)
class Answer:
    """`paths` has, for each tree, the nodes where the case ends and its share in each.

    `trial` is the tree that `rule` comes from. `fitting_rules` are a rule set's, by position.
    `usual` is the usual range of a predicted number.
    """

    label: str
    prediction: float
    probabilities: Floats | None
    rule: str
    reason: str
    paths: tuple[dict[int, float], ...]
    trial: int
    fitting_rules: tuple[int, ...]
    unseen: tuple[str, ...]
    missing: tuple[str, ...]
    usual: tuple[float, float] | None = None


def encode_case(schema: Schema, cells: Mapping[str, object]) -> Floats:
    """Features × one row, from values by column name. None or no entry is a missing value."""
    frame = pd.DataFrame({name: [cell] for name, cell in cells.items()}, index=[0])
    return encode(frame, schema, needed=())


def label_of(model: Model, prediction: float) -> str:
    schema = model.schema
    return (
        formatting.rounded(prediction) if schema.is_regression else schema.target.text(prediction)
    )


def answer(model: Model, case: Floats) -> Answer:
    predicted = model.predict(case)
    label = label_of(model, predicted[0])
    probabilities = None if model.schema.is_regression else model.predict_proba(case)[0]
    paths = tuple(_ends(tree, case) for tree in model.trees)
    trial = int(model.surest_trials(case, predicted)[0])
    fitting: tuple[int, ...] = ()
    if rule_set := model.rule_set:
        fitting = tuple(i for i, rule in enumerate(rule_set.rules) if rule.covers(case)[0])
        reason = _rule_set_reason(rule_set, case, fitting)
    elif model.is_one_tree:
        reason = _tree_reason(model.trees[0], case, paths[0], label)
    else:
        reason = _vote_reason(model, case, int(predicted[0]), trial)
    usual = None
    if probabilities is None:
        (tree,) = model.trees
        low, high = tree.blend(case, tree.usual)[0].tolist()
        usual, reason = (low, high), reason + _range_reason(tree, low, high)
    elif model.cut_off:
        reason += _cut_off_reason(model.schema.class_titles, model.cut_off, probabilities, label)
    elif decide(probabilities) != predicted[0]:
        likeliest = model.schema.class_titles[int(decide(probabilities))]
        reason += f" {likeliest} is at least as likely, but with your costs {label} is cheaper."
    rules = deciders(model, case, predicted)
    cells = [(model.schema.features[j], case[j, 0]) for j in model.asked_features]
    return Answer(
        label,
        float(predicted[0]),
        probabilities,
        rules.texts[rules.which[0]],
        reason,
        paths,
        trial,
        fitting,
        unseen=tuple(c.title for c, value in cells if not c.is_numeric and value == UNSEEN),
        missing=tuple(c.title for c, value in cells if np.isnan(value)),
        usual=usual,
    )


def _range_reason(model: TreeModel, low: float, high: float) -> str:
    if low == high:
        return ""
    span = f"from {formatting.rounded(low)} to {formatting.rounded(high)}"
    if model.ranges is None:
        return f" Going by their spread alone, most of them would lie {span}."
    return f" At least 8 in 10 of them lie {span}."


def _cut_off_reason(
    classes: tuple[str, ...], cut_off: CutOff, probabilities: Floats, label: str
) -> str:
    chance = probabilities[cut_off.position]
    verb = "reaches" if chance >= cut_off.least else "is below"
    return (
        f" Its probability of {classes[cut_off.position]}, {formatting.percent(chance)}, {verb} "
        f"your cut-off of {formatting.percent(cut_off.chance)}, so the answer is {label}."
    )


def _ends(model: TreeModel, case: Floats) -> dict[int, float]:
    _, nodes, weights = next(model.tree.landings(case))
    return dict(zip(nodes.tolist(), weights.tolist(), strict=True))


def _tree_reason(model: TreeModel, case: Floats, ends: dict[int, float], label: str) -> str:
    if len(ends) > 1:
        return _shared_reason(model, case, ends, label)
    node = model.node(next(iter(ends)))
    met, detours = [], {}
    for step in node.path[1:]:
        condition = step.condition
        if condition and condition.holds(case)[0]:
            met.append(condition)
        elif condition:
            detours[condition.feature] = _detour(step, condition, case)
    rows = _rows_at(node)
    if node.split:
        lack = _lack(node.split.question.column, case[node.split.question.feature, 0])
        way = f"With {_all_of(merge(met), case)}, the" if met else "The"
        ending = f"{way} case stops at a node where {lack}, and takes its answer: {rows}."
    elif met:
        ending = f"Because {_all_of(merge(met), case)}, the case reaches a leaf where {rows}."
    elif detours:
        ending = f"That leads to a leaf where {rows}."
    else:
        ending = f"The tree has no split, and {rows}."
    if len(detours) > _DETOURS_TOLD:
        names = listed([model.schema.features[j].title for j in detours])
        return f"Without {names}, the case follows surrogates or most training rows. {ending}"
    return " ".join([*detours.values(), ending])


def _detour(node: Node, condition: Condition, case: Floats) -> str:
    """Why the case came to this node without meeting its condition."""
    lack = _lack(condition.column, case[condition.feature, 0])
    split = node.parent.split if node.parent else None
    for surrogate in split.surrogates if split else ():
        for stand_in in surrogate.conditions():
            if stand_in.holds(case)[0]:
                return f"As {lack}, {_said(stand_in, case)} stands in for {_said(condition, case)}."
    how = "goes with" if node.fate is Fate.IMPORTED else "follows most training rows to"
    return f"As {lack}, the case {how} {_said(condition, case)}."


def _shared_reason(model: TreeModel, case: Floats, ends: dict[int, float], label: str) -> str:
    columns = model.tree.splits.main_column
    asked = dict.fromkeys(int(columns[n]) for end in ends for n in model.tree.path(end)[:-1])
    names = [model.schema.features[j].title for j in asked if np.isnan(case[j, 0])]
    shares = [
        f"{formatting.percent(ends[end])} to {model.node(end).label}"
        for end in sorted(ends, key=lambda end: -ends[end])
    ]
    chance = model.predict_proba(case)[0, model.schema.class_titles.index(label)]
    return (
        f"As {listed(names)} {'is' if len(names) == 1 else 'are'} missing, the case is shared "
        f"among {len(ends):,} leaves as the training rows were ({listed(shares)}). Together their "
        f"rows are {formatting.percent(chance)} {label}."
    )


def _vote_reason(model: Model, case: Floats, predicted: int, trial: int) -> str:
    voters = sum(int(Ensemble.vote(member, case)[0][0] == predicted) for member in model.trees)
    label = model.schema.class_titles[predicted]
    if not voters:
        return f"None of the {len(model.trees)} trees votes for {label}."
    share = formatting.percent(model.predict_proba(case)[0, predicted])
    return (
        f"{label} gets the votes of {voters} of the "
        f"{len(model.trees)} trees. Each vote counts by its confidence, which makes {share} of "
        f"the total, and trial {trial + 1} is the surest."
    )


def _rule_set_reason(model: RuleSet, case: Floats, fitting: tuple[int, ...]) -> str:
    classes, predicted = model.schema.class_titles, model.labels[model.deciding_rules(case)[0]]
    if not fitting and model.cut_off:
        return "No rule fits the case."
    if not fitting:
        return f"No rule fits the case, so it gets the default class, {classes[predicted]}."
    if not model.voting or len(fitting) == 1:
        rule, which = model.rules[fitting[0]], "first" if len(fitting) > 1 else "only"
        return (
            f"Because {_all_of(rule.conditions, case)}, rule {fitting[0] + 1} is the {which} "
            f"one that fits: {_rows_of(rule, classes)}."
        )
    votes: dict[int, int] = {}
    for rule in (model.rules[position] for position in fitting):
        votes[rule.label] = votes.get(rule.label, 0) + rule.vote
    if len(votes) == 1:
        return f"{len(fitting)} rules fit the case, and they all vote for {classes[predicted]}."
    ranked = sorted(votes, key=lambda label: (label != predicted, -votes[label]))
    tally = listed([f"{votes[label] / 1000:.3f} for {classes[label]}" for label in ranked])
    return f"{len(fitting)} rules fit the case, and each votes with its confidence: {tally}."


def _lack(column: Column, value: float) -> str:
    if np.isnan(value):
        return f"{column.title} is missing"
    if value == UNSEEN:
        return f"this {column.title} was never seen in training"
    return f"{column.title} = {column.text(value)} has no branch"


def _said(condition: Condition, case: Floats) -> str:
    value = case[condition.feature, 0]
    is_usual = value in (0, 1) if condition.column.is_binary else not value % 1 > 0
    return replace(condition, spoken=is_usual).text_for(value)


def _all_of(conditions: tuple[Condition, ...], case: Floats) -> str:
    *most, last = (_said(condition, case) for condition in conditions)
    return f"{', '.join(most)} and {last}" if most else last


def _rows_at(node: Node) -> str:
    rows = formatting.plural(node.weight, "training row")
    if node.model.schema.is_regression:
        return f"the mean of {rows} is {node.label}"
    return _of(node.stats[node.model.predictions[node.id]], node.weight, node.label)


def _rows_of(rule: Rule, classes: tuple[str, ...]) -> str:
    return _of(rule.counts[rule.label], sum(rule.counts), classes[rule.label])


def _of(part: float, whole: float, label: str) -> str:
    verb = "is" if formatting.count(part) == "1" else "are"
    return f"{formatting.count(part)} of {formatting.plural(whole, 'training row')} {verb} {label}"
