"""Saved work: a model with its schema and settings, in one JSON file."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import UNSEEN
from dtcore.data.holdout import Dataset, Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import Reading, file_bytes
from dtcore.data.schema import Kind
from dtcore.data.sentence import sentence
from dtcore.data.table import size_of
from dtcore.edits import Edit, EditedFit
from dtcore.errors import UserError
from dtcore.from_sklearn.joining import Provenance
from dtcore.learn.fitting import Fit
from dtcore.learn.options import Options, options_for
from dtcore.model.models import Model, TreeModel, asked_features
from dtcore.results import Findings
from dtcore.results.focus import NO_FOCUS, Focus, focused
from dtcore.results.headline import Result, headline
from dtcore.results.segment_totals import Tested
from dtcore.saving.from_records import Damaged, decode, decode_tested
from dtcore.saving.migrations import File1, from_format_1, with_its_own_share
from dtcore.saving.records import DataRecord, FileRecord, Record, SettingsRecord
from dtcore.saving.to_records import encode, encode_tested

FORMAT = "decision-tree-explorer"
VERSION = 4
_BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True, eq=False)
class Project:
    """`model` predicts, `trees` are drawn, and `formats` tell how to read a file to score.

    `sentence` states the question. It is empty for work that format 1 saved.
    The order of a column that the model does not use is kept in `ranks`, without its values.
    Only an imported tree has a `provenance`. `contenders` are those chosen for the comparison.
    It has no rows, but for the text of a `table` that was pasted or changed, and is in no file.
    `tested` has each segment's test figures, for a check on new rows. Formats 1 to 3 had none.
    """

    model: Model
    trees: tuple[TreeModel, ...]
    options: Options
    question: Question
    sentence: str
    edits: tuple[Edit, ...]
    data_name: str
    fingerprint: str
    read_options: ReadOptions
    ranks: Mapping[str, tuple[int, ...]]
    formats: tuple[ColumnFormat, ...]
    n_train: int
    n_test: int
    results: tuple[Result, ...]
    notes: tuple[str, ...]
    focus: Focus = NO_FOCUS
    provenance: Provenance | None = None
    contenders: tuple[Options, ...] = ()
    table: str | None = None
    tested: Tested | None = None

    @classmethod
    def of(
        cls,
        reading: Reading,
        read_options: ReadOptions,
        question: Question,
        dataset: Dataset,
        fit: Fit,
        focus: Focus = NO_FOCUS,
    ) -> "Project":
        fit = focused(fit, focus)
        asked = asked_features(fit.model, fit.trees)
        used = {fit.table.schema.target.name, *(fit.table.schema.features[j].source for j in asked)}
        ranks = {}
        for column in read_options.columns:
            if column.order and column.name not in used:
                levels = present_levels(reading, column.name)
                place = {level: rank for rank, level in enumerate(sorted(levels))}
                ranks[column.name] = tuple(place[level] for level in levels)
                read_options = read_options.with_column(column.name, order=())
        return cls(
            fit.model,
            fit.trees,
            fit.options,
            question,
            sentence(question, dataset, reading.formats),
            fit.edits if isinstance(fit, EditedFit) else (),
            Path(reading.name).name,
            fingerprint(dataset),
            read_options,
            ranks,
            reading.formats,
            round(size_of(dataset.train)),
            round(size_of(dataset.scored)) if dataset.scored else 0,
            tuple(headline(fit, dataset.scored, copies=dataset.copies, focus=focus)),
            fit.notes,
            focus,
            tested=Tested.of(fit.model, dataset.train, dataset.scored),
        )

    def findings(self, focus: Focus | None = None) -> Findings:
        """Another `focus` can rank by another class. The cut-off stays the model's own."""
        return Findings(self.model, focus or self.focus, saved=self.results)

    @property
    def holdout(self) -> Holdout:
        return self.question.holdout

    @property
    def target(self) -> str:
        return self.model.schema.target.name

    @property
    def columns_to_rejoin(self) -> list[str]:
        """Less those that an earlier release made of a sheet's stray cells, and never used."""
        asked = {self.model.schema.features[j].source for j in self.model.asked_features}
        kept = (n for n in self.features if n in asked or not re.fullmatch(r"column_\d+", n))
        return [*kept, self.target]

    @property
    def features(self) -> tuple[str, ...]:
        """The file's columns that the model learned from."""
        return self.model.schema.sources


def present_levels(reading: Reading, name: str) -> list[str]:
    column = reading.frame.get(name)
    if column is None or column.dtype != "category":
        return []
    return list(column.cat.remove_unused_categories().cat.categories)


def fingerprint(dataset: Dataset) -> str:
    """Of the training and test rows as read, so the same table saved another way matches."""
    digest = hashlib.sha256()
    for table in filter(None, (dataset.train, dataset.test)):
        columns = (*table.schema.features, table.schema.target)
        for j, values in enumerate((*table.values, table.target)):
            levels = columns[j].levels
            if j < len(table.values) and columns[j].kind is Kind.ORDINAL:
                levels, values = _on_trained_levels(levels, values, dataset.train.values[j])
            digest.update(msgspec.json.encode([columns[j].name, levels]))
            digest.update(np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8").data)
        for role in ("counts", "weights", "groups", "times"):
            if (by_row := getattr(table, role)) is not None:
                digest.update(role.encode() + by_row.astype("<f8").tobytes())
    return digest.hexdigest()


def _on_trained_levels(
    levels: tuple[str, ...], values: Floats, training: Floats
) -> tuple[tuple[str, ...], Floats]:
    """Without the steps of a scale that no training row has, which `ranks` does not keep."""
    seen = np.bincount(training[training >= 0].astype(np.int64), minlength=len(levels)) > 0
    places = np.append(np.where(seen, seen.cumsum() - 1.0, UNSEEN), UNSEEN)
    known = places[np.nan_to_num(values).astype(np.int64)]
    return tuple(compress(levels, seen)), np.where(np.isnan(values), np.nan, known)


class _Header(msgspec.Struct):
    format: str = ""
    version: Annotated[int, msgspec.Meta(ge=1)] = VERSION


def save(project: Project) -> str:
    """The file's text, to be written as UTF-8. The same work always gives the same text."""
    file = FileRecord(
        FORMAT,
        VERSION,
        DataRecord(
            project.data_name,
            project.fingerprint,
            project.n_train,
            project.n_test,
            project.read_options,
            project.formats,
            dict(project.ranks) or None,
            project.table,
        ),
        project.question,
        project.sentence,
        _settings(project.options),
        project.edits,
        project.results,
        project.notes,
        encode(project.model, project.trees),
        project.focus,
        project.provenance,
        tuple(map(_settings, project.contenders)) or None,
        encode_tested(project.tested) if project.tested else None,
    )
    return _laid_out(file) + "\n"


def _settings(options: Options) -> SettingsRecord:
    chosen = {name: getattr(options, name) for name in options.settings()}
    return SettingsRecord(options.algorithm, chosen, options.costs)


def _options(settings: SettingsRecord, regression: bool) -> Options:
    if settings.options.keys() & {"algorithm", "regression", "costs"}:
        raise Damaged("the options name something that is no option")
    return options_for(settings.algorithm, regression, costs=settings.costs, **settings.options)


def is_saved_work(data: bytes) -> bool:
    """Whether a file is meant as saved work rather than as a table, even if it is damaged."""
    return data[:100].lstrip(_BOM + b" \t\r\n").startswith(b"{") and FORMAT.encode() in data


def load(data: bytes | str, name: str = "The file") -> Project:
    """Check everything and run nothing. A file that is not whole raises UserError."""
    text = (data.encode() if isinstance(data, str) else data).removeprefix(_BOM)
    try:
        header = msgspec.json.decode(text, type=_Header)
    except (ValueError, RecursionError):
        header = _Header(FORMAT if is_saved_work(text) else "")
    if header.format != FORMAT:
        raise UserError(f"{name} is not a model saved by Decision Tree Explorer.")
    if header.version > VERSION:
        raise UserError(
            f"{name} was saved by a newer Decision Tree Explorer (format {header.version}, and "
            f"this one reads up to {VERSION}). Upgrade to open it."
        )
    try:
        if header.version == 1:
            return _project(from_format_1(msgspec.json.decode(text, type=File1)))
        return _project(msgspec.json.decode(text, type=FileRecord))
    except (ValueError, RecursionError) as fault:
        reason = str(fault).replace("`", "").removesuffix(".")
        reason = reason.removeprefix("The saved file is damaged: ")
        raise UserError(f"{name} is damaged and cannot be opened: {reason}.") from None


def load_file(path: str | PathLike[str]) -> Project:
    return load(file_bytes(path), Path(path).name)


def _project(file: FileRecord) -> Project:
    model, trees = decode(file.model, file.data.columns)
    data, question, schema = file.data, file.question, model.schema
    if (question.target, question.regression) != (schema.target.name, schema.is_regression):
        raise Damaged("the question is about another target than the model")
    if set(question.predictors) != set(schema.sources):
        raise Damaged("the question has other columns than the model")
    holdout = question.holdout
    if min(holdout.last, holdout.seed) < 0 or not 0 <= (holdout.share or 0) < 1:
        raise Damaged("the test split is out of range")
    options = _options(file.settings, schema.is_regression)
    contenders = tuple(_options(one, schema.is_regression) for one in file.contenders or ())
    if any(not one.can_grow for one in contenders):
        raise Damaged("a contender is no algorithm")
    if (not options.can_grow or file.provenance) and not (
        not options.can_grow and _is_whole_import(file, model)
    ):
        raise Damaged("the imported tree and what is known of it do not match")
    return Project(
        model,
        trees,
        options,
        question,
        file.sentence,
        file.edits,
        data.name,
        data.fingerprint,
        data.read_options,
        data.ranks or {},
        data.columns,
        data.training_rows,
        data.test_rows,
        file.results,
        file.notes,
        with_its_own_share(file.focus, model) if file.version < 4 else file.focus,
        file.provenance,
        contenders,
        data.table,
        decode_tested(file.tested, model) if file.tested else None,
    )


def _is_whole_import(file: FileRecord, model: Model) -> bool:
    """One plain tree of two branches, and an offer that suits each of its columns."""
    if file.provenance is None or file.edits or not isinstance(model, TreeModel):
        return False
    tree, offers = model.tree, file.provenance.offers
    ways = {True: ("number", "blank"), False: ("order", "each", "blank")}
    return (
        set(tree.n_children.tolist()) <= {0, 2}
        and set(tree.share.tolist()) <= {0, 1}
        and model.costs is None
        and all(0 <= times < 2**31 for times in file.provenance.draws)
        and all(
            c.name in offers
            and not c.part
            and all(o.way in ways[c.is_numeric] for o in offers[c.name])
            for c in model.schema.features
        )
    )


_OPENED = {"", "data", "settings", "model", "schema", "trees", "rule_set"}
_LISTED = {
    "columns",
    "edits",
    "results",
    "notes",
    "features",
    "trees",
    "nodes",
    "rules",
    "contenders",
}


def _laid_out(value: Any, field: str = "", indent: str = "") -> str:
    """JSON with a line for each node, rule and column: easy to read and compare, yet compact."""
    inner = indent + " "
    if isinstance(value, list | tuple) and value and field in _LISTED:
        marks, lines = "[]", [_laid_out(item, field, inner) for item in value]
    elif isinstance(value, Record) and field in _OPENED:
        fields = msgspec.structs.asdict(value).items()
        marks = "{}"
        lines = [f'"{key}": {_laid_out(v, key, inner)}' for key, v in fields if v is not None]
    else:
        return msgspec.json.encode(value).decode()
    return f"{marks[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{marks[1]}"
