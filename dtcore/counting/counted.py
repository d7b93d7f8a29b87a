"""A question's rows, with all the source's test rows in place of those in the sample."""

from dataclasses import replace

from dtcore.counting.count import count
from dtcore.counting.rows_left import RowsLeft
from dtcore.counting.stand_ins import NotCounted
from dtcore.data.drawn import NOT_COUNTED
from dtcore.data.holdout import Dataset
from dtcore.data.options import ReadOptions
from dtcore.data.question import Question
from dtcore.data.read import Reading
from dtcore.data.sources.origin import Origin
from dtcore.learn.fitting import Fit


def counted(
    origin: Origin,
    options: ReadOptions,
    reading: Reading,
    question: Question,
    dataset: Dataset,
    fit: Fit,
) -> Dataset:
    """It serves this fit alone, with or without a cut-off. The dataset must be countable."""
    try:
        with origin.connected(options) as engine:
            test = count(RowsLeft(engine, reading, question, dataset), fit.model, fit.trees)
    except NotCounted as reason:
        return replace(
            dataset, notes=(*dataset.notes, f"{reason} {NOT_COUNTED}"), is_countable=False
        )
    return replace(dataset, counted=test)
