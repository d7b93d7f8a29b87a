"""The sidebar, the line of results and the messages, in a real browser."""

import random

import pytest
from playwright.sync_api import expect

from benchmarks import workloads
from dtcore.samples import SAMPLES
from tests.browser.driver import WINDOW
from tests.browser.legibility import assert_all_in_view, assert_legible


def results(app):
    return " ".join(app.results.inner_text().split())


def test_it_opens_on_the_penguins_with_chart_and_panel_on_the_first_screen(app):
    assert (app.chosen("Target"), app.chosen("Algorithm")) == ("species", "C4.5")
    assert "CC0" in app.sidebar.inner_text()
    assert "· majority baseline 44.7%" in results(app)  # 46 Adelie in 103
    for size in (WINDOW, {"width": 1280, "height": 720}):
        app.page.set_viewport_size(size)
        chart, panel = app.settle().chart().root.bounding_box(), app.panel.bounding_box()
        assert chart["x"] + chart["width"] <= panel["x"]
        assert max(box["y"] + box["height"] for box in (chart, panel)) <= size["height"]
    app.click_node("Gentoo")
    assert "species = Gentoo" in app.panel.inner_text()


@pytest.mark.slow
def test_every_sample_draws_legibly(app):
    app.page.set_viewport_size({"width": 1280, "height": 800})
    for sample in reversed(SAMPLES):
        app.choose("Data", sample.title)
        assert app.chosen("Target") == sample.target
        assert sample.credit in app.sidebar.inner_text()
        assert_legible(app.chart())
        assert_all_in_view(app.chart())


def test_the_tree_follows_an_upload_its_algorithm_and_its_criterion(app):
    # Gain prefers the column with more values, 1 bit against 0.55; gain ratio, 0.5 against 0.57.
    rows = ["a,p,N"] * 2 + ["b,p,N"] * 2 + ["c,p,Y", "c,q,Y"] + ["d,q,Y"] * 2
    app.upload("many,few,y\n" + "\n".join(rows))
    assert app.chosen("Target") == "y"
    assert "tested on none" in app.main.inner_text()
    app.choose("Algorithm", "ID3")
    assert app.chosen("Criterion") == "Information gain"
    assert app.chart().texts() == ["many", "y: N", "y: N", "y: Y", "y: Y"]
    assert results(app) == "100.0% training accuracy majority baseline 50.0% 4 leaves 1 level deep"
    app.choose("Criterion", "Gain ratio")
    assert app.chart().texts()[0] == "few"

    app.choose("Data", "Iris")
    app.main.get_by_role("button", name="note").click()
    expect(app.page.get_by_test_id("stPopoverBody")).to_contain_text("bins")
    app.page.keyboard.press("Escape")
    app.choose("Data", "table.csv (yours)")
    assert app.chart().texts()[0] == "few"


def test_markup_and_punctuation_are_shown_as_typed(app):
    values = ["**x**", "$a$", "<b>x</b>", "![](x)", "St John's", 'a"b', "back\\slash", "Bath, UK"]
    classes = ["<low", ">=high", ">50K"]
    quoted = ['"' + value.replace('"', '""') + '"' for value in values]
    app.upload("debt<5k,y\n" + "".join(f"{v},{classes[k % 3]}\n" * 3 for k, v in enumerate(quoted)))
    chart = app.chart()
    assert sorted(chart.texts("branches")) == sorted(values)
    assert set(chart.texts()) == {"debt<5k", *classes}
    assert set(chart.root.locator(".dt-key").all_inner_texts()) == set(classes)
    for value in ("![](x)", "<b>x</b>"):
        chart.click(value)
        assert chart.path()[-1] == f"debt<5k = {value}"
        assert f"debt<5k = {value}" in app.panel.inner_text()


def test_a_message_shows_a_name_as_typed(app):
    name = (
        ">50K **x** $a$ ![](x) <b>x</b> a -> b <- c <-> d -- e <= f >= g ~= h :smile: :+1: :red[x] "
        ":material/home: :streamlit: http://127.0.0.1/a www.a.test me@a.test `c` &amp; \\ 1. # |"
    )
    app.upload(f"{name},x\nA,1\nA,2\nA,1\n")
    app.choose("Target", name)
    message = app.main.get_by_test_id("stAlert")
    assert name in message.inner_text()
    assert not message.locator("a, img, strong, code").count()


def test_edges_carry_exact_thresholds_and_real_group_names(app):
    app.upload("x,y\n" + "16777216,A\n" * 4 + "16777217,B\n" * 4)
    assert app.chart().texts("branches") == ["≤ 16777216", "≥ 16777217"]
    app.choose("Algorithm", "CART")
    app.upload("band,y\n" + "a,N\n" * 8 + "b,Y\n" * 8 + "c,N\n" * 8 + "d,Y\n" * 8)
    assert app.chart().texts("branches") == ["a or c", "b or d"]
    app.click_node("b or d")
    assert "band is b or d" in app.panel.inner_text()


def test_long_work_shows_progress_and_a_changed_setting_stops_it(app):
    app.upload(workloads.mixed(20_000).to_csv(index=False))
    app.choose("Algorithm", "C5.0")
    app.unfold("More settings")
    trials = app.widget("stNumberInput", "Boosting trials").locator("input")
    trials.fill("100")
    trials.press("Enter")
    expect(app.main.get_by_test_id("stProgress")).to_contain_text("Boosting trial")
    app.enter("Boosting trials", 3)
    expect(app.results).to_contain_text("in 3 trees")
    # Had the first fit run to its end, it would have been kept, and be back without a wait.
    trials.fill("100")
    trials.press("Enter")
    expect(app.main.get_by_test_id("stProgress")).to_contain_text("Boosting trial")
    app.enter("Boosting trials", 3)


@pytest.mark.slow
def test_a_hasty_random_walk_ends_on_a_panel_that_matches_the_chart(app):
    chance, page = random.Random(1), app.page
    for step in range(30):
        action = chance.choice(["Data", "Target", "Algorithm", "page", "click", "click"])
        if action == "click":
            page.mouse.click(chance.uniform(450, 850), chance.uniform(230, 600))
        elif action == "page":
            links = page.get_by_test_id("stTopNavLink")
            if links.count():
                links.nth(chance.randrange(links.count())).click()
        elif action != "Algorithm" or not page.url.endswith(("compare", "data")):
            app.widget("stSelectbox", action).get_by_role("combobox").click()
            for key in ["ArrowDown"] * chance.randint(1, 6) + ["Enter", "Escape"]:
                page.keyboard.press(key)
        if step % 10 == 9:
            app.settle()
    if page.get_by_test_id("stTopNavLink").count():
        app.go_to("Tree")
    app.choose("Data", "Play golf")
    app.choose("Target", "Play Golf")
    app.choose("Algorithm", "ID3")
    app.click_node("overcast")
    assert app.chart().path() == ["All training rows", "Outlook = overcast"]
    assert "Outlook = overcast" in app.panel.inner_text()
