import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import workloads
from dtcore import C45Classifier, C50Classifier
from dtcore.data.table import training_table
from dtcore.errors import UserError
from dtcore.learn import rules
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.rules import RuleBook
from tests import reference

BOTH = pytest.mark.parametrize("algorithm", ["c4.5", "c5.0"])


def fitted(frame, algorithm, progress=None, **settings):
    table = training_table(frame.iloc[:, :-1], frame.iloc[:, -1])
    return fit(table, options_for(algorithm, rules=True, **settings), progress)


@pytest.mark.parametrize("classifier", [C45Classifier, C50Classifier])
@pytest.mark.slow
def test_rules_are_about_as_accurate_as_their_tree_and_fewer_than_its_leaves(classifier):
    tree, simplified = (
        np.mean([reference.cross_validate(classifier(rules=on), n) for n in reference.LARGE], 0)
        for on in (False, True)
    )
    assert simplified[0] >= tree[0] - 0.01
    assert simplified[1] < tree[1]


@pytest.mark.parametrize("name", ["iris", "vote", "colic", "mushroom", "diabetes", "tic-tac-toe"])
def test_voting_rules_cover_the_rows_that_c50s_own_do(name):
    model = C50Classifier(rules=True).fit(*reference.dataset(name)).model_
    theirs = reference.expected(name, "c50")["ruleset"]
    classes = model.schema.classes
    assert classes[model.default.label] == theirs["default_class"]
    assert sorted((classes[r.label], sum(r.counts), r.counts[r.label]) for r in model.rules) == (
        sorted((r["class"], r["cover"], r["correct"]) for r in theirs["rules"])
    )


@BOTH
def test_a_repeated_subtree_becomes_the_two_rules_behind_it(algorithm):
    bits = np.array([[n >> k & 1 for k in range(4)] for n in range(16)] * 10, bool)
    frame = pd.DataFrame(np.where(bits, "y", "n"), columns=list("abcd"))
    frame["out"] = np.where(bits[:, :2].all(axis=1) | bits[:, 2:].all(axis=1), "on", "off")
    model = fitted(frame, algorithm).model
    said = [{c.text() for c in rule.conditions} for rule in model.rules if rule.label == 1]
    assert sorted(map(sorted, said)) == [["a = y", "b = y"], ["c = y", "d = y"]]


@BOTH
@pytest.mark.parametrize("costs", [None, "balanced"])
def test_the_order_of_the_rows_does_not_matter(algorithm, costs):
    frame = workloads.mixed(1200)
    first, second = (
        fitted(rows, algorithm, costs=costs).model
        for rows in (frame, frame.sample(frac=1, random_state=1))
    )
    assert len(first.rules) > 3
    assert (first.rules, first.default) == (second.rules, second.default)


@BOTH
def test_a_dear_error_is_made_less_often(algorithm):
    frame = pd.concat(reference.dataset("credit-g"), axis=1)
    missed = []
    for costs in (None, (("bad", "good", 5.0),)):
        result = fitted(frame, algorithm, costs=costs)
        bad = result.table.schema.classes.index("bad")
        predicted = result.model.predict(result.table.values)
        missed.append(((result.table.labels == bad) & (predicted != bad)).sum())
    assert missed[1] < missed[0] / 2


@BOTH
@given(seed=st.integers(0, 10_000), n=st.integers(2, 150), n_classes=st.integers(1, 5))
def test_any_table_gives_a_coherent_model(algorithm, seed, n, n_classes):
    rng = np.random.default_rng(seed)
    x, g = rng.integers(6, size=n), rng.integers(4, size=n)
    labels = np.where(rng.random(n) < 0.8, x // 2 + g, rng.integers(9, size=n)) % n_classes
    frame = pd.DataFrame({"x": x * 1.0, "g": g.astype(str), "flat": 1.0})
    result = fitted(frame.mask(rng.random((n, 3)) < 0.1).assign(y=labels), algorithm)
    model, values = result.model, result.table.values
    probabilities = model.predict_proba(values)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == model.predict(values)).all()
    book = RuleBook(model)
    assert (book.figures().stats == book.figures(result.table).stats).all()


@BOTH
def test_progress_runs_forward_and_the_note_names_the_source(algorithm):
    reports = []
    result = fitted(workloads.mixed(1000), algorithm, lambda *report: reports.append(report))
    assert {"Dropping conditions", "Choosing rules"} <= {text for _, text in reports}
    assert (np.diff([done for done, _ in reports]) >= -1e-9).all()
    assert f"tree of {result.trees[0].n_leaves:,} leaves" in result.notes[-1]
    assert result.options.prune


def test_too_many_rows_are_refused_with_the_cause():
    frame = pd.DataFrame({"x": np.arange(rules.MAX_ROWS + 1.0)}).assign(y=lambda f: f.x % 2)
    with pytest.raises(UserError, match="limited to 100,000 training rows"):
        fitted(frame, "c4.5")
