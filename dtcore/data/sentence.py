"""A question in one plain sentence."""

from collections.abc import Sequence

import numpy as np

from dtcore.data.column_format import ColumnFormat
from dtcore.data.guessing import vocabulary
from dtcore.data.holdout import Dataset, SplitRows
from dtcore.data.preparing import filters_text
from dtcore.data.question import Question
from dtcore.data.roles import Rows
from dtcore.data.table import Table
from dtcore.formatting import exact, listed, plural

_REGULAR = "patient customer client student user subject school firm household hospital store state"
_NOUNS = {
    **{noun: noun + "s" for noun in _REGULAR.split()},
    "person": "people",
    "child": "children",
    "company": "companies",
    "family": "families",
    "country": "countries",
}
_OF_PEOPLE = vocabulary.Vocabulary("gender married marital education educ ethnicity occupation")


def sentence(question: Question, rows: Dataset | SplitRows, formats: Sequence[ColumnFormat]) -> str:
    titles = {form.name: with_meaning(form) for form in formats}
    predictors = [titles.get(name, name) for name in question.predictors]
    columns = predictors[0] if len(predictors) == 1 else plural(len(predictors), "column")
    sample = f" of {len(rows.train):,} sampled rows" if rows.n_whole else ""
    parts = [f"Predicting {titles.get(question.target, question.target)} from {columns}{sample}"]
    made = [titles[f.name] for f in formats if f.formula and f.name in question.predictors]
    if made and len(predictors) > 1:
        parts.append(f"among them {listed(made)}")
    if filters := filters_text(formats):
        parts.append(f"for rows with {filters}")
    if question.count:
        parts.append(f"counting each row {question.count} times")
    if question.weight:
        parts.append(f"weighted by {question.weight}")
    is_of_source = rows.n_whole and question.holdout.kind != "file"
    return (
        ", ".join([*parts, (_source_testing if is_of_source else _testing)(question, rows)]) + "."
    )


def with_meaning(form: ColumnFormat) -> str:
    asides = [str(form.formula)] if form.formula else []
    asides += [f"cut at {listed(list(map(exact, form.cuts)), 5)}"] if form.cuts else []
    asides += [f"{' or '.join(form.versus)} against the rest"] if form.versus else []
    return f"{form.title} ({', '.join(asides)})" if asides else form.title


def sample_note(dataset: Dataset) -> str:
    """Which figures are not of the whole table, if any."""
    if not dataset.n_whole:
        return ""
    if dataset.counted:
        tested = "are exact" if dataset.counted.weights is None else "weigh every row"
        return f"Training figures and reasons are the sample's. Test figures {tested}."
    return "These figures come from a sample of the table."


def leak_caution(leaks: Sequence[str]) -> str:
    """What a result or a verdict adds when a predictor's values all but give the answer."""
    verb = "alone all but gives" if len(leaks) == 1 else "each all but give"
    return f"{listed(leaks, 5)} {verb} the answer."


def group_noun(question: Question) -> tuple[str, str]:
    """What one group is called, and what several are."""
    assert question.group is not None
    thing = vocabulary.identified(question.group)
    noun = "".join(vocabulary.words(question.group)) if thing is None else thing
    if noun in _NOUNS:
        return noun, _NOUNS[noun]
    columns = (question.target, *question.predictors)
    if vocabulary.PERSON.is_all_of(noun) or (not noun and any(map(_OF_PEOPLE.is_all_of, columns))):
        return ("group", "groups") if noun == "animal" else ("person", "people")
    return "group", "groups"


def _testing(question: Question, rows: Dataset | SplitRows) -> str:
    holdout, test = question.holdout, rows.test
    noun = "case" if question.count else "row"
    if not test:
        return f"learning from all {plural(_size(rows.train), noun)} and tested on none"
    tested = plural(_size(test), noun)
    if holdout.kind == "file":
        return f"tested on {tested} of a second file"
    if holdout.kind == "last":
        return f"tested on the last {tested}"
    unseen = tested
    if question.group and test.groups is not None:
        unseen = plural(len(np.unique(test.groups)), *group_noun(question))
    unseen += " that the tree never saw"
    if holdout.kind != "latest":
        return f"tested on {unseen}"
    latest = f"the latest {tested} by {question.time}"
    if holdout.since is not None:
        latest = f"{tested} with {question.time} from {holdout.since} on"
    return f"tested on {latest}, of {unseen}" if question.group else f"tested on {latest}"


def _source_testing(question: Question, rows: Dataset | SplitRows) -> str:
    """How many they are is known only once they are counted."""
    holdout, test = question.holdout, rows.test
    if not test:
        return "tested on none"
    tested = "cases" if question.count else "rows"
    if isinstance(rows, Dataset) and rows.counted:
        tested = plural(_size(rows.counted), tested[:-1])
    elif not rows.is_countable:
        tested = plural(_size(test), f"sampled {tested[:-1]}")
    of = f" of {group_noun(question)[1]} that the tree never saw" if question.group else ""
    if holdout.since is not None:
        return (
            f"tested on the {tested} with {question.time} from {holdout.since} on{of and ',' + of}"
        )
    if holdout.kind == "latest":
        return f"tested on the latest {tested} by {question.time}{of and ',' + of}"
    return f"tested on the {tested}{of}" if of else f"tested on the other {tested}"


def _size(rows: Table | Rows) -> float:
    return len(rows) if rows.counts is None else rows.counts.sum()
