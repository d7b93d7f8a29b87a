"""What the Python, SQL and PMML exports must know of a model to send a row the same way."""

import numpy as np

from dtcore.data.column_format import ColumnFormat
from dtcore.data.reading.values import shortest_single
from dtcore.data.schema import Column
from dtcore.formatting import free_name
from dtcore.model.models import Model, TreeModel
from dtcore.model.split import Condition, Split, SplitQuestion

_LARGEST_SINGLE = 3.4e38


def asked_columns(model: Model) -> dict[int, Column]:
    """The features that a split, a surrogate or a rule asks about, by position."""
    return {j: model.schema.features[j] for j in model.asked_features}


def asked_inputs(model: Model) -> list[Column]:
    """The same, with the two columns of a ratio or a difference in its place."""
    return model.schema.inputs_of(model.asked_features)


def cut(form: ColumnFormat, threshold: float) -> float:
    """The largest double that is read as no more than the threshold.

    A 32-bit 4.9 reaches an export as 4.900000095367432, and must still be at most 4.9.
    """
    if not form.single or not abs(threshold) < _LARGEST_SINGLE:
        return float(threshold)
    single = np.float32(threshold)
    if shortest_single(np.array([single]))[0] > threshold:
        single = np.nextafter(single, np.float32(-np.inf))
    middle = (float(single) + float(np.nextafter(single, np.float32(np.inf)))) / 2
    return middle if np.float32(middle) == single else float(np.nextafter(middle, -np.inf))


def ways(question: SplitQuestion) -> list[tuple[Condition, int]]:
    """Each answer that the question can give, and its branch."""
    conditions = enumerate(question.conditions())
    return [(c, branch) for branch, c in conditions if c.missing or c.levels != frozenset()]


def is_missing(question: SplitQuestion) -> Condition:
    return Condition(question.feature, question.column, levels=frozenset(), missing=True)


def only_share(split: Split) -> int | None:
    """The branch that takes the whole of a row with no value, if one does."""
    return split.shares.index(1) if sum(map(bool, split.shares)) == 1 == max(split.shares) else None


def shares_out(split: Split) -> bool:
    """Whether a row with no value goes down several branches at once."""
    return split.question.missing_branch < 0 and any(split.shares) and only_share(split) is None


def has_fractions(model: TreeModel) -> bool:
    return bool(((model.tree.share[1:] != 0) & (model.tree.share[1:] != 1)).any())


def can_stop(split: Split) -> bool:
    """Whether some row gets no branch, and so takes this node's own answer."""
    question = split.question
    takes_missing = question.missing_branch >= 0 or any(split.shares)
    return not (question.column.is_numeric and min(question.branches) >= 0 and takes_missing)


def first_match(split: Split) -> list[list[tuple[Condition, int]]]:
    """A list of ways for each question in turn. The first condition that holds gives the branch."""
    steps = [ways(question) for question in (split.question, *split.surrogates)]
    branch = only_share(split)
    if branch is not None and split.question.missing_branch < 0:
        steps.append([(is_missing(split.question), branch)])
    return steps


def cuts_of(model: Model, column: Column) -> list[float]:
    """Every threshold on a number, in rising order."""
    names = [own.name for own in model.schema.features]
    return list(model.cuts(names.index(column.name)).tolist()) if column.name in names else []


def unseen_level(column: Column) -> str:
    """What a value is read as if it is none of the levels."""
    if column.catch_all:
        return column.levels[-1]
    return free_name("unseen", column.levels.__contains__)
