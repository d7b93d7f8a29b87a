"""What the other tests take for granted of their databases."""

import datetime

import pyarrow as pa

from tests.databases.fixtures import SOURCES, on


@on(*SOURCES, "mysql")
def test_a_loaded_table_comes_back_as_it_went_in(database):
    cells = {'it\'s 100% `a` "b"': ["é\\", None], "order": [1, None], "x": [0.1, None]}
    name = database.load(pa.table(cells | {"day": [datetime.date(2024, 2, 29), None]}))
    back = database.query(f"SELECT * FROM {name} ORDER BY x IS NULL")
    assert str(back.pop("day")[0]) == "2024-02-29"
    assert back.to_dict("list") == cells
    assert database.tables() == {name}
