import numpy as np
import pytest

from dtcore.data.schema import Column, Kind, Schema
from dtcore.model.ruleset import Rule, RuleSet
from dtcore.model.split import Condition
from dtcore.rules import RuleBook

X = Column("x", Kind.NUMERIC)
SCHEMA = Schema((X,), Column("y", Kind.NOMINAL, ("A", "B")))
RULES = (
    Rule((Condition(0, X, high=3),), 0, (8, 0), 0.9),
    Rule((Condition(0, X, 1, 5),), 1, (1, 2), 0.6),
    Rule((Condition(0, X, 2, 6),), 1, (3, 5), 0.6),
    Rule((Condition(0, X, 5, 7),), 0, (2, 1), 0.6),
)
VALUES = np.array([[1, 2, 3, 4, 6, 8, np.nan]])


def rule_set(voting, rules=RULES):
    return RuleSet(SCHEMA, rules, Rule((), 1, (1, 6), 0.8), voting, (10, 12))


def test_the_first_matching_rule_decides_and_a_missing_value_meets_no_condition():
    model = rule_set(voting=False)
    assert model.deciding_rules(VALUES).tolist() == [0, 0, 0, 1, 2, 4, 4]
    assert model.predict(VALUES).tolist() == [0, 0, 0, 1, 1, 1, 1]
    assert model.predict_proba(VALUES)[3] == pytest.approx([1 / 3, 2 / 3])


def test_two_weak_rules_outvote_a_strong_one_and_the_default_wins_a_tie():
    model = rule_set(voting=True)
    assert model.predict(VALUES).tolist() == [0, 0, 1, 1, 1, 1, 1]
    assert model.deciding_rules(VALUES).tolist() == [0, 0, 1, 1, 2, 4, 4]
    assert model.predict_proba(VALUES)[0] == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("voting", [False, True])
@pytest.mark.parametrize("rules", [RULES, ()])
def test_probabilities_add_up_and_agree_with_the_prediction(voting, rules):
    model = rule_set(voting, rules)
    probabilities = model.predict_proba(VALUES)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert (probabilities.argmax(axis=1) == model.predict(VALUES)).all()


def test_the_default_is_listed_last():
    book = RuleBook(rule_set(voting=False))
    assert (book.text(1), book.text(4)) == ("IF 1 < x ≤ 5 THEN y = B", "OTHERWISE y = B")
    assert RuleBook(rule_set(False, ())).text(0) == "ALWAYS y = B"
