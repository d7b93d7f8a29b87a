"""The sidebar's choices, and what the page says of them."""

import re

import pytest

from dtcore.workspace import actions
from tests.page.visitor import Visitor


@pytest.fixture
def visitor():
    return Visitor()


def test_files_that_cannot_make_a_tree_get_a_plain_message(visitor):
    for content, message in (
        ("\n", "empty|no rows"),
        ("x,y\n", "no rows"),
        ("x,y\n1,A\n", "No column is usable"),
        ("x,y\nsame,A\nsame,B\n", "no usable column"),
    ):
        (warning,) = visitor.upload(content).warnings()
        assert re.search(message, warning)
        assert not visitor.results()
    visitor.upload("x,z,y\n1,p,A\n2,q,A\n2,p,A\n").set("Target", "y")
    assert "single class" in visitor.warnings()[0]


def test_the_page_says_how_blanks_were_treated_and_what_stopped_a_root(visitor):
    visitor.upload("job,y\n" + "cook,A\n" * 4 + "nurse,B\n" * 4 + ",A\n" * 2)
    assert "2 missing cells" in visitor.text()
    visitor.set("Minimum rows in a branch", 30)
    assert re.search("a single leaf.*(?i:minimum)", visitor.html("dt-warning"))
    assert "2 leaves" in visitor.press("Restore the defaults").results()


def test_a_coded_target_is_classes_unless_the_user_says_otherwise(visitor):
    assert "accuracy" in visitor.upload("x,y\n" + "1,0\n" * 4 + "9,1\n" * 4).results()
    visitor.set("Task", True)
    chosen = [visitor.widget(label).value for label in ("Algorithm", "Criterion")]
    assert chosen == ["cart", "squared_error"]
    assert visitor.results().startswith("0 training RMSE baseline 0.5 0 MAE baseline 0.5 1.000 R²")


def test_each_kind_of_test_split(visitor):
    visitor.upload("g,y\n" + "u,A\nv,B\n" * 18 + "u,B\n" + "u,A\n" * 3)
    assert len(visitor.workspace.work().dataset.train) == 28
    visitor.set("Test split", "last").set("Last rows, of 40", 4)
    assert visitor.results().startswith("75.0% test accuracy")
    assert visitor.set("Test split", "none").results().startswith("97.5% cross-validated accuracy")
    assert "Upload the file to test on" in visitor.set("Test split", "file").text()
    visitor.upload("y,g\nA,u\nB,u\n", "test.csv", "Test file")
    assert visitor.results().startswith("50.0% test accuracy")
    assert len(visitor.workspace.work().dataset.train) == 40


def test_settings_are_those_of_the_algorithm_and_are_remembered(visitor):
    assert "Pruning confidence" in visitor.set("Maximum depth", 1).labels()
    assert "Pruning confidence" not in visitor.set("Prune", False).labels()
    assert "Bonferroni adjustment" in visitor.set("Algorithm", "chaid").labels()
    assert "Prune" not in visitor.labels()
    assert visitor.set("Algorithm", "c4.5").results().endswith("1 level deep")


def test_costs_and_boosting_trials(visitor):
    visitor.set("Data", "German credit (credit-g)").set("Algorithm", "c5.0")
    visitor.set("Errors cost", "As published, 5 to 1")
    assert re.search(
        "expected cost .* baseline 0.700", visitor.results()
    )  # refusing all costs 1 for 70%
    visitor.set("Errors cost", "My own").set("Truly bad, predicted good", 2.0)
    assert re.search(  # granting all costs 2 for 30%
        r"expected cost [^·]*· baseline 0\.600", visitor.results()
    )
    assert "cost" not in visitor.set("Errors cost", "All the same").results()

    first = visitor.set("Boosting trials", 3).sheet()
    assert visitor.set("Boosting trial", 1).sheet() != first
    assert "Counts are weights" in visitor.text()


def test_a_file_that_differs_in_one_cell_is_read_anew(visitor):
    rows = ["x,y", *(f"{k % 2},{'AB'[k % 2]}" for k in range(60_000))]
    for label, classes in (("B", 2), ("C", 3)):
        rows[30_002] = f"1,{label}"
        visitor.upload("\n".join(rows))
        assert len(visitor.workspace.work().fit.model.schema.classes) == classes


def sent_by_browser(visitor):
    return visitor.app._tree.get_widget_states()


def test_values_of_widgets_that_have_left_the_page_are_no_choices():
    """A busy browser sends them once more, and Streamlit then takes them for changes."""
    visitor = Visitor().set("Algorithm", "auto")
    of_automatic = sent_by_browser(visitor)
    before = visitor.set("Algorithm", "c5.0").workspace.state
    late = sent_by_browser(visitor)
    present = {widget.id for widget in late.widgets}
    late.widgets.extend(widget for widget in of_automatic.widgets if widget.id not in present)
    visitor.app._run(late)
    assert visitor.workspace.state == before
    assert not visitor.app.error


def test_a_setting_that_arrives_after_its_algorithm_has_gone_is_dropped():
    workspace = Visitor().set("Algorithm", "c5.0").workspace
    before = workspace.state
    actions.change_setting(workspace, "size_rule", "1se")
    for position in (0, 7):
        actions.change_contender(workspace, position, "size_rule", "1se")
    assert workspace.state == before
