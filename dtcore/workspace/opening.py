"""Taking in files: tables, saved work, and the one joined to the other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dtcore.data.holdout import Holdout
from dtcore.data.read import sort_uploads
from dtcore.errors import UserError
from dtcore.samples import SAMPLES
from dtcore.saving import reopening
from dtcore.saving.project import Project, load
from dtcore.workspace import actions, editing
from dtcore.workspace.results import Problem, Work
from dtcore.workspace.state import File, Opened, Scoring, Settings, Setup
from dtcore.workspace.workspace import Workspace


def open_files(workspace: Workspace, given: Sequence[tuple[str, bytes]]) -> str:
    """A table, with any file that describes it, or saved work, or both. Says what happened.

    Saved work that is damaged raises, and changes nothing.
    """
    files = {File.of(name, data): data for name, data in given}
    saved, table, companion = sort_files(files)
    present = workspace.state.setup
    awaited = [file for file in present.files if not workspace.holds(file)]
    workspace.files |= {file.digest: data for file, data in files.items()}
    if all(file in awaited for file in files):
        return ""
    if table is None:
        assert saved is not None
        return _open_saved(workspace, saved)
    setup = actions.setup_of(workspace, table)
    setup = replace(setup, companion=companion or setup.companion)
    if saved or (present.file.kind == "saved work" and not awaited):
        return _open_with(workspace, saved or present.file, setup)
    if present.file in awaited and present.file.name == setup.file.name:
        return _open_instead(workspace, setup)
    actions.turn_to(workspace, setup)
    return ""


def open_source(
    workspace: Workspace, file: File, sample: int | None, given: Sequence[tuple[str, bytes]]
) -> str:
    """A source that the workspace holds, with any saved work `given`. Says what happened."""
    setup = actions.setup_of(workspace, file)
    if sample:
        holdout = replace(setup.choices.holdout, sample=sample)
        setup = replace(setup, choices=replace(setup.choices, holdout=holdout))
    actions.turn_to(workspace, setup)
    return " ".join(_open_with(workspace, _hold(workspace, *saved), setup) for saved in given)


def sort_files(files: Mapping[File, bytes]) -> tuple[File | None, File | None, File | None]:
    """The saved work, the table and the table's companion among them."""
    saved = [file for file in files if file.kind == "saved work"]
    tables = [file for file in files if file.kind == "table"]
    if len(saved) > 1:
        raise UserError("Open one saved model at a time.")
    for file in saved:
        load(files[file], file.name)
    places = sort_uploads([file.name for file in tables]) if tables else (None, None)
    table, companion = (None if place is None else tables[place] for place in places)
    return next(iter(saved), None), table, companion


def open_test_file(workspace: Workspace, name: str, data: bytes) -> None:
    actions.change_setup(workspace, test_file=_hold(workspace, name, data))


def open_file_to_score(workspace: Workspace, name: str, data: bytes) -> None:
    file, scoring = _hold(workspace, name, data), workspace.state.scoring
    if not scoring or scoring.file != file:
        trained = (workspace.saved() or workspace.state.setup).read_options
        actions.set_scoring(workspace, Scoring(file, trained.for_second_file()))


def differences(workspace: Workspace, work: Work) -> list[str]:
    """How the tree that was grown again differs from the saved work, while it is that tree."""
    opened = workspace.state.opened
    if not opened or opened.key != work.base_key or not workspace.holds(opened.file):
        return []
    project = workspace.project(opened.file)
    if (
        workspace.state.timeline(work.base_key).edits != project.edits
        or work.setup.focus.top != project.focus.top
    ):
        return []
    found = workspace.memo(
        "differences",
        (opened, work.key),
        lambda: reopening.differences(project, work.reading, work.dataset, work.fit),
    )
    return [*found, *filter(None, [work.misfit])]


def _hold(workspace: Workspace, name: str, data: bytes) -> File:
    file = File.of(name, data)
    workspace.files[file.digest] = data
    return file


def _open_instead(workspace: Workspace, setup: Setup) -> str:
    """The awaited table has changed since. It takes over the choices, if they still fit."""
    carried = replace(workspace.state.setup, file=setup.file, companion=setup.companion)
    differs = f"This {setup.file.name} differs from the one that you worked on"
    try:
        workspace.aim(carried)
    except UserError:
        actions.turn_to(workspace, setup)
        return f"{differs}, so it is opened as a new table."
    actions.turn_to(workspace, carried)
    return f"{differs}. It has the same settings."


def _open_with(workspace: Workspace, file: File, setup: Setup) -> str:
    """Any table with the right columns joins. The page then says how it differs."""
    try:
        return _join(workspace, file, _as_saved(workspace, file, setup))
    except UserError as error:
        actions.turn_to(workspace, setup)
        return f"Opened {setup.file.name} as a new table. {error}"


def _open_saved(workspace: Workspace, file: File) -> str:
    """With its own table if that is at hand, and otherwise alone."""
    project = workspace.project(file)
    for setup in _at_hand(workspace, project):
        with suppress(UserError):
            if found := _if_own(workspace, project, _as_saved(workspace, file, setup)):
                return _join(workspace, file, found)
    actions.turn_to(workspace, Setup(file, focus=project.focus))
    return ""


def _at_hand(workspace: Workspace, project: Project) -> Iterator[Setup]:
    for setup in reversed(workspace.state.setups):
        if setup.file.kind in ("table", "source") and workspace.holds(setup.file):
            yield setup
    yield from (Setup.of_sample(sample) for sample in SAMPLES if sample.file == project.data_name)


def _as_saved(workspace: Workspace, saved: File, setup: Setup) -> Setup:
    """The table with the choices of the saved work."""
    project, file, companion = workspace.project(saved), setup.file, workspace.companion(setup)
    if file.kind == "source":
        read = partial(workspace.origin(file).read, sample=project.holdout.sample)
        start = project.read_options
        reading, options = reopening.as_used(project, read(start), start, read)
    else:
        with workspace.announce(f"Reading {file.name}"):
            data = workspace.data(file)
            reading, options = reopening.read_again(project, data, file.name, companion)
    choices = project.question.choices(reading)
    setup = replace(
        setup,
        read_options=options,
        choices=replace(choices, holdout=Holdout()) if project.provenance else choices,
        costs=project.options.costs,
        focus=project.focus,
        imported=saved if project.provenance else None,
    )
    workspace.reading(setup, known=reading)
    return setup


def _if_own(workspace: Workspace, project: Project, setup: Setup) -> Setup | None:
    """The setup, if its rows are the saved work's. A test file that is not is asked for anew."""
    if setup.imported:
        return None if workspace.problem(setup).asked.notices else setup
    if setup.choices.holdout.kind != "file":
        return setup if reopening.is_same_data(project, workspace.problem(setup).dataset) else None
    with suppress(UserError):
        if reopening.is_same_data(project, workspace.problem(setup).dataset):
            return setup
    is_like = len(_training(workspace, setup).dataset.train) == project.n_train
    return replace(setup, test_file=None) if is_like else None


def _training(workspace: Workspace, setup: Setup) -> Problem:
    """The training rows, which are the same with or without a second file to test on."""
    if setup.choices.holdout.kind != "file":
        return workspace.problem(setup)
    alone = replace(setup, choices=replace(setup.choices, holdout=Holdout("none")))
    return replace(workspace.problem(alone), setup=setup)


def _join(workspace: Workspace, file: File, setup: Setup) -> str:
    project, problem = workspace.project(file), _training(workspace, setup)
    if setup.imported:
        actions.turn_to(workspace, setup)
    else:
        settings = Settings.of(project.options)
        workspace.state = replace(workspace.state, opened=Opened(file, problem.tree_key(settings)))
        editing.take_up(workspace, problem, settings, project.edits)
        actions.turn_to(workspace, setup)
        actions.set_settings(workspace, settings)
    return f"Opened {file.name} with its data, {setup.file.name}."
