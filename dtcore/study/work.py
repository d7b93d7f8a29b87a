"""The one way from a table to a tree: ask, grow, edit, cut off and count.

Each `key` changes when what it stands for does, so a caller can keep what it has worked out.
"""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dtcore.data.asking import Asked, ask, target_and_roles
from dtcore.data.holdout import Dataset
from dtcore.data.options import ReadOptions
from dtcore.data.preparing import only_inside
from dtcore.data.question import Choices, Question
from dtcore.data.read import Input, Reading
from dtcore.data.table import class_totals
from dtcore.edits import Edit, apply
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Costs, Options
from dtcore.results import Findings
from dtcore.results.focus import NO_FOCUS, Focus, focused
from dtcore.results.headline import Result, headline
from dtcore.saving.project import Project
from dtcore.study.imported_rows import Rejoined

Cache = Callable[[str, Hashable, Callable[[], Any]], Any]
"""Gives the result of a step, from its name, its key and the way to work it out."""


def no_cache(step: str, key: Hashable, compute: Callable[[], Any]) -> Any:
    return compute()


@dataclass(frozen=True, eq=False)
class Problem:
    """A table, the question, and its training and test rows.

    `imported` is a tree that came with the rows, in place of one that is grown on them.
    """

    source: Input
    read_options: ReadOptions
    reading: Reading
    test_reading: Reading | None
    asked: Asked
    imported: Rejoined | None = None
    costs: Costs = None
    focus: Focus = NO_FOCUS

    @property
    def question(self) -> Question:
        return self.asked.question

    @property
    def dataset(self) -> Dataset:
        return self.asked.dataset

    @property
    def target(self) -> str:
        return self.question.target

    @property
    def focus_class(self) -> int | None:
        train = self.dataset.train
        if train.schema.is_regression:
            return None
        return self.focus.position(train.schema.classes, class_totals(train))

    @property
    def train_key(self) -> str:
        """From the rows themselves, so two ways to say the same thing give the same key."""
        given = self.imported and self.imported.key
        return digest(self.source.key, self.dataset.train.digest, given)

    @property
    def data_key(self) -> str:
        dataset = self.dataset
        tested = dataset.test and dataset.test.digest, bool(dataset.counted)
        return digest(self.train_key, tested, self.labels)

    @property
    def labels(self) -> Hashable:
        """They change no tree, so edits outlast them, but a fit carries them in its columns."""
        labelled = (form for form in self.reading.formats if form.label or form.value_labels)
        return tuple((form.name, form.label, form.value_labels) for form in labelled)

    def with_costs(self, options: Options) -> Options:
        """With the table's, less those of classes that the training rows lack."""
        costs, classes = self.costs, set(self.dataset.train.schema.classes)
        if isinstance(costs, tuple):
            costs = tuple(sorted(e for e in costs if e[2] != 1 and set(e[:2]) <= classes)) or None
        return replace(options, costs=None if options.regression else costs)

    def tree_key(self, options: Options) -> str:
        """Of the tree that these settings grow, which edits belong to."""
        return self.train_key if self.imported else digest(self.train_key, self.with_costs(options))


@dataclass(frozen=True, eq=False, kw_only=True)
class Work(Problem):
    """A problem with its model.

    `learned` is the algorithm's own fit, which `base_key` stands for. It is `edited` after the
    `edits`, and `fit` with any cut-off too. `misfit` says why the edits stop early, as saved ones
    may on other data. With a `step`, the fit is the tree at that step of its growth.
    """

    options: Options
    learned: Fit
    misfit: str
    edited: Fit
    fit: Fit
    step: int = 0

    @property
    def edits(self) -> tuple[Edit, ...]:
        return getattr(self.edited, "edits", ())

    @property
    def base_key(self) -> str:
        return self.tree_key(self.options)

    @property
    def key(self) -> str:
        cut_off = self.focus.label, self.focus.top
        return digest(self.data_key, self.base_key, self.edits, cut_off, self.step)

    def results(self) -> list[Result]:
        return headline(self.fit, self.dataset.scored, None, self.dataset.copies, self.focus)

    def findings(self) -> Findings:
        return Findings.of(self.fit, self.dataset.test, self.focus, self.dataset.counted)

    def uncounted(self) -> "Work":
        """For another tree than its own."""
        return replace(self, asked=self.asked.on(replace(self.dataset, counted=None)))

    def project(self) -> Project:
        if self.imported:
            return self.imported.saved_again(self.fit, self.focus)
        rows = self.reading, self.read_options, self.question, self.dataset
        return Project.of(*rows, self.fit, self.focus)


def read_test(source: Input, training: Reading, options: ReadOptions, choices: Choices) -> Reading:
    target = target_and_roles(training, choices).target
    try:
        return only_inside(source.read_like(training.formats, options.for_second_file(), target))
    except UserError as error:
        raise UserError(f"The test file {source.name} cannot be used. {error}") from None


def pose(
    source: Input,
    options: ReadOptions,
    reading: Reading,
    choices: Choices,
    test: Reading | None = None,
) -> Problem:
    """`reading` is what the source gives with these options, and `test` any second table."""
    reading, settled = source.sample_for(reading, options, choices)
    return Problem(source, options, reading, test, ask(reading, choices, test, settled))


def solve(
    problem: Problem,
    options: Options,
    edits: Sequence[Edit] = (),
    progress: Progress | None = None,
    n_jobs: int = 1,
    cache: Cache = no_cache,
) -> Work:
    if problem.imported:
        learned, options = problem.imported.fit, problem.imported.fit.options
    else:
        table, is_kept = problem.dataset.train, cache is not no_cache
        key: Hashable = is_kept and (problem.tree_key(options), problem.labels)
        learned = cache("fit", key, lambda: fit(table, options, progress, n_jobs, is_kept))
    edited, misfit = learned, ""
    if edits:
        key = learned, tuple(edits)
        edited, misfit = cache("edited", key, lambda: edit_again(learned, edits, progress))
    focus = problem.focus
    key = edited, focus.top and (focus.label, focus.top)
    cut = cache("cut off", key, lambda: focused(edited, focus))
    if progress and problem.dataset.n_whole:
        progress(1.0, "")  # the count has a bar of its own
    fields = vars(counted(problem, edited, cache))
    return Work(**fields, options=options, learned=learned, misfit=misfit, edited=edited, fit=cut)


def counted(problem: Problem, fitted: Fit, cache: Cache = no_cache) -> Problem:
    """With all the test rows of a source that was sampled, if its engine can count them."""
    if not problem.dataset.is_countable:
        return problem
    from dtcore.database.counting.count import counted
    from dtcore.database.origin import Origin

    origin = problem.source
    assert isinstance(origin, Origin)
    rows = problem.read_options, problem.reading, problem.question, problem.dataset
    dataset = cache("counted", (*rows[1:3], fitted), lambda: counted(origin, *rows, fitted))
    return replace(problem, asked=problem.asked.on(dataset)) if dataset else problem


def edit_again(
    learned: Fit, edits: Sequence[Edit], progress: Progress | None = None
) -> tuple[Fit, str]:
    """The fit after the edits, as far as they fit, and why the rest do not."""
    fitted = learned
    for number, edit in enumerate(edits, 1):
        try:
            fitted = apply(fitted, edit, progress)
        except UserError:
            return fitted, f"Edit {number} ({edit}) does not fit, so the edits stop before it."
    return fitted, ""


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
