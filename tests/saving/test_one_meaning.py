"""A cell means the same to training, scoring and every export, however it is written."""

import csv
from datetime import UTC
from functools import cache

import numpy as np
import pandas as pd
import pytest

from dtcore.data.encoding import encode
from dtcore.data.options import ReadOptions
from dtcore.data.read import read_like
from dtcore.data.spellings import key
from dtcore.export.formats import FORMATS
from dtcore.model.routing import asked_columns
from dtcore.predict.batch import score_file
from dtcore.saving.project import load, save
from tests.databases.fixtures import SOURCES, later, on
from tests.databases.test_export import scored
from tests.saving import messy
from tests.saving.cases import project
from tests.saving.scorers import python_module

ROWS = 80
OPTIONS = ReadOptions().with_column("balance", missing=["999"])


@cache
def trained(seed):
    """An unpruned tree of random amounts, in which any misread cell changes some answer."""
    rng = np.random.default_rng(seed)
    plain_share = (0, 0.9, 1, 0.5)[seed % 4]
    files = []
    for share in (plain_share, 1 - plain_share):
        values = messy.truth(rng, ROWS)
        target = rng.random(ROWS).round(4) + [bool(paid) for paid in values["paid"]]
        files.append((values, *messy.written(rng, values, target, share)))
    settings = {"regression": True, "derived": True, "prune": False, "surrogates": 9}
    return load(save(project(files[0][1], "cart", OPTIONS, **settings))), files


def in_the_app(saved, text):
    return score_file(saved.model, saved.formats, text.encode(), "new.csv").frame.prediction


def meant(column, value):
    if column.part == "answer":
        return ("no", "yes")[key(column.answer) in map(key, value)]
    if column.part:
        return value.hour if column.part == "hour" else f"{value:%{'AB'[column.part == 'month']}}"
    if column.is_date:
        return value.replace(tzinfo=UTC).timestamp()
    if column.is_time:
        return value.hour * 3_600 + value.minute * 60
    if column.name == "paid":
        return next(level for level in column.levels if (level[0] in "YT") == value)
    return value if column.is_numeric else next(n for n in column.levels if key(n) == key(value))


@pytest.mark.parametrize("seed", range(8))
def test_the_app_reads_what_was_meant_and_python_agrees_on_every_row(seed):
    saved, files = trained(seed)
    columns = asked_columns(saved.model)
    assert {column.source for column in columns.values()} == set(messy.WAYS)
    module = python_module(FORMATS["python"].write(saved))
    for values, text, rows in files:
        encoded = encode(read_like(text.encode(), "new", saved.formats).frame, saved.model.schema)
        for j, column in columns.items():
            names = None if column.is_numeric else dict(enumerate(column.levels))
            found = [None if np.isnan(x) else names[x] if names else x for x in encoded[j]]
            assert found == [v if v is None else meant(column, v) for v in values[column.source]]
        assert module["predict_rows"](rows) == pytest.approx(in_the_app(saved, text).tolist())
    _, text, rows = files[0]
    assert list(map(module["predict"], rows)) == pytest.approx(in_the_app(saved, text).tolist())


@on(*SOURCES, "mysql")
@pytest.mark.parametrize("seed", later(range(12), but=range(4)))
def test_sql_agrees_on_its_training_table_and_never_gives_another_answer(database, seed):
    """Only dates, times and rare forms that it names beforehand may get no prediction."""
    saved, files = trained(seed)
    for source in messy.WAYS:
        _, text, rows = files[0]
        own = pd.DataFrame(rows).assign(y=in_the_app(saved, text))[[source, "y"]]
        header = f" {source} " if seed % 2 and database.dialect != "spark" else source
        own = own.rename(columns={source: header}).to_csv(index=False, quoting=csv.QUOTE_ALL)
        options = OPTIONS if source == "balance" else None
        alone = project(own, "cart", options, regression=True, derived=True, prune=False)
        cells = pd.DataFrame({header: [row[source] for row in rows]})
        cells = cells.rename(columns=str.rstrip) if database.dialect == "mysql" else cells
        found = scored(database, alone.model, cells)["prediction"].astype(float).to_numpy()
        answered = ~np.isnan(found)
        assert found[answered] == pytest.approx(in_the_app(alone, own).to_numpy()[answered]), source
        assert answered.all() or FORMATS["sql"].caution(alone), source
        assert answered.all() or source in ("day", "at", "balance", "town"), source
    _, text, rows = files[1]  # written in other ways
    found = scored(database, saved.model, pd.DataFrame(rows))["prediction"].astype(float).to_numpy()
    answered = ~np.isnan(found)
    assert found[answered] == pytest.approx(in_the_app(saved, text).to_numpy()[answered])


@pytest.mark.parametrize("seed", [1, 2])
def test_pmml_agrees_or_gives_no_prediction(seed, jpmml):
    saved, files = trained(seed)
    export, answered = FORMATS["pmml"].write(saved), []
    for _, text, rows in files:
        found = jpmml(export, pd.DataFrame(rows), strict=False)["prediction"].astype(float)
        answered.append(found.notna())
        expected = in_the_app(saved, text)[answered[-1]]
        assert found[answered[-1]].tolist() == pytest.approx(expected.tolist())
    assert FORMATS["pmml"].caution(saved) or answered[0].all()
    assert seed % 2 or max(own.mean() for own in answered) > 0.3
