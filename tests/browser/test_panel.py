"""The node panel and its edits, worked with the mouse."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, ranking

WITHOUT_THE_SERVER = """() => {
    const { send } = WebSocket.prototype;
    const held = [];
    WebSocket.prototype.send = function (message) { held.push([this, message]); };
    window.release = () => {
        WebSocket.prototype.send = send;
        for (const [socket, message] of held) socket.send(message);
    };
}"""

YES, NO = "Play Golf: Yes", "Play Golf: No"


@pytest.fixture
def golf(app):
    app.upload(ROOT / "sample_data" / "play_golf.csv")
    return app


def click(app, name):
    app.panel.get_by_role("button", name=name).locator("visible=true").click()
    app.settle()


def test_the_panel_has_the_textbooks_numbers(golf):
    assert ranking(golf.panel) == [
        "Outlook 0.1564 chosen",
        "Humidity 0.1518",
        "Windy 0.0488 below average gain",
        "Temp 0.0188 below average gain",
    ]
    golf.choose("Algorithm", "ID3")
    golf.look_closer("Windy")
    golf.press("The calculation, step by step")
    expect(golf.panel.get_by_text("Gain = 0.9403 − 0.8922 = 0.0481")).to_be_visible()
    golf.choose("Criterion", "Gini")
    assert ranking(golf.panel)[0] == "Outlook 0.1163 chosen"
    golf.click_node("Windy")
    expect(golf.panel).to_contain_text("IF Outlook = Sunny THEN Play Golf = Yes")
    assert ranking(golf.panel)[0] == "Windy 0.4800 chosen"
    golf.click_node(YES)
    expect(golf.panel).to_contain_text("All rows here are Yes")
    golf.press("Rows")
    with golf.page.expect_download() as download:
        click(golf, "Download 4 rows")
    lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert [line.partition(",")[0] for line in lines] == ["Outlook", *["overcast"] * 4]


def test_the_whole_why_tab_needs_no_server_and_the_other_tabs_then_catch_up(app):
    chart, why = app.chart(), app.panel.locator(".dt-why")
    app.press("Rows")
    app.wait_for_sheets().page.evaluate(WITHOUT_THE_SERVER)
    app.panel.get_by_role("tab", name="Why").click()
    expect(app.panel.get_by_test_id("stDataFrame")).to_be_hidden()
    app.panel.get_by_label("Look closer at").select_option(label="body_mass_g")
    expect(why.get_by_role("img", name="Where to cut body_mass_g")).to_be_visible()
    app.page.mouse.click(*chart.place("bill_length_mm"))
    expect(why).to_contain_text("bill_length_mm has the highest gain ratio")
    expect(why.get_by_role("img", name="Where to cut bill_length_mm")).to_contain_text("best cut")
    expect(why.locator(".dt-table").first).to_contain_text("≤ 43.3")
    app.panel.get_by_label("Look closer at").select_option(label="sex")
    app.page.evaluate("release()")
    expect(why.locator(".dt-table").first).to_contain_text("female")
    app.settle().press("Edit")
    assert app.chosen("Split on") == "bill_length_mm"


def test_a_column_of_a_wide_table_is_worked_out_when_it_is_chosen(app):
    frame = pd.DataFrame(np.random.default_rng(0).integers(9, size=(28, 30))).add_prefix("c")
    app.upload(frame.assign(y=np.where(frame.c0 > 4, "A", "B")).to_csv(index=False))
    last = ranking(app.panel)[-1].split()[0]
    app.look_closer(last)
    expect(app.panel.get_by_role("img", name=f"Where to cut {last}")).to_be_visible()


def test_users_text_stays_text_in_every_tab(app):
    values = ["**x**", "$a$", "<b>x</b>", "![](x)"]
    rows = [f"{v},{'<low' if i % 2 else '>50K'}\n" for i, v in enumerate(values)]
    app.upload("debt<5k,y\n" + "".join(rows * 3))
    for value in values:
        expect(app.panel.locator(".dt-table").first).to_contain_text(value)
    app.click_node(">50K", 1)
    expect(app.panel.locator(".dt-rule")).to_have_text("IF debt<5k = <b>x</b> THEN y = >50K")
    app.click_node("debt<5k")
    app.press("Edit")
    expect(app.panel.locator(".dt-preview")).to_contain_text("<b>x</b>")


def test_force_humidity_regrow_and_undo(golf):
    own = golf.chart().texts()
    golf.press("Edit")
    golf.choose("Split on", "Humidity")
    expect(golf.panel).to_contain_text("Gain ratio: 0.1518")
    click(golf, "Split here")
    assert (golf.chart().texts(), golf.chart().texts("counts")) == (
        ["Humidity", NO, YES],
        ["n = 14", "4 of 7", "6 of 7"],
    )
    assert golf.chart().texts("marks") == ["your split"]
    click(golf, "Regrow below")
    assert golf.chart().texts()[:3] == ["Humidity", "Outlook", YES]
    expect(golf.panel.locator(".dt-table:visible")).to_contain_text("Training accuracy100.0%85.7%")
    expect(golf.results).to_contain_text("85.7%")
    click(golf, "Undo")
    expect(golf.results).to_contain_text("71.4%")
    click(golf, "Undo")
    assert golf.chart().texts() == own
    click(golf, "Redo")
    click(golf, "Reset")
    assert golf.chart().texts() == own
    click(golf, "Undo")
    assert golf.chart().texts()[0] == "Humidity"


def test_the_threshold_control_shows_the_score_while_it_moves(app):
    app.press("Edit")
    preview, slider = (
        app.panel.locator(".dt-preview"),
        app.panel.get_by_label("Threshold", exact=True),
    )
    typed = app.widget("stNumberInput", "Or type a threshold").locator("input")
    assert f"≤ {typed.input_value()}" == app.chart().texts("branches")[0]
    app.enter("Or type a threshold", 200.25)
    expect(slider).to_have_attribute("aria-valuetext", "200.25")
    before, box = preview.text_content(), slider.bounding_box()
    app.page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + box["height"] / 2)
    app.page.mouse.down()
    expect(preview).not_to_have_text(before)
    label = preview.locator(".dt-side > span").first.text_content()
    app.page.mouse.up()
    app.settle()
    expect(typed).to_have_value(label.removeprefix("≤ "))
    click(app, "Split here")
    assert app.chart().texts("branches")[0] == label.removesuffix(".5")
    assert len(app.chart().texts()) > 3
    expect(slider).to_have_attribute("aria-valuetext", label.removeprefix("≤ "))
    expect(app.panel).to_contain_text("makes the test result optimistic")
    app.press("Why")
    click(app, "How stable is this split?")
    expect(app.panel).to_contain_text("of 50 resamples")
    expect(app.panel).to_contain_text("The threshold on flipper_length_mm")


def test_stepping_through_the_construction(golf):
    golf.chart().tool("Step through")
    assert golf.chart().texts() == ["Outlook", NO, YES, YES]
    click(golf, "Next")
    expect(golf.panel).to_contain_text("Split 2 of 3")
    assert ranking(golf.panel)[0] == "Humidity 1.0000 chosen"
    click(golf, "Finish")
    assert "Windy" in golf.chart().texts()


def test_stepping_goes_on_through_pruning_to_the_final_tree(app):
    app.choose("Data", "Vote")
    final = app.chart().texts()
    app.chart().tool("Step through")
    app.panel.get_by_role("slider", name="Step").press("End")
    app.settle()
    expect(app.panel).to_contain_text("This is the final tree")
    expect(app.panel).to_contain_text("Estimated errors:")
    assert set(final) <= set(app.chart().texts())


def test_ghosts_and_the_size_slider(app):
    app.choose("Data", "Iris")
    app.choose("Algorithm", "CART")
    expect(app.main).to_contain_text("How the size was chosen")
    app.press("Edit")
    app.panel.get_by_role("slider", name="Size, in leaves").press("Home")
    app.settle()
    expect(app.results).to_contain_text("1 leaf")
    assert len(app.chart().texts()) == 1
    app.press("Show what pruning removed")
    assert len(app.chart().texts()) > 2
