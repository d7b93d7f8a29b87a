"""Columns as a model learned them from a file, and as a database may hold them."""

import io
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from dtcore.data.options import ReadOptions
from dtcore.predict.batch import score_file
from tests.saving.cases import project

_COLLATED = {
    "sqlite": "TEXT COLLATE NOCASE",
    "duckdb": "TEXT COLLATE NOCASE.NOACCENT",
    "postgres": "TEXT COLLATE lax",
    "spark": "STRING COLLATE UNICODE_CI_AI",
    "mysql": "VARCHAR(40) CHARACTER SET latin1",
}
_LAX = "(provider = icu, locale = 'und-u-ks-level1', deterministic = false)"


@dataclass(frozen=True, eq=False)
class StoredColumn:
    """`learned` are a file's cells. Unless `is_tidy`, only the product's own reader reads it."""

    learned: list[str]
    stored: object
    is_tidy: bool = True
    not_on: tuple[str, ...] = ()
    is_collated: bool = False
    options: dict = field(default_factory=dict)

    def types(self, database):
        if self.is_collated and database.dialect == "postgres":
            database.query(f"CREATE COLLATION IF NOT EXISTS lax {_LAX}")
        return {"order": _COLLATED[database.dialect]} if self.is_collated else None


_MARKS = ["it's", 'a"b', "c\\", "${spark.master}", "5%", "a_c", "`x`", "日本", "Été"]
_DAYS = [datetime(2024, 1 + k % 12, 1 + k, k) for k in range(24)]
_CODED = {"kind": "categorical"}
_NUMBERS = ["0.1", "0.3", "2.45", "4.9", "5.1", "16777216"]
COLUMNS = {
    "marks": StoredColumn(_MARKS, [*_MARKS, "abc", "5", "c", "ÉTÉ", "été", "local[2]", None]),
    "collated": StoredColumn(
        ["cafe", "café", "AB", "Ab", "tea"],
        ["cafe", "café", "CAFE", "cafè", "AB", "Ab", "ab", "AB ", " tea  ", "téa", "", None],
        is_collated=True,
    ),
    "missing words": StoredColumn(
        ["na", "red", "blue"], ["na", "NA", "?", "", " ", "N/A", "NULL", "null", "#N/A", "red"]
    ),
    "booleans": StoredColumn(["TRUE", "FALSE"], [True, False, None]),
    "yes and no as booleans": StoredColumn(["yes", "no"], [True, False, None]),
    "codes as integers": StoredColumn(["007", "012", "300"], [7, 12, 300, 5, None]),
    "codes as doubles": StoredColumn(
        ["1", "10000000", "30000120"], [1.0, 1e7, 30000120, 2.5, np.nan], options=_CODED
    ),
    "a missing code": StoredColumn(
        ["a", "b", "c"], ["a", "b", "Refused", "refused", "d"], options={"missing": ("refused",)}
    ),
    "doubles": StoredColumn(
        _NUMBERS, [*map(float, _NUMBERS), *np.nextafter([0.1, 0.2, 4.9, 5], 9), np.nan, None]
    ),
    "singles": StoredColumn(
        _NUMBERS,
        pa.array([0.1, 0.2, 0.3, 2.45, 4.9, 5, 5.1, np.nan, None], pa.float32()),
        not_on=("sqlite",),
    ),
    "decimals": StoredColumn(_NUMBERS, [*map(Decimal, _NUMBERS), Decimal("4.91"), None]),
    "integers with a missing code": StoredColumn(
        ["1", "2", "3", "999"], [1, 2, 3, 4, 999, None], options={"missing": ("999",)}
    ),
    "dates": StoredColumn(
        ["2020-01-31", "2020-02-01", "2020-02-02"],
        [date(2020, 1, 31), date(2020, 2, 1), date(2020, 2, 2), date(1950, 1, 1), None],
    ),
    "moments and their parts": StoredColumn(
        list(map(str, _DAYS)), [*_DAYS, *(day.replace(year=1969) for day in _DAYS), None]
    ),
    "times": StoredColumn(
        ["08:30:00", "08:30:01.25", "17:00:00"],
        ["08:30:00", "8:30", "08:30:01.25", "08:30:01.26", "17:00:00", "36:00:00", None],
    ),
    "stored times": StoredColumn(
        ["08:30", "17:00"], [time(8, 30), time(8, 30, 1), time(17), None], not_on=("spark",)
    ),
    "ticked answers": StoredColumn(
        ["Bus", "Bus; Car", "Car", "Car; Vélo", "Vélo", "Bus; Vélo", "Bus; Car; Vélo"],
        ["bus", "Car;Bus", "VÉLO; car.", "Minibus", "Bus | Vélo", "", "NA", None],
    ),
    "respelled": StoredColumn(
        ["dark red", "blue", "Été"],
        ["dark  red", "Blue.", "\tblue\r\n", "E\u0301te\u0301", '="blue"', "#DIV/0!", "x"],
        is_tidy=False,
    ),
    "numbers as text": StoredColumn(
        ["1", "20", "1500"],
        ["1", " 20", "$20", "1,500", "1e3", "1_0", "0x10", "inf", "n.a.", "soon", "20.5", None],
        is_tidy=False,
    ),
    "decimal commas": StoredColumn(["1", "2.5", "1500"], ["1.500", "2,5", "1"], is_tidy=False),
    "numbers as booleans": StoredColumn(["0", "1", "2"], [True, False, None], is_tidy=False),
    "dates as text": StoredColumn(
        list(map(str, _DAYS)),
        [*map(str, _DAYS), "31/03/2024", "01/02/2024", "2024-02-29T23:30-02:00", "2023-02-30"],
        is_tidy=False,
    ),
}


@cache
def labelled(column, algorithm):
    """Saved work in which each learned cell has its own class, and so have missing and unseen."""
    cells = [cell for k, cell in enumerate(column.learned) for _ in range(2 + (k == 1))]
    rows = pd.DataFrame({"order": cells, "y": [f"c{column.learned.index(c)}" for c in cells]})
    options = ReadOptions().with_column("order", **column.options)
    return project(rows.to_csv(index=False), algorithm, options, derived=True, prune=False)


def numbered(rows):
    if isinstance(rows, pd.DataFrame):
        rows = pa.Table.from_pandas(rows, preserve_index=False)
    return rows.append_column("line", pa.array(range(len(rows))))


def expected_of(saved, rows):
    """What the ordinary reader and the model make of these rows in a small file."""
    pq.write_table(numbered(rows), file := io.BytesIO())
    return score_file(saved.model, saved.formats, file.getvalue(), "rows.parquet").frame
