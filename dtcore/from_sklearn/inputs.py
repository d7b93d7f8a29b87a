"""The model's columns: the user's own where they can be followed, and else a step's outputs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.data.column_format import ColumnFormat
from dtcore.data.encoding import UNSEEN, level_text
from dtcore.data.reading.cells import MISSING_AMONG_WORDS
from dtcore.data.schema import Column, Kind
from dtcore.formatting import free_name
from dtcore.from_sklearn.exact_cuts import value_behind, zero_of
from dtcore.from_sklearn.offers import Offer
from dtcore.from_sklearn.pipelines import Batch
from dtcore.from_sklearn.traces import UNKNOWN, Cells, Trace


@dataclass(frozen=True, eq=False)
class Input:
    """`traces` are by their place among the tree's inputs. Without a `source` there is just one.

    A column of numbers has no `levels`. `blank` is a missing value as the Pipeline gets it, and
    `codes` are the values that stand for one.
    """

    name: str
    traces: Mapping[int, Trace]
    source: int | None = None
    levels: tuple[Any, ...] = ()
    blank: Any = np.nan
    codes: tuple[Any, ...] = ()

    @cached_property
    def column(self) -> Column:
        codes = tuple(map(level_text, self.codes))
        if not self.levels:
            form = ColumnFormat(self.name, "numeric", ".", missing=codes)
            return Column(self.name, Kind.NUMERIC, (), form)
        names = tuple(level_text(level) for level in self.levels if level is not UNKNOWN)
        kept = tuple(sorted(MISSING_AMONG_WORDS.intersection(names)))
        form = ColumnFormat(self.name, "categorical", missing=codes, kept=kept)
        column = Column(self.name, Kind.NOMINAL, names, form)
        return column.with_catch_all() if self.levels[-1] is UNKNOWN else column

    def cells(self, batch: Batch) -> pd.Series:
        if self.source is None:
            return pd.Series(batch.output(*self.traces), dtype=float)
        return batch.frame.iloc[:, self.source].reset_index(drop=True)

    def values(self, batch: Batch) -> Floats:
        """As in a Table. Categories match exactly, as they do for an encoder."""
        cells = self.cells(batch)
        if not self.levels:
            numbers = cells.to_numpy(float, na_value=np.nan)
            return np.where(np.isin(numbers, self.codes), np.nan, numbers)
        rows, distinct = pd.factorize(cells)
        places = {level: float(place) for place, level in enumerate(self.levels)}
        places |= dict.fromkeys(self.codes, np.nan)
        found = [places.get(cell, places.get(UNKNOWN, UNSEEN)) for cell in distinct]
        return np.array([*found, np.nan])[rows]

    def seen(self, place: int, values: Floats | None = None) -> Cells:
        """What the tree gets for these values, or else for each level and last for a blank.

        One known number stands for them all.
        """
        trace = self.traces[place]
        if not self.levels:
            values = np.array([1.0 + (self.blank == 1), np.nan]) if values is None else values
            return trace.apply(np.where(np.isnan(values), self.blank, values))
        if trace.groups:
            each = trace.apply(self._groups[trace.groups], len(trace.groups.changes))
        else:
            each = trace.apply(self._each)
        return each if values is None else each[np.nan_to_num(values, nan=-1).astype(np.int64)]

    @cached_property
    def _each(self) -> Cells:
        return np.fromiter((*self.levels, self.blank), object)

    @cached_property
    def _groups(self) -> dict[Trace, Cells]:
        """Worked out once, for all the outputs of a one-hot encoder."""
        shared = {trace.groups for trace in self.traces.values() if trace.groups}
        return {groups: groups.apply(self._each) for groups in shared}

    def offers(self) -> tuple[Offer, ...]:
        hot: dict[Trace, list[int]] = defaultdict(list)
        offers = []
        for place, trace in self.traces.items():
            if trace.way == "blank":
                offers.append(Offer("blank"))
            elif trace.groups:
                hot[trace.groups].append(trace.group)
            elif self.levels:
                offers.append(_by_level("order", self.seen(place)))
            else:
                offers.append(self._by_number(place))
        for groups, kept in hot.items():
            numbers = self._groups[groups]
            offers.append(_by_level("each", np.where(np.isin(numbers, kept), numbers, np.nan)))
        return tuple(dict.fromkeys(offers))

    def _by_number(self, place: int) -> Offer:
        trace, seen = self.traces[place], self.seen(place)[-1]
        blank, zero = self.blank if trace.fill is None else trace.fill, zero_of(trace)
        if np.isnan(blank) and not np.isnan(seen):  # it was filled in after scaling
            blank = value_behind(trace, seen, zero)
        return Offer("number", None if np.isnan(blank) else float(blank), zero=zero)


def _by_level(way: Any, seen: Cells) -> Offer:
    *codes, blank = (None if code != code else code for code in seen.tolist())
    return Offer(way, blank, tuple(codes))


def inputs_of(
    traces: list[Trace], names: list[str], asked: set[int], batches: list[Batch]
) -> list[Input]:
    """In the order of the user's columns, and then the outputs that cannot be followed.

    A trace that the tree asks about must give what the Pipeline gives for the batches' rows.
    """
    by_source: dict[int, dict[int, Trace]] = defaultdict(dict)
    for place, trace in enumerate(traces):
        if trace.source is not None:
            by_source[trace.source][place] = trace
    inputs = []
    for source, own in sorted(by_source.items()):
        made = _input(names[source], source, own, [b.frame.iloc[:, source] for b in batches])
        if made and all(_agrees(made, asked, batch) for batch in batches):
            inputs.append(made)
    followed = {place for made in inputs for place in made.traces}
    rest = {place: trace for place, trace in enumerate(traces) if place not in followed}
    outputs = zip(rest, _apart(rest.values(), set(names)), strict=True)
    return [*inputs, *(Input(name, {place: Trace(name)}) for place, name in outputs)]


def output_names(traces: list[Trace], names: list[str]) -> list[str]:
    """For a model that stays in the steps' terms. A column that they left alone keeps its name."""
    apart = list(_apart(traces, set(names)))
    sources = [trace.source for trace in traces if not trace.changes]
    for place, trace in enumerate(traces):
        if trace.source is not None and not trace.changes and sources.count(trace.source) == 1:
            apart[place] = names[trace.source]
    return apart


def _input(
    name: str, source: int, traces: dict[int, Trace], known: list[pd.Series]
) -> Input | None:
    """A column that is both a number and categories is followed as a number."""
    numbers = {place: trace for place, trace in traces.items() if trace.way == "number"}
    encoded = [trace for trace in traces.values() if trace.categories]
    codes = [*{trace.code for trace in traces.values() if not pd.isna(trace.code)}][:1]
    if known and known[0].dtype.kind == "b" and not encoded:
        return Input(name, traces, source, (False, True))
    if numbers or not encoded:
        if not numbers and any(cells.dtype.kind not in "fiu" for cells in known):
            return None
        traces = {place: trace for place, trace in traces.items() if not trace.categories}
        is_text = any(isinstance(code, str) for code in codes)
        blank = codes[0] if codes else np.nan
        return None if is_text else Input(name, traces, source, (), blank, tuple(codes))
    gaps = [cell for cells in known for cell in cells[cells.isna()].iloc[:1]]
    blank = [*codes, *gaps, *(t.code for t in encoded if t.code is None), np.nan][0]
    levels = dict.fromkeys(cell for trace in encoded for cell in trace.categories)
    fill = encoded[0].fill
    if (
        blank is not None
        and len(encoded) == len(traces)
        and all(trace.fill == fill for trace in encoded)
    ):
        is_made_up = known and not any(cells.isin([fill]).any() for cells in known)
        if fill in levels and len(levels) > 1 and (is_made_up or fill == "missing_value"):
            codes.append(fill)  # the imputer's own word is no category of the user's
    for level in (*codes, UNKNOWN):
        levels.pop(level, None)
    is_open = all(trace.takes_unknown for trace in encoded) or not levels
    return Input(
        name, traces, source, (*levels, *([UNKNOWN] if is_open else [])), blank, tuple(codes)
    )


def _agrees(made: Input, asked: set[int], batch: Batch) -> bool:
    try:
        values = made.values(batch)
    except (TypeError, ValueError):  # text that a step made numbers of
        return False
    return all(
        np.array_equal(made.seen(place, values), batch.output(place).astype(np.float32), True)
        for place in made.traces.keys() & asked
    )


def _apart(traces: Iterable[Trace], taken: set[str]) -> Iterator[str]:
    """An output that is named like the user's column would pass for it, in other units."""
    for trace in traces:
        name = trace.name
        if name in taken and trace.maker:
            name = f"{name} (after {trace.maker})"
        name = free_name(name, taken.__contains__)
        taken.add(name)
        yield name
