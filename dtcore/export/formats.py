"""The formats that a model can be exported in, for the page and the command line alike."""

from collections.abc import Callable
from dataclasses import dataclass

from dtcore.export.dot import to_dot
from dtcore.export.pmml import to_pmml
from dtcore.export.python import to_python
from dtcore.export.sql import to_sql
from dtcore.model.text import to_text
from dtcore.saving.project import Project


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    mime: str
    use: str
    write: Callable[[Project], str]


FORMATS = {
    "text": Format(
        "Text",
        "txt",
        "text/plain",
        "The model as indented lines, to read or to paste.",
        lambda project: to_text(project.model),
    ),
    "python": Format(
        "Python",
        "py",
        "text/x-python",
        "A predict(row) function that needs no packages.",
        lambda project: to_python(project.model, project.formats),
    ),
    "sql": Format(
        "SQL",
        "sql",
        "application/sql",
        "One query that scores a table named data, in SQLite or DuckDB.",
        lambda project: to_sql(project.model, project.formats),
    ),
    "dot": Format(
        "Graphviz",
        "dot",
        "text/vnd.graphviz",
        "A drawing in the DOT language, to restyle or to print.",
        lambda project: to_dot(project.model),
    ),
    "pmml": Format(
        "PMML",
        "pmml",
        "application/xml",
        "The exchange format that scoring engines read.",
        lambda project: to_pmml(project.model),
    ),
}
"""The report is not among them, as it can also take the data."""
