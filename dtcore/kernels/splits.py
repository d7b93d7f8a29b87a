"""The splits of many nodes in flat arrays, and the one rule that sends a value down a branch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints, offsets_of, take_lists
from dtcore.kernels.jit import few_turns, helper, kernel, span, unsigned

NO_BRANCH = -1
"""A known value that has no branch. The row stops at the node."""
SHARED = -2
"""A missing value. The row goes down every branch by that branch's share."""
LOOKUP_SIZE = 1024


class Splits(NamedTuple):
    """Each node has a list of questions: none for a leaf, else its own and then its surrogates.

    A question has ascending keys, each with a branch. By level, a value takes the key equal to
    it. Otherwise it takes the first key that it does not exceed, and the last key is infinity.
    """

    first_question: Ints  # for each node
    # For each question:
    column: Ints
    by_level: Bools
    missing_branch: Ints  # or NO_BRANCH
    agreement: Floats  # the share of rows that it sends as the node's own question does
    first_key: Ints
    # For each key:
    keys: Floats
    branches: Ints

    @classmethod
    def one_each(
        cls,
        column: Ints,
        by_level: bool | Bools,
        first_key: Ints,
        keys: Floats | Ints,
        branches: Ints,
        missing_branch: Ints | None = None,
    ) -> "Splits":
        """Nodes that ask one question each."""
        n = len(column)
        return cls(
            np.arange(n + 1, dtype=np.int64),
            column.astype(np.int64),
            np.full(n, by_level, bool),
            np.full(n, NO_BRANCH if missing_branch is None else missing_branch, np.int64),
            np.ones(n),
            first_key.astype(np.int64),
            keys.astype(np.float64),
            branches.astype(np.int64),
        )

    @classmethod
    def leaves(cls, n: int) -> "Splits":
        none = np.zeros(0, np.int64)
        empty = cls.one_each(none, False, offsets_of(none), np.zeros(0), none)
        return empty._replace(first_question=np.zeros(n + 1, np.int64))

    @classmethod
    def join(cls, parts: Sequence["Splits"]) -> "Splits":
        """The nodes of all the parts, in order."""
        if len(parts) == 1:
            return parts[0]
        fields: dict[str, np.ndarray] = {}
        for name, arrays in zip(cls._fields, zip(*parts, strict=True), strict=True):
            if name.startswith("first_"):
                fields[name] = offsets_of(np.concatenate([a[1:] - a[:-1] for a in arrays]))
            else:
                fields[name] = np.concatenate(arrays)
        return cls(**fields)

    @property
    def n_nodes(self) -> int:
        return len(self.first_question) - 1

    @property
    def main_column(self) -> Ints:
        """The column that each node splits on, or -1 for a leaf."""
        first = self.first_question
        return np.where(first[1:] > first[:-1], np.append(self.column, -1)[first[:-1]], -1)

    @property
    def n_branches(self) -> Ints:
        return _count_branches(self)

    def take(self, nodes: Ints) -> "Splits":
        """The given nodes' splits, with a leaf for each -1."""
        padded = np.append(self.first_question, self.first_question[-1])
        return self.regroup(*take_lists(padded, np.where(nodes < 0, self.n_nodes, nodes)))

    def regroup(self, first_question: Ints, questions: Ints) -> "Splits":
        """The given questions, dealt out to a new set of nodes."""
        return _regroup(self, first_question, questions)


@kernel
def _count_branches(splits: Splits) -> Ints:
    counts = np.zeros(len(splits.first_question) - 1, np.int64)
    for node in range(len(counts)):
        own = splits.first_question[node]
        if own < splits.first_question[node + 1]:
            last = splits.missing_branch[own]
            for key in span(splits.first_key[own], splits.first_key[own + 1]):
                few_turns()
                last = max(last, splits.branches[key])
            counts[node] = last + 1
    return counts


@kernel
def _regroup(splits: Splits, first_question: Ints, questions: Ints) -> Splits:
    n, old = len(questions), splits.first_key
    column, missing_branch = np.empty(n, np.int64), np.empty(n, np.int64)
    by_level, agreement, first_key = np.empty(n, np.bool_), np.empty(n), np.zeros(n + 1, np.int64)
    for index in range(n):
        own = questions[index]
        column[index], missing_branch[index] = splits.column[own], splits.missing_branch[own]
        by_level[index], agreement[index] = splits.by_level[own], splits.agreement[own]
        first_key[index + 1] = first_key[index] + old[own + 1] - old[own]
    keys, branches = np.empty(first_key[n]), np.empty(first_key[n], np.int64)
    for index in range(n):
        shift = old[questions[index]] - first_key[index]
        for key in range(first_key[index], first_key[index + 1]):
            few_turns()
            keys[key], branches[key] = splits.keys[key + shift], splits.branches[key + shift]
    return Splits(
        first_question, column, by_level, missing_branch, agreement, first_key, keys, branches
    )


@helper
def branch_of(splits: Splits, node: int, values: Floats, row: int) -> int:
    """The first answer that the node's questions give, or else NO_BRANCH or SHARED."""
    main = splits.first_question[node]
    for question in range(main, splits.first_question[node + 1]):
        value = values[splits.column[question], row]
        if np.isnan(value):
            branch = splits.missing_branch[question]
        else:
            key = splits.first_key[question]
            n_keys = splits.first_key[question + 1] - key
            if splits.by_level[question] and 0 <= value < n_keys:  # often every level has a key
                own = key + np.int64(value)
                key, n_keys = (own, 1) if splits.keys[own] == value else (key, n_keys)
            while n_keys > 1:
                half = n_keys >> 1
                key += half * (splits.keys[key + half - 1] < value)
                n_keys -= half
            absent = splits.by_level[question] and splits.keys[key] != value
            branch = NO_BRANCH if absent else splits.branches[key]
        if branch >= 0:
            return branch
    return SHARED if np.isnan(values[splits.column[main], row]) else NO_BRANCH


@helper
def route(splits: Splits, node: int, values: Floats, rows: Ints, out: Ints, lookup: Ints) -> None:
    """`branch_of` for many rows. `lookup` is scratch space for the branches of a few levels.

    The two commonest kinds of question are first asked in loops that need no jumps.
    """
    question = splits.first_question[node]
    first, end = splits.first_key[question], splits.first_key[question + 1]
    column = values[splits.column[question]]
    if not splits.by_level[question] and end - first == 2:
        cut, lookup[0] = splits.keys[first], NO_BRANCH
        lookup[1], lookup[2] = splits.branches[first], splits.branches[first + 1]
        for case in range(len(rows)):
            value = column[unsigned(rows[case])]
            out[case] = lookup[unsigned((value <= cut) + 2 * (value > cut))]
    elif splits.by_level[question] and splits.keys[end - 1] < min(len(lookup) - 1, 4 * len(rows)):
        past = splits.keys[end - 1] + 1  # also for missing, and for unseen, which is negative
        for level in range(int(past) + 1):
            few_turns()
            lookup[level] = NO_BRANCH
        for key in span(first, end):
            few_turns()
            lookup[int(splits.keys[key])] = splits.branches[key]
        for case in range(len(rows)):
            value = column[unsigned(rows[case])]
            out[case] = lookup[unsigned(int(value if 0 <= value < past else past))]
    else:
        for case in range(len(rows)):
            out[case] = NO_BRANCH
    for case in range(len(rows)):
        if out[case] < 0:
            out[case] = branch_of(splits, node, values, rows[case])
