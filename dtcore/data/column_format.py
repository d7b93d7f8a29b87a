"""What a model remembers of how its columns were written."""

from dataclasses import dataclass

from dtcore.data.options import ColumnKind


@dataclass(frozen=True)
class ColumnFormat:
    """How a column was written, without any of its cells. None: the file did not show it."""

    name: str
    kind: ColumnKind
    decimal: str | None = None
    percent: bool = False
    day_first: bool | None = None
    na_is_level: bool = False
    merge_spellings: bool = True
