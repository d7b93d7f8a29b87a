"""What the Python export needs to read a cell as the app does, from the app's own patterns."""

from typing import Any

from dtcore.data.reading import dates, numbers, scales, times, values
from dtcore.data.reading.cells import SPACES
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, missing_keys, missing_words, other_spellings
from dtcore.export import routing
from dtcore.model.models import Model

_NUMBER_SETTINGS = ("decimal", "fractions", "single")


def reading(model: Model) -> dict[str, Any]:
    """The values for the template cells.py.jinja."""
    columns = routing.asked_columns(model).values()
    needed = {model.schema.features[j].source for j in model.used_features}
    readers = {column.source: _reader(column) for column in columns}
    return {
        "ways": {way for way, _ in readers.values()},
        "readers": {repr(name): f"(_{way}, {given})" for name, (way, given) in readers.items()},
        "parts": {repr(column.name): _part(column) for column in columns if column.part},
        "optional": [name for name in readers if name not in needed],
        "has_date_parts": any(column.part not in (None, "answer") for column in columns),
        "has_singles": any(column.format.single for column in columns),
        "spaces": ascii(SPACES),
        "number_patterns": {mark: repr(pattern) for mark, pattern in numbers.WRITTEN.items()},
        "dressing": repr(numbers.DRESSING),
        "powers": numbers.POWERS,
        "date_patterns": [repr(form.replace(dates.NAME, "<named month>")) for form in dates.FORMS],
        "time_of_date": repr(dates.TIME),
        "months": dates.MONTH_NAMES,
        "weekdays": scales.WEEKDAYS,
        "month_names": scales.MONTHS,
        "time_pattern": repr(times.PATTERN),
        "marked": repr(times.MARKED),
    }


def _reader(column: Column) -> tuple[str, str]:
    """The name of the function that reads the cell, and its settings."""
    form = column.format
    words = {"blanks": missing_words(form), "codes": missing_keys(form.missing)}
    if column.part == "answer":
        return "answers", repr({"separators": form.separators, **words})
    if not (column.is_numeric or column.part):
        levels = f"{{{', '.join(map(repr, column.levels))}}}"
        rest: dict[str, Any] = {"spellings": other_spellings(column.levels), **words}
        rest |= {"catch_all": column.levels[-1]} if column.catch_all else {}
        return "level", f"{{'levels': {levels}, {repr(rest)[1:]}"
    way, settings = {
        "date": ("date", {"day_first": form.day_first}),
        "time": ("time", {"in_minutes": form.clock == "m:s"}),
    }.get(form.kind, ("number", {name: getattr(form, name) for name in _NUMBER_SETTINGS}))
    codes = ", ".join(f"float('{code!r}')" for code in values.of_codes(form).tolist())
    return way, f"{repr(settings)[:-1]}, 'codes': [{codes}]}}"


def _part(column: Column) -> str:
    if column.part == "answer":
        return f"({column.source!r}, _is_ticked, {answer_key(column.answer)!r})"
    return f"({column.source!r}, _date_part, {column.part!r})"
