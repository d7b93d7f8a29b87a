"""The shape of a saved file, as docs/saved-work.md describes it.

Files of every released version must stay readable: a change here needs a migration.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dtcore.data.column_format import ColumnFormat
from dtcore.data.options import Part, ReadOptions
from dtcore.data.question import Question
from dtcore.data.schema import MAX_CLASSES, Kind
from dtcore.edits import Edit
from dtcore.from_sklearn.joining import Provenance
from dtcore.model.tree import Fate
from dtcore.results.focus import NO_FOCUS, Focus
from dtcore.results.headline import Result

Position = Annotated[int, Meta(ge=0, lt=2**31)]
Size = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0, le=1e100)]
Share = Annotated[float, Meta(ge=0, le=1.000001)]
Counts = list[Amount] | dict[Position, Amount]
"""A count for each class in order, or by the class's position without the zeros."""
FATES = {
    Fate.GROWN: "grown",
    Fate.COLLAPSED: "collapsed",
    Fate.PRUNED: "pruned",
    Fate.RAISED: "raised",
    Fate.PRUNED_GLOBALLY: "pruned_globally",
    Fate.COST_COMPLEXITY: "cost_complexity",
    Fate.ADDED: "added",
    Fate.MERGED: "merged",
    Fate.USER_SPLIT: "user_split",
    Fate.USER_PRUNED: "user_pruned",
    Fate.USER_GROWN: "user_grown",
    Fate.RESIZED: "resized",
    Fate.IMPORTED: "imported",
    Fate.BEST_OF_SIZE: "best_of_size",
}


class Record(Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


class ColumnRecord(Record):
    """With a `part`, it is derived from the file's column `source`."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    source: str | None = None
    part: Part | None = None
    answer: str = ""
    catch_all: bool = False
    shown: tuple[tuple[float, float], ...] = ()
    is_whole: bool = False
    is_binary: bool = False


class SchemaRecord(Record):
    features: list[ColumnRecord]
    target: ColumnRecord


class QuestionRecord(Record):
    """On a number, `cuts` and each interval's branch; else the `levels` of each branch."""

    column: str
    cuts: list[float] | None = None
    branches: list[Position | None] | None = None
    levels: list[list[Position]] | None = None
    missing: Position | None = None
    agreement: Share = 1.0


class HistoryRecord(Record):
    fate: str = "grown"
    removed_leaves: Position = 0
    removed_column: str | None = None
    as_leaf: float | None = None
    as_subtree: float | None = None
    as_branch: float | None = None
    p_value: Share | None = None


class NodeRecord(Record):
    id: Position
    counts: Counts | None = None
    rows: Amount | None = None
    mean: float | None = None
    squared_error: Annotated[float, Meta(ge=0)] | None = None
    usual: tuple[float, float] | None = None
    split: QuestionRecord | None = None
    surrogates: tuple[QuestionRecord, ...] = ()
    children: tuple[Position, ...] = ()
    shares: tuple[Share, ...] = ()
    history: HistoryRecord | None = None


class TreeRecord(Record):
    nodes: Annotated[list[NodeRecord], Meta(min_length=1)]
    costs: Annotated[list[list[Amount]], Meta(max_length=MAX_CLASSES)] | None = None


class ConditionRecord(Record):
    column: str
    above: float | None = None
    at_most: float | None = None
    levels: list[Position] | None = None
    or_missing: bool = False


class RuleRecord(Record):
    conditions: list[ConditionRecord]
    label: Position
    counts: Counts
    confidence: Share


class RuleSetRecord(Record):
    voting: bool
    class_counts: Counts
    rules: list[RuleRecord]
    default: RuleRecord


class CutOffRecord(Record):
    label: Position
    chance: Share


class ModelRecord(Record):
    """The rule set predicts if there is one; else the only tree, or all the trees by vote."""

    schema: SchemaRecord
    trees: Annotated[list[TreeRecord], Meta(min_length=1)]
    rule_set: RuleSetRecord | None = None
    cut_off: CutOffRecord | None = None
    segment_counts: list[Counts] | None = None


class DataRecord(Record):
    name: str
    fingerprint: str
    training_rows: Size
    test_rows: Size
    read_options: ReadOptions
    columns: tuple[ColumnFormat, ...]
    ranks: dict[str, tuple[Position, ...]] | None = None
    table: str | None = None


class SettingsRecord(Record):
    algorithm: str
    options: dict[str, bool | int | float | str | None]
    costs: Literal["balanced"] | tuple[tuple[str, str, float], ...] | None = None


class TestedRecord(Record):
    """Each segment's totals in order, or by their position without the zeros."""

    segments: list[list[float] | dict[Position, float]]
    rows: Amount
    weighting: Annotated[float, Meta(gt=0, le=1e100)] = 1.0
    grouping: Annotated[float, Meta(gt=0, le=1e100)] = 1.0


class FileRecord(Record):
    format: str
    version: int
    data: DataRecord
    question: Question
    sentence: str
    settings: SettingsRecord
    edits: tuple[Edit, ...]
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    model: ModelRecord
    focus: Focus = NO_FOCUS
    provenance: Provenance | None = None
    contenders: tuple[SettingsRecord, ...] | None = None
    tested: TestedRecord | None = None
