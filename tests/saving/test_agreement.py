"""Every export, when run, answers as the model does."""

import numpy as np
import pytest

from dtcore.export.pmml.document import to_pmml
from dtcore.export.python import to_python
from dtcore.model.ensemble import Ensemble
from dtcore.model.ruleset import RuleSet
from tests.saving.cases import CUT, KINDS, case
from tests.saving.scorers import python_module

every_kind = pytest.mark.parametrize("kind", KINDS)


def assert_same(answers, example):
    if example.model.schema.is_regression:
        np.testing.assert_allclose(answers, example.expected, rtol=1e-12)
    else:
        assert list(answers) == example.expected


def has_probabilities(model):
    return not (model.schema.is_regression or isinstance(model, RuleSet))


def test_the_cases_are_as_hard_as_their_names_say():
    assert case("cart unpruned").model.depth > 10
    assert case("wide").model.n_leaves == 1_200
    assert isinstance(case("c5.0 boosted costs").model, Ensemble)
    assert case("c5.0 rules").model.n_leaves > 3 < case("c4.5 rules").model.n_leaves
    assert case("cart").model.node().split.surrogates
    assert case("close numbers").model.n_leaves == len(case("close numbers").rows)
    shared = case("c4.5")
    assert len(next(shared.model.tree.landings(shared.values)).rows) > len(shared.rows)
    np.testing.assert_allclose(case("tied").model.predict_proba(case("tied").values)[0], 1 / 7)
    for kind in CUT:
        assert case(kind).expected != case(f"{kind}, cut off").expected


@every_kind
def test_python(kind):
    example = case(kind)
    module = python_module(to_python(example.model))
    assert_same([module["predict"](row) for row in example.records], example)
    assert_same([module["predict"](row) for row in example.rows.to_dict("records")], example)
    if has_probabilities(example.model):
        found = [list(module["predict_proba"](row).values()) for row in example.records]
        np.testing.assert_allclose(found, example.model.predict_proba(example.values), atol=1e-12)


@every_kind
def test_pmml(kind, jpmml):
    example = case(kind)
    model = example.model
    scored = jpmml(to_pmml(model), example.rows)
    assert_same(scored["prediction"], example)
    if has_probabilities(model) and kind != "c4.5 costs" and "cut off" not in kind:
        found = scored[[f"probability({label})" for label in model.schema.classes]]
        np.testing.assert_allclose(found, model.predict_proba(example.values), atol=1e-8)
