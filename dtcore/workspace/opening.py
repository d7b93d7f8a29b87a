"""Taking in files: tables, saved work, and the one joined to the other."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from dtcore.data.holdout import Holdout
from dtcore.data.read import sort_uploads
from dtcore.data.reading.layout import name_key
from dtcore.data.table import size_of
from dtcore.errors import UserError
from dtcore.learn.fitting import fit
from dtcore.samples import SAMPLES
from dtcore.saving.project import Project, is_saved_work, load
from dtcore.study import rejoining
from dtcore.study.work import Problem, Work, edit_again
from dtcore.workspace import actions, editing
from dtcore.workspace.state import PASTED, File, FileToScore, Opened, Settings, Setup, Undecided
from dtcore.workspace.workspace import Workspace


def open_files(workspace: Workspace, given: Sequence[tuple[str, bytes]]) -> str:
    """A table, with any file that describes it, or saved work, or both. Says what happened.

    Saved work that is damaged raises, and changes nothing.
    """
    files = {File.of(name, data): data for name, data in given}
    saved, table, companion = sort_files(files)
    state = workspace.state
    named = [*state.setup.files, *([state.to_score.file] if state.to_score else [])]
    awaited = [file for file in named if not workspace.holds(file)]
    workspace.files |= {file.digest: data for file, data in files.items()}
    if all(file in awaited for file in files):
        is_to_score = table and table not in state.setup.files
        return "That is your file to score. It is back on the Predict page." if is_to_score else ""
    if table is None:
        assert saved is not None
        return _open_saved(workspace, saved)
    setup = actions.setup_of(workspace, table)
    setup = replace(setup, companion=companion or setup.companion)
    if saved:
        return _open_with(workspace, saved, setup)
    if state.setup.file in awaited and state.setup.file.name == table.name:
        return _open_instead(workspace, setup)
    return _open_table(workspace, setup)


def open_pasted(workspace: Workspace, text: str) -> str:
    if is_saved_work(text.encode()):
        return open_files(workspace, [("The pasted model", text.encode())])
    file = actions.keep_typed(workspace, PASTED, text)
    return _open_table(workspace, actions.setup_of(workspace, file))


def score_undecided(workspace: Workspace) -> None:
    if undecided := workspace.state.undecided:
        file = undecided.setup.file
        open_file_to_score(workspace, file.name, workspace.data(file))
        dismiss_undecided(workspace)


def grow_undecided(workspace: Workspace) -> None:
    """With the saved settings and edits, if the table has their columns."""
    if undecided := workspace.state.undecided:
        try:
            saved = undecided.saved
            _join(workspace, saved, _as_saved(workspace, saved, undecided.setup))
        except UserError:
            actions.turn_to(workspace, undecided.setup)
        dismiss_undecided(workspace)


def dismiss_undecided(workspace: Workspace) -> None:
    workspace.state = replace(workspace.state, undecided=None)
    actions.release_files(workspace)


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
    file, to_score = _hold(workspace, name, data), workspace.state.to_score
    if not to_score or to_score.file != file:
        trained = (workspace.saved() or workspace.state.setup).read_options
        actions.set_file_to_score(workspace, FileToScore(file, trained.for_second_file()))


def differences(workspace: Workspace, work: Work) -> list[str]:
    """How the tree that was grown again differs from the saved work, while it is that tree."""
    opened = workspace.state.opened
    if not opened or opened.key != work.base_key or not workspace.holds(opened.file):
        return []
    project = workspace.project(opened.file)
    if (
        workspace.state.timeline(work.base_key).edits != project.edits
        or work.focus.top != project.focus.top
    ):
        return []
    found = workspace.memo(
        "differences",
        (opened, work.key),
        lambda: rejoining.differences(project, work),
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
        workspace.roles(carried)
    except UserError:
        actions.turn_to(workspace, setup)
        return f"{differs}, so it is opened as a new table."
    actions.turn_to(workspace, carried)
    return f"{differs}. It has the same settings."


def _open_table(workspace: Workspace, setup: Setup) -> str:
    """It may be meant for the saved work that is open, alone or with its own table."""
    state, saved = workspace.state, workspace.state.setup.imported
    if state.setup.file.kind == "saved work" and workspace.holds(state.setup.file):
        return _open_with(workspace, state.setup.file, setup)
    with suppress(UserError):
        if state.opened and state.opened.key == workspace.problem().tree_key(
            workspace.settings().options()
        ):
            saved = state.opened.file
    is_new = all(known.file != setup.file for known in state.setups)
    if saved and is_new and workspace.holds(saved) and _can_score(workspace, saved, setup):
        why = f"Its own is {state.setup.file.name}."
        workspace.state = replace(state, undecided=Undecided(saved, setup, why))
    else:
        actions.turn_to(workspace, setup)
    return ""


def _open_with(workspace: Workspace, file: File, setup: Setup) -> str:
    """Only its own table joins unasked, since any other would grow another tree in its place."""
    project = workspace.project(file)
    try:
        joined = _as_saved(workspace, file, setup)
        if own := _if_own(workspace, project, joined):
            return _join(workspace, file, own)
        problem = _training(workspace, joined)
        if problem.imported:  # its tree stays as it is, and the page tells of the other rows
            actions.turn_to(workspace, joined)
            return ""
        why = " ".join(rejoining.table_changes(project, problem.reading, problem.dataset))
    except UserError as error:
        why = str(error)
        if not _can_score(workspace, file, setup):
            actions.turn_to(workspace, setup)
            return f"Opened {setup.file.name} as a new table. {why}"
    actions.turn_to(workspace, _alone(workspace, file), Undecided(file, setup, why))
    return ""


def _can_score(workspace: Workspace, saved: File, setup: Setup) -> bool:
    model = workspace.project(saved).model
    asked = model.schema.needed(model.used_features)
    with suppress(UserError):
        names = set(map(name_key, workspace.reading(setup).frame))
        return names.issuperset(map(name_key, asked or model.schema.sources))
    return False


def _open_saved(workspace: Workspace, file: File) -> str:
    """With its own table if that is at hand, and otherwise alone."""
    project = workspace.project(file)
    for setup in _at_hand(workspace, project):
        with suppress(UserError):
            if found := _if_own(workspace, project, _as_saved(workspace, file, setup)):
                return _join(workspace, file, found)
    if project.table is not None:
        table = actions.keep_typed(workspace, project.data_name, project.table)
        return _open_with(workspace, file, Setup(table))
    actions.turn_to(workspace, _alone(workspace, file))
    return ""


def _alone(workspace: Workspace, file: File) -> Setup:
    present = workspace.state.setup
    return present if present.file == file else Setup(file, focus=workspace.project(file).focus)


def _at_hand(workspace: Workspace, project: Project) -> Iterator[Setup]:
    for setup in reversed(workspace.state.setups):
        if setup.file.kind in ("table", "source") and workspace.holds(setup.file):
            yield setup
    yield from (Setup.of_sample(sample) for sample in SAMPLES if sample.file == project.data_name)


def _as_saved(workspace: Workspace, saved: File, setup: Setup) -> Setup:
    """The table with the choices of the saved work."""
    project = workspace.project(saved)
    with workspace.announce(f"Reading {setup.file.name}"):
        reading, options = rejoining.read_again(project, workspace.source(setup))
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
    with suppress(UserError):
        if rejoining.is_same_data(project, workspace.problem(setup).dataset):
            return setup
    if project.fingerprint and setup.choices.holdout.kind != "file":
        return None
    # It was saved without its rows, or its test rows are not here, so only the tree can tell.
    train = _training(workspace, setup).dataset.train
    if round(size_of(train)) != project.n_train:
        return None
    edited, _ = edit_again(fit(train, project.options), project.edits)
    return replace(setup, test_file=None) if rejoining.is_same_model(project, edited) else None


def _training(workspace: Workspace, setup: Setup) -> Problem:
    """The training rows, which are the same with or without a second file to test on."""
    if setup.choices.holdout.kind != "file":
        return workspace.problem(setup)
    alone = replace(setup, choices=replace(setup.choices, holdout=Holdout("none")))
    return workspace.problem(alone)


def _join(workspace: Workspace, file: File, setup: Setup) -> str:
    project, problem = workspace.project(file), _training(workspace, setup)
    if setup.imported:
        actions.turn_to(workspace, setup)
    else:
        settings = Settings.of(project.options)
        workspace.state = replace(
            workspace.state, opened=Opened(file, problem.tree_key(settings.options()))
        )
        actions.turn_to(workspace, setup)
        editing.take_up(workspace, problem, settings, project.edits)
        actions.set_settings(workspace, settings)
    if project.contenders:
        actions.set_contenders(workspace, list(map(Settings.of, project.contenders)))
    return f"Opened {file.name} with its data, {setup.file.name}."
