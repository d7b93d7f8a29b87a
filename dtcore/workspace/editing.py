"""Edits and their undoing. They stay with the tree that they were made on."""

from dataclasses import replace

from dtcore.edits import Edit, apply, replay
from dtcore.edits.timeline import Timeline
from dtcore.engine.run import Progress
from dtcore.errors import UserError
from dtcore.study.work import Problem, Work
from dtcore.workspace import actions
from dtcore.workspace.state import History, Settings
from dtcore.workspace.workspace import Workspace


def timeline(workspace: Workspace, work: Work) -> Timeline:
    """It ends on the edits that are in sight, so any others are one Undo away."""
    kept = workspace.state.timeline(work.base_key)
    return kept if kept.edits == work.edits else kept.then(work.edits)


def make(workspace: Workspace, edit: Edit, progress: Progress | None = None) -> None:
    """An edit that does not fit raises, and is not kept."""
    work = workspace.work(progress)
    edited = apply(work.edited, edit, progress)
    if edited.trees[0].tree.asks_the_same(work.fit.trees[0].tree):
        raise UserError("That gives the tree that is already there.")
    new = timeline(workspace, work).adding(edit)
    workspace.cached("edited", (work.learned, new.edits), lambda: (edited, ""))
    _keep(workspace, work, new)


def undo(workspace: Workspace) -> None:
    work = workspace.work()
    _keep(workspace, work, timeline(workspace, work).undone())


def redo(workspace: Workspace) -> None:
    work = workspace.work()
    _keep(workspace, work, timeline(workspace, work).redone())


def reset(workspace: Workspace) -> None:
    take_up(workspace, workspace.problem(), workspace.settings(), ())


def take_up(
    workspace: Workspace, problem: Problem, settings: Settings, edits: tuple[Edit, ...]
) -> None:
    """Make these a tree's edits, each as a step that can be undone."""
    key = problem.tree_key(settings.options())
    new = workspace.state.timeline(key)
    if new.edits != edits:
        for count in range(bool(edits), len(edits) + 1):
            new = new.then(edits[:count])
        restore(workspace, History(key, workspace.state.setup, settings, new))
    actions.look(workspace, unedited=None)


def out_of_sight(workspace: Workspace, work: Work | None) -> History | None:
    """Edits to remind of while the tree has none: its own if they are set aside, or the latest."""
    if work and work.edits:
        return None
    edited = [history for history in workspace.state.histories if history.timeline.edits]
    own = [history for history in edited if work and history.key == work.base_key]
    return (own or edited)[-1] if edited else None


def go_back(workspace: Workspace, history: History) -> None:
    """To the table and the settings that these edits were made on."""
    actions.turn_to(workspace, history.setup)
    actions.set_settings(workspace, history.settings)
    actions.look(workspace, unedited=None)


def apply_here(workspace: Workspace, history: History, progress: Progress | None = None) -> None:
    work, edits = workspace.work(progress), history.timeline.edits
    replay(work.learned, edits, progress)
    take_up(workspace, work, Settings.of(work.options), edits)


def discard(workspace: Workspace, history: History) -> None:
    """As a step in their own timeline, so `restore` or that tree's Undo brings them back."""
    restore(workspace, replace(history, timeline=history.timeline.then(())))


def restore(workspace: Workspace, history: History) -> None:
    others = tuple(other for other in workspace.state.histories if other.key != history.key)
    workspace.state = replace(workspace.state, histories=(*others, history))


def _keep(workspace: Workspace, work: Work, new: Timeline) -> None:
    if new != Timeline():
        restore(
            workspace, History(work.base_key, workspace.state.setup, Settings.of(work.options), new)
        )
    actions.look(workspace, unedited=None)
