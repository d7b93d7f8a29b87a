from playwright.sync_api import expect

from tests.rules.helpers import as_frame, rows

MARKUP = ["**x**", "$a$", "<b>x</b>", "![](x)"]


def entries(app):
    found = app.main.locator(".dt-entry:not(.dt-entry-head)").all_inner_texts()
    return [" ".join(text.split()) for text in found]


def download(app, label):
    with app.page.expect_download() as event:
        app.main.get_by_role("button", name=label).last.click()
    return as_frame(event.value.path().read_bytes())


def test_the_golf_rules_with_their_figures_by_class_and_on_the_tree(app):
    app.choose("Data", "Play golf")
    app.go_to("Results")
    app.press("Rules")
    app.choose("Sort by", "Support")
    assert len(entries(app)) == 5
    assert entries(app)[0].endswith("= overcast THEN Play Golf = Yes 4 4 right 28.6% 100.0% 1.56")
    app.press("By class")
    assert [entry.count(" OR ") for entry in entries(app)] == [1, 2]
    app.press("Each rule")
    app.choose("Class", "No")
    assert download(app, "Download").training_covered.tolist() == ["3", "2"]
    app.main.get_by_placeholder("Column or value").press_sequentially("Windy")  # without Enter
    assert download(app, "Download").training_covered.tolist() == ["2"]
    app.main.get_by_placeholder("Column or value").clear()
    app.settle().choose("Class", "Yes")
    app.press("Show")
    assert app.chart().path()[-1] == "Outlook = overcast"
    app.go_to("Results")
    assert (app.chosen("Class"), len(entries(app))) == ("Yes", 3)


def test_a_case_follows_the_form_and_a_blank_is_shared(app):
    app.upload(rows("x,y", ("1,A", 6), ("9,B", 4)))
    app.go_to("Predict")
    card = app.main.locator(".dt-answer")
    expect(card).to_contain_text("✓ Right")
    expect(card).to_contain_text("With x = 2 instead of 1, the answer would be B.")
    app.enter("x", 2)
    expect(card.locator(".dt-prediction")).to_have_text("B")
    assert app.chart("case").path()[-1] == "x > 1"
    app.enter("x", "")
    expect(card).to_contain_text("60.0% to A, 40.0% to B")
    assert "60%" in " ".join(app.chart("case").texts(None))
    app.press("Undo my changes")
    expect(card).to_contain_text("✓ Right")
    app.enter("Training row, of 10", 10)
    expect(card.locator(".dt-prediction")).to_have_text("B")


def test_the_first_case_has_no_missing_value(app):
    app.go_to("Predict")  # the penguins' first test row has no measurements
    expect(app.main.get_by_label("Test row, of 103")).to_have_value("2")
    expect(app.widget("stNumberInput", "flipper_length_mm").locator("input")).to_have_value("181")


def test_markup_is_shown_as_typed_and_a_file_is_scored(app):
    classes = ["<low", ">=high", ">50K", "![](y)"]
    lines = [(f"{value},{label}", 4) for value, label in zip(MARKUP, classes, strict=True)]
    app.upload(rows("debt<5k,**y**", *lines))
    app.go_to("Results")
    app.press("Rules")
    for value, label in zip(MARKUP, classes, strict=True):
        assert any(f"IF debt<5k = {value} THEN **y** = {label}" in e for e in entries(app))
    app.go_to("Predict")
    app.choose("debt<5k", "<b>x</b>")
    expect(app.main.locator(".dt-prediction")).to_have_text(">50K")
    app.press("A file")
    app.upload("other\n1\n", "wrong.csv", "File to score")
    expect(app.main.get_by_test_id("stAlert")).to_contain_text("debt<5k")
    app.upload("note,debt<5k,**y**\n=1+1,$a$,>=high\n-5,new,<low\n", "new.csv", "File to score")
    expect(app.results).to_contain_text("50.0% accuracy")
    app.go_to("Data")
    app.go_to("Predict")
    scored = download(app, "Download predictions")
    assert scored.note.tolist() == ["'=1+1", "-5"]
    assert scored.prediction[0] == ">=high"
    assert scored["flags"].tolist() == ["", "unseen value in debt<5k"]


def test_boosting_and_regression(app):
    app.choose("Algorithm", "C5.0")
    app.unfold("More settings")
    app.enter("Boosting trials", 3)
    app.go_to("Results")
    app.press("Rules")
    first = entries(app)
    app.choose("Boosting trial", "Trial 2 of 3")
    assert entries(app) != first
    app.press("Show")
    assert app.chosen("Boosting trial") == "Trial 2 of 3"
    app.go_to("Predict")
    expect(app.main.locator(".dt-answer")).to_contain_text("of the 3 trees")
    app.choose("Data", "CPU (cpu.with.vendor)")
    expect(app.main.locator(".dt-answer")).to_contain_text("the mean of")
    app.go_to("Results")
    app.press("Rules")
    expect(app.main.locator(".dt-entry-head")).to_contain_text("MeanError")
