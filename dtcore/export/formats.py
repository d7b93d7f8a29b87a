"""The formats that a model can be exported in, for the page and the command line alike."""

from collections.abc import Callable
from dataclasses import dataclass

from dtcore.data.column_format import ColumnFormat
from dtcore.export.dot import to_dot
from dtcore.export.pmml.document import to_pmml
from dtcore.export.pmml.fields import pmml_reads
from dtcore.export.python import to_python
from dtcore.export.sql.query import SQLITE, TABLE, to_sql
from dtcore.export.sql.syntax import Dialect
from dtcore.formatting import listed
from dtcore.model.routing import asked_inputs
from dtcore.model.text import to_text
from dtcore.model.trimming import unlabelled
from dtcore.results.segments import Segments
from dtcore.saving.project import Project


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    mime: str
    use: str
    write: Callable[[Project], str]
    reads: Callable[[ColumnFormat], bool] = lambda form: True

    def caution(self, project: Project) -> str:
        """What to know beforehand, if rows written as the training file's would get no answer."""
        forms = {column.source: column.format for column in asked_inputs(project.model)}
        dressed = [name for name, form in forms.items() if not self.reads(form)]
        if not dressed:
            return ""
        caution = (
            f"{project.data_name} writes {listed(dressed, 5)} in a way that {self.title} may not "
            f"read, and such a row gets no prediction. Give it plain values, such as 1234.5, "
            "2024-12-31 and 17:30 (dtcore.read_table makes them), or use the Python export."
        )
        if any(form.percent and not form.fractions for form in forms.values()):
            caution += " Give 12.5% as 12.5, and not as 0.125."
        return caution


def sql_format(
    dialect: Dialect = SQLITE,
    table: str = TABLE,
    probabilities: bool = False,
    segments: bool = False,
) -> Format:
    def write(project: Project) -> str:
        model = project.model
        numbers = Segments(model, project.focus.ranked_class(model)).by_end if segments else None
        return to_sql(
            model, dialect, table, probabilities, None if numbers is None else list(numbers)
        )

    use = f"One query for {dialect.title} that adds the prediction to each row of a table."
    return Format("SQL", "sql", "application/sql", use, write, lambda form: form.plain)


FORMATS = {
    "text": Format(
        "Text",
        "txt",
        "text/plain",
        "The model as indented lines, to read or to paste.",
        lambda project: to_text(unlabelled(project.model)),
    ),
    "python": Format(
        "Python",
        "py",
        "text/x-python",
        "A predict(row) function that needs no packages.",
        lambda project: to_python(unlabelled(project.model)),
    ),
    "sql": sql_format(),
    "dot": Format(
        "Graphviz",
        "dot",
        "text/vnd.graphviz",
        "A drawing in the DOT language, to restyle or to print.",
        lambda project: to_dot(project.model, project.focus),
    ),
    "pmml": Format(
        "PMML",
        "pmml",
        "application/xml",
        "The exchange format that scoring engines read.",
        lambda project: to_pmml(project.model),
        pmml_reads,
    ),
}
"""The report is not among them, as it can also take the data."""
