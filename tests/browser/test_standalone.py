"""The chart without Streamlit, as a report draws it, with each kind of overlay."""

import numpy as np
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from dtcore.charts import tree
from dtcore.data.read import read_table
from dtcore.data.table import training_table
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.models import TreeModel
from dtcore.resources import home
from dtcore.viewer.scene import Overlay
from tests.browser.driver import Chart
from tests.browser.legibility import assert_legible, in_view


class Report:
    def __init__(self, page):
        self.page = page

    def settle(self):
        self.page.locator(".dt-tree[aria-busy=false]").wait_for()

    def draw(self, body):
        self.page.set_content(f"<style>{tree.stylesheet()}</style><body>{body}</body>")
        self.settle()
        return Chart(self, self.page.locator("#tree"))


@pytest.fixture(scope="module")
def report(context):
    page = context.new_page()
    page.add_script_tag(content=get_plotlyjs())
    page.add_script_tag(content=tree.script())
    yield Report(page)
    page.close()


def grown(frame, algorithm, **settings):
    table = training_table(frame.iloc[:, :-1], frame.iloc[:, -1])
    return fit(table, options_for(algorithm, **settings)).trees[0]


@pytest.fixture(scope="module")
def golf():
    return grown(read_table(home() / "sample_data" / "play_golf.csv"), "id3")


def test_a_click_tells_the_page_which_node(report, golf):
    chart = report.draw(tree.standalone(golf))
    chart.root.evaluate("tree => tree.addEventListener('nodeselect', e => window.node = e.detail)")
    chart.click("normal")
    node = golf.node(report.page.evaluate("window.node"))
    assert node.rule == "IF Outlook = Rain AND Humidity = normal THEN Play Golf = Yes"


def test_several_paths_light_up_with_their_shares(report, golf):
    chart = report.draw(tree.standalone(golf, overlay=Overlay(paths={4: 0.25, 5: 0.35, 3: 0.4})))
    shared = [text for text in chart.texts("branches") if "%" in text]
    assert shared == ["Rain · 60%", "overcast · 40%", "High · 25%", "normal · 35%"]
    assert_legible(chart)


def test_ghosts_hang_below_their_leaf_and_select_it(report, golf):
    pruned = TreeModel(golf.schema, golf.tree.cut(np.arange(len(golf.tree)) == 1))
    overlay = Overlay(ghosts={1: golf.node(1)}, marks={1: "pruned"}, notes={1: "2.1 against 2.4"})
    chart = report.draw(tree.standalone(pruned, overlay=overlay))
    assert chart.texts("marks") == ["pruned"]
    chart.click("High")
    assert chart.path() == ["All training rows", "Outlook = Rain"]
    report.page.mouse.move(*chart.place("Rain"))
    assert "2.1 against 2.4" in chart.root.locator(".dt-tip").inner_text()
    assert_legible(chart)


def test_a_value_cannot_end_the_script(report):
    value = "</script><b>x</b>"
    model = grown(pd.DataFrame({"x": [value] * 4 + ["y"] * 4, "y": list("AAAABBBB")}), "id3")
    chart = report.draw(tree.standalone(model))
    chart.click("A")  # the branch's own label is shortened in a wide font
    assert chart.path()[-1] == f"x = {value}"


def test_the_bottom_of_a_tree_two_thousand_levels_deep_can_be_shown(report):
    frame = pd.DataFrame({"x": np.arange(2001.0), "y": np.resize(["A", "B"], 2001)})
    model = grown(frame, "cart", prune=False)
    assert model.depth == 2000
    chart = report.draw(tree.standalone(model))
    assert_legible(chart)
    last = len(model.tree) - 1
    show = (
        "scene => new TreeChart(document.body.appendChild(document.createElement('p'))).show(scene)"
    )
    chart.root.evaluate("tree => tree.remove()")
    report.page.evaluate(
        show, {"scene": tree.scene(model, reach=[last]), "selected": last, "height": 600}
    )
    report.settle()
    chart = Chart(report, report.page.locator("p"))
    assert chart.path()[-1] == model.node(last).condition.text()
    assert model.node(last).condition.label() in in_view(chart, "branches")
    assert len(chart.texts()) < 100, "Only what is near the view is drawn"
    assert_legible(chart)
