"""How a column is written, which decides what each of its cells means."""

from dataclasses import dataclass, field
from typing import Literal

from dtcore.data.options import ColumnKind, Filter, Operation

Clock = Literal["h:m", "h:m:s", "m:s"]
USUAL_LATEST_YEAR = 2049
UNTICKED = "not ticked"


@dataclass(frozen=True)
class ColumnFormat:
    """Found once, in the training file. Test files, scoring and the exports all go by it.

    None: the file did not show it. It holds none of the column's cells.
    """

    name: str
    kind: ColumnKind
    decimal: str | None = None
    percent: bool = False
    fractions: bool = False
    """It holds shares of one, so 12.5% is 0.125 here, where it is otherwise 12.5."""
    single: bool = False
    """Its numbers are 32-bit floats, each of which stands for its shortest decimal."""
    thousandths: bool = False
    """It has a decimal comma, and numbers like 1,234 but none like 1.234."""
    day_first: bool | None = None
    clock: Clock = "h:m"
    """How a time is written. In all but "m:s", 12:30 is hours and minutes."""
    missing: tuple[str, ...] = ()
    """The user's codes for a missing value."""
    kept: tuple[str, ...] = ()
    """Words such as NA that are values here, and elsewhere mean missing."""
    whole_scale: bool = True
    """Whether a model places the ordered values that no training row has."""
    separators: str = ""
    """The marks between ticked answers, if a cell lists several."""
    plain: bool = True
    """Whether every cell was written in a form that SQL reads, given the `marks`."""
    padded: bool = False
    """Some of its cells had spaces around them."""
    marks: tuple[str, ...] = ()
    """What its numbers had besides digits and a point, or rare letters of merged spellings."""
    blanks: tuple[str, ...] = ()
    """The words that it had for a missing value."""
    unit: str = ""
    """The word after its numbers, such as kg, in lower case and without a plural's s."""
    latest_year: int = USUAL_LATEST_YEAR
    """The last that a year of two digits can stand for."""
    packed: bool = False
    """Its dates are written as 20241231."""
    zoned: bool = False
    """Its moments had a time zone, so its hour and weekday are those in UTC."""
    tick_box: bool = False
    """It has one value beside blanks, and a blank is the value UNTICKED."""
    label: str = field(default="", compare=False)
    value_labels: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    """These two are for people to read. No cell's meaning depends on them."""
    header: str = ""
    """Its name as the file writes it, if that has stray spaces."""
    filters: tuple[Filter, ...] = ()
    cuts: tuple[float, ...] = ()
    versus: tuple[str, ...] = ()
    formula: "Formula | None" = None
    """These four are how the user prepared it, as in `ColumnOptions`."""

    @property
    def title(self) -> str:
        return self.label or self.name


@dataclass(frozen=True)
class Formula:
    """One column divided by another, or less another. Dates differ by calendar days."""

    operation: Operation
    left: ColumnFormat
    right: ColumnFormat

    @property
    def sign(self) -> str:
        return "/" if self.operation == "ratio" else "-"

    def __str__(self) -> str:
        if self.left.kind == "date":
            return f"the days from {self.right.title} to {self.left.title}"
        return f"{self.left.title} {self.sign.replace('-', '−')} {self.right.title}"


@dataclass(frozen=True)
class ColumnInfo:
    """`reason` says why a column is left out, and is empty for one that is used."""

    name: str
    kind: ColumnKind
    used: bool
    reason: str
    missing: int
    distinct: int
