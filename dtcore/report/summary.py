"""What a manager needs to know of a model, and the one page that says it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtcore import __version__, formatting
from dtcore.charts.embedding import literal
from dtcore.compare.assessment import Assessment
from dtcore.data.sentence import leak_caution
from dtcore.data.units import ratio
from dtcore.engine.run import Progress
from dtcore.export.rendering import render
from dtcore.results import Findings, contact_sentences
from dtcore.results.overview import drivers_sentence, quality_sentence, segment_sentences
from dtcore.results.segments import leaf_numbers
from dtcore.saving.project import Project
from dtcore.study.assessing import if_assessable
from dtcore.study.work import Cache, Work, no_cache
from dtcore.viewer import bundle
from dtcore.viewer.scene import Overlay, scene

_MOST_SEGMENTS = 5
_MOST_CARDS = 15
_LONGEST_RULE = 170


@dataclass(frozen=True, eq=False)
class Summary:
    """Without its `work`, it has what the saved file holds."""

    project: Project
    found: Findings
    work: Work | None = None
    assessment: Assessment | None = None

    @classmethod
    def of(
        cls,
        project: Project,
        work: Work | None = None,
        progress: Progress | None = None,
        cache: Cache = no_cache,
    ) -> "Summary":
        if work is None:
            return cls(project, project.findings())
        return cls(project, work.findings(), work, if_assessable(work, progress, cache))

    @property
    def title(self) -> str:
        return f"What predicts {self.found.model.schema.target.title}"

    @property
    def question(self) -> str:
        return f"{self.project.sentence} The data is {self.project.data_name}.".strip()

    @property
    def findings(self) -> list[str]:
        found, top = self.found, self.project.focus.top
        contact = " ".join(contact_sentences(found, top)) if top else ""
        return list(filter(None, [drivers_sentence(found), *segment_sentences(found), contact]))

    @property
    def trust(self) -> list[str]:
        sentences = [quality_sentence(self.found)]
        if own := self.assessment:
            sentences += [f"{own.score_sentence} {own.reference_sentence}", own.stability_sentence]
        if self.work and self.work.asked.leaks:
            sentences.append(f"Take care: {leak_caution(self.work.asked.leaks)}")
        if self.project.edits:
            sentences.append("The tree was edited by hand, which can make its results optimistic.")
        sentences.append("A tree shows what goes together, and not what causes what.")
        return [sentence.strip() for sentence in sentences if sentence]

    def segment_frame(self) -> pd.DataFrame:
        """The columns that a reader needs. Saved work gives test figures, but no verdicts."""
        segments, tested = self.found.segments, self.project.tested
        frame, what = segments.frame(), "mean" if segments.position is None else "rate"
        if self.work is None and tested and tested.n_rows:
            totals = tested.totals[segments.order]
            rows = totals[:, 0] if segments.position is None else totals.sum(axis=1)
            if segments.position is None:
                values = segments.book.outcomes[segments.order] + ratio(totals[:, 1], rows)
            else:
                values = ratio(totals[:, segments.position], rows)
            frame = frame.assign(**{"test_rows": rows, f"test_{what}": values})
        names = ["segment", "description", "training_rows", f"training_{what}"]
        names += ["test_rows", f"test_{what}"] if frame.test_rows.any() else []
        names += [name for name in frame if "outside" in name or name == "verdict"]
        return frame[[name for name in names if frame[name].any()]]


def to_summary(summary: Summary) -> str:
    found, tree = summary.found, summary.project.trees[0]
    focus = summary.project.focus
    position = focus.position(tree.schema.classes, found.model.totals)
    overlay = Overlay(segments=leaf_numbers(found.model, focus))
    drawn = scene(tree, overlay, budget=_MOST_CARDS, focus=position, rounding=found.rounding)
    frame, is_number = summary.segment_frame(), found.position is None
    rows = [
        [_cell(name, value) for name, value in line.items()]
        for line in frame.head(_MOST_SEGMENTS).to_dict("records")
    ]
    overall = found.segments.in_training.overall[0]
    by = f"mean, which is {formatting.rounded(overall)}"
    if not is_number:
        outcome = formatting.quoted(tree.schema.outcomes[found.position or 0])
        by = f"rate of {outcome}, which is {formatting.percent(overall)}"
    return render(
        "summary.html.jinja",
        summary=summary,
        scene=literal(drawn),
        is_one_tree=found.model.is_one_tree,
        lead=f"{len(rows)} of {len(frame):,}, by their {by} overall.",
        table=[[name.replace("_", " ").capitalize() for name in frame], *rows],
        script=bundle.script("picture.js", "showPicture"),
        version=__version__,
    )


def _cell(name: str, value: float | str) -> str:
    if isinstance(value, str):
        return formatting.shortened(value, _LONGEST_RULE)
    if np.isnan(value):
        return "–"
    if "rate" in name:
        return formatting.percent(value)
    return formatting.rounded(value) if "mean" in name else formatting.whole(value)
