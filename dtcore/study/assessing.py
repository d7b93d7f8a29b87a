"""A tree's assessment, and the findings told together with it."""

from contextlib import suppress

from dtcore.compare.assessment import Assessment, assess, with_references
from dtcore.data.holdout import SMALL_TABLE
from dtcore.data.table import size_of
from dtcore.engine.run import Progress, step
from dtcore.errors import UserError
from dtcore.results import Findings
from dtcore.results.headline import Result, size_results
from dtcore.results.overview import drivers_sentence, quality_sentence, segment_sentences
from dtcore.study.work import Cache, Work, no_cache


def assessed(
    work: Work, progress: Progress | None = None, cache: Cache = no_cache, references: bool = True
) -> Assessment:
    """Raises UserError where the training rows fill no folds."""
    seed, key = work.question.holdout.seed, (work.edited, work.focus.label)
    train, n_steps = work.dataset.train, 1 + references

    def refit() -> Assessment:
        return assess(work.edited, train, work.focus, seed, step(progress, 0, n_steps, "Refitting"))

    found: Assessment = cache("assessment", (*key, seed), refit)
    if references:
        found = cache("references", found, lambda: with_references(found, step(progress, 1, 2, "")))
    return found


def if_assessable(
    work: Work, progress: Progress | None = None, cache: Cache = no_cache, references: bool = True
) -> Assessment | None:
    """None for a homework's table, whose folds would only tell of chance."""
    if size_of(work.dataset.train) >= SMALL_TABLE and work.options.predicts_target:
        with suppress(UserError):
            return assessed(work, progress, cache, references)
    return None


def headline_of(work: Work, found: Assessment | None) -> list[Result]:
    """Without test rows, the cross-validated score stands in place of the training score."""
    if found and found.result and work.dataset.scored is None:
        return [found.result, *size_results(work.fit)]
    return work.results()


def paragraphs(found: Findings, assessment: Assessment | None) -> list[str]:
    """The overview. It leads with cross-validation where that is the better guide."""
    lead, second, stability = quality_sentence(found), "", ""
    if assessment:
        second, stability = assessment.score_sentence, assessment.stability_sentence
        if assessment.overrules(found.test):
            lead, second = second, "" if found.test is None else f"{lead} One split can mislead."
        second += f" {assessment.reference_sentence}"
    texts = (
        lead,
        second,
        f"{drivers_sentence(found)} {stability}",
        " ".join(segment_sentences(found)),
    )
    return [text.strip() for text in texts if text.strip()]
