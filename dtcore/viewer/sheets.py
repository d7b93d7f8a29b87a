"""What the panel says of a node, as plain text and numbers. `assets/panel.js` lays it out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from dtcore import formatting
from dtcore.arrays import Floats
from dtcore.charts import palette
from dtcore.data.table import CountedTable, Table, amounts_of
from dtcore.engine.candidates import Standing
from dtcore.explain import Explanation, Section, explain, worksheet
from dtcore.explain.blanks import beyond_the_rule
from dtcore.explain.history import fate_sentence, history_sections
from dtcore.explain.node_rows import outcome_figures, reaching
from dtcore.learn.fitting import Fit
from dtcore.model.models import Node, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS, Rounding
from dtcore.results.focus import is_rare
from dtcore.viewer import plots
from dtcore.viewer.privacy import OPEN, Redaction

Sheet = dict[str, Any]
_CLASSES_SHOWN = 5
_MOST_RANKED = 300
_LONGEST_NAME = 18
_EXPLANATIONS_KEPT = 4
_SHOWN_AT_ONCE = ("Counts", "Verdict")
_CURVES = {"gini": "Gini decrease", "squared_error": "Reduction"}


@dataclass(frozen=True, eq=False)
class Sheets:
    """Of one tree, which is the `fit`'s if there is one. `note` is shown at every node.

    `focus` is the position of the class of interest.
    """

    model: TreeModel
    fit: Fit | None = None
    test: Table | None = None
    focus: int | None = None
    rounding: Rounding = WITHOUT_ROWS
    note: str = ""
    redaction: Redaction = OPEN
    counted: CountedTable | None = None
    segments: tuple[int, ...] = ()

    @cached_property
    def why(self) -> Callable[[int], Explanation]:
        """A node's explanation. Only the last few are kept, since each holds its rows."""
        assert self.fit is not None
        explained = partial(explain, self.fit, trial=self.fit.trees.index(self.model))
        return lru_cache(_EXPLANATIONS_KEPT)(explained)

    def recorded(self, node_id: int, remark: str = "") -> Sheet:
        """What the model alone can say: the rule, the counts, and what pruning did."""
        node = self.model.node(node_id)
        return self._top(node) | {
            "summary": self.redaction.text(fate_sentence(node)),
            "remarks": [remark] if remark else [],
            "history": self._sections(history_sections(node, None, self.redaction.hidden)),
        }

    def explained(self, node_id: int, n_columns: int = 1) -> Sheet:
        """With the reason, the ranking, and the working of so many columns, its own first."""
        why, text, hidden = self.why(node_id), self.redaction.text, self.redaction.hidden
        features = [c.feature for c in why.candidates if c.feature not in hidden]
        worked = sorted(features, key=lambda feature: feature != why.feature)[:n_columns]
        has_spread = self.model.schema.is_regression and n_columns and self.redaction.all_values
        return self._top(why.node) | {
            "blanks": beyond_the_rule(why.node, why.fit.table, self.counted or self.test),
            "summary": text(why.summary),
            "remarks": list(map(text, why.remarks)),
            "history": self._sections(history_sections(why.node, why.fit, hidden)),
            "ranking": self._ranking(why) if why.candidates else None,
            "spread": self._spread(why) if has_spread and len(why.cases) else None,
            "column": worked[0] if worked else None,
            "workings": {feature: self.working(node_id, feature) for feature in worked},
        }

    def working(self, node_id: int, feature: int) -> Sheet:
        """A column's plot, what is shown of its worksheet at once, and the `steps` to unfold."""
        why = self.why(node_id)
        parts, column = worksheet(why, feature), why.column(feature)
        steps = [part for part in parts if part.title not in _SHOWN_AT_ONCE]
        is_own = why.is_chosen and why.candidates[0].feature == feature
        shown = [p for p in parts if p not in steps and not (is_own and p.title == "Verdict")]
        has_plot = column.is_searched and self.redaction.all_values
        curve = _CURVES.get(why.method.criterion.name, "Gain")
        return {
            "plot": plots.cut_plot(column, curve) if has_plot else None,
            "shown": self._sections(shown),
            "steps": self._sections(steps),
        }

    @cached_property
    def _tested(self) -> Floats | None:
        return None if self.test is None else self.model.stats_of(self.counted or self.test)

    def _top(self, node: Node) -> Sheet:
        """The rule, and the training counts beside the test counts, if there are any."""
        sides = {"Training": node.stats}
        if self._tested is not None:
            sides["Test"] = self._tested[node.id]
        figures = [self._share(node, s) | outcome_figures(node, s) for s in sides.values()]
        schema = self.model.schema if self.test is None else (self.counted or self.test).schema
        return {
            "id": node.id,
            "isLeaf": node.is_leaf,
            "conditions": [way.text() for way in self.rounding.conditions(node.conditions)],
            "target": self.model.schema.target.title,
            "answer": node.label,
            "sides": list(sides),
            "classes": []
            if schema.is_regression
            else _class_lines(sides.values(), schema.class_titles),
            "totals": [[name, [side[name] for side in figures]] for name in figures[0]],
            "note": self.note,
        }

    def _share(self, node: Node, stats: Floats) -> dict[str, str]:
        model, focus, name = self.model, self.focus, "Share"
        if focus is None:
            return {}
        if node.parent and is_rare(focus, model.tree.stats[0]):
            name += f" (overall {formatting.share(model.answers[0, focus])})"
        label, rows = formatting.shortened(model.schema.outcomes[focus], 20), stats.sum()
        return {name: formatting.share_of(stats[focus] / rows, label) if rows else "–"}

    def _ranking(self, why: Explanation) -> Sheet:
        """`unranked` are the rest of a very wide table's columns, by name alone."""
        names = [self.redaction.text(candidate.name) for candidate in why.candidates]
        ranked = why.candidates[:_MOST_RANKED]
        short = formatting.told_apart(names[:_MOST_RANKED], _LONGEST_NAME)
        top = max(candidate.score for candidate in ranked)
        lines = [
            {
                "feature": candidate.feature,
                "name": name,
                "short": short.get(name),
                "bar": round(max(candidate.score, 0) / top, 3) if 0 < top < np.inf else 0,
                "score": candidate.shown,
                "verdict": candidate.verdict_text,
                "isWinner": candidate.verdict is Standing.WINNER,
            }
            for candidate, name in zip(ranked, names, strict=False)
        ]
        rest = zip(why.candidates[_MOST_RANKED:], names[_MOST_RANKED:], strict=True)
        unranked = [{"feature": candidate.feature, "name": name} for candidate, name in rest]
        return {"measure": why.score_name, "lines": lines, "unranked": unranked}

    def _spread(self, why: Explanation) -> plots.Plot:
        samples = {}
        for name, table in (("Training", why.fit.table), ("Test", self.test)):
            if table is not None:
                rows, shares = reaching(why.node, table)
                samples[name] = table.target[rows], shares * amounts_of(table)[rows]
        mean = self.model.predictions[why.node.id]
        return plots.distribution(self.model.schema.target.title, samples, mean)

    def _sections(self, parts: Iterable[Section]) -> list[dict[str, Any]]:
        return [vars(self.redaction.section(part)) for part in parts]


def _class_lines(sides: Iterable[Floats], classes: Sequence[str]) -> list[Sheet]:
    counts = np.array([np.pad(side, (0, len(classes) - len(side))) for side in sides])
    order = np.argsort(-counts.sum(axis=0), kind="stable")
    if len(classes) > _CLASSES_SHOWN:
        order = order[counts.sum(axis=0)[order] > 0]
    shown = order if len(order) <= _CLASSES_SHOWN else order[: _CLASSES_SHOWN - 1]
    lines = [(palette.class_colour(k), classes[k], counts[:, k]) for k in sorted(shown)]
    if len(rest := order[len(shown) :]):
        lines.append((palette.NEUTRAL, f"{len(rest)} more classes", counts[:, rest].sum(axis=1)))
    short = formatting.told_apart((name for _, name, _ in lines), _LONGEST_NAME)
    return [
        {
            "colour": colour,
            "name": name,
            "short": short.get(name),
            "counts": list(map(formatting.whole, amounts)),
        }
        for colour, name, amounts in lines
    ]
