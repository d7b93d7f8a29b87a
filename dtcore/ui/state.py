"""From a visitor's choices to their data and their tree. Each step is done once and then kept.

`reading`, `problem` and `work` raise UserError, which the page shell shows as a message.
"""

import gc
import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import streamlit as st

from dtcore import warm_up
from dtcore.data import notices
from dtcore.data.column_format import ColumnFormat
from dtcore.data.holdout import Dataset, Holdout, prepare
from dtcore.data.options import ReadOptions
from dtcore.data.read import Reading, read_bytes, read_like
from dtcore.data.target import default_target, feature_names, is_continuous
from dtcore.edits import Edit
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Options, options_for
from dtcore.model.address import counterpart
from dtcore.model.models import Model, Node, TreeModel
from dtcore.saving.project import Project, is_saved_work, load
from dtcore.ui.feedback import Report, progress
from dtcore.ui.session import DataChoices, Memo, Source, session
from dtcore.ui.text import plain

T = TypeVar("T")
MAIN_CHART = "tree"
COMPILING = "Compiling the tree engine for this computer. It takes a moment, on first launch only."
_FITS_KEPT = 3
_WORTH_THREADS = 500_000  # cells


@dataclass(frozen=True, eq=False)
class Problem:
    """The data, split into training and test rows. `data_key` changes when any of it does."""

    reading: Reading
    test_reading: Reading | None
    target: str
    features: tuple[str, ...]
    holdout: Holdout
    dataset: Dataset
    data_key: str


@dataclass(frozen=True, eq=False)
class Work(Problem):
    """A problem and the model that the pages show. `key` changes when any of it does.

    `fit` is the algorithm's own, `learned`, after the `edits`. `base_key` leaves the edits out.
    """

    options: Options
    learned: Fit
    base_key: str
    edits: tuple[Edit, ...]
    fit: Fit
    key: str


@dataclass(frozen=True, eq=False)
class Shown:
    """The model on the pages. `work` is None for a saved model that is open without its data."""

    model: Model
    trees: tuple[TreeModel, ...]
    formats: tuple[ColumnFormat, ...]
    key: str
    work: Work | None


def memo(name: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
    """The result for this key, among the last `keep` under this name. Use few, fixed names."""
    return session().memos.setdefault(name, Memo()).get(key, compute, keep)


def source() -> Source:
    return session().data.source


def set_source(new: Source) -> None:
    """Turn to another file, and let go of everything that was made from the last."""
    current = session()
    old = current.data.source.token
    current.widget_values = {k: v for k, v in current.widget_values.items() if not k.endswith(old)}
    was_sample, current.data = current.data.source.sample, DataChoices(new)
    current.memos, current.selections, current.trial = {}, {}, 0
    if not was_sample:  # which is too small to be worth the wait
        gc.collect()


def read_options() -> ReadOptions:
    return session().data.read_options


def set_read_options(options: ReadOptions) -> None:
    session().data.read_options = options


def saved() -> Project | None:
    """The saved model that is open in place of a table, if one is."""
    file = source()
    if not is_saved_work(file.data):
        return None
    return memo("saved", file, lambda: load(file.data, file.name))


def reading() -> Reading:
    if project := saved():
        raise UserError(
            f"This page needs the data, which a saved model does not hold. Upload "
            f"{project.data_name} in the sidebar, and the saved settings and edits come back too."
        )
    file, options = source(), read_options()

    def read() -> Reading:
        with st.spinner(f"Reading {plain(file.name)}"):
            return read_bytes(file.data, file.name, options)

    return memo("reading", (file, options), read)


def target() -> str:
    """The chosen column, or else the sample's own or the last usable one."""
    table, sample = reading(), source().sample
    for name in (session().data.target, sample.target if sample else None):
        if name is not None and name in table.frame.columns:
            return name
    return default_target(table)


def set_target(name: str) -> None:
    data = session().data
    data.target, data.regression, data.costs = name, None, None


def is_regression() -> bool:
    table, name, chosen = reading(), target(), session().data.regression
    if chosen is not None and table.frame[name].dtype.kind == "f":
        return chosen
    return memo("task", (table.fingerprint, name), lambda: is_continuous(table.frame[name]))


def options(algorithm: str | None = None) -> Options:
    """The sidebar's settings for its own algorithm, or as they were left for another."""
    current, regression = session(), is_regression()
    algorithm = algorithm or (current.regressor if regression else current.classifier)
    settings = current.settings.get((algorithm, regression), {})
    costs = None if regression else current.data.costs
    return options_for(algorithm, regression, costs=costs, **settings)


def set_options(new: Options) -> None:
    """Put the sidebar on this algorithm and these settings. It shows them from the next run."""
    current = session()
    if new.regression:
        current.regressor = new.algorithm
    else:
        current.classifier, current.data.costs = new.algorithm, new.costs
    current.settings[new.algorithm, new.regression] = {
        name: getattr(new, name) for name in new.settings()
    }


def problem() -> Problem:
    """The data without a model, for pages that fit their own."""
    table, name, regression = reading(), target(), is_regression()
    holdout = session().data.holdout
    tested = _test_reading(table) if holdout.kind == "file" else None
    key = _digest(table.fingerprint, tested and tested.fingerprint, name, regression, holdout)

    def split() -> Problem:
        features = tuple(feature_names(table, name))
        test_frame = tested.frame if tested else None
        dataset = prepare(table.frame, name, features, holdout, regression, test_frame)
        return Problem(table, tested, name, features, holdout, dataset, key)

    return memo("problem", key, split)


def split_notices(data: Problem) -> list[str]:
    def find() -> list[str]:
        train = data.reading.frame[[*data.features, data.target]].iloc[data.dataset.train_rows]
        test = None
        if data.dataset.test and data.holdout.kind != "random":  # random rows differ only by chance
            test = (data.test_reading or data.reading).frame.iloc[data.dataset.test_rows]
        return notices.for_split(train, test, data.target)

    return memo("split notices", data.data_key, find)


def work() -> Work:
    from dtcore.ui import editing, opening

    with progress() as report:
        data, settings = problem(), options()
        key = _digest(data.data_key, settings)
        learned = memo("fit", key, lambda: _fit(data, settings, report), _FITS_KEPT)
        opening.resume(data, learned, key, report)
        fitted, edits = editing.current(learned, key, report)
    return Work(
        **vars(data),
        options=settings,
        learned=learned,
        base_key=key,
        edits=edits,
        fit=fitted,
        key=_digest(key, edits),
    )


def shown() -> Shown:
    if project := saved():
        return Shown(project.model, project.trees, project.formats, source().token, None)
    current = work()
    return Shown(
        current.fit.model, current.fit.trees, current.reading.formats, current.key, current
    )


def predicted(current: Work) -> np.ndarray:
    """The model's answers on the test rows, or on the training rows if there are none."""
    table = current.dataset.test or current.dataset.train
    return memo("predicted", current.key, lambda: current.fit.model.predict(table.values))


def selected_node(model: TreeModel, chart: str = MAIN_CHART) -> int:
    """The chart's selection. In a changed tree, it is the deepest node left on the same path."""
    selections = session().selections
    selections[chart] = counterpart(selections.get(chart, model.node()), model)
    return selections[chart].id


def select_node(node: Node, chart: str = MAIN_CHART) -> None:
    session().selections[chart] = node


def show_node(node: Node, trial: int = 0) -> None:
    """Go to the Tree page with this node selected. Call it after a button, not in a callback."""
    from dtcore.ui import pages

    select_node(node)
    session().trial = trial
    pages.go_to("Tree")


def _test_reading(training: Reading) -> Reading:
    file = session().data.test_source
    if file is None:
        raise UserError("Upload the file to test on in the sidebar, or choose another test split.")

    def read() -> Reading:
        try:
            return read_like(file.data, file.name, training.formats)
        except UserError as error:
            raise UserError(f"The test file {file.name} cannot be used. {error}") from None

    return memo("test reading", (file, training.fingerprint), read)


def _fit(data: Problem, settings: Options, report: Report) -> Fit:
    with st.spinner(f"Growing the {settings.title} tree" if warm_up.is_done() else COMPILING):
        table = data.dataset.train
        n_jobs = -1 if table.values.size > _WORTH_THREADS else 1
        return fit(table, settings, report, n_jobs, keep_contests=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]
