"""What is written for people, and is fuller where the model's rows are at hand."""

from collections.abc import Callable
from dataclasses import dataclass

from dtcore.report.methods import to_methods
from dtcore.report.summary import Summary, to_summary
from dtcore.report.workbook import to_workbook

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Document:
    ending: str
    mime: str
    write: Callable[[Summary], str | bytes]


DOCUMENTS = {
    "summary": Document("-summary.html", "text/html", to_summary),
    "methods": Document("-methods.txt", "text/plain", to_methods),
    "xlsx": Document(".xlsx", _XLSX, to_workbook),
}
