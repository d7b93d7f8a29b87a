"""The loaded table itself, scored and in order of rank."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtcore.data.asking import Asked
from dtcore.data.read import Reading
from dtcore.predict.batch import Scored, free_names, score
from dtcore.predict.deciding import ranks
from dtcore.results import Findings


def ranked_list(found: Findings, reading: Reading, asked: Asked) -> Scored:
    """`trained_on` is yes, no, or partly for a line with a count that was divided for the test.

    The scores of rows that were trained on flatter the model, so there are no `results`.
    """
    question, dataset = asked.question, asked.dataset
    costs = found.fit.options.costs if found.fit else None
    scored = score(found.model, reading, found.focus, costs)
    frame, rank = scored.frame.copy(deep=False), scored.ranking[1]
    rows = np.flatnonzero(frame[rank].notna())
    trained = np.zeros(len(frame), np.int8)
    trained[dataset.train_rows] = 1
    if question.count:
        counts = reading.frame[question.count].fillna(0).to_numpy()
        trained[dataset.train_rows] += dataset.train.counts < counts[dataset.train_rows]
        frame.loc[rows, rank] = ranks(-frame[rank].iloc[rows].to_numpy(float), counts[rows])
    (name,) = free_names(["trained_on"], list(frame.columns))
    frame[name] = pd.Categorical.from_codes(trained, ["no", "yes", "partly"])
    # A voting rule set's ranks go across its segments, and the list is to follow those.
    keys = (rank, scored.ranking[0]) if found.model.rule_set else (rank,)
    rows = rows[np.lexsort([scored.frame[key].iloc[rows].to_numpy(np.int64) for key in keys])]
    return replace(
        scored,
        frame=frame.iloc[rows].reset_index(drop=True),
        header=(*scored.header, name),
        ranking=(*scored.ranking, name),
        flagged=scored.flagged[rows],
        results=(),
        confusion=None,
    )
