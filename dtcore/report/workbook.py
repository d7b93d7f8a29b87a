"""An Excel workbook: the summary, the segments, and a sheet that scores pasted rows."""

import io
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from dtcore.data.preparing import filters_text
from dtcore.errors import UserError
from dtcore.export import formulas
from dtcore.model import routing
from dtcore.model.models import TreeModel
from dtcore.model.trimming import unlabelled
from dtcore.predict.batch import free_names
from dtcore.report.summary import Summary

N_ROWS = 1_000
_MOST_COLUMNS = 100
_UNREAD = "no answer: a cell could not be read"
_SHARED = "no answer: this row lacks a value, and needs the app"
_AS_TEXT = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
_ROW = "§"  # in a formula, where each row puts its own number


def to_workbook(summary: Summary) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, _AS_TEXT) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same work gives the same file
        first = book.add_worksheet("Summary")
        _segments(book, summary.segment_frame())
        try:
            how = _score(book, summary)
        except UserError as error:
            how = f"There is no sheet to score rows in. {error} Use `dtcore predict`, or the app."
        first.hide_gridlines(2)
        first.set_column(0, 0, 85)
        first.write_string(0, 0, summary.title, book.add_format({"bold": True, "font_size": 16}))
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for row, text in enumerate([summary.question, *summary.findings, *summary.trust, how], 1):
            first.write_string(row, 0, text, wrapped)
            first.set_row(row, 15 * (len(text) // 85 + 1) + 8)
    return file.getvalue()


def _sheet(book: Any, name: str, heads: Sequence[str]) -> Any:
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF0FB"})
    for place, head in enumerate(heads):
        sheet.write_string(0, place, head, bold)
        sheet.set_column(place, place, min(max(len(head) + 3, 12), 40))
    sheet.freeze_panes(1, 0)
    return sheet


def _segments(book: Any, frame: pd.DataFrame) -> None:
    sheet = _sheet(book, "Segments", [name.replace("_", " ").capitalize() for name in frame])
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for place, name in enumerate(frame):
        is_text = frame[name].dtype.kind not in "fiu"
        number = "0.0%" if "rate" in name else "#,##0" if "mean" not in name else "#,##0.00"
        looks = book.add_format(
            {"num_format": number, "text_wrap": is_text, "valign": "top", "align": "left"}
        )
        for row, value in enumerate(frame[name], 1):
            if pd.notna(value):
                (sheet.write_string if is_text else sheet.write_number)(row, place, value, looks)
        if name == "description":
            sheet.set_column(place, place, 70)


def _score(book: Any, summary: Summary) -> str:
    """Adds the sheets, and says how to use them. Raises UserError first, if there can be none."""
    model = unlabelled(summary.found.model)
    if not isinstance(model, TreeModel):
        raise UserError("Formulas are written for a single tree, and not for rules or boosting.")
    inputs, heads = routing.asked_inputs(model), model.schema.needed(model.asked_features)
    if not 0 < len(inputs) <= _MOST_COLUMNS:
        raise UserError(f"That needs a tree that asks about 1 to {_MOST_COLUMNS} columns.")
    answers = _answers(summary, model)
    lookups: list[Sequence[object]] = list(answers.values())
    working: list[str] = []
    places: dict[str, str] = {}

    def looked_up(values: Sequence[object]) -> str:
        lookups.append(values)
        return _range(len(lookups) - 1, len(values))

    for column in inputs:
        texts, codes = zip(*formulas.spellings(column), strict=True)
        own = [_cell(len(working) + k) for k in range(3)]
        ranges = looked_up(texts), looked_up([code + 3 for code in codes])
        cell = f"Score!{_cell(heads.index(column.source))}"
        working += formulas.reading_formulas(column, cell, own, *ranges)
        places[column.name] = own[-1]
    for column in routing.asked_columns(model).values():
        if column.format.formula:
            operands = [places[own.name] for own in column.inputs]
            places[column.name] = _cell(len(working))
            working.append(formulas.computed_formula(column, *operands))
    tree = formulas.node_formula(model, {name: own[:-1] + "_" for name, own in places.items()})
    read = f"A{_ROW}:{_cell(len(working) - 1)}"
    node, problem = (f"Working!{_cell(len(working) + k)}" for k in range(2))
    working += [
        tree.replace("_", _ROW),
        f'IF({_ROW}>$A$1," ",IF(SUMPRODUCT(--ISERROR({read}))>0,"{_UNREAD}",'
        f'IF({node}={formulas.SHARED},"{_SHARED}","")))',
    ]
    found = [f"INDEX({_range(k, len(model.tree))},{node}+1)" for k in range(len(answers))]
    said = [f"TRIM({problem})", *['""'] * (len(found) - 1)]
    results = [f'IF({problem}="",{own},{other})' for own, other in zip(found, said, strict=True)]
    _write(book, heads, free_names(list(answers), heads), results, working, lookups)
    how = f"To score up to {N_ROWS:,} rows, paste them under the headings of the Score sheet."
    filters = filters_text(summary.project.formats)
    return how + (f" It is meant for rows with {filters}." if filters else "")


def _answers(summary: Summary, model: TreeModel) -> dict[str, Sequence[object]]:
    """What each node says."""
    classes, position = model.schema.classes, summary.found.position
    segments = [number or "" for number in summary.found.segments.by_end.tolist()]
    if position is None:
        return {"prediction": model.predictions.tolist(), "segment": segments}
    name, chances = f"probability_{classes[position]}", model.answers[:, position]
    if len(classes) > 2:
        name, chances = "probability", model.answers[range(len(model.tree)), model.predictions]
    labels = [classes[k] for k in model.predictions]
    return {"prediction": labels, name: chances.tolist(), "segment": segments}


def _write(
    book: Any,
    heads: list[str],
    added: list[str],
    results: list[str],
    working: list[str],
    lookups: list[Sequence[object]],
) -> None:
    score = _sheet(book, "Score", [*heads, *added])
    score.set_column(len(heads), len(heads), 24)
    steps, values = book.add_worksheet("Working"), book.add_worksheet("Values")
    # The last row that is filled. An empty one above it is a case that lacks every value.
    pasted = f"Score!A2:{xl_col_to_name(len(heads) - 1)}{N_ROWS + 1}"
    steps.write_formula(0, 0, f"SUMPRODUCT(MAX((1-ISBLANK({pasted}))*ROW({pasted})))")
    share, plain = book.add_format({"num_format": "0.0%"}), book.add_format()
    for row in range(1, N_ROWS + 1):
        for place, (name, formula) in enumerate(zip(added, results, strict=True), len(heads)):
            looks = share if name.startswith("probability") else plain
            score.write_formula(row, place, formula.replace(_ROW, str(row + 1)), looks, "")
        for place, formula in enumerate(working):
            steps.write_formula(row, place, formula.replace(_ROW, str(row + 1)), None, "")
    for place, own in enumerate(lookups):
        for row, value in enumerate(own):
            (values.write_string if isinstance(value, str) else values.write)(row, place, value)
    steps.hide()
    values.hide()


def _cell(place: int) -> str:
    return f"{xl_col_to_name(place)}{_ROW}"


def _range(place: int, length: int) -> str:
    letter = xl_col_to_name(place)
    return f"Values!${letter}$1:${letter}${length}"
