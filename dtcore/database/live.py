"""The cells of a table that we are connected to, whose types are known."""

from collections.abc import Sequence
from dataclasses import replace

from pyarrow import types

from dtcore.data.schema import Column
from dtcore.database.connection import Connection, Stored
from dtcore.export.sql.cell_values import Cells
from dtcore.export.sql.expressions import among, case
from dtcore.export.sql.steps import Steps
from dtcore.model.models import Model

_MOMENTS = (-62_135_596_800.0, 253_402_300_799.0)  # the years 1 to 9999, which the reader takes


class LiveCells(Cells):
    """It reads what the export does, but takes stored numbers and moments as they are.

    `stored` has the engine's columns by the model's names for them, with their cells in `steps`.
    """

    def __init__(
        self, steps: Steps, model: Model, database: Connection, stored: dict[str, Stored]
    ) -> None:
        super().__init__(steps, model)
        self.database, self.stored = database, stored

    def cell(self, column: Column) -> str:
        stored = self.stored.get(column.source)
        return f"({stored.cell})" if stored else "NULLIF('', '')"

    def bound(self, column: Column, cut: float) -> str:
        stored = self.stored.get(column.source)
        if stored and types.is_float32(stored.type):
            column = replace(column, format=replace(column.format, single=True))
        return super().bound(column, cut)

    def _quantity(self, column: Column) -> str:
        stored, cell, form = self.stored.get(column.source), self.cell(column), column.format
        if stored and stored.is_moment and column.is_date:
            first, last = (self.bound(column, end) for end in _MOMENTS)
            return self._named(
                column.name, case([(f"{cell} BETWEEN {first} AND {last}", cell)], "NULL")
            )
        if stored and stored.is_number and form.kind == "numeric":
            number = f"CAST({cell} AS {self.database.double})"
            if types.is_decimal(stored.type):  # a long one's own cast can miss the nearest double
                number = self.dialect.stored.format(cell=cell)
            elif types.is_floating(stored.type):
                number = f"NULLIF({number}, CAST('NaN' AS {self.database.double}))"
            return self._named(column.name, number)
        if stored and stored.declared.stored:  # a file's numbers, which came here as text
            column = replace(column, format=replace(form, decimal=".", marks=()))
        return super()._quantity(column)

    def _trimmed(self, column: Column) -> str:
        """Most cells spell a level exactly, and are spared the work."""
        text, trimmed = self.dialect.text.format(cell=self.cell(column)), super()._trimmed(column)
        levels = list(map(self.string, column.levels))
        return str(case([(among(text, levels), text)] if levels else [], trimmed))

    def _spelled_exactly(self, column: Column, spellings: dict[str, str]) -> Sequence[str]:
        return column.levels
