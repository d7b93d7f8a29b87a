"""What edits did to a tree's size and results."""

from dtcore.data.table import Table
from dtcore.evaluate.headline import headline
from dtcore.learn.fitting import Fit


def results(fit: Fit, test: Table | None) -> dict[str, str]:
    """The figures to set beside those of another version of the tree, by name."""
    figures = {"Leaves": f"{fit.model.n_leaves:,}", "Depth": f"{fit.model.depth:,}"}
    for rows, table in (("Training", None), *([("Test", test)] if test is not None else [])):
        for result in headline(fit, table):
            if result.name.endswith(("accuracy", "RMSE", "cost")):
                figures[f"{rows} {result.name.split()[-1]}"] = result.value
    return figures
