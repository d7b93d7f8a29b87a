"""The viewer as a notebook's output, and as a file.

Each output is a whole document in a frame. So it needs no other cell, and neither the notebook's
keys, styles and maths nor another tree can reach into it.
"""

import base64
import gzip
import html
import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from dtcore import formatting
from dtcore.charts.embedding import literal
from dtcore.data.table import Table
from dtcore.learn.fitting import Fit
from dtcore.model.models import Model, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.model.text import numbered_rules, to_text
from dtcore.resources import asset
from dtcore.results.focus import NO_FOCUS
from dtcore.results.headline import headline
from dtcore.results.segments import leaf_numbers
from dtcore.viewer import bundle, privacy
from dtcore.viewer.privacy import OPEN, Redaction
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.standalone import MOST_TREES, Extent, drawing

_MOST_BYTES = 1_200_000  # of an output's packed data
_HEIGHT = 600  # px, until the frame has measured itself
_LINES_AS_TEXT = 25
_LONGEST_LINE = 200
_MOST_RULES = 500
_WITHOUT_ROWS = "dtcore.explore(model, X, y) shows why each split won."
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """A model shows its tree and counts. A `Fit` adds the reasons, and `test` rows their figures.

    `trees` are drawn for a model that has none of its own, such as a rule set. With `all_values`, a
    notebook also shows the values of many-valued columns that the tree does not ask about.
    """

    source: Fit | Model
    test: Table | None = None
    _: KW_ONLY
    trees: Sequence[TreeModel] = ()
    note: str = ""
    all_values: bool = False

    def save(self, path: str | PathLike[str], all_values: bool = False) -> None:
        """Write one HTML file that works offline.

        Like the report, it has plots of rows, and values of the columns that the tree does not ask
        about, only with `all_values`.
        """
        edits = getattr(self._fit, "edits", ())
        redaction = OPEN if all_values else Redaction.of(self._model, self._trees, edits)
        sheets = self._sheets(redaction)
        content = self._content(sheets, self._extent(sheets))
        if self._fit and not all_values:
            content["remarks"].append(privacy.NOTE)
        Path(path).write_text(self._document(literal(content)), encoding="utf-8")

    def __repr__(self) -> str:
        lines = _first(to_text(self._model).splitlines(), _LINES_AS_TEXT)
        return "\n".join(formatting.shortened(line, _LONGEST_LINE) for line in lines)

    def _repr_html_(self) -> str:
        return self._output

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self._output, "text/plain": repr(self)}

    @cached_property
    def _output(self) -> str:
        """A notebook that is not trusted loses the frame and the style, and shows the text."""
        redaction = OPEN
        if self._fit and not self.all_values:
            redaction = Redaction.for_notebook(self._model, self._trees, len(self._fit.table))
        sheets = self._sheets(redaction)
        extent = self._extent(sheets)
        packed = _packed(self._content(sheets, extent))
        while len(packed) > _MOST_BYTES and extent.cards > 1:
            extent = extent.halved()
            packed = _packed(self._content(sheets, extent))
        document = html.escape(self._document(f'unpacked("{packed}")'))
        style = f"display:block;width:100%;height:{_HEIGHT}px;border:0"
        return (
            f'<div class="dtcore-view"><iframe title="{html.escape(self._title)}" style="{style}" '
            f'srcdoc="{document}"></iframe><style>.dtcore-view > pre {{ display: none }}</style>'
            f"<pre>{html.escape(repr(self))}\n\n"
            "Run the cell, or trust the notebook, to click through the tree.</pre></div>"
        )

    @property
    def _fit(self) -> Fit | None:
        return self.source if isinstance(self.source, Fit) else None

    @property
    def _model(self) -> Model:
        return self.source.model if isinstance(self.source, Fit) else self.source

    @property
    def _trees(self) -> Sequence[TreeModel]:
        return self._fit.trees if self._fit else self.trees or self._model.trees

    @property
    def _title(self) -> str:
        return f"Decision tree for {self._model.schema.target.title}"

    def _sheets(self, redaction: Redaction) -> list[Sheets]:
        fit, schema = self._fit, self._model.schema
        chosen = NO_FOCUS.by_rows(self._model, fit.table) if fit else NO_FOCUS
        focus = chosen.position(schema.classes, self._model.totals)
        rounding = Rounding(fit.table, self.test) if fit else WITHOUT_ROWS
        numbers = leaf_numbers(self._model, chosen)
        return [
            Sheets(tree, fit, self.test, focus, rounding, self.note, redaction, segments=numbers)
            for tree in self._trees[:MOST_TREES]
        ]

    @staticmethod
    def _extent(sheets: Sequence[Sheets]) -> Extent:
        return Extent.affordable(sheets[0], len(sheets)) if sheets else Extent(0, 0, 0)

    def _content(self, sheets: Sequence[Sheets], extent: Extent) -> dict[str, Any]:
        """What `showView` takes."""
        model, n_trees, remarks, rules = self._model, len(self._trees), [], []
        if model.rule_set:
            rules = _first(numbered_rules(model.rule_set, WITHOUT_ROWS), _MOST_RULES)
            source = "The rules make the predictions. They were simplified from this tree."
            remarks += [*([source] if sheets else []), model.how_it_decides]
        elif n_trees > 1:
            remarks.append(
                f"{n_trees:,} trees vote. After the first, counts are weights: rows that earlier "
                "trees got wrong count for more."
            )
        if n_trees > len(sheets):
            remarks.append(f"The first {len(sheets)} trees are drawn.")
        results = headline(self._fit, self.test) if self._fit else []
        return {
            "results": [[result.value, result.name, result.baseline] for result in results],
            "remarks": remarks,
            "rules": rules,
            "trees": [drawing(one, extent, _WITHOUT_ROWS) for one in sheets],
        }

    def _document(self, content: str) -> str:
        return (
            '<!doctype html><html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f'<link rel="icon" href="data:,"><title>{html.escape(self._title)}</title>'
            f"<style>{bundle.stylesheet()}{asset('viewer', 'view.css')}</style></head><body>"
            f"<script>{bundle.script('view.js', 'showView, unpacked')}\n"
            f"showView({content});</script>"
            "</body></html>"
        )


def _first(lines: list[str], most: int) -> list[str]:
    rest = len(lines) - most
    return [*lines[:most], f"… {formatting.plural(rest, 'more line')}"] if rest > 0 else lines


def _packed(content: object) -> str:
    return base64.b64encode(gzip.compress(json.dumps(content).encode(), 6, mtime=0)).decode()
