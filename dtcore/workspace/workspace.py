"""A visitor's state and files, and the way from them to a tree. Each step is done once and kept.

Nothing here changes the state: only `actions`, `editing` and `opening` do.
"""

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from dtcore import warm_up
from dtcore.data.asking import ask
from dtcore.data.framing import Aim, aim_of
from dtcore.data.holdout import SMALL_TABLE, Dataset
from dtcore.data.question import Choices
from dtcore.data.read import Reading, read_bytes, read_like
from dtcore.data.roles import ROLES
from dtcore.edits import Edit
from dtcore.engine.run import Progress
from dtcore.errors import SourceError, UserError
from dtcore.evaluate.focusing import focused
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import AUTOMATIC, Options, default_algorithm, default_algorithms
from dtcore.model.address import deepest
from dtcore.model.models import Node, TreeModel
from dtcore.saving.imported import reading_for, rejoined
from dtcore.saving.project import Project, fingerprint, load
from dtcore.saving.reopening import edit_again
from dtcore.workspace.memo import Memo
from dtcore.workspace.querying import Querying
from dtcore.workspace.results import Problem, Shown, Work, digest
from dtcore.workspace.state import File, Settings, Setup, State

if TYPE_CHECKING:
    from dtcore.data.sources.origin import Origin

T = TypeVar("T")
MAIN_CHART = "tree"
COMPILING = "Compiling the tree engine for this computer. It takes a moment, on first launch only."
EDITED_FITS_KEPT = 10
MOST_CONTENDERS = 8
_FITS_KEPT = 3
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

    def drop_files(self) -> None:
        self.files, self._memos, self.drafts = {}, {}, {}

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

    def companion(self, setup: Setup) -> bytes | None:
        return self.data(setup.companion) if setup.companion else None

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
        if file.kind == "source":
            origin, size = self.origin(file), setup.choices.holdout.sample
            key = origin, options, size
            return self.memo("reading", key, lambda: known or origin.read(options, size))
        data, companion = self.data(file), self.companion(setup)

        def read() -> Reading:
            with self.announce(f"Reading {file.name}"):
                return read_bytes(data, file.name, options, companion)

        return self.memo(
            "reading", (file, file.name, setup.companion, options), lambda: known or read()
        )

    def aim(self, setup: Setup | None = None) -> Aim:
        """The target and the roles, which are known even where no tree can be grown."""
        setup = setup or self.state.setup
        reading = self.reading(setup)
        choices = _within(setup.choices, reading)
        return self.memo("aim", (reading.fingerprint, choices), lambda: aim_of(reading, choices))

    def problem(self, setup: Setup | None = None) -> Problem:
        """The data without a model, for pages that fit their own."""
        setup = setup or self.state.setup
        reading = self.reading(setup)
        if setup.imported:
            return replace(self._imported(setup, setup.imported, reading), setup=setup)
        tested = self._test_reading(setup) if setup.choices.holdout.kind == "file" else None

        def split() -> Problem:
            rows, aim, choices = reading, None, _within(setup.choices, reading)
            if setup.file.kind == "source":
                rows, aim = self.origin(setup.file).aimed(reading, setup.read_options, choices)
            asked = ask(rows, choices, tested, aim)
            dataset = asked.dataset
            train_key = digest(setup.file.digest, fingerprint(replace(dataset, test=None)))
            return Problem(
                setup, rows, tested, asked, train_key, digest(train_key, _test_key(dataset))
            )

        key = reading.fingerprint, reading.name, tested and tested.fingerprint, setup.choices
        return replace(self.memo("problem", key, split), setup=setup)

    def settings(self, algorithm: str | None = None) -> Settings:
        """Those of the chosen algorithm, or as they were left for another."""
        regression = self.aim().regression
        algorithm = algorithm or self.state.picked.get(regression) or self._usual(regression)
        for settings in self.state.settings:
            if (settings.algorithm, settings.regression) == (algorithm, regression):
                return settings
        return Settings(algorithm, regression)

    def begins_automatic(self) -> bool:
        """A textbook's table begins with a textbook's algorithm."""
        if (settled := self.state.setup.automatic) is not None:
            return settled
        return len(self.reading().frame) >= SMALL_TABLE or self.aim().count is not None

    def options(self) -> Options:
        return self.problem().options_of(self.settings())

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
            table=self.state.typed.get(work.setup.file.digest),
        )

    def work(self, progress: Progress | None = None, with_edits: bool = False) -> Work:
        """`with_edits` applies them even while the view is of the unedited tree."""
        state = self.state
        problem, settings = self.problem(state.setup), self.settings()
        options, base_key = problem.options_of(settings), problem.tree_key(settings)
        if problem.imported:
            learned, options = problem.imported.fit, problem.imported.fit.options
        else:
            learned = self.memo(
                "fit", base_key, lambda: self._fit(problem, options, progress), _FITS_KEPT
            )
        is_aside = state.view.unedited == base_key and not with_edits
        wanted = () if is_aside else state.timeline(base_key).edits
        fitted, misfit = learned, ""
        if wanted:
            fitted, misfit = self.memo(
                "edited",
                (base_key, wanted),
                lambda: edit_again(learned, wanted, progress),
                EDITED_FITS_KEPT,
            )
        edits: tuple[Edit, ...] = getattr(fitted, "edits", ())
        focus = state.setup.focus
        aimed = focus.top and (focus.label, focus.top)
        shown = self.memo("focused", (fitted, aimed), lambda: focused(fitted, focus), _FITS_KEPT)
        if progress and problem.dataset.n_whole:
            progress(1.0, "")  # the count has a bar of its own
        problem = self.counted(problem, fitted)
        return Work(
            **vars(problem),
            options=options,
            learned=learned,
            base_key=base_key,
            edits=edits,
            misfit=misfit,
            edited=fitted,
            fit=shown,
            key=digest(problem.data_key, base_key, edits, focus.label, focus.top),
        )

    def counted(self, problem: Problem, fitted: Fit) -> Problem:
        """With all the test rows of a source that was sampled, if its engine can count them."""
        dataset, setup = problem.dataset, problem.setup
        if not dataset.is_countable:
            return problem
        from dtcore.counting.counted import counted

        rows = setup.read_options, problem.reading, problem.question, dataset
        try:
            dataset = self.memo(
                "counted",
                (problem.reading, problem.question, fitted),
                lambda: counted(self.origin(setup.file), *rows, fitted),
                EDITED_FITS_KEPT,
            )
        except SourceError:
            return problem
        data_key = digest(problem.data_key, "counted")
        return replace(problem, asked=problem.asked.on(dataset), data_key=data_key)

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

    def trial(self, n_trees: int) -> int:
        return min(self.state.view.trial, n_trees - 1)

    def selected(self, model: TreeModel, chart: str = MAIN_CHART) -> Node:
        """The chart's selection. In a changed tree, the deepest node left on the same path."""
        at = self.state.view.selections.get(chart, ())
        return self.memo(f"selected in {chart}", (model, at), lambda: deepest(model, at))

    def _usual(self, regression: bool) -> str:
        return AUTOMATIC if self.begins_automatic() else default_algorithm(regression)

    def _imported(self, setup: Setup, file: File, reading: Reading) -> Problem:
        project, key = self.project(file), digest(reading.fingerprint, file.digest)

        def join() -> Problem:
            own = reading_for(project, reading)
            found = rejoined(project, own.frame)
            return Problem(setup, own, None, found.asked(own), key, key, imported=found)

        return self.memo("problem", (key, reading.name), join)

    def _test_reading(self, setup: Setup) -> Reading:
        file, training = setup.test_file, self.reading(setup)
        if file is None:
            raise UserError(
                "Upload the file to test on in the sidebar, or choose another test split."
            )
        data = self.data(file, "in the sidebar, under Test file")

        def read() -> Reading:
            try:
                options = setup.read_options.for_second_file()
                return read_like(data, file.name, training.formats, options)
            except UserError as error:
                raise UserError(f"The test file {file.name} cannot be used. {error}") from None

        return self.memo("test reading", (file, training.fingerprint), read)

    def _fit(self, problem: Problem, options: Options, progress: Progress | None) -> Fit:
        doing = f"Growing the {options.title} tree" if warm_up.is_done() else COMPILING
        with self.announce(doing):
            table = problem.dataset.train
            n_jobs = -1 if table.values.size > _WORTH_THREADS else 1
            return fit(table, options, progress, n_jobs, keep_contests=True)


def _within(choices: Choices, reading: Reading) -> Choices:
    """Less those of columns that the table lacks, now that it is read in another way."""
    known = {*reading.frame}
    gone = [r for r in ("target", *ROLES) if (name := getattr(choices, r)) and name not in known]
    changes: dict[str, Any] = dict.fromkeys(gone)
    if not known.issuperset(choices.copies or ()):
        changes["copies"] = None
    return replace(choices, **changes).using({*choices.use, *choices.ignore} - known, None)


def _test_key(dataset: Dataset) -> str | None:
    return fingerprint(replace(dataset, train=dataset.test, test=None)) if dataset.test else None
