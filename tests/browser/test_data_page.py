"""The Data page's table of columns, worked with the mouse."""

from playwright.sync_api import expect

from tests.reading.helpers import INPUTS

ROW, TICK, NAME = 35, 38, 105  # pixels


def test_ticks_and_roles_in_the_table_reach_the_tree(app):
    app.upload(INPUTS / "day-column-all-text.csv")
    app.choose("Algorithm", "ID3")
    assert "Day" not in app.chart().texts()
    app.go_to("Data")
    grid = app.main.get_by_test_id("stDataFrame").first
    rows = grid.locator("tbody tr")  # which the grid keeps for screen readers
    expect(rows.first).to_contain_text("an identifier")

    def click(row, x):
        box = grid.bounding_box()
        app.page.mouse.click(box["x"] + x, box["y"] + ROW * (row + 1.5))
        app.settle()

    question = app.main.locator(".dt-question")
    before = question.inner_text()
    click(0, TICK)
    expect(rows.first).not_to_contain_text("an identifier")
    app.settle()
    click(1, TICK)
    expect(rows.nth(1)).to_contain_text("your choice")
    app.settle()
    click(2, NAME)
    assert app.chosen("Column") == rows.nth(2).locator("td").nth(1).text_content()
    app.go_to("Tree")
    assert app.chart().texts()[0] == "Day"
    app.press("Change")
    app.press("Undo all my changes")
    expect(rows.first).to_contain_text("an identifier")
    assert question.inner_text() == before
