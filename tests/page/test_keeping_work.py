"""Edits and saved work stay with their table and settings."""

import pytest

from dtcore.edits import Prune
from dtcore.saving.project import save
from dtcore.workspace import actions, editing
from tests.page.visitor import Visitor
from tests.workspace.test_actions import table


@pytest.fixture
def edited():
    visitor = Visitor().upload(table(1), "mine.csv").set("Algorithm", "c4.5")
    editing.make(visitor.workspace, Prune(()))
    assert "1 leaf" in visitor.run().results()
    return visitor


def saved_by(visitor):
    return save(visitor.workspace.work().project())


@pytest.mark.parametrize(
    ("label", "away", "back"),
    [
        ("Share to test on", 35, 30),
        ("Test split", "last", "random"),
        ("Target", "colour", "y"),
        ("Errors cost", "Balanced by class size", "My own"),
        ("Maximum depth", 2, None),
        ("Data", "Iris", "mine.csv (yours)"),
    ],
)
def test_a_choice_that_is_changed_and_changed_back_gives_my_edits(edited, label, away, back):
    assert "You made 1 edit" in edited.set(label, away).text()
    assert edited.set(label, back).results().endswith("edited")
    assert "You made" not in edited.text()


def test_undo_is_of_this_tree_alone(edited):
    edited.upload(table(2), "other.csv")
    actions.open_tab(edited.workspace, "panel", 2)
    assert edited.run().widget("Undo").disabled


@pytest.mark.parametrize("order", ["table test saved", "table saved test", "saved table test"])
def test_work_that_was_tested_on_a_second_file_comes_back_in_any_order(edited, order):
    second = table(1).rsplit(b"\n", 30)[0].replace(b"red", b"blue")
    edited.set("Test split", "file").upload(second, "test.csv", "Test file")
    editing.make(edited.workspace, Prune(()))
    saved, results, later = saved_by(edited.run()), edited.results(), Visitor()
    for step in order.split():
        if step == "test":
            later.set("Test split", "file").upload(second, "test.csv", "Test file")
        else:
            later.upload(*((table(1), "mine.csv") if step == "table" else (saved, "mine.json")))
    assert (later.results(), later.warnings()) == (results, [])


def test_saved_work_of_another_table_leaves_mine_a_choice_away(edited):
    before = edited.results()
    edited.upload(saved_by(Visitor().upload(table(2), "other.csv")), "other.json")
    assert "A saved CART model" in edited.text()
    assert edited.set("Data", "mine.csv (yours)").results() == before


def test_a_table_that_changed_while_it_was_awaited_keeps_its_settings(edited):
    edited.set("Target", "colour").workspace.drop_files()
    assert "Upload mine.csv again" in edited.run().warnings()[0]
    edited.upload(table(1) + b"7,red,no\n", "mine.csv")
    assert "differs from the one that you worked on" in edited.text()
    assert edited.widget("Target").value == "colour"
