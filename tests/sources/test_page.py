"""The page on a source: whose it is, what it says, and what a failed query leaves."""

from unittest.mock import patch

import pytest

from dtcore.data.table import size_of
from dtcore.database.connection import Connection
from dtcore.database.source import source_of
from dtcore.edits import Prune
from dtcore.errors import SourceError
from dtcore.model.address import address
from dtcore.saving.project import save
from dtcore.workspace import editing, opening
from dtcore.workspace.visitors import Visitors
from dtcore.workspace.workspace import FileNeeded, Workspace
from tests.page.visitor import Visitor
from tests.sources.tables import customers


@pytest.fixture
def offering(tmp_path):
    customers(blanks=0).drop(columns="spend").to_parquet(tmp_path / "customers.parquet")

    def offering(*files):
        visitors = Visitors()
        visitors.offer(files, source_of(str(tmp_path / "customers.parquet"), sampled=True), 600)
        return visitors

    return offering


def prune_a_branch(workspace):
    work = workspace.work()
    node = next(child for child in work.fit.model.node().children if not child.is_leaf)
    editing.make(workspace, Prune(address(node)))


def test_only_the_first_browser_gets_it_and_a_restart_keeps_the_edits(offering, tmp_path):
    own, visitors = Workspace(), offering()
    visitors.hand_out(own, "first")
    prune_a_branch(own)
    assert str(tmp_path) not in repr(own.state)

    other = Workspace(own.state)
    visitors.hand_out(other, "second")
    with pytest.raises(FileNeeded, match=r"Start the app on customers\.parquet"):
        other.work()

    offering().hand_out(other, "first")
    assert other.work().key == own.work().key
    assert size_of(own.work().dataset.scored) + len(own.work().dataset.train) == 3_000


def test_saved_work_joins_its_source_again(offering):
    first, again = Workspace(), Workspace()
    offering().hand_out(first, "a")
    prune_a_branch(first)
    saved = save(first.work().project())
    visitors = offering(("saved.json", saved.encode()))
    with patch.object(Connection, "open", side_effect=SystemExit), pytest.raises(SystemExit):
        visitors.hand_out(again, "a")  # as when a newer run of the page ends this one
    visitors.hand_out(again, "a")
    assert again.work().edits == first.work().edits
    assert opening.differences(again, again.work()) == []
    assert again.work().project().results == first.work().project().results


def test_every_page_and_a_count_that_fails(offering, monkeypatch):
    visitor = Visitor()
    offering().hand_out(visitor.workspace, "a")
    assert "sampled rows, tested on the other 2," in visitor.run().text()
    assert "Test figures are exact" in visitor.text()
    for page in ("results", "compare", "predict", "data", "export", "tree"):
        assert not visitor.go_to(page).warnings()

    def dropped(*_):
        raise SourceError("The connection was lost.")

    with monkeypatch.context() as patched:
        patched.setattr(Connection, "open", dropped)
        prune_a_branch(visitor.workspace)
        assert "was lost. The test figures come from a sample" in visitor.run().text()
    assert not visitor.workspace.work().dataset.counted
    visitor.press("Count them all")
    work = visitor.workspace.work()
    assert work.dataset.counted
    assert len(work.edits) == 1
    assert work.fit.model.stats_of(work.dataset.scored)[0].sum() > 2_000
