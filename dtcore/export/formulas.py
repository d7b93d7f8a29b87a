"""A tree as spreadsheet formulas. The SQL writer words the tree, and this translates its CASE.

A user's text is never part of a formula. Values are numbered, and looked up in a hidden sheet.
"""

from collections.abc import Mapping, Sequence

from sqlglot import exp, parse_one

from dtcore.data.column_format import UNTICKED
from dtcore.data.derived import DAY
from dtcore.data.reading.cells import MISSING_AMONG_NUMBERS
from dtcore.data.reading.values import of_codes
from dtcore.data.schema import Column
from dtcore.data.spellings import answer_key, missing_keys, missing_words, other_spellings
from dtcore.errors import UserError
from dtcore.export.sql.dialects import DIALECTS
from dtcore.export.sql.expressions import Values, one_line
from dtcore.export.sql.trees import choice
from dtcore.model.models import TreeModel

MISSING, UNSEEN, SHARED = -2, -1, -1
_LONGEST, _DEEPEST, _MOST_NODES = 8_192, 64, 1_000  # Excel's limits, and a tree surely past them
_DAYS_TO_1970 = 25_569
_TOO_LARGE = "The tree is too large for one of Excel's formulas."
_SIGNS: dict[type, str] = {exp.EQ: "=", exp.GT: ">", exp.LTE: "<="}


class _Numbered(Values):
    """Each value is a number, in the cell that `places` gives for its column."""

    def __init__(self, places: Mapping[str, str]) -> None:
        super().__init__(DIALECTS["tsql"])  # which needs no logic of three values
        self.places = places

    def value(self, column: Column) -> str:
        return self.places[column.name]

    def level(self, column: Column, level: int) -> str:
        return str(level)

    def bound(self, column: Column, cut: float) -> str:
        return repr(float(cut))


def node_formula(model: TreeModel, places: Mapping[str, str]) -> str:
    """The node where a row ends, or SHARED. `places` are cells, which hold "" if it is missing."""
    if len(model.tree) > _MOST_NODES:
        raise UserError(_TOO_LARGE)
    sql = choice(model, _Numbered(places), list(map(str, range(len(model.tree)))), str(SHARED))
    formula, depth, deepest = _translated(parse_one(one_line(sql))), 0, 0
    for letter in formula:
        depth += (letter == "(") - (letter == ")")
        deepest = max(deepest, depth)
    if len(formula) >= _LONGEST or deepest > _DEEPEST:
        raise UserError(_TOO_LARGE)
    return formula


def _translated(term: exp.Expr) -> str:
    if isinstance(term, exp.Case):
        ways = (
            f"IF({_translated(w.this)},{_translated(w.args['true'])}," for w in term.args["ifs"]
        )
        return "".join(ways) + _translated(term.args["default"]) + ")" * len(term.args["ifs"])
    if isinstance(term, exp.And | exp.Or):
        return f"{term.key.upper()}({','.join(map(_translated, term.flatten()))})"
    if isinstance(term, exp.Paren):
        return _translated(term.this)
    if isinstance(term, exp.Not):
        return f"NOT({_translated(term.this)})"
    if isinstance(term, exp.Is):
        return f'{_translated(term.this)}{"<>" if term.args.get("negate") else "="}""'
    if isinstance(term, exp.In):
        levels = ",".join(map(_translated, term.expressions))
        return f"ISNUMBER(MATCH({_translated(term.this)},{{{levels}}},0))"
    if type(term) in _SIGNS:
        value = _translated(term.this)
        test = f"{value}{_SIGNS[type(term)]}{_translated(term.expression)}"
        return f'AND({value}<>"",{test})' if isinstance(term, exp.GT) else test  # a text is highest
    return '""' if isinstance(term, exp.Null) else term.sql(comments=False)


def spellings(column: Column) -> list[tuple[str, int]]:
    """The texts that a cell may be, exactly or in lower case, each with its level or MISSING."""
    form = column.format
    if column.part == "answer":
        mark = form.separators[0]
        return [(f"{mark}{answer_key(column.answer)}{mark}", 1), *_blanks(column, MISSING)]
    if column.is_numeric or column.part:
        return [(word, MISSING) for word in sorted({*MISSING_AMONG_NUMBERS, *form.missing} - {""})]
    places = {level: k for k, level in enumerate(column.levels)}
    others = {text: places[level] for text, level in other_spellings(column.levels).items()}
    return list((others | dict(_blanks(column, _blank(column))) | places).items())


def _blanks(column: Column, code: int) -> list[tuple[str, int]]:
    words = (*missing_words(column.format), *missing_keys(column.format.missing))
    return [(word, code) for word in words if word]


def _blank(column: Column) -> int:
    is_tick_box = column.format.tick_box and UNTICKED in column.levels
    return column.levels.index(UNTICKED) if is_tick_box else MISSING


def reading_formulas(
    column: Column, cell: str, own: Sequence[str], texts: str, codes: str
) -> list[str]:
    """Three working cells, which `own` names: its text, its code, and its value or an error.

    `texts` and `codes` are the ranges of its `spellings`. Codes there are 3 more, so 0 is none.
    """
    text, code, _ = own
    tidy = f'TRIM(SUBSTITUTE({cell}&"",CHAR(160)," "))'
    exact, lower = (f"SUMPRODUCT(EXACT({texts},{t})*{codes})" for t in (text, f"LOWER({text})"))
    found = f'IF({text}="",{_blank(column) + 3},IF({exact}>0,{exact},{lower}))-3'
    if column.part == "answer":
        mark = f"LEFT(INDEX({texts},1))"
        listed = f'SUBSTITUTE(LOWER({text})," ","")'
        for other in column.format.separators[1:]:
            listed = f"SUBSTITUTE({listed},CHAR({ord(other)}),{mark})"
        value = f"IF(ISNUMBER(FIND(INDEX({texts},1),{mark}&{listed}&{mark})),1,0)"
    elif column.is_numeric or column.part:
        value = f"IF(ISNUMBER({cell}),{_quantity(column, cell)},NA())"
    else:
        # A spreadsheet turns some texts into numbers or dates, and cannot turn them back.
        new = len(column.levels) - 1 if column.catch_all else UNSEEN
        is_odd = f'OR(ISNUMBER({cell}),RIGHT({text})=".")'
        value = f"IF({code}>=0,{code},IF({is_odd},NA(),{new}))"
    return [tidy, found, f'IF({code}={MISSING},"",{value})']


def _quantity(column: Column, cell: str) -> str:
    form = column.format
    if form.clock == "m:s":  # a spreadsheet takes 12:30 for hours and minutes
        return "NA()"
    if form.packed:
        unpacked = f"DATE(INT({cell}/10000),MOD(INT({cell}/100),100),MOD({cell},100))"
        cell = f"IF({cell}>10000000,{unpacked},{cell})"
    if form.kind == "date":
        whole = f"ROUND(({cell}-{_DAYS_TO_1970})*{DAY},3)"
    elif form.kind == "time":
        whole = f"ROUND({cell}*{DAY},3)"
    elif form.percent and not form.fractions:  # it holds 12.5% as 0.125
        whole = f'IF(LEFT(CELL("format",{cell}))="P",ROUND({cell}*100,12),{cell})'
    else:
        whole = cell
    parts = {"weekday": f"WEEKDAY({cell},3)", "month": f"MONTH({cell})-1", "hour": f"HOUR({cell})"}
    value = parts.get(column.part or "", whole)
    codes = [f"{whole}={code!r}" for code in of_codes(form).tolist() if abs(code) < 1e300]
    return f'IF(OR({",".join(codes)}),"",{value})' if codes else value


def computed_formula(column: Column, left: str, right: str) -> str:
    formula = column.format.formula
    assert formula is not None
    lacks = f'{left}="",{right}=""' + (f",{right}=0" if formula.operation == "ratio" else "")
    if formula.left.kind == "date":
        left, right = f"INT({left}/{DAY})", f"INT({right}/{DAY})"
    return f'IF(OR({lacks}),"",{left}{formula.sign}{right})'
