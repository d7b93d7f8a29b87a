"""Headers of several rows, as Orange, surveys and people with a spreadsheet write them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from dtcore.data.reading import numbers
from dtcore.data.reading.grid import Declared, Row

_TEXT = ("s", "string", "text")
_KINDS: dict[str, Any] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "numeric"),
    **dict.fromkeys(("d", "discrete", "categorical", *_TEXT), "categorical"),
    **dict.fromkeys(("t", "time", ""), None),
}
_ROLES: dict[str, Any] = {
    **dict.fromkeys(("c", "class"), "target"),
    **dict.fromkeys(("w", "weight"), "weight"),
    **dict.fromkeys(("m", "meta", "i", "ignore"), "aside"),
}
_FLAGGED_NAME = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmiw])#(\S.*)")
_QUALTRICS_OWN = {"startdate", "enddate", "recordeddate", "responseid", "ipaddress"}
_WHOLE_QUESTION = ("Response", "Open-Ended Response")


@dataclass(frozen=True)
class HeaderRows:
    """`rows` are all the header's rows. The names are those of one of the `choices`, best first."""

    rows: list[Row]
    choices: list[Row]
    what: str
    declared: tuple[Declared, ...] = ()


def find_header_rows(records: Sequence[Row], metadata: bool) -> HeaderRows | None:
    """`records` are the first filled rows. Without `metadata`, the first one has the names."""
    if len(records) < 2:
        return None
    found = (
        _qualtrics(records)
        or _survey_monkey(records)
        or _orange(records)
        or _flagged_names(records[0])
        or _spanning(records)
        or _questions(records)
    )
    return found if metadata or not found else HeaderRows(found.rows, [records[0]], found.what)


def _qualtrics(records: Sequence[Row]) -> HeaderRows | None:
    """Short names, then the questions, then (but not in a workbook) each column's import id."""
    names, questions = records[:2]
    keys = [[cell.replace(" ", "").casefold() for cell in row.cells] for row in (names, questions)]
    what = "part of Qualtrics' header"
    for count, row in enumerate(records[1:3], 2):
        if sum(bool(re.match(r"""\{\s*["']ImportId""", c)) for c in row.cells) * 2 > len(row.cells):
            return HeaderRows(list(records[:count]), list(records[: count - 1])[::-1], what)
    is_own = any(a == b and a in _QUALTRICS_OWN for a, b in zip(*keys, strict=False))
    if is_own and names.cells != questions.cells:
        return HeaderRows([names, questions], [questions, names], what)
    return None


def _survey_monkey(records: Sequence[Row]) -> HeaderRows | None:
    """Each question above its first column, and below it "Response" or each column's choice."""
    questions, second = records[:2]
    width = len(questions.cells)
    parts, *body = (_padded(row, width) for row in records[1:])
    marked = [j for j, part in enumerate(parts) if part in _WHOLE_QUESTION]
    if not marked or parts[0] or any(row[j] == parts[j] for row in body for j in marked):
        return None
    names, asked = [], ""
    for question, part in zip(questions.cells, parts, strict=True):
        asked = question or asked
        names.append(question if part in ("", *_WHOLE_QUESTION) else f"{asked} {part}")
    what = "part of SurveyMonkey's header"
    return HeaderRows([questions, second], [Row(questions.line, names)], what)


def _spanning(records: Sequence[Row]) -> HeaderRows | None:
    """A name above several columns, such as Marks, with each one's own name below it."""
    names, second = records[:2]
    width = len(names.cells)
    tops = [cell.strip() for cell in names.cells]
    if all(tops[1:]):
        return None
    parts, *body = ([cell.strip() for cell in _padded(row, width)] for row in records[1:])
    spanned = {j for j in range(1, width) if parts[j] and not tops[j] and parts[j - 1]}
    spanned |= {j - 1 for j in spanned}
    alone = [j for j in range(width) if j not in spanned and tops[j]]
    if not (spanned and alone and body and tops[min(spanned)]):
        return None
    if any(parts[j] not in ("", tops[j]) for j in alone) or _are_values(parts, body, spanned):
        return None
    joined, above = [], ""
    for j, top in enumerate(tops):
        above = top or above
        joined.append(f"{above} {parts[j]}" if j in spanned else top)
    return HeaderRows([names, second], [Row(names.line, joined)], "the header's second row")


def _questions(records: Sequence[Row]) -> HeaderRows | None:
    """Short names, and below them the question that each stands for."""
    names, second = records[:2]
    questions, *body = (_padded(row, len(names.cells)) for row in records[1:])
    if len(body) < 3 or not all(questions) or _are_values(questions, body, range(len(questions))):
        return None
    asked = 0
    for question, *answers in zip(questions, *body, strict=True):
        longest = max(len(answer.split()) for answer in answers)
        asked += not any(answer.endswith("?") and answer != "?" for answer in answers) and (
            question.endswith("?") or len(question.split()) >= max(4, 2 * longest)
        )
    if asked * 2 <= len(questions):
        return None
    declared = tuple(Declared(label=question.strip()) for question in questions)
    return HeaderRows([names, second], [names, second], "the questions", declared)


def _are_values(cells: list[str], body: list[list[str]], places: Collection[int]) -> bool:
    """Whether any of these cells is a number, or recurs in its column."""
    return any(
        numbers.is_number(cells[j]) or any(row[j] == cells[j] for row in body) for j in places
    )


def _orange(records: Sequence[Row]) -> HeaderRows | None:
    """Names, then types, then flags. The row of flags may be blank or end early."""
    names, types = records[:2]
    width = len(names.cells)
    kinds = [cell.strip() for cell in _padded(types, width)]
    if not any(kind and kind.lower() in _KINDS for kind in kinds):
        return None
    rows, flags = [names, types], [""] * width
    words = [word for row in records[2:3] for cell in row.cells for word in _words(cell)]
    if words and all(word in _ROLES or "=" in word for word in words):
        rows, flags = list(records[:3]), _padded(records[2], width)
    is_spelled_out = any(len(word) > 3 and word in _KINDS | _ROLES for word in (*kinds, *flags))
    if not (is_spelled_out and len(rows) == 3) and not _are_types(kinds, records[len(rows) :]):
        return None
    declared = tuple(map(_declared, kinds, map(_words, flags)))
    return HeaderRows(rows, [names], "part of Orange's header", declared)


def _are_types(kinds: list[str], body: Sequence[Row]) -> bool:
    """Letters such as c and d may also be answers, which recur in their columns."""
    rows = [_padded(record, len(kinds)) for record in body]
    columns = [{row[j].strip() for row in rows} - {"", "?", "~"} for j in range(len(kinds))]
    recur = sum(kind in values for kind, values in zip(kinds, columns, strict=True))
    is_whole = all(kinds) or not {"continuous", "discrete"}.isdisjoint(kinds)
    return len(rows) > 1 and is_whole and recur * 4 < len(kinds) and all(map(_fits, kinds, columns))


def _fits(kind: str, values: set[str]) -> bool:
    if kind.lower() not in _KINDS:
        return len(_words(kind)) > 1 and len(values - set(_words(kind))) * 5 <= len(values)
    return _KINDS[kind.lower()] != "numeric" or sum(map(numbers.is_number, values)) * 2 >= len(
        values
    )


def _flagged_names(names: Row) -> HeaderRows | None:
    """Orange's header of one row, with names such as cD#species."""
    found = [_FLAGGED_NAME.fullmatch(cell) for cell in names.cells]
    if not any(found):
        return None
    plain = [match[2] if match else cell for match, cell in zip(found, names.cells, strict=True)]
    marks = [match[1] if match else "" for match in found]
    declared = tuple(_declared(re.sub("[a-z]", "", m), re.findall("[a-z]", m)) for m in marks)
    return HeaderRows([names], [Row(names.line, plain)], "", declared)


def _declared(kind: str, flags: list[str]) -> Declared:
    role: Any = next((_ROLES[flag] for flag in flags if flag in _ROLES), None)
    if kind.lower() not in _KINDS:
        levels = tuple(dict.fromkeys(_words(kind)))
        return Declared("categorical", levels, role=role, missing=() if "." in levels else (".",))
    role = role or ("aside" if kind.lower() in _TEXT else None)
    return Declared(_KINDS[kind.lower()], role=role, missing=(".",))


def _words(cell: str) -> list[str]:
    """Spaces part them, unless a backslash comes first."""
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", cell)]


def _padded(row: Row, width: int) -> list[str]:
    return (row.cells + [""] * width)[:width]
