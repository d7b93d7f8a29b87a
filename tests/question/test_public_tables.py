"""The tables in ../shared, with the readings that their READMEs give."""

import pytest

from dtcore.data.asking import ask
from dtcore.data.question import Choices
from dtcore.data.read import read_file
from dtcore.data.roles import ROLES
from tests import reference

TABLES = {
    "psid": ("union", {"group": "id"}, {"id"}),
    "wagepan": ("union", {"group": "nr"}, {"nr"}),
    "schools": ("MathAch", {"group": "School"}, {"School"}),
    "titanic_counts": (None, {"target": "Survived", "count": "Freq"}, {"Freq"}),
    "admissions": (None, {"target": "Admit", "count": "Freq"}, {"Freq"}),
    "election": ("abortion", {}, {"id"}),
    "hotel": (None, {"target": "avg_price_per_room", "time": "arrival_date"}, set()),
    "ridership": (None, {"target": "ridership", "time": "date"}, set()),
    "passengers": (None, {"target": "survived"}, {"boat", "home.dest", "ticket", "cabin"}),
    "flights": (None, {"target": "arr_delay"}, {"tailnum"}),
    "caravan": (None, {"target": "Purchase"}, set()),
    "lending": (None, {"target": "Class"}, set()),
    "default": (None, {"target": "default"}, set()),
    "ames": (None, {"target": "Sale_Price"}, set()),
}


@pytest.mark.parametrize("name", TABLES)
def test_an_analysts_table(name):
    target, guessed, left_out = TABLES[name]
    result = ask(read_file(reference.path(f"../tables/{name}.csv.gz")), Choices(target))
    expected = {"target": target, **dict.fromkeys(ROLES), **guessed}
    assert {part: getattr(result.question, part) for part in expected} == expected
    assert {*result.left_out} == left_out
    offers = [n for n in result.notices if "sampling weight" in n.text]
    assert len(offers) == (name == "election")


@pytest.mark.parametrize("name", reference.CLASSIFICATION + reference.REGRESSION)
def test_a_reference_set_keeps_its_columns(name):
    reading = read_file(reference.path(f"data/{name}.csv"))
    *others, last = reading.columns
    result = ask(reading, Choices(last.name))
    assert result.question.predictors == tuple(c.name for c in others if c.distinct > 1 or c.used)
    assert not any(getattr(result.question, role) for role in ROLES)
    assert result.leaks == (("odor",) if name == "mushroom" else ())
