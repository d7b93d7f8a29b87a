"""Edits and saved work stay with their table and settings."""

import asyncio
import tempfile

import pytest
from starlette.requests import Request

from dtcore.edits import Prune, address
from dtcore.resources import home
from dtcore.saving.project import save
from dtcore.workspace import actions, editing, opening
from tests.page.visitor import Visitor
from tests.workspace.test_actions import table

GOLF = (home() / "sample_data" / "play_golf.csv").read_text(encoding="utf-8")


@pytest.fixture
def edited():
    visitor = Visitor().upload(table(1), "mine.csv").set("Algorithm", "c4.5")
    editing.make(visitor.workspace, Prune(()))
    assert "1 leaf" in visitor.run().results()
    return visitor


def saved_by(visitor):
    return save(visitor.workspace.to_save())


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
    assert "Prune here" in edited.run().labels()
    assert "Undo" not in edited.labels()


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


def golf_pruned_at(column, algorithm):
    visitor = Visitor().upload(GOLF, "mine.csv").set("Algorithm", algorithm)
    below = visitor.workspace.work().fit.model.node().children
    node = next(n for n in below if n.split and n.split.question.column.name == column)
    editing.make(visitor.workspace, Prune(address(node)))
    return visitor.run()


def test_edits_are_applied_elsewhere_only_where_they_fit():
    golf = golf_pruned_at("Windy", "c4.5")
    assert "You made 1 edit to the C4.5 tree" in golf.set("Algorithm", "id3").text()
    assert "4 leaves" in golf.press("Apply here").results()
    golf.set("Data", "Iris").press("Apply here")
    assert "Edit 1 (Prune under Outlook) does not fit" in golf.text()
    golf.press("Back to my edits")
    assert [golf.widget(label).value for label in ("Data", "Algorithm")] == [
        "mine.csv (yours)",
        "id3",
    ]
    assert golf.results().endswith("edited")


def test_settings_and_edits_come_back_with_the_data_and_a_difference_is_told():
    first = golf_pruned_at("Humidity", "id3")
    saved, later = saved_by(first), Visitor()
    assert "A saved ID3 model**, with 1 edit" in later.upload(saved, "mine.json").text()
    assert later.upload(GOLF, "mine.csv").results() == first.results()
    assert "0.2467" in later.text()
    assert saved_by(later) == saved
    editing.undo(later.workspace)
    assert "5 leaves" in later.run().results()
    assert later.upload(saved, "mine.json").results() == first.results()  # the data is still here

    other = Visitor().upload(saved, "mine.json").upload(GOLF.rsplit("\n", 2)[0], "fewer.csv")
    assert "fewer.csv is not the table that mine.json learned from" in other.text()
    assert "data differs from mine.csv" in other.press("Grow a new tree on it").warnings()[0]
    assert other.press("Show the saved model").results() == first.results().removesuffix(" edited")


def test_next_months_file_is_scored_by_the_saved_model_with_its_edits():
    first = golf_pruned_at("Humidity", "id3")
    later = Visitor().upload(saved_by(first), "mine.json").upload(GOLF, "mine.csv")
    later.upload(GOLF.rsplit("\n", 5)[0], "next.csv")
    assert later.results() == first.results()
    opening.score_undecided(later.workspace)
    assert later.workspace.state.to_score.file.name == "next.csv"
    assert later.run().results() == first.results()
    assert "next.csv is not the table" not in later.text()


def test_after_a_restart_each_file_is_asked_for_where_it_belongs(edited):
    new = table(1).rsplit(b"\n", 30)[0]
    opening.open_file_to_score(edited.workspace, "new.csv", new)
    actions.open_tab(edited.workspace, "predict", 1)
    edited.workspace.drop_files()
    assert "sidebar" in edited.go_to("predict").warnings()[0]
    (request,) = edited.upload(table(1), "mine.csv").warnings()
    assert "new.csv" in request
    assert "sidebar" not in request
    assert not edited.upload(new, "new.csv").warnings()  # in the sidebar all the same
    assert edited.workspace.state.setup.file.name == "mine.csv"


def test_a_damaged_file_is_named_and_leaves_the_work_as_it_was(edited):
    saved, before = saved_by(edited), edited.workspace.state
    edited.go_to("export").upload(saved[:-40], "cut.json", "Open a saved model")
    assert "cut.json is damaged" in edited.warnings()[0]
    edited.go_to("tree").upload(saved.replace('"version": ', '"version": 9'), "new.json")
    assert "new.json was saved by a newer" in edited.warnings()[0]
    assert edited.workspace.state == before


def test_an_edited_tree_joins_the_comparison_under_that_name(edited):
    actions.open_tab(edited.workspace, "compare", 3)
    assert "C4.5 (edited)" in edited.go_to("compare").html("dt-scoreboard")
    assert "An edited tree cannot be grown again" in edited.text()


def test_sql_is_written_for_the_chosen_database_and_table(edited):
    edited.go_to("export").set("Format", "sql")
    assert edited.run().widget("Database").value == "sqlite"
    query = edited.set("Database", "tsql").set("Table", "sales.days").app.code[0].value
    assert "FROM [sales].[days]" in query
    assert "is not the name of a table" in edited.set("Table", "sales.").warnings()[0]


def test_a_large_upload_is_never_spooled_to_disk(monkeypatch):
    """The server takes an upload through Starlette's `Request.form`."""
    Visitor().run()
    rows = b"1,a\n" * 1_000_000
    head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    scope = {"type": "http", "headers": [(b"content-type", b"multipart/form-data; boundary=cut")]}

    async def receive():
        return {"type": "http.request", "body": head + rows + b"\r\n--cut--\r\n"}

    async def uploaded():
        async with Request(scope, receive).form() as form:
            return await form["file"].read()

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: pytest.fail("It went to disk."))
    assert asyncio.run(uploaded()) == rows
