"""What follows from a visitor's choices. Each `key` changes when what it stands for does."""

import hashlib
from dataclasses import dataclass, field, replace

from dtcore.data.asking import Asked
from dtcore.data.column_format import ColumnFormat
from dtcore.data.holdout import Dataset
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.weighing import class_totals
from dtcore.edits import Edit
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options
from dtcore.model.models import Model, TreeModel
from dtcore.saving.imported import Rejoined
from dtcore.saving.project import Project
from dtcore.workspace.state import Settings, Setup


@dataclass(frozen=True, eq=False)
class Problem:
    """The data, split into training and test rows.

    The keys come from the rows themselves, so two ways to say the same thing give the same key.
    """

    setup: Setup
    reading: Reading
    test_reading: Reading | None
    asked: Asked
    train_key: str
    data_key: str
    imported: Rejoined | None = field(default=None, kw_only=True)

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
    def focus(self) -> int | None:
        """The class of interest."""
        train = self.dataset.train
        if train.schema.is_regression:
            return None
        return self.setup.focus.position(train.schema.classes, class_totals(train))

    def options_of(self, settings: Settings) -> Options:
        """With the table's costs, less those of classes that the training rows lack."""
        costs, classes = self.setup.costs, set(self.dataset.train.schema.classes)
        if isinstance(costs, tuple):
            costs = tuple(sorted(e for e in costs if e[2] != 1 and set(e[:2]) <= classes)) or None
        return settings.options(None if settings.regression else costs)

    def tree_key(self, settings: Settings) -> str:
        """Of the tree that these settings grow, which edits belong to."""
        return digest(self.train_key, settings, self.options_of(settings).costs)


@dataclass(frozen=True, eq=False)
class Work(Problem):
    """A problem and the model that the pages show.

    `learned` is the algorithm's own fit, which `base_key` stands for. It is `edited` after the
    `edits`, and `fit` with any cut-off too.
    `misfit` says why the edits stop early, as saved ones may on other data.
    """

    options: Options
    learned: Fit
    base_key: str
    edits: tuple[Edit, ...]
    misfit: str
    edited: Fit
    fit: Fit
    key: str

    def uncounted(self) -> "Work":
        """For another tree than its own."""
        return replace(self, asked=self.asked.on(replace(self.dataset, counted=None)))

    def project(self) -> Project:
        if self.imported:
            return self.imported.saved_again(self.fit, self.setup.focus)
        return Project.of(
            self.reading,
            self.setup.read_options,
            self.question,
            self.dataset,
            self.fit,
            self.setup.focus,
        )


@dataclass(frozen=True, eq=False)
class Shown:
    """The model on the pages. `work` is None for a saved model that is open without its data."""

    model: Model
    trees: tuple[TreeModel, ...]
    formats: tuple[ColumnFormat, ...]
    options: Options
    key: str
    work: Work | None


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
