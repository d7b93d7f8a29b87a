"""Files of earlier formats, as the current one.

Format 1 left the reader to guess again whenever the work met its table. The reader now guesses
otherwise, so what it guessed then becomes options. Later formats only add fields with defaults,
so formats 2 and 3 need only `as_it_was_read` and `with_its_own_share`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta, structs

from dtcore.data.column_format import ColumnFormat
from dtcore.data.holdout import Holdout
from dtcore.data.options import ColumnKind, ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.reading.cells import MISSING_AMONG_WORDS
from dtcore.data.schema import Kind
from dtcore.edits import Edit
from dtcore.model.models import Model
from dtcore.results.focus import Focus
from dtcore.results.headline import Result
from dtcore.saving import records
from dtcore.saving.records import Position, Record

_WORKBOOK = r"(?i)\.(?:xls[xmb]?|ods)(?:\.\w+)?$"
_LARGEST_SHARE = 5


class _Format1(Record):
    name: str
    kind: ColumnKind
    decimal: str | None = None
    percent: bool = False
    day_first: bool | None = None
    na_is_level: bool = False
    merge_spellings: bool = True


class _Data1(Record):
    name: str
    fingerprint: str
    training_rows: Position
    test_rows: Position
    read_options: ReadOptions
    columns: tuple[_Format1, ...]
    ranks: dict[str, tuple[Position, ...]] | None = None


class _Column1(Record):
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    is_date: bool = False


class _Schema1(Record):
    features: list[_Column1]
    target: _Column1


class _Model1(Record):
    schema: _Schema1
    trees: Annotated[list[records.TreeRecord], Meta(min_length=1)]
    rule_set: records.RuleSetRecord | None = None


class _Settings1(records.SettingsRecord, kw_only=True):
    holdout: Holdout


class File1(Record):
    format: str
    version: int
    data: _Data1
    settings: _Settings1
    edits: tuple[Edit, ...]
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    model: _Model1


def from_format_1(file: File1) -> records.FileRecord:
    data, schema = file.data, file.model.schema
    columns = (*schema.features, schema.target)
    levels, cuts = {column.name: column.levels for column in columns}, _cuts(file.model)
    options = replace(data.read_options, metadata=False)
    for form in data.columns:
        if form.name in levels:
            options = _pinned(options, form, levels[form.name])
    is_workbook = bool(re.search(_WORKBOOK, data.name))
    formats = tuple(
        _format(form, levels.get(form.name, ()), cuts[form.name], is_workbook)
        for form in data.columns
    )
    *features, target = (records.ColumnRecord(c.name, c.kind, c.levels) for c in columns)
    model = records.ModelRecord(
        records.SchemaRecord(features, target), file.model.trees, file.model.rule_set
    )
    predictors = tuple(column.name for column in features)
    question = Question(target.name, target.kind is Kind.NUMERIC, predictors, file.settings.holdout)
    changed: dict[str, Any] = {"read_options": options, "columns": formats}
    migrated: dict[str, Any] = {
        "data": records.DataRecord(**structs.asdict(data) | changed),
        "model": model,
    }
    return records.FileRecord(**structs.asdict(file) | migrated, question=question, sentence="")


def _pinned(options: ReadOptions, form: _Format1, levels: tuple[str, ...]) -> ReadOptions:
    """The options that read one of the model's columns as it was read."""
    name, chosen = form.name, options.column(form.name)
    options = options.with_column(name, kind=form.kind)
    if form.kind == "numeric":
        # A workbook's percent cells came without their sign, as fractions.
        return options.with_column(name, decimal=form.decimal, fractions=not form.percent)
    if form.kind == "date":
        return options.with_column(name, day_first=form.day_first)
    if form.kind == "ordered":
        order = dict.fromkeys((*chosen.order, *levels)) if chosen.kind else ()
        options = options.with_column(name, order=order, whole_scale=False)
    return options.with_column(name, merge_spellings=form.merge_spellings)


def _format(
    form: _Format1, levels: tuple[str, ...], cuts: list[float], is_workbook: bool
) -> ColumnFormat:
    """Format 1 did not say whether a column holds fractions, but its thresholds do."""
    sizes = [abs(cut) for cut in cuts]
    are_small = sizes and (min(sizes) <= _LARGEST_SHARE if is_workbook else max(sizes) <= 1)
    kept = MISSING_AMONG_WORDS.intersection(levels) | ({"NA"} if form.na_is_level else set())
    return ColumnFormat(
        form.name,
        form.kind,
        form.decimal,
        form.percent,
        fractions=form.kind == "numeric" and not form.percent and bool(are_small),
        day_first=form.day_first,
        kept=tuple(sorted(kept)),
        whole_scale=form.kind != "ordered",
        plain=not form.percent and form.decimal != "," and form.day_first is None,
    )


def _cuts(model: _Model1) -> dict[str, list[float]]:
    cuts: dict[str, list[float]] = defaultdict(list)
    for node in (node for tree in model.trees for node in tree.nodes):
        for question in filter(None, (node.split, *node.surrogates)):
            cuts[question.column] += question.cuts or ()
    return cuts


def as_it_was_read(
    saved: Sequence[ColumnFormat], reading: Reading, options: ReadOptions
) -> ReadOptions:
    """The options that overrule what the reader now guesses otherwise than when the work was saved.

    Numbers that the file itself declares to be dates were misread then, and stay dates.
    """
    now = {form.name: form for form in reading.formats}
    for then in (form for form in saved if form.name in now):
        name, found = then.name, now[then.name]
        is_other = (then.kind, then.tick_box) != (found.kind, found.tick_box)
        was_guess = then.kind in ("categorical", "ordered") or found.packed or found.tick_box
        if is_other and was_guess and not then.tick_box and options.column(name).kind is None:
            options = options.with_column(name, kind=then.kind)
        if found.zoned and not then.zoned:
            options = options.with_column(name, says_utc=False)
    return options


def with_its_own_share(focus: Focus, model: Model) -> Focus:
    """Before format 4 a cut-off could come to under half of its `top`, which would now move it."""
    if not (focus.top and model.cut_off and model.is_one_tree):
        return focus
    (tree,) = model.trees
    passes = tree.tree.is_leaf & (tree.predictions == model.cut_off.position)
    real = float(tree.weights[passes].sum() / tree.weights[0])
    return replace(focus, top=real) if 0 < real < focus.top / 2 else focus
