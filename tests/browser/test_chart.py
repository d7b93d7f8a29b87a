"""The chart on the page, where it needs the server. test_viewer.py has the rest."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from tests.browser.legibility import assert_all_in_view, assert_legible, in_view


def test_the_last_of_many_quick_clicks_wins(app):
    chart = app.chart()
    places = [chart.place(title) for title in ("Adelie", "bill_length_mm", "Chinstrap", "Gentoo")]
    for pause in (0, 40, 120):
        places.reverse()
        for place in places:
            app.page.mouse.click(*place)
            app.page.wait_for_timeout(pause)
        app.settle()
        step = "island = Biscoe" if pause == 40 else "bill_length_mm ≤ 43.3"
        assert chart.path()[-1] == step
        assert step in app.panel.inner_text()


def test_the_tree_stays_in_view_at_each_step_and_its_regions_download(app):
    app.page.set_viewport_size({"width": 1280, "height": 720})
    app.choose("Data", "German credit (credit-g)")
    app.choose("Algorithm", "CHAID")
    chart = app.chart()
    assert_all_in_view(chart)
    assert "30% bad" in chart.texts("captions")
    app.press("Regions")
    chart.tool("Step through")
    for _ in range(6):
        app.press("Next")
        assert_all_in_view(chart)
        assert_legible(chart)
    with app.page.expect_download() as download:
        app.panel.get_by_role("button", name="Download as SVG").click()
    words = "".join(ElementTree.parse(download.value.path()).getroot().itertext())
    assert "Decision regions for class" in words


def test_widening_turning_and_the_dark_theme(app):
    app.choose("Data", "German credit (credit-g)")
    chart = app.chart()
    width, cards = chart.stage.bounding_box()["width"], len(chart.texts())
    assert_legible(chart)
    chart.tool("Widen the chart")
    assert chart.stage.bounding_box()["width"] > 1.5 * width
    assert len(chart.texts()) > cards
    chart.tool("Turn the tree")
    assert_legible(chart)
    assert_all_in_view(chart)

    app.page.emulate_media(color_scheme="dark")
    app.page.wait_for_function("document.querySelector('.dt-plot').layout.font.color == '#e6eaf2'")


def test_the_tree_comes_back_into_view_when_a_setting_changes_it(app):
    app.choose("Algorithm", "ID3")
    app.upload("g,y\n" + "u,A\n" * 995 + "v,B\n" * 5)
    chart = app.chart()
    chart.drag(chart.place("g"), by=(300, 0))
    app.unfold("More settings")
    for depth, titles in ((0, ["0.4%"]), (1, ["g", "0%", "100%"])):
        app.enter("Maximum depth", depth)
        assert in_view(chart) == titles


def unpruned_cart(app, table):
    app.choose("Algorithm", "CART")
    app.unfold("More settings")
    app.press("Prune")
    app.upload(table.to_csv(index=False))
    return app.chart()


@pytest.mark.slow
def test_fifty_thousand_nodes_open_folded_and_unfold_on_demand(app):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((40_000, 3)).round(4), columns=["a", "b", "y"])
    table["y"] += 100 * table.a + 100 * table.b
    app.upload(table.head(50).to_csv(index=False))
    chart = unpruned_cart(app, table)
    leaves = app.results.get_by_text("leaves").locator("b").inner_text()
    assert 2 * int(leaves.replace(",", "")) > 50_000
    assert_legible(chart)
    assert_all_in_view(chart)

    chart.click(chart.texts()[0])
    for _ in range(12):
        app.page.keyboard.press("ArrowDown")
        app.settle()
    assert "Depth 12 of" in chart.root.inner_text()
    assert app.panel.locator(".dt-ranking").is_visible()
    assert_legible(chart)
    for _ in range(2):
        chart.tool("Show more levels")
    for _ in range(4):
        chart.tool("Zoom out")
        assert_legible(chart)


def test_a_split_with_hundreds_of_branches_shows_them_in_batches(app):
    app.page.set_viewport_size({"width": 1440, "height": 1000})
    app.choose("Algorithm", "ID3")
    app.upload("code,y\n" + "".join(f"c{k},{'AB'[k % 2]}\n" * 10 for k in range(300)))
    chart = app.chart()
    assert_legible(chart)
    assert_all_in_view(chart)
    chart.click("260 more")
    chart.tool("Fit to view")
    cards = "plot => plot.data.find(trace => trace.name === 'cards').x.length"
    assert chart.root.locator(".dt-plot").evaluate(cards) == 1 + 80 + 1


def test_the_view_and_selection_outlast_an_edit_and_a_visit_to_another_page(app):
    app.choose("Data", "Play golf")
    chart = app.chart()
    chart.drag(chart.place("Outlook"), by=(30, 20))
    chart.click("Humidity")
    view, place = chart.view(), chart.place("Rain")
    app.press("Edit")
    app.press("Prune here")
    assert chart.texts("marks") == ["you pruned"]
    assert "edited" in app.results.inner_text()
    assert chart.place("Rain") == pytest.approx(place, abs=5)
    app.go_to("Data")
    app.go_to("Tree")
    assert chart.view() == pytest.approx(view)
    assert chart.place("Rain") == pytest.approx(place, abs=5)
    assert chart.path() == ["All training rows", "Outlook = Rain"]
