"""All that a visitor has chosen, as plain data. Its only rows are those that they typed."""

import base64
import hashlib
import zlib
from dataclasses import dataclass, field
from typing import Literal

import msgspec

from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.question import Choices
from dtcore.database.source import Source
from dtcore.edits.timeline import Timeline
from dtcore.errors import without_secrets
from dtcore.learn.options import AUTOMATIC, Costs, Options, options_for
from dtcore.model.address import Address
from dtcore.results.focus import Focus
from dtcore.samples import SAMPLES, Sample
from dtcore.saving.project import is_saved_work

PASTED = "Pasted table"


@dataclass(frozen=True)
class File:
    """A file by its content, so that it is known again whenever it is given."""

    name: str = field(compare=False)
    digest: str
    kind: Literal["table", "saved work", "sample", "source"] = "table"

    @classmethod
    def of(cls, name: str, data: bytes) -> "File":
        digest = hashlib.sha256(data).hexdigest()
        return cls(name, digest, "saved work" if is_saved_work(data) else "table")

    @classmethod
    def of_source(cls, source: Source) -> "File":
        """The tab keeps this, so it tells nothing of the address, and cannot open one."""
        place = without_secrets(source.location), source.table, source.query
        return cls(source.name, hashlib.sha256(repr(place).encode()).hexdigest(), "source")

    @property
    def sample(self) -> Sample | None:
        return next((sample for sample in SAMPLES if sample.file == self.digest), None)


@dataclass(frozen=True)
class Setup:
    """A table and the choices that belong to it. Saved work can stand in the table's place.

    With `imported`, the tree is that of this saved work, and none is grown. `automatic` says
    whether it begins with Automatic, where that is not left to its size.
    """

    file: File
    companion: File | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    choices: Choices = field(default_factory=Choices)
    test_file: File | None = None
    costs: Costs = None
    focus: Focus = field(default_factory=Focus)
    imported: File | None = None
    automatic: bool | None = None

    @classmethod
    def of_sample(cls, sample: Sample) -> "Setup":
        file = File(sample.file, sample.file, "sample")
        choices = Choices(sample.target, holdout=Holdout(seed=sample.seed))
        return cls(file, choices=choices, automatic=False)

    @property
    def files(self) -> list[File]:
        return list(filter(None, (self.file, self.companion, self.test_file, self.imported)))


@dataclass(frozen=True)
class Settings:
    """An algorithm's options as their changes from its defaults, so that equal ones are equal."""

    algorithm: str
    regression: bool
    changes: tuple[tuple[str, bool | int | float | str | None], ...] = ()

    @classmethod
    def of(cls, options: Options) -> "Settings":
        if options.is_automatic:
            return cls(AUTOMATIC, options.regression)
        usual = options_for(options.algorithm, options.regression)
        changes = tuple(
            (name, None if value is None else setting.type(value))
            for name, setting in options.settings().items()
            if (value := getattr(options, name)) != getattr(usual, name)
        )
        return cls(options.algorithm, options.regression, changes)

    def options(self, costs: Costs = None) -> Options:
        return options_for(self.algorithm, self.regression, costs=costs, **dict(self.changes))


@dataclass(frozen=True)
class History:
    """The edits to the tree with this `key`, and the way back to that tree."""

    key: str
    setup: Setup
    settings: Settings
    timeline: Timeline


@dataclass(frozen=True)
class Opened:
    """Saved work that has joined a table, and the key of the tree that is grown again."""

    file: File
    key: str


@dataclass(frozen=True)
class Undecided:
    """A table that came while saved work was open, and is not its own. `why` says how."""

    saved: File
    setup: Setup
    why: str


@dataclass(frozen=True)
class FileToScore:
    file: File
    read_options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Viewpoint:
    """Where the visitor is looking. `step` is a tree's key, and how many splits of it are shown.

    `unedited` is the key of a tree that is shown as the algorithm grew it, though it has edits.
    """

    selections: dict[str, Address] = field(default_factory=dict)
    tabs: dict[str, int] = field(default_factory=dict)
    trial: int = 0
    step: tuple[str, int] | None = None
    shows_pruned: bool = False
    marks_unstable: bool = False
    changes_cells: bool = False
    unedited: str | None = None


@dataclass(frozen=True)
class State:
    """In `setups` and `histories` the latest is last.

    `picked` is by whether the target is a number, and has the algorithm if one was picked.
    `settings` and `contenders` hold those for classes and those for numbers together.
    `contenders_beside` are the visitor's own settings when they last changed the contenders.
    `typed` has the text of each pasted or changed table by its digest, since no file has.
    """

    setups: tuple[Setup, ...] = (Setup.of_sample(SAMPLES[0]),)
    picked: dict[bool, str] = field(default_factory=dict)
    settings: tuple[Settings, ...] = ()
    histories: tuple[History, ...] = ()
    contenders: tuple[Settings, ...] = ()
    contenders_beside: Settings | None = None
    opened: Opened | None = None
    undecided: Undecided | None = None
    to_score: FileToScore | None = None
    typed: dict[str, str] = field(default_factory=dict)
    view: Viewpoint = field(default_factory=Viewpoint)

    @property
    def setup(self) -> Setup:
        return self.setups[-1]

    def history(self, key: str) -> History | None:
        return next((history for history in self.histories if history.key == key), None)

    def timeline(self, key: str) -> Timeline:
        history = self.history(key)
        return history.timeline if history else Timeline()

    def to_text(self) -> str:
        """For the browser's tab to keep. Each step of a timeline repeats the last, so it packs."""
        return base64.b64encode(zlib.compress(msgspec.msgpack.encode(self))).decode()

    @classmethod
    def from_text(cls, text: str) -> "State | None":
        try:
            return msgspec.msgpack.decode(zlib.decompress(base64.b64decode(text)), type=cls)
        except (ValueError, zlib.error):
            return None
