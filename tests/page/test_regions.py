"""Decision regions, against the tree's own predictions."""

import numpy as np
import pandas as pd
import pytest

from dtcore.charts.regions import decision_regions, plottable
from dtcore.data.read import read_table
from dtcore.data.table import training_table
from dtcore.explain.node_rows import reaching
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.regions import Plane, telling_pair
from dtcore.resources import home
from dtcore.workspace import actions
from tests.page.visitor import Visitor


@pytest.fixture(scope="module")
def penguins():
    return read_table(home() / "sample_data" / "penguins.csv")


def grown(features, target, algorithm, regression=False):
    table = training_table(features, target, regression)
    return fit(table, options_for(algorithm, regression)).trees[0], table


def holders(plane, x, y):
    spans = ((node, *plane.spans(node)) for node in plane.regions())
    return [node for node, xs, ys in spans if xs[0] < x <= xs[1] and ys[0] < y <= ys[1]]


@pytest.mark.parametrize("algorithm", ["c4.5", "cart", "chaid"])
def test_the_regions_of_two_columns_tile_the_plane_with_the_predictions(penguins, algorithm):
    model, _ = grown(penguins[["bill_length_mm", "bill_depth_mm"]], penguins.species, algorithm)
    plane = Plane(model.node(len(model.tree) - 1), 0, 1)
    assert plane.is_whole
    points = np.random.default_rng(0).uniform([25, 10], [65, 25], (200, 2)).round(1)
    found = [[node.label for node in holders(plane, *point)] for point in points]
    predicted = model.predict(np.ascontiguousarray(points.T))
    assert found == [[model.schema.classes[k]] for k in predicted]


def test_with_other_columns_they_are_those_of_the_selected_node(penguins):
    model, table = grown(penguins.drop(columns="species"), penguins.species, "c4.5")
    node = model.node(1)
    plane = Plane(node, *telling_pair(node, model))
    assert plane.top == node
    assert node.split.question.feature in (plane.x, plane.y)
    assert any(not region.is_leaf for region in plane.regions())
    rows = plottable(plane, table, reaching(node, table)[0])
    for row in rows:
        (region,) = holders(plane, *table.values[[plane.x, plane.y], row])
        assert row in reaching(region, table)[0]
    dots = [trace for trace in decision_regions(plane, table, rows).data if trace.mode == "markers"]
    counts = penguins.species.iloc[rows].value_counts()
    assert {trace.name: len(trace.x) for trace in dots} == counts[counts > 0].to_dict()


def test_a_region_of_dates_ends_at_its_threshold():
    days = pd.date_range("2024-01-01", periods=40)
    features = pd.DataFrame({"day": days, "same": 1.0})
    model, table = grown(features, pd.Series([1.0] * 20 + [5.0] * 20, name="y"), "cart", True)
    figure = decision_regions(Plane(model.node(), 0, 1), table, np.arange(40))
    assert pd.Timestamp(figure.data[0].x[1]) == pd.Timestamp("2024-01-20 12:00")
    assert figure.to_json()


def test_the_tab_follows_the_node_until_columns_are_chosen():
    visitor = Visitor()
    actions.open_tab(visitor.workspace, "panel", 3)
    visitor.run()
    across, up = visitor.widget("Across").value, visitor.widget("Up").value
    assert "goes on to ask about island" in visitor.text()
    visitor.set("Across", up)
    assert (visitor.widget("Across").value, visitor.widget("Up").value) == (up, across)
    visitor.press("Auto")
    assert visitor.widget("Across").value == across
