"""The formats that a model can be exported in, for the page and the command line alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dtcore.data.column_format import ColumnFormat
from dtcore.dialects import Dialect
from dtcore.export.dot import to_dot
from dtcore.export.pmml import to_pmml
from dtcore.export.python import to_python
from dtcore.export.routing import asked_columns
from dtcore.export.sql import to_sql
from dtcore.export.sql_dialect import TABLE, to_dialect
from dtcore.formatting import listed
from dtcore.model.text import to_text
from dtcore.saving.project import Project


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    mime: str
    use: str
    write: Callable[[Project], str]
    reads: Callable[[ColumnFormat], bool] = lambda form: True
    otherwise: str = "such a row gets no prediction"

    def caution(self, project: Project) -> str:
        """What to know beforehand, if rows written as the training file's would get no answer."""
        forms = {column.source: column.format for column in asked_columns(project.model).values()}
        dressed = [name for name, form in forms.items() if not self.reads(form)]
        if not dressed:
            return ""
        caution = (
            f"{project.data_name} writes {listed(dressed, 5)} in a way that {self.title} may not "
            f"read, and {self.otherwise}. Give it plain values, such as 1234.5, "
            "2024-12-31 and 17:30 (dtcore.read_table makes them), or use the Python export."
        )
        if any(form.percent and not form.fractions for form in forms.values()):
            caution += " Give 12.5% as 12.5, and not as 0.125."
        return caution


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
        lambda project: to_python(project.model),
    ),
    "sql": Format(
        "SQL",
        "sql",
        "application/sql",
        "One query that scores a table named data. Choose your database for a shorter one.",
        lambda project: to_sql(project.model),
        lambda form: form.plain,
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
        lambda form: form.plain and not form.padded,
    ),
}
"""The report is not among them, as it can also take the data."""


def in_dialect(dialect: Dialect, table: str = TABLE, probabilities: bool = False) -> Format:
    return replace(
        FORMATS["sql"],
        use=f"One query for {dialect.title}, on a table with numbers and dates stored as such.",
        write=lambda project: to_dialect(project.model, dialect, table, probabilities),
        otherwise="such a row may get a wrong prediction",
    )
