"""The Compare page, read and worked in a real browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.verdicts import threshold
from tests.browser.legibility import assert_legible
from tests.comparing.helpers import compared, split
from tests.trees import sample

MARKUP = "debt<5k,y\n" + "**x**,>50K\n![](x),<b>low</b>\n" * 30 + "**x**,<b>low</b>\n" * 4


def cells(app, selector=".dt-scoreboard", nth=0):
    rows = app.main.locator(selector).nth(nth).locator("tr").all()
    return [row.locator("th, td").all_inner_texts() for row in rows]


def scoreboard(app):
    head, *lines = cells(app)
    return {name: dict(zip(head[1:], rest, strict=True)) for name, *rest in lines}


def verdict(app, nth=0):
    return app.main.locator(".dt-verdict").nth(nth).inner_text()


def click(app, role, name):
    app.page.get_by_role(role, name=name).first.click()
    app.settle()


def add(app, contender):
    click(app, "button", "Add a contender")
    click(app, "menuitem", contender)


def test_it_opens_on_id3_against_c45_with_both_matrices_and_both_trees(app):
    app.go_to("Compare")
    expected, shown = compared(split(sample("penguins.csv"), "species", seed=1)), scoreboard(app)
    assert list(shown) == ["ID3", "C4.5", "Baseline: always answering “Adelie”"]
    assert shown["Baseline: always answering “Adelie”"]["Test accuracy"] == "44.7%"  # 46 in 103
    assert expected.verdict.sentence in verdict(app)
    for nth, (outcome, side) in enumerate(zip(expected.outcomes, ("first", "second"), strict=True)):
        counts = np.array([line[1:] for line in cells(app, ".dt-confusion", nth)[1:]], int)
        assert counts.tolist() == outcome.scores.figures.counts.tolist()
        assert shown[outcome.name]["Test accuracy"] == f"{counts.trace() / 103:.1%}"
        assert shown[outcome.name]["Leaves"] == str(outcome.fit.model.n_leaves)
        chart = app.chart(f"compare_{side}")
        assert_legible(chart)
        expect(chart.root).to_be_in_viewport(ratio=1)
        chart.click("Adelie")
        panel = app.main.locator(".st-key-node").inner_text()
        assert panel.startswith(outcome.name)
        assert "THEN species = Adelie" in panel
        assert "Why it stopped" in panel
    chart.tool("Widen the chart")
    assert chart.root.bounding_box()["width"] > 1000

    app.choose("Criterion for ID3", "Gain ratio")
    add(app, "CART")
    click(app, "button", "ID3")
    assert app.widget("stNumberInput", "Bins for numbers").locator("input").input_value() == "4"
    app.enter("Maximum depth", 1)
    assert scoreboard(app)["ID3 (gain ratio, depth ≤ 1)"]["Depth"] == "1"
    assert "adjusted for 3 comparisons" in verdict(app)


def test_play_golf_is_too_small_to_judge_by_and_users_text_stays_text(app):
    app.choose("Data", "Play golf")
    app.go_to("Compare")
    assert "4 test rows are too few to judge by" in verdict(app)
    app.upload(MARKUP)
    assert cells(app, ".dt-confusion")[0][1:] == ["<b>low</b>", ">50K"]
    assert "Baseline: always answering “<b>low</b>”" in scoreboard(app)
    click(app, "tab", "By class")
    expect(app.main).to_contain_text("tells >50K from the rest")
    click(app, "tab", "Where they differ")
    expect(app.main).to_contain_text("They agree on every test row")
    expect(app.main.locator(".ytick")).to_have_text(["debt<5k"])


def test_a_disagreement_opens_its_path_in_both_trees(app):
    app.unfold("More settings")
    app.enter("Seed of the test split", 0)
    app.go_to("Compare")
    click(app, "tab", "Where they differ")
    assert "They part ways at the root: ID3 splits on island" in verdict(app, 1)
    first = app.chart("differ_first").path(), app.chart("differ_second").path()
    app.main.get_by_test_id("stDataFrame").click(position={"x": 16, "y": 35 + 30 + 15})
    expect(app.main.locator(".dt-who").last).to_have_text("C4.5 says Adelie for line 142")
    app.settle()
    second = app.chart("differ_first").path(), app.chart("differ_second").path()
    assert first[0] != second[0]
    assert "flipper_length_mm > 206" in first[1]
    assert "flipper_length_mm ≤ 206" in second[1]


def test_cross_validation_stops_is_kept_and_is_never_stale(app):
    app.upload(threshold(np.random.default_rng(0), 1000).to_csv(index=False))
    app.go_to("Compare")
    assert list(scoreboard(app))[:3] == ["ID3", "C4.5", "Automatic"]
    app.main.locator(".st-key-remove_2 button:visible").click()
    app.settle()
    click(app, "tab", "Cross-validation")
    app.enter("Folds", 20)
    app.enter("Repeats", 20)
    app.main.get_by_role("button", name="Cross-validate").click()
    expect(app.main.get_by_test_id("stProgress")).to_contain_text("of 400")
    app.main.get_by_role("button", name="Stop").click()
    expect(app.main.get_by_role("button", name="Cross-validate")).to_be_visible()
    app.enter("Repeats", 1)
    click(app, "button", "Cross-validate")
    app.go_to("Tree")
    app.go_to("Compare")
    assert verdict(app, 1).startswith("C4.5 wins")
    expect(app.main.locator(".scatterlayer .trace").first.locator(".point")).to_have_count(20)
    app.choose("Criterion for C4.5", "Gini")
    expect(app.main.locator(".dt-verdict")).to_have_count(1)
    assert "Cross-validation" not in verdict(app)


@pytest.mark.slow
def test_a_tried_tree_opens_on_the_tree_page_for_a_numeric_target_too(app):
    app.choose("Target", "body_mass_g")
    app.go_to("Compare")
    assert list(scoreboard(app)) == ["CART", "CHAID", "Baseline: always answering the mean"]
    click(app, "tab", "Overfitting")
    click(app, "button", "Draw the curves")
    expect(app.main.locator(".js-plotly-plot")).to_have_count(4)
    click(app, "tab", "Find me a good tree")
    click(app, "button", "Find me a good tree")
    recommended = verdict(app, 1)
    ring = app.main.locator(".js-plotly-plot .scatterlayer .trace").last.locator(".point")
    ring.hover(force=True)
    app.page.mouse.down()
    app.page.mouse.up()
    leaves = app.results.locator("span", has_text="leaves").inner_text().strip()
    assert f": {leaves} and cross-validated RMSE" in recommended
    app.settle().go_to("Compare")
    assert verdict(app, 1) == recommended.replace("Tried", "That is your tree already. Tried")
