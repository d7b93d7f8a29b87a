"""The report's trees: each in the viewer, and its worked calculations laid out for print."""

from dataclasses import dataclass

from dtcore.charts.embedding import literal
from dtcore.engine.run import Progress
from dtcore.explain import Explanation, Section, full_worksheet
from dtcore.model.wording import PLAIN
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.standalone import Extent, drawing

_COLUMNS_WORKED_IN_FULL = 8
_COLUMNS_WORKED = 3


@dataclass(frozen=True)
class Calculation:
    """Only a leaf has an `outcome`."""

    premise: str
    outcome: str
    sections: list[Section]


def tree_part(sheets: Sheets, n_trees: int, progress: Progress) -> tuple[str, list[Calculation]]:
    """JavaScript for what `showViewer` takes, and the calculations of its explained nodes."""
    model, discretion = sheets.model, sheets.discretion
    calculations: list[Calculation] = []
    extent = Extent.affordable(sheets, n_trees)
    most = None if len(model.schema.features) <= _COLUMNS_WORKED_IN_FULL else _COLUMNS_WORKED

    def work_out(why: Explanation) -> None:
        node = why.node
        progress(len(calculations) / min(extent.explained, len(model.tree)), "")
        sections = full_worksheet(why, 0 if node.is_leaf else most, discretion.hidden)
        premise = PLAIN.premise(sheets.rounding.conditions(node.conditions))
        outcome = node.outcome if node.is_leaf else ""
        calculations.append(Calculation(premise, outcome, list(map(discretion.section, sections))))

    return literal(drawing(sheets, extent, on_explained=work_out)), calculations
