"""The chart, worked with the real mouse and keys."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.browser.legibility import assert_all_in_view, assert_legible, in_view


def drag(app, start, by):
    app.page.mouse.move(*start)
    app.page.mouse.down()
    app.page.mouse.move(start[0] + by[0], start[1] + by[1], steps=4)
    app.page.mouse.up()
    app.settle()


def lit_edges(chart):
    return chart.root.locator(".dt-plot").evaluate(
        """plot => plot.data.filter(trace => trace.name.startsWith('edges lit'))
            .flatMap(trace => trace.x.filter(x => x === null)).length"""
    )


def test_a_click_lights_its_path_and_keeps_zoom_and_pan(app):
    chart = app.chart()
    before, root = chart.view(), chart.place("flipper_length_mm")
    assert lit_edges(chart) == 0
    app.page.mouse.move(*root)
    app.page.mouse.wheel(0, 100)
    app.settle()
    drag(app, chart.place("bill_length_mm"), by=(40, 30))
    moved = chart.view()
    assert moved[1] - moved[0] > before[1] - before[0]
    assert chart.place("flipper_length_mm") == pytest.approx((root[0] + 40, root[1] + 30), abs=2)
    assert chart.path() == ["All training rows"], "A drag is no click"

    chart.click("Gentoo")
    assert chart.path() == ["All training rows", "flipper_length_mm > 206", "island = Biscoe"]
    assert lit_edges(chart) == 2
    assert chart.view() == pytest.approx(moved)
    chart.tool("Fit to view")
    assert chart.view() == pytest.approx(before)


def test_the_last_of_many_quick_clicks_wins(app):
    chart = app.chart()
    places = [chart.place(title) for title in ("Adelie", "bill_length_mm", "Chinstrap", "Gentoo")]
    for pause in (0, 40, 120):
        places.reverse()
        for place in places:
            app.page.mouse.click(*place)
            app.page.wait_for_timeout(pause)
        app.settle()
        step = "island = Biscoe" if pause == 40 else "bill_length_mm ≤ 42.3"
        assert chart.path()[-1] == step
        assert step in app.panel.inner_text()


def test_folds_depth_keys_and_breadcrumb(app):
    app.choose("Data", "Play golf")
    chart = app.chart()
    whole = ["Outlook", "Humidity", "Windy", "Yes", "No", "Yes", "Yes", "No"]
    assert chart.texts() == whole
    assert chart.place("Outlook")[1] < chart.place("Windy")[1] == chart.place("Humidity")[1]
    assert_legible(chart)

    chart.click("High")
    chart.click("−", nth=1)
    assert chart.texts("folds") == ["−", "+2 leaves", "−"]
    assert chart.path() == ["All training rows", "Outlook = Rain"], "A hidden selection moves up"
    chart.click("+2 leaves")
    chart.tool("Show fewer levels")
    assert chart.texts() == whole[:4]
    assert "Depth 1 of 2" in chart.root.inner_text()

    chart.click("Outlook")
    for key in ("Down", "Right", "Down", "Right"):
        app.page.keyboard.press(f"Arrow{key}")
    app.settle()
    assert chart.path() == ["All training rows", "Outlook = Sunny", "Windy = true"]
    assert "Windy = true" in app.panel.inner_text()
    chart.tool("Outlook = Sunny")
    assert "Windy = true" not in app.panel.inner_text().split("THEN")[0]
    chart.tool("Show more levels")
    assert chart.texts() == whole


def test_pictures_hold_the_whole_tree_and_its_legend(app):
    chart = app.chart()
    for _ in range(3):
        chart.tool("Zoom in")
    files = {}
    for kind in ("SVG", "PNG"):
        with app.page.expect_download() as download:
            chart.tool(f"Download as {kind}")
        files[kind] = download.value.path()
    words = list(ElementTree.parse(files["SVG"]).getroot().itertext())
    chart.tool("Fit to view")
    drawn = {text for kind in ("titles", "counts", "branches") for text in chart.texts(kind)}
    assert drawn <= set(words)
    assert "−" not in words, "a picture has no buttons to fold it"
    assert words.count("Gentoo") == 2
    assert "Decision tree for species" in words
    with Image.open(files["PNG"]) as picture:
        assert picture.format == "PNG"
        assert (0x1F, 0xA5, 0x88) in {c for _, c in picture.convert("RGB").getcolors(1 << 24)}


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


@pytest.mark.parametrize("branches", [8, 30])
def test_a_wide_split_with_long_names_fits_and_its_full_text_is_reachable(app, branches):
    header = "What is the main reason that this customer gave for leaving?"
    values = [f"reason for leaving no. {k:02}" for k in range(branches)]
    app.page.set_viewport_size({"width": 1280, "height": 800})
    app.choose("Algorithm", "ID3")
    app.upload(f"{header},y\n" + "".join(f"{v},{'ABC'[k % 3]}\n" * 9 for k, v in enumerate(values)))
    chart = app.chart()
    assert_legible(chart)
    assert len(in_view(chart)) == branches + 1
    assert in_view(chart, "branches") == values
    app.page.mouse.move(*chart.place(chart.texts()[0]))
    assert header in chart.root.locator(".dt-tip").inner_text()


def test_a_thin_branch_is_visible_and_the_tree_stays_in_view(app):
    app.choose("Algorithm", "ID3")
    app.upload("g,y\n" + "u,A\n" * 995 + "v,B\n" * 5)
    chart = app.chart()
    thinnest = chart.root.locator(".dt-plot").evaluate(
        """plot => Math.min(...plot.data.filter(trace => trace.fill).map(trace => {
            const end = Math.max(...trace.y);
            const xs = trace.x.filter((x, k) => trace.y[k] === end).map(plot._fullLayout.xaxis.l2p);
            return Math.max(...xs) - Math.min(...xs);
        }))"""
    )
    assert 1 <= thinnest < 3
    drag(app, chart.place("g"), by=(300, 0))
    app.unfold("More settings")
    for depth, titles in ((0, ["0.4% B"]), (1, ["g", "0% B", "100% B"])):
        app.enter("Maximum depth", depth)
        assert in_view(chart) == titles


def unpruned_cart(app, table):
    app.choose("Algorithm", "CART")
    app.unfold("More settings")
    app.press("Prune")
    app.upload(table.to_csv(index=False))
    return app.chart()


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


def test_five_hundred_classes(app):
    rows = [(a, b, f"class {a}-{b}") for a in range(25) for b in range(20)] * 6
    app.upload(pd.DataFrame(rows, columns=["a", "b", "y"]).to_csv(index=False))
    chart = app.chart()
    assert "+490 more" in chart.root.locator(".dt-legend").inner_text()
    assert_legible(chart)
    assert_all_in_view(chart)


def test_the_view_and_selection_outlast_an_edit_and_a_visit_to_another_page(app):
    app.choose("Data", "Play golf")
    chart = app.chart()
    drag(app, chart.place("Outlook"), by=(30, 20))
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


def test_a_tree_larger_than_the_view_has_a_thumbnail_to_steer_by(app):
    chart = app.chart()
    thumbnail = chart.root.locator(".dt-overview")
    assert not thumbnail.is_visible()
    for _ in range(3):
        chart.tool("Zoom in")
    assert "flipper_length_mm" not in in_view(chart)
    thumbnail.click(position={"x": thumbnail.bounding_box()["width"] / 2, "y": 8})
    app.settle()
    assert "flipper_length_mm" in in_view(chart)
