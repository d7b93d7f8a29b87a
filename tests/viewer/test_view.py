"""What the viewer is given, and what a notebook's output and a saved view hold."""

import base64
import gzip
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from dtcore.data.holdout import Holdout, prepare
from dtcore.data.table import CountedTable
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.rounding import WITHOUT_ROWS
from dtcore.viewer import view as view_module
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.view import View
from tests.trees import fitted, frames, nodes, sample, typed


def content(output):
    packed = re.search(r'showView\(unpacked\("(.*?)"', html.unescape(output))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def test_a_sheet_has_the_textbooks_numbers():
    golf = fitted(sample("play_golf.csv"), "id3")
    sheet = Sheets(golf.model, golf, note="A sample.").explained(0, 4)
    lines = sheet["ranking"]["lines"]
    assert [(line["name"], line["score"]) for line in lines] == [
        *[("Outlook", "0.2467"), ("Humidity", "0.1518"), ("Windy", "0.0481"), ("Temp", "0.0292")]
    ]
    assert {line["name"]: line["counts"] for line in sheet["classes"]} == {
        "No": ["5"],
        "Yes": ["9"],
    }
    windy = json.dumps(sheet["workings"][lines[2]["feature"]], ensure_ascii=False)
    assert "Gain = 0.9403 − 0.8922 = 0.0481" in windy
    assert sheet["note"] == "A sample."


def test_test_rows_are_counted_and_only_plotted_if_they_are_real():
    frame = typed("x,y", ("1,10", 20), ("2,12", 20), ("9,50", 30))
    data = prepare(frame, "y", ["x"], Holdout("random", 0.3), True)
    result = fit(data.train, options_for("cart", True))
    stand_ins = CountedTable(data.test.schema, data.test.values, np.full(len(data.test), 999.0))
    real, stood_in = (
        Sheets(result.model, result, data.test, counted=own).explained(0)
        for own in (None, stand_ins)
    )
    assert dict(real["totals"])["Rows"] == [str(len(data.train)), str(len(data.test))]
    assert dict(stood_in["totals"])["Mean"][1] == "999"
    assert stood_in["spread"] == real["spread"]
    series = real["spread"]["parts"][0]["series"]
    assert [one["name"] for one in series] == ["Training", "Test"]
    assert [sum(one["y"]) for one in series] == pytest.approx([100, 100], abs=0.1)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(frames())
def test_each_sheet_has_its_nodes_rule_and_its_plot_all_the_rows(frame):
    result = fitted(frame, "c4.5")
    sheets = Sheets(result.model, result)
    for node in nodes(result.model)[:8]:
        sheet = json.loads(json.dumps(sheets.explained(node.id, 5), allow_nan=False))
        assert sheet["conditions"] == [c.text() for c in WITHOUT_ROWS.conditions(node.conditions)]
        assert sheet["answer"] == node.label
    if plot := sheets.explained(0, 5)["workings"].get(0, {}).get("plot"):
        heights = [series["y"] for series in plot["parts"][0]["series"]]
        assert np.sum(heights) == frame.x.count()


def test_a_model_alone_shows_counts_and_a_fit_adds_reasons():
    golf = fitted(sample("play_golf.csv"), "id3")
    bare, full = (content(View(one)._repr_html_())["trees"][0] for one in (golf.model, golf))
    assert bare["scene"] == full["scene"]
    assert bare["sheets"]["0"]["classes"] == full["sheets"]["0"]["classes"]
    assert "ranking" not in bare["sheets"]["0"]
    assert "Outlook has the highest" in full["sheets"]["0"]["summary"]
    assert "Outlook = overcast" in View(golf)._repr_mimebundle_(include=None)["text/plain"]


def test_a_large_tree_is_cut_to_a_tenth_of_fifteen_megabytes(monkeypatch):
    script = len(json.dumps(View(fitted(typed("x,y", ("1,A", 1)), "id3"))._repr_html_()))
    assert script + view_module._MOST_BYTES < 1_450_000
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(600), "y": rng.choice(["A", "B"], 600)})
    model = fitted(frame, "cart", prune=False).model
    monkeypatch.setattr(view_module, "_MOST_BYTES", 12_000)
    output = View(model)._repr_html_()
    assert len(json.dumps(output)) < script + 12_000 + 6_000  # with the tree's top as text
    (tree,) = content(output)["trees"]
    assert 20 < len(tree["sheets"]) < tree["nodes"] == len(model.tree)
    assert {str(card["id"]) for card in tree["scene"]["cards"]} == set(tree["sheets"])


def test_a_saved_view_has_no_rows_and_no_values_of_other_columns_unless_asked(tmp_path):
    rows = [(f"{k},Secret{k % 3},{10 * (k > 20) + 0.777}", 1) for k in range(40)]
    view, path = View(fitted(typed("x,name,y", *rows), "cart", True)), tmp_path / "tree.html"
    for all_values in (False, True):
        view.save(path, all_values)
        saved = path.read_text(encoding="utf-8")
        assert '"name": "name"' in saved
        assert ("Secret" in saved) == ('"kind": "dots"' in saved) == all_values
