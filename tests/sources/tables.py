"""A table with every kind of column, and the test rows that a plain reading of it gives."""

import io
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtcore.data.asking import ask
from dtcore.data.options import ReadOptions
from dtcore.data.question import Choices
from dtcore.data.read import read_bytes
from dtcore.data.table import labelled_table
from dtcore.database.counting.count import counted
from dtcore.database.origin import Origin
from dtcore.database.source import source_of
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for

CITIES = ["Paris", "O'Neil \\ ${x} 100%", 'say "hi"; --', "Zürich", "paris ", "NA", None]


def customers(n=3_000, seed=0, blanks=0.08):
    rng = np.random.default_rng(seed)

    def holed(values):
        return pd.Series(values).mask(rng.random(n) < blanks)

    age, score = rng.integers(18, 80, n), rng.normal(size=n)
    dose = rng.integers(0, 90, n).astype(np.float32) / np.float32(10)
    city, member = rng.integers(len(CITIES) - 2 * (not blanks), size=n), rng.random(n) < 0.4
    seen = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3e7, n), "s")
    signs = age > 50, city % 3 == 1, score > 0.3, dose > 4.9, seen.day_of_week > 4, member
    drive = np.sum(signs, axis=0)
    table = pd.DataFrame(
        {
            "row_id": np.arange(n),
            "age": holed(age).astype("Int64"),
            "the score": holed(score),
            "shadow": holed(score + rng.normal(0, 0.3, n)),
            "dose": holed(dose).astype(np.float32),
            "select": pd.Series(np.array(CITIES, object)[city], dtype="str"),
            "member": member,
            "seen": holed(seen).astype("datetime64[us]"),
            "spend": (drive * 10 + rng.normal(0, 4, n)).round(2),
            "churn": np.where(drive + rng.normal(0, 0.5, n) > 2.8, "yes", "no"),
        }
    )
    if blanks:  # such as no sample has seen
        table.loc[n - 4 :, "select"] = ["PARIS", "Atlantis", " Zürich", "?"]
        table.loc[n - 6 : n - 5, "churn"] = ["maybe", None]
    return table


@dataclass
class Run:
    """A fit on a sample of a source, with its test rows counted there."""

    origin: Origin
    reading: object
    asked: object
    fit: object
    dataset: object

    @property
    def learned(self):
        return self.reading.frame.iloc[self.dataset.train_rows]

    def in_memory(self, table, is_tested=None):
        """The whole table read as a file, less the rows that were learned from."""
        stream = io.BytesIO()
        if self.origin.source.system == "sqlite":  # which stores a 32-bit float as a double
            table = table.astype(dict.fromkeys(table.select_dtypes("float32"), float))
        table.to_parquet(stream, index=False)
        frame, question = read_bytes(stream.getvalue(), "t").frame, self.asked.question
        kept = ~frame["row_id"].isin(self.learned["row_id"]) & frame[question.target].notna()
        frame = frame[kept if is_tested is None else kept & is_tested(frame)]
        test = labelled_table(frame, frame[question.target], self.dataset.train.schema)
        counts, weights = (
            frame[n].to_numpy() if n else None for n in (question.count, question.weight)
        )
        return replace(test, counts=counts, weights=weights)


def run(location, name=None, query=None, sample=600, algorithm="c4.5", settings=None, **chosen):
    origin, options = Origin(source_of(str(location), name, query, True)), ReadOptions()
    target = chosen.setdefault("target", "churn")
    choices = Choices(ignore=tuple({"churn", "spend"} - {target}), **chosen)
    reading, aim = origin.sample_for(origin.read(options, sample), options, choices)
    asked = ask(reading, choices, None, aim)
    fitted = fit(asked.dataset.train, options_for(algorithm, aim.regression, **settings or {}))
    dataset = asked.dataset
    if dataset.is_countable:
        dataset = counted(origin, options, reading, asked.question, dataset, fitted)
    return Run(origin, reading, asked, fitted, dataset)
