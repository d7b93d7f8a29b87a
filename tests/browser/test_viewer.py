"""The viewer without Streamlit, worked with the real mouse and keys, under both of its painters."""

import base64
import io
import json
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from plotly.offline import get_plotlyjs

from dtcore.data.holdout import Holdout, prepare
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.model.models import TreeModel
from dtcore.viewer import bundle
from dtcore.viewer.scene import Overlay, scene
from dtcore.viewer.sheets import Sheets
from dtcore.viewer.standalone import Extent, drawing
from tests.browser.driver import Chart, ranking
from tests.browser.legibility import assert_all_in_view, assert_legible, in_view
from tests.trees import fitted, sample, typed

FONT = next(files("streamlit").glob("static/static/media/SourceSansVF-Upright*.woff2"))
STYLE = f"""
@font-face {{ font-family: Own; font-weight: 200 900;
    src: url(data:font/woff2;base64,{base64.b64encode(FONT.read_bytes()).decode()}); }}
html {{ font: 15px Own; --dt-height: 620px; }}
"""
SHOW = """text => {
    window.viewer?.destroy();
    window.viewer = showViewer(document.querySelector("main"), JSON.parse(text));
}"""


class Standalone:
    """A page with the viewer's script, whose chart is as large as the app's at 1280 x 800."""

    def __init__(self, page):
        self.page, self.panel, self.faults = page, page.locator(".dt-panel"), []
        page.on("pageerror", self.faults.append)

    def settle(self):
        self.page.locator(".dt-tree[aria-busy=false]:not(:has(.dt-ring:not([hidden])))").wait_for()
        assert not self.faults

    def draw(self, result, test=None):
        sheets = Sheets(result.trees[0], result, test)
        return self._show(drawing(sheets, Extent(3_000, 12, 100)))

    def draw_scene(self, model, **arguments):
        drawn = scene(model, **arguments)
        sheets = {card["id"]: Sheets(model).recorded(card["id"]) for card in drawn["cards"]}
        return self._show({"scene": drawn, "sheets": sheets, "nodes": len(sheets)})

    def _show(self, data):
        self.page.evaluate(SHOW, json.dumps(data, allow_nan=False))
        self.settle()
        return Chart(self, self.page.locator(".dt-tree"))

    def traces(self):
        return self.page.evaluate("viewer.chart.drawing.sketch.data()")

    def view(self):
        return self.page.evaluate("viewer.chart.memory.view")

    def download(self, part, kind):
        with self.page.expect_download() as download:
            part.get_by_role("button", name=f"Download as {kind}").first.click()
        return download.value.path()


@pytest.fixture(scope="module")
def standalone(context):
    page = context.new_page()
    page.set_viewport_size({"width": 930, "height": 900})
    page.set_content(f"<!doctype html><style>{bundle.stylesheet()}{STYLE}</style><main></main>")
    page.evaluate("document.fonts.load('13px Own')")
    page.add_script_tag(content=f"{get_plotlyjs()};window.library = Plotly;")
    page.add_script_tag(content=bundle.script())
    yield Standalone(page)
    page.close()


@pytest.fixture
def viewer(standalone, request):
    """As on the page and in the report, unless it is marked `both`."""
    standalone.page.bring_to_front()
    is_plain = getattr(request, "param", "") == "plain"
    standalone.page.evaluate("plain => void (window.Plotly = plain ? null : library)", is_plain)
    return standalone


both = pytest.mark.parametrize("viewer", ["plotly", "plain"], indirect=True)


@pytest.fixture(scope="module")
def golf():
    return fitted(sample("play_golf.csv"), "id3")


@pytest.fixture(scope="module")
def penguins():
    frame = sample("penguins.csv")
    data = prepare(frame, "species", list(frame.columns.drop("species")), Holdout())
    return fit(data.train, options_for("c4.5")), data.test


def lit_edges(viewer):
    lit = (trace for trace in viewer.traces() if trace["name"].startswith("edges lit"))
    return sum(trace["x"].count(None) for trace in lit)


@both
def test_a_click_lights_its_path_and_keeps_zoom_and_pan(viewer, penguins):
    chart = viewer.draw(*penguins)
    before, root = viewer.view(), chart.place("flipper_length_mm")
    assert lit_edges(viewer) == 0
    viewer.page.mouse.move(*root)
    viewer.page.mouse.wheel(0, 100)
    viewer.page.wait_for_function(f"viewer.chart.drawing.scale < {before['scale']}")
    chart.drag(chart.place("bill_length_mm"), by=(40, 30))
    moved, place = viewer.view(), chart.place("flipper_length_mm")
    assert place == pytest.approx((root[0] + 40, root[1] + 30), abs=2)
    assert chart.path() == ["All training rows"], "A drag is no click"

    chart.click("Gentoo")
    assert chart.path() == ["All training rows", "flipper_length_mm ≥ 207", "island = Biscoe"]
    assert lit_edges(viewer) == 2
    assert viewer.view() == pytest.approx(moved)
    assert chart.place("flipper_length_mm") == pytest.approx(place)
    chart.tool("Fit to view")
    assert viewer.view() == pytest.approx(before)


@both
def test_folds_depth_keys_and_breadcrumb(viewer, golf):
    chart = viewer.draw(golf)
    yes, no = "Play Golf: Yes", "Play Golf: No"
    whole = ["Outlook", "Humidity", "Windy", yes, no, yes, yes, no]
    assert chart.texts() == whole
    assert chart.place("Outlook")[1] < chart.place("Windy")[1] == chart.place("Humidity")[1]
    assert_legible(chart)

    chart.click("High")
    chart.click("−", nth=1)
    assert chart.texts("folds") == ["−", "+2 leaves", "−"]
    assert chart.path() == ["All training rows", "Outlook = Rain"], "A hidden selection moves up"
    assert ranking(viewer.panel)[0] == "Humidity 0.9710 chosen"
    chart.click("+2 leaves")
    chart.tool("Show fewer levels")
    assert chart.texts() == whole[:4]
    assert "Depth 1 of 2" in chart.root.inner_text()

    chart.click("Outlook")
    for key in ("Down", "Right", "Down", "Right"):
        viewer.page.keyboard.press(f"Arrow{key}")
    assert chart.path() == ["All training rows", "Outlook = Sunny", "Windy = true"]
    rule = viewer.panel.locator(".dt-rule")
    assert rule.inner_text() == golf.model.node(7).rule
    chart.tool("Outlook = Sunny")
    assert "Windy" not in rule.inner_text()
    chart.tool("Show more levels")
    assert chart.texts() == whole


def test_pictures_hold_the_whole_tree_and_its_legend(viewer, penguins):
    chart = viewer.draw(*penguins)
    for _ in range(3):
        chart.tool("Zoom in")
    svg = ElementTree.fromstring(chart.download(Title="Figure <1>", Width="One column, 85 mm"))
    words = list(svg.itertext())
    chart.tool("Fit to view")
    kinds = "titles", "counts", "branches"
    assert {word["text"] for kind in kinds for word in chart.words(kind)} <= set(words)
    assert "−" not in words, "a picture has no buttons to fold it"
    assert words.count("Gentoo") == 2
    assert ("Figure <1>" in words, svg.get("width")) == (True, "85mm")

    def colours(**choices):
        with Image.open(io.BytesIO(chart.download("PNG", **choices))) as picture:
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.01)
            assert picture.width == round(170 / 25.4 * 300)
            return {colour for _, colour in picture.convert("RGB").getcolors(1 << 24)}

    assert (0x1F, 0xA5, 0x88) in colours()
    assert all(len(set(colour)) == 1 for colour in colours(Colours="Greyscale"))
    chart.tool("Show fewer levels")
    assert list(ElementTree.fromstring(chart.download()).itertext())[1:] == words[1:]
    assert "leaves" in chart.download(Show="What is unfolded").decode()


def test_a_picture_has_p_values_and_a_true_scale(viewer):
    model = fitted(
        typed("g,y", ("u,10", 30), ("u,12", 30), ("v,50", 30), ("v,52", 30)), "chaid", True
    )
    words = list(ElementTree.fromstring(viewer.draw(model).download()).itertext())
    assert {"p < 0.001", "n = 120", "mean 31", "0", "1", "2"} <= set(words)
    assert words[words.index("Mean y") :][:4] == ["Mean y", "11", "31", "51"]


def test_the_plot_of_a_cut_is_to_scale_and_can_be_read_and_downloaded(viewer):
    viewer.draw(fitted(typed("x\x01,y", ("10,<b>", 6), ("20,<b>", 3), ("30,B", 9)), "cart"))
    plot = viewer.panel.locator(".dt-sketch")
    plot.scroll_into_view_if_needed()
    bars = [bar.bounding_box() for bar in plot.locator("[data-name=bars] [fill='#3b7dd8']").all()]
    _, six, three = bars  # after the legend's
    assert six["height"] == pytest.approx(2 * three["height"], abs=0.1)
    for bar, value in ((six, "10"), (three, "20")):
        tick = plot.locator("[data-name=ticks]").get_by_text(value).bounding_box()
        assert bar["x"] + bar["width"] / 2 == pytest.approx(tick["x"] + tick["width"] / 2, abs=1)
    viewer.page.mouse.move(six["x"] + 3, six["y"] + 9)
    expect(viewer.panel.locator(".dt-reading")).to_have_text("<b>: 6, from 9.5 to 10.5")
    words = list(ElementTree.parse(viewer.download(viewer.panel, "SVG")).getroot().itertext())
    assert {"Where to cut x ", "<b>", "best cut", "Gini decrease"} <= set(words)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.date_range("2019-11-20", "2023-02-01", 20), ["2020", "2021", "2022", "2023"]),
        (pd.date_range("2020-01-20", "2020-04-20", 20), ["2020-02", "2020-03", "2020-04"]),
        (pd.timedelta_range("7.5h", "11.5h", 20), ["8:00", "9:00", "10:00", "11:00"]),
        (np.linspace(1998, 2021, 20), ["2000", "2005", "2010", "2015", "2020"]),
        (np.linspace(-0.25, 0.35, 20), ["−0.2", "−0.1", "0", "0.1", "0.2", "0.3"]),
        (np.linspace(0.5e6, 5.5e6, 20), ["1M", "2M", "3M", "4M", "5M"]),
        (np.linspace(-1.2, 1.2, 20) * 1e300, ["−1E300", "−5E299", "0", "5E299", "1E300"]),
    ],
)
def test_a_plots_axis_has_round_values_of_the_columns_kind(viewer, values, expected):
    viewer.draw(fitted(pd.DataFrame({"x": values, "y": [*"A" * 10, *"B" * 10]}), "c4.5"))
    expect(viewer.panel.locator("[data-name=ticks] text")).to_have_text(expected)


@pytest.mark.parametrize("branches", [8, 30])
def test_a_wide_split_with_long_names_fits_and_its_full_text_is_reachable(viewer, branches):
    header = "What is the main reason that this customer gave for leaving?"
    values = [f"reason for leaving no. {k:02}" for k in range(branches)]
    rows = ((f"{value},{'ABC'[k % 3]}", 9) for k, value in enumerate(values))
    viewer.page.evaluate("document.body.style.setProperty('--dt-height', '660px')")
    chart = viewer.draw(fitted(typed(f"{header},y", *rows), "id3"))
    assert_legible(chart)
    assert len(in_view(chart)) == branches + 1
    assert in_view(chart, "branches") == values
    viewer.page.mouse.move(*chart.place(chart.texts()[0]))
    assert header in chart.root.locator(".dt-tip").inner_text()
    viewer.page.evaluate("document.body.style.removeProperty('--dt-height')")


def test_a_thin_branch_is_visible(viewer):
    viewer.draw(fitted(typed("g,y", ("u,A", 995), ("v,B", 5)), "id3"))
    widths = []
    for edge in (trace for trace in viewer.traces() if "fill" in trace):
        end = max(y for y in edge["y"] if y is not None)
        widths.append(np.ptp([x for x, y in zip(edge["x"], edge["y"], strict=True) if y == end]))
    assert 1 <= min(widths) * viewer.view()["scale"] < 3


def test_five_hundred_classes(viewer):
    rows = [(a, b, f"class {a}-{b}") for a in range(25) for b in range(20)] * 6
    chart = viewer.draw(fitted(pd.DataFrame(rows, columns=["a", "b", "y"]), "c4.5"))
    assert "+490 more" in chart.root.locator(".dt-legend").inner_text()
    assert "496 more classes" in viewer.panel.inner_text()
    assert_legible(chart)
    assert_all_in_view(chart)


def test_a_tree_larger_than_the_view_has_a_thumbnail_to_steer_by(viewer, penguins):
    chart = viewer.draw(*penguins)
    thumbnail = chart.root.locator(".dt-thumbnail")
    assert not thumbnail.is_visible()
    for _ in range(4):
        chart.tool("Zoom in")
    assert "flipper_length_mm" not in in_view(chart)
    thumbnail.click(position={"x": thumbnail.bounding_box()["width"] / 2, "y": 8})
    viewer.settle()
    assert "flipper_length_mm" in in_view(chart)


def test_several_paths_light_up_with_their_shares(viewer, golf):
    chart = viewer.draw_scene(golf.model, overlay=Overlay(paths={4: 0.25, 5: 0.35, 3: 0.4}))
    shared = [text for text in chart.texts("branches") if "%" in text]
    assert shared == ["Rain · 60%", "overcast · 40%", "High · 25%", "normal · 35%"]
    assert_legible(chart)


def test_ghosts_hang_below_their_leaf_and_select_it(viewer, golf):
    model = golf.model
    pruned = TreeModel(model.schema, model.tree.cut(np.arange(len(model.tree)) == 1))
    overlay = Overlay(ghosts={1: model.node(1)}, marks={1: "pruned"}, notes={1: "2.1 against 2.4"})
    chart = viewer.draw_scene(pruned, overlay=overlay)
    assert chart.texts("marks") == ["pruned"]
    chart.click("High")
    assert chart.path() == ["All training rows", "Outlook = Rain"]
    viewer.page.mouse.move(*chart.place("Rain"))
    assert "2.1 against 2.4" in chart.root.locator(".dt-tip").inner_text()
    assert_legible(chart)


def test_the_bottom_of_a_tree_two_thousand_levels_deep_can_be_shown(viewer):
    frame = pd.DataFrame({"x": np.arange(2001.0), "y": np.resize(["A", "B"], 2001)})
    model = fitted(frame, "cart", prune=False).model
    assert model.depth == 2000
    last = len(model.tree) - 1
    chart = viewer.draw_scene(model, reach=[last])
    assert_legible(chart)
    show = "selected => viewer.chart.show({scene: viewer.chart.scene, selected, subject: 'new'})"
    viewer.page.evaluate(show, last)
    viewer.settle()
    assert chart.path()[-1] == "x ≥ 2000"
    assert "≥ 2000" in in_view(chart, "branches")
    assert len(chart.texts()) < 100, "Only what is near the view is drawn"
    assert_legible(chart)
