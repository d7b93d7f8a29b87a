"""The Data page shows how a file was read, and each override reaches the tree."""

from playwright.sync_api import expect

from tests.reading.helpers import INPUTS


def column_table(app, first):
    """Each column's row, from the table that the grid keeps for screen readers."""
    grid = app.main.get_by_test_id("stDataFrame").first
    expect(grid.locator("tbody td").first).to_have_text(first)
    rows = [row.locator("td").all_text_contents() for row in grid.locator("tbody tr").all()]
    return {
        name: [kind, missing, distinct, used] for name, kind, missing, distinct, _, used in rows
    }


def test_an_identifier_is_put_back_and_id3_overfits(app):
    app.upload(INPUTS / "day-column-all-text.csv")
    app.choose("Algorithm", "ID3")
    assert not any("Day" in title for title in app.chart().texts())
    app.go_to("Data")
    table = column_table(app, "Day")
    assert table["Day"] == ["Categorical", "0", "14", "No: an identifier"]
    assert table["Sail"] == ["Categorical", "0", "2", "Target"]

    grid = app.main.get_by_test_id("stDataFrame").first.bounding_box()
    app.page.mouse.click(grid["x"] + 40, grid["y"] + grid["height"] * 2.5 / 6)
    app.settle()
    assert app.chosen("Column") == "Sky"
    app.choose("Column", "Day")
    app.press("Use in the tree")
    app.go_to("Tree")
    assert "Day" in app.chart().texts()[0]


def test_guesses_are_shown_overridden_and_undone(app):
    app.go_to("Data")
    app.upload("Survey;;\nprice;size;y\n1.234;low;>50K\n2.345;LOW;![](x)\n3.456;high;>50K\n")
    expect(app.main).to_contain_text("Semicolon-separated text, UTF-8, header on line 2")
    expect(app.main).to_contain_text("Skipped line 1 above the table (“Survey”).")
    expect(app.main).to_contain_text("size: merged the spellings “LOW” into “low”.")
    expect(app.main).to_contain_text("1.234 to 3.456")

    app.unfold("Change how the file is read")
    app.choose("Decimal mark", "Comma: 1.234,5")
    expect(app.main).to_contain_text("1234 to 3456")
    app.choose("Column", "size")
    app.choose("Kind", "Ordered")
    expect(app.main).to_contain_text("high < low")
    app.widget("stMultiSelect", "Order").get_by_role("combobox").click()
    app.page.get_by_role("option", name="low", exact=True).click()
    expect(app.main).to_contain_text("low < high")
    app.page.keyboard.press("Escape")

    app.choose("Header row", "Row 3")
    assert list(column_table(app, "1.234")) == ["1.234", "low", ">50K"]
    app.choose("Delimiter", "Comma")
    expect(app.main).to_contain_text("Comma-separated text")
    app.press("Undo all my changes")
    expect(app.main).to_contain_text("Semicolon-separated text, UTF-8, header on line 2")
    assert column_table(app, "price")["size"] == ["Categorical", "0", "2", "Yes"]
    assert app.chosen("Decimal mark") == "Automatic"


def test_a_refused_file_can_be_mended_here(app):
    app.go_to("Data")
    app.upload("a,b:y\n1,2:A\n3,4,5:B\n6,7:A\n")
    expect(app.main).to_contain_text("Line 3 has 3 fields")
    app.choose("Delimiter", "Colon")
    assert list(column_table(app, "a,b")) == ["a,b", "y"]


def test_a_test_set_with_another_mix_gets_a_notice(app):
    app.go_to("Data")
    app.upload(INPUTS.parent / "textbook" / "sensible.csv")
    expect(app.main).not_to_contain_text("another mix")
    app.choose("Test split", "The last rows")
    app.enter("Last rows, of 70", 20)
    expect(app.main).to_contain_text("100% are Yes, against 58% in training")
