"""New rows added up for a check, in any number of parts, and its verdict in words."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.data.encoding import encode_column
from dtcore.data.preparing import only_inside
from dtcore.data.read import Reading
from dtcore.data.schema import Schema
from dtcore.data.table import Table, labelled_table
from dtcore.errors import UserError
from dtcore.formatting import listed
from dtcore.model.wording import PROSE
from dtcore.predict.batch import cases_of
from dtcore.predict.check import Check
from dtcore.results.segment_totals import totals_of, width_of
from dtcore.saving.project import Project

_MOST_NAMED = 3


def check(project: Project, readings: Iterable[Reading]) -> Check:
    """Counts and weights are honoured where the new rows have the same columns for them."""
    model, target = project.model, project.model.schema.target
    segments = project.findings().segments
    rows, totals = np.zeros(len(segments)), np.zeros((len(segments), width_of(model)))
    n_rows = weight = squares = 0.0
    for reading in readings:
        _, frame, values = cases_of(model, only_inside(reading))
        counts = _amounts(frame, project.question.count)
        weights = _amounts(frame, project.question.weight)
        n_rows += counts.sum()
        weight += float(counts @ weights)
        squares += float(counts @ weights**2)
        table = Table(model.schema, values, np.zeros(len(frame)), counts * weights)
        rows += totals_of(model, table)[:, 0]
        if target.name in frame:
            known = np.flatnonzero(np.isfinite(encode_column(frame[target.name], target)))
            actual = frame[target.name].iloc[known]
            truth = labelled_table(actual.to_frame(), actual, Schema((), target))
            schema = replace(model.schema, target=truth.schema.target)
            totals += totals_of(
                model, replace(table.take(known), schema=schema, target=truth.target)
            )
    if not weight:
        raise UserError("There are no rows to check the model on, within any filter that it has.")
    scale = n_rows / weight
    weighting = squares * n_rows / weight**2
    return Check(segments, project.tested, n_rows, rows * scale, totals * scale, weighting)


def _amounts(frame: pd.DataFrame, name: str | None) -> Floats:
    if name not in frame or frame[name].dtype.kind != "f":
        return np.ones(len(frame))
    return np.nan_to_num(frame[name].to_numpy(), posinf=0).clip(0)


def rate_text(found: Check, rate: float) -> str:
    if np.isnan(rate):
        return "–"
    return formatting.rounded(rate) if found.segments.position is None else formatting.percent(rate)


def rate_name(found: Check) -> str:
    schema, position = found.model.schema, found.segments.position
    if position is None:
        return f"mean {schema.target.title}"
    return f"share of {formatting.quoted(schema.outcomes[position])}"


def verdict(found: Check) -> list[str]:
    """The verdict, and then the sentences behind it."""
    noun = "tree" if found.model.is_one_tree else "model"
    mix = f"mix of rows {'has changed' if found.mix_changed else 'is much as before'}"
    overall = (
        f"For these rows the {noun} expects a {rate_name(found)} of "
        f"{rate_text(found, found.expected)}, against {rate_text(found, found.usual)} in training"
    )
    if found.observed is None:
        target = found.model.schema.target.name
        return [
            f"The {mix}.",
            f"{overall}. Without {target}, only the mix is judged.",
            *_mix(found),
        ]
    if not found.holds:
        lead = f"The {noun} no longer holds, and the {mix}."
    elif found.is_too_few:
        lead = f"The segments have too few rows to judge whether the {noun} holds. The {mix}."
    else:
        lead = f"The {noun} still holds{', though' if found.mix_changed else ', and'} the {mix}."
    sentences = [lead, f"{overall}. The actual figure is {rate_text(found, found.observed)}."]
    failed = np.flatnonzero(found.failed)
    for k in failed[np.argsort(-found.rows[failed], kind="stable")][:_MOST_NAMED]:
        sentences.append(_failure(found, k))
    if len(failed) > _MOST_NAMED:
        sentences.append(f"In all, {len(failed):,} segments no longer hold.")
    if found.has_shifted and not len(failed):
        sentences.append("No single segment stands out, but together their rates have moved.")
    if not found.has_test_rows:
        sentences.append("The rates before are training rates, and their optimism is allowed for.")
    return [*sentences, *_mix(found)]


def _failure(found: Check, k: int) -> str:
    """Of many classes, it tells of the one whose share moved most."""
    segments = found.segments
    before, now = found.before.means[k], found.now.means[k]
    own = int(np.argmax(np.abs(now - before))) if len(now) > 2 else segments.position
    name = rate_name(replace(found, segments=replace(segments, position=own)))
    return (
        f"In segment {segments.numbers[k]} ({segments.premise(k, PROSE)}) the {name} went from "
        f"{rate_text(found, before[own or 0])} to {rate_text(found, now[own or 0])}."
    )


def _mix(found: Check) -> list[str]:
    if not found.mix_changed:
        return []
    (before, now), share = found.shares, formatting.share
    changes = [
        f"segment {found.segments.numbers[k]} from {share(before[k])} to {share(now[k])}"
        for k in found.resized
    ]
    text = f"The shares of the rows that changed most: {listed(changes, _MOST_NAMED)}."
    if found.moved_columns:
        text += f" The columns that moved: {listed(found.moved_columns, 5)}."
    if (lost := 1 - now.sum()) > 0.005:
        text += f" {share(lost)} of the rows have a new value, and are in no segment."
    return [text]


def segment_frame(found: Check) -> pd.DataFrame:
    """A row for each segment, in their order."""
    segments = found.segments
    columns = {
        "segment": segments.numbers,
        "share_before": found.shares[0],
        "share_now": found.shares[1],
        "rate_before": found.rates[0],
        "rate_now": found.rates[1],
        "holds": ~found.failed if found.has_target else None,
        "description": [segments.premise(k, PROSE) for k in range(len(segments))],
    }
    return pd.DataFrame(columns).iloc[segments.order].reset_index(drop=True)


def segment_table(found: Check) -> list[list[str]]:
    """The same as text, headings first."""
    what = "Mean" if found.segments.position is None else "Rate"
    table = [["Segment", "Size before", "Size now", f"{what} before", f"{what} now", ""]]
    for line in segment_frame(found).itertuples():
        table.append(
            [
                f"{line.segment}. {formatting.shortened(line.description, 90)}",
                *map(formatting.percent, (line.share_before, line.share_now)),
                *(rate_text(found, rate) for rate in (line.rate_before, line.rate_now)),
                "changed" if line.holds is False else "",
            ]
        )
    return table
