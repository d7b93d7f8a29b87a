"""What `explore` gives back: a view to show, and the ways to keep it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtcore.arrays import Floats
from dtcore.cli.output import check_writable, write_whole
from dtcore.data.spreadsheet import to_csv
from dtcore.errors import UserError
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model
from dtcore.saving.project import Project, save
from dtcore.viewer.view import View


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """`encode` takes an X. `labels` are the classes as the user has them.

    `project` and `rows` make the saved work and its table, where those can be had.
    """

    view: View
    encode: Callable[[Any], Floats]
    labels: np.ndarray | None
    project: Callable[[], Project] | None = None
    rows: Callable[[], pd.DataFrame] | None = None

    @property
    def model(self) -> Model:
        source = self.view.source
        return source.model if isinstance(source, Fit) else source

    @property
    def fit(self) -> Fit | None:
        """What `dtcore.explain.explain` takes. None where the view has no reasons."""
        return self.view.source if isinstance(self.view.source, Fit) else None

    def predict(self, X: Any) -> np.ndarray:
        """By the tree that is shown."""
        predicted = self.model.predict(self.encode(X))
        return predicted if self.labels is None else self.labels[predicted]

    def predict_proba(self, X: Any) -> Floats:
        """The classes are in the order of `model.schema.classes`."""
        if self.labels is None:
            raise UserError("This tree predicts a number, so it has no probabilities.")
        return self.model.predict_proba(self.encode(X))

    def save(self, path: str | PathLike[str], all_values: bool = False) -> None:
        """Write the view as .html, saved work as .json, or the rows that go with that as .csv.

        Only with `all_values` does the HTML have plots of rows, and values of unused columns.
        """
        suffix = Path(path).suffix.lower()
        if suffix not in (".html", ".htm", ".json", ".csv"):
            raise UserError(
                f"End the name {Path(path).name} in .html for the view, .json for saved work, or "
                ".csv for its rows."
            )
        check_writable(fspath(path))
        target = Path(path).expanduser()
        if suffix == ".json":
            if self.project is None:
                raise UserError("A bare model lacks the settings to save. Explore its estimator.")
            project = self.project()
            named = replace(project, data_name=project.data_name or f"{target.stem}.csv")
            write_whole(target, [save(named).encode()])
        elif suffix == ".csv":
            if self.rows is None:
                raise UserError("There are no rows to write. Explore an estimator with X and y.")
            write_whole(target, [to_csv(self.rows())])
        else:
            self.view.save(target, all_values)

    def __repr__(self) -> str:
        return "\n\n".join(filter(None, [repr(self.view), self.view.note]))

    def _repr_html_(self) -> str:
        return self.view._repr_html_()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self._repr_html_(), "text/plain": repr(self)}
