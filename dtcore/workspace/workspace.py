"""A visitor's state and files, and the way from them to a tree. Each step is done once and kept.

Nothing here changes the state: only `actions`, `editing` and `opening` do.
"""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakSet

import numpy as np

from dtcore import warm_up
from dtcore.data.asking import target_and_roles
from dtcore.data.column_format import ColumnFormat
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.question import Choices, Question
from dtcore.data.read import Input, Reading, TableFile
from dtcore.data.roles import ROLES
from dtcore.engine.run import Progress
from dtcore.errors import SourceError, UserError
from dtcore.learn.options import AUTOMATIC, Options, default_algorithm, default_algorithms
from dtcore.model.address import deepest
from dtcore.model.models import Model, Node, TreeModel
from dtcore.saving.project import Project, load
from dtcore.study.rejoining import with_imported
from dtcore.study.work import Problem, Work, pose, read_test, solve
from dtcore.workspace.memo import Loan, Memo
from dtcore.workspace.querying import Querying
from dtcore.workspace.state import File, Settings, Setup, State

if TYPE_CHECKING:
    from dtcore.database.counting.paging import PageOfRows
    from dtcore.database.origin import Origin

T = TypeVar("T")
MAIN_CHART = "tree"
COMPILING = "Compiling the tree engine for this computer. It takes a moment, on first launch only."
MOST_CONTENDERS = 8
_KEPT = {"fit": 3, "cut off": 3, "edited": 10, "counted": 10, "contender": MOST_CONTENDERS}
_WORTH_THREADS = 500_000  # cells
_BYTES_PER_CELL = 50  # of a table that is read, encoded and grown on; see benchmarks.memory
_BYTES_BESIDES = 1 << 20
_IN_THE_SIDEBAR = "in the sidebar, under Your table, and your settings and edits come back with it"


class FileNeeded(UserError):
    """The state names a file that is no longer held, as after a restart."""

    def __init__(self, file: File, place: str) -> None:
        ask = f"Upload {file.name} again {place}"
        if file.kind == "source":
            ask = f"Start the app on {file.name} again, and your settings and edits come back"
        super().__init__(
            f"{ask}. The app keeps files in memory only, and it has restarted or needed the room."
        )
        self.file = file


@dataclass(frozen=True, eq=False)
class Shown:
    """The model on the pages. `work` is None for a saved model that is open without its data."""

    model: Model
    trees: tuple[TreeModel, ...]
    formats: tuple[ColumnFormat, ...]
    options: Options
    key: str
    work: Work | None


class Workspace:
    """`files` is by digest. `drafts` has a page's own small matters, such as a half-filled form.

    `announce` is entered, with a few words on it, around any step that may take a while.
    """

    def __init__(self, state: State | None = None, files: dict[str, bytes] | None = None) -> None:
        self.state = state or State()
        self.files = files or {}
        self.drafts: dict[str, tuple[Hashable, Any]] = {}
        self.announce: Callable[[str], AbstractContextManager[Any]] = nullcontext
        self.querying = Querying()
        self._memos: dict[str, Memo] = {}
        self._loans = WeakSet[Loan]()

    def memo(self, name: str, key: Hashable, compute: Callable[[], T], keep: int = 1) -> T:
        """The result for this key, among the last `keep` under this name. Use few, fixed names."""
        return self._memos.setdefault(name, Memo()).get(key, compute, keep)

    def draft(self, name: str, key: Hashable, begin: Callable[[], T]) -> T:
        """A page's changeable object, begun anew when the key changes."""
        if name not in self.drafts or self.drafts[name][0] != key:
            self.drafts[name] = key, begin()
        found: T = self.drafts[name][1]
        return found

    def clear_cache(self, *spared: str) -> None:
        self._memos = {name: self._memos[name] for name in spared if name in self._memos}

    def lend(self, call: Callable[..., Any]) -> Loan:
        self._loans.add(loan := Loan(call))
        return loan

    def release(self) -> None:
        """Let go of all that can be worked out again."""
        self._memos = {}
        for loan in list(self._loans):
            loan.call = None

    def drop_files(self) -> None:
        self.release()
        self.files, self.drafts = {}, {}

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        kept = (value for memo in list(self._memos.values()) for value in memo.values())
        cells = sum(value.frame.size for value in kept if isinstance(value, Reading))
        return sum(map(len, list(self.files.values()))) + cells * _BYTES_PER_CELL + _BYTES_BESIDES

    def holds(self, file: File) -> bool:
        held = *self.files, *self.state.typed, *self.querying.sources
        return file.kind == "sample" or file.digest in held

    def own_files(self) -> list[File]:
        """The visitor's tables and saved work that can be turned to, the latest first."""
        present, files = self.state.setup.file, (s.file for s in reversed(self.state.setups))
        own = [f for f in files if not f.sample and (self.holds(f) or f == present)]
        return list(dict.fromkeys([*own, *map(File.of_source, self.querying.sources.values())]))

    def origin(self, file: File) -> "Origin":
        if not self.holds(file):
            raise FileNeeded(file, "")
        return self.memo("origin", file, lambda: self.querying.origin(file.digest))

    def data(self, file: File, place: str = _IN_THE_SIDEBAR) -> bytes:
        """`place` says where to give the file, if it is no longer held."""
        if sample := file.sample:
            return sample.path.read_bytes()
        if not self.holds(file):
            raise FileNeeded(file, place)
        typed = self.state.typed.get(file.digest)
        return self.files[file.digest] if typed is None else typed.encode()

    def source(self, setup: Setup) -> Input:
        if (file := setup.file).kind == "source":
            return self.origin(file)
        companion = self.data(setup.companion) if setup.companion else None
        return TableFile(file.name, self.data(file), companion, file.digest)

    def cached(self, step: str, key: Hashable, compute: Callable[[], Any]) -> Any:
        """The cache for the functions of `study`. A count that is stopped gives nothing."""

        def announced() -> Any:
            with self.announce("Growing the tree" if warm_up.is_done() else COMPILING):
                return compute()

        try:
            return self.memo(step, key, announced if step == "fit" else compute, _KEPT.get(step, 1))
        except SourceError:
            return None

    def project(self, file: File) -> Project:
        data = self.data(file)
        return self.memo("saved", file, lambda: load(data, file.name))

    def saved(self) -> Project | None:
        """The saved model that is open in place of a table, if one is."""
        file = self.state.setup.file
        return self.project(file) if file.kind == "saved work" else None

    def reading(self, setup: Setup | None = None, known: Reading | None = None) -> Reading:
        """`known` is that very reading, if the caller has made it already."""
        setup = setup or self.state.setup
        file, options = setup.file, setup.read_options
        if file.kind == "saved work":
            raise UserError(
                "This page needs the data, which a saved model does not hold. Upload "
                f"{self.project(file).data_name} in the sidebar, and the saved settings and edits "
                "come back too."
            )
        source, size = self.source(setup), setup.choices.holdout.sample

        def read() -> Reading:
            with nullcontext() if file.kind == "source" else self.announce(f"Reading {file.name}"):
                return source.read(options, size)

        key = file, file.name, setup.companion, options, size
        return self.memo("reading", key, lambda: known or read())

    def roles(self, setup: Setup | None = None) -> Question:
        """The target and the roles, which are known even where no tree can be grown."""
        setup = setup or self.state.setup
        reading = self.reading(setup)
        choices = _within(setup.choices, reading)
        key = reading.fingerprint, choices
        return self.memo("roles", key, lambda: target_and_roles(reading, choices))

    def problem(self, setup: Setup | None = None) -> Problem:
        """The data without a model, for pages that fit their own."""
        setup = setup or self.state.setup
        reading, source, options = self.reading(setup), self.source(setup), setup.read_options
        choices, test = _within(setup.choices, reading), None
        if setup.imported:
            make = partial(with_imported, self.project(setup.imported), source, options, reading)
        else:
            test = self._test_reading(setup, choices) if choices.holdout.kind == "file" else None
            make = partial(pose, source, options, reading, choices, test)
        key = reading.fingerprint, reading.name, test and test.fingerprint, choices, setup.imported
        return replace(self.memo("problem", key, make), costs=setup.costs, focus=setup.focus)

    def settings(self, algorithm: str | None = None) -> Settings:
        """Those of the chosen algorithm, or as they were left for another."""
        regression = self.roles().regression
        algorithm = algorithm or self.state.picked.get(regression) or self._usual(regression)
        for settings in self.state.settings:
            if (settings.algorithm, settings.regression) == (algorithm, regression):
                return settings
        return Settings(algorithm, regression)

    def begins_automatic(self) -> bool:
        """A textbook's table begins with a textbook's algorithm."""
        if (settled := self.state.setup.automatic) is not None:
            return settled
        return len(self.reading().frame) >= SMALL_TABLE or self.roles().count is not None

    def options(self) -> Options:
        return self.problem().with_costs(self.settings().options())

    def contenders(self) -> list[Settings]:
        """The visitor's own tree joins them, unless they have since taken it out."""
        own = self.settings()
        chosen = [one for one in self.state.contenders if one.regression == own.regression]
        usual = [Settings(name, own.regression) for name in default_algorithms(own.regression)]
        lineup = chosen or usual
        joins = own not in (*lineup, self.state.contenders_beside) and len(lineup) < MOST_CONTENDERS
        return [*lineup, own] if joins else lineup

    def to_save(self) -> Project:
        """The model on the pages, with any contenders that were chosen and any typed table."""
        if project := self.saved():
            return project
        work = self.work()
        is_chosen = any(one.regression == work.options.regression for one in self.state.contenders)
        return replace(
            work.project(),
            contenders=tuple(one.options() for one in self.contenders()) if is_chosen else (),
            table=self.state.typed.get(self.state.setup.file.digest),
        )

    def work(self, progress: Progress | None = None, with_edits: bool = False) -> Work:
        """`with_edits` applies them even while the view is of the unedited tree."""
        state, problem, options = self.state, self.problem(), self.options()
        key = problem.tree_key(options)
        edits = () if state.view.unedited == key and not with_edits else state.timeline(key).edits
        n_jobs = -1 if problem.dataset.train.values.size > _WORTH_THREADS else 1
        return solve(problem, options, edits, progress, n_jobs, self.cached)

    def shown(self, progress: Progress | None = None) -> Shown:
        if project := self.saved():
            key = self.state.setup.file.digest
            return Shown(project.model, project.trees, project.formats, project.options, key, None)
        work = self.work(progress)
        return Shown(
            work.fit.model, work.fit.trees, work.reading.formats, work.options, work.key, work
        )

    def predicted(self, work: Work) -> np.ndarray:
        """The model's answers on the test rows, or on the training rows if there are none."""
        table = work.dataset.scored or work.dataset.train
        return self.memo("predicted", work.key, lambda: work.fit.model.predict(table.values))

    def page_at(self, work: Work, node: Node, first: int, size: int) -> "PageOfRows | None":
        """A node's test rows, where they are still in their source."""
        from dtcore.database.counting.paging import fetch
        from dtcore.database.counting.rows_left import RowsLeft

        def page() -> "PageOfRows | None":
            origin = self.origin(self.state.setup.file)
            with origin.connected(work.read_options) as database:
                left = RowsLeft(database, work.reading, work.question, work.dataset)
                return fetch(left, node, first, size)

        return self.memo("page of rows", (work.data_key, node, first, size), page)

    def trial(self, n_trees: int) -> int:
        return min(self.state.view.trial, n_trees - 1)

    def selected(self, model: TreeModel, chart: str = MAIN_CHART) -> Node:
        """The chart's selection. In a changed tree, the deepest node left on the same path."""
        at = self.state.view.selections.get(chart, ())
        return self.memo(f"selected in {chart}", (model, at), lambda: deepest(model, at))

    def _usual(self, regression: bool) -> str:
        return AUTOMATIC if self.begins_automatic() else default_algorithm(regression)

    def _test_reading(self, setup: Setup, choices: Choices) -> Reading:
        file, training = setup.test_file, self.reading(setup)
        if file is None:
            raise UserError(
                "Upload the file to test on in the sidebar, or choose another test split."
            )
        source = TableFile(file.name, self.data(file, "in the sidebar, under Test file"))
        read = partial(read_test, source, training, setup.read_options, choices)
        return self.memo("test reading", (file, training.fingerprint, choices.target), read)


def _within(choices: Choices, reading: Reading) -> Choices:
    """Less those of columns that the table lacks, now that it is read in another way."""
    known = {*reading.frame}
    made = {name for name in (choices.group, choices.time) if name and reading.can_make(name)}
    named = {role: name for role in ("target", *ROLES) if (name := getattr(choices, role))}
    gone = [role for role, name in named.items() if name not in known | made]
    changes: dict[str, Any] = dict.fromkeys(gone)
    if not known.issuperset(choices.copies or ()):
        changes["copies"] = None
    return replace(choices, **changes).using({*choices.use, *choices.ignore} - known, None)
