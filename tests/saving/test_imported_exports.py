"""A tree from scikit-learn in every format, run by the software that each is meant for."""

import re

import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from dtcore import explore
from dtcore.export.formats import FORMATS
from dtcore.saving.project import load, save
from tests.importing.pipelines import around_the_cuts, customers, usual_pipeline
from tests.saving import scorers

X, LABEL, AMOUNT = customers(160)


@pytest.mark.parametrize(
    ("tree", "y"),
    [
        (DecisionTreeClassifier(class_weight="balanced", max_depth=6, random_state=0), LABEL),
        (DecisionTreeRegressor(criterion="absolute_error", max_depth=5, random_state=0), AMOUNT),
    ],
)
def test_every_export_answers_as_scikit_learn_does(tree, y, jpmml):
    pipeline = usual_pipeline(tree).fit(X, y)
    project = load(save(explore(pipeline).project()))
    rows = around_the_cuts(project.model, X)
    texts = {name: form.write(project) for name, form in FORMATS.items()}
    expected = pipeline.predict(rows).tolist()
    assert (
        scorers.python_module(texts["python"])["predict_rows"](rows.to_dict("records")) == expected
    )
    assert scorers.in_sqlite(project.model, rows).prediction.tolist() == expected
    assert scorers.in_duckdb(project.model, rows).prediction.tolist() == expected
    assert jpmml(texts["pmml"], rows).prediction.tolist() == expected
    assert "city ≠ " in texts["text"]
    assert not re.search(r"\.\d{5}", texts["text"] + texts["dot"])
