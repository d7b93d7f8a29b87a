"""What a visitor can do to their choices. An action changes only what it names."""

from dataclasses import replace
from typing import Any

from dtcore.errors import UserError
from dtcore.learn.options import Costs, Options
from dtcore.model.address import address
from dtcore.model.models import Node
from dtcore.samples import Sample
from dtcore.workspace.state import File, FileToScore, Settings, Setup, State, Undecided, Viewpoint
from dtcore.workspace.workspace import MAIN_CHART, MOST_CONTENDERS, Workspace

MOST_TYPED = 1_000_000  # characters, which fit any browser's storage for a tab
_UPLOADS_HELD = 2  # besides those with edits


def start_afresh(workspace: Workspace) -> None:
    workspace.state = State()
    workspace.drop_files()


def turn_to(workspace: Workspace, setup: Setup, undecided: Undecided | None = None) -> None:
    """Work on this table with these choices. The last table's are kept for a return to it."""
    state = workspace.state
    others = tuple(other for other in state.setups if other.file != setup.file)
    if setup != state.setup:
        workspace.querying.resume()
    if setup.file != state.setup.file:
        view = Viewpoint(tabs=state.view.tabs, shows_pruned=state.view.shows_pruned)
        state = replace(state, view=view, to_score=None, undecided=None)
        workspace.clear_cache("reading", "origin")  # which make way for the next, unless it is this
    undecided = undecided or state.undecided
    workspace.state = replace(state, setups=(*others, setup), undecided=undecided)
    release_files(workspace)


def setup_of(workspace: Workspace, file: File) -> Setup:
    """A table's choices as they were left."""
    left = next((setup for setup in workspace.state.setups if setup.file == file), None)
    return replace(left, file=file) if left else Setup(file)


def choose_table(workspace: Workspace, table: File | Sample) -> None:
    if isinstance(table, File):
        turn_to(workspace, setup_of(workspace, table))
    else:
        usual = Setup.of_sample(table)
        is_known = any(setup.file == usual.file for setup in workspace.state.setups)
        turn_to(workspace, setup_of(workspace, usual.file) if is_known else usual)


def release_files(workspace: Workspace) -> None:
    """Let go of the bytes of older uploads. Their choices stay, for when they are given again."""
    state = workspace.state
    typed = [setup for setup in state.setups if setup.file.digest in state.typed]
    uploads = [setup for setup in state.setups if setup.file.kind == "table" and setup not in typed]
    saved = [setup for setup in state.setups if setup.file.kind == "saved work"][-1:]
    edited = [history.setup for history in state.histories if history.timeline.edits]
    held = [state.setup, *typed, *uploads[-_UPLOADS_HELD:], *saved, *edited]
    wanted = [file for setup in held for file in setup.files]
    wanted += [part.file for part in (state.opened, state.to_score) if part]
    if state.undecided:
        wanted += [state.undecided.saved, *state.undecided.setup.files]
    digests = {file.digest for file in wanted}
    workspace.files = {key: data for key, data in workspace.files.items() if key in digests}
    texts = {key: text for key, text in state.typed.items() if key in digests}
    workspace.state = replace(state, typed=texts)


def keep_typed(workspace: Workspace, name: str, text: str) -> File:
    """A table that no file has goes into the state, which the tab keeps."""
    file = File.of(name, text.encode())
    typed = {**workspace.state.typed, file.digest: text}
    if sum(map(len, typed.values())) > MOST_TYPED:
        raise UserError(
            f"A tab keeps pasted and changed tables of {MOST_TYPED:,} characters in all, and this "
            "would be more. Save the table as a file, and upload that."
        )
    workspace.state = replace(workspace.state, typed=typed)
    return file


def change_setup(workspace: Workspace, **changes: Any) -> None:
    """An imported tree answers only its own question, so another one gets a tree of its own."""
    old = workspace.state.setup
    new = replace(old, **changes)
    turn_to(workspace, new if new.choices == old.choices else replace(new, imported=None))


def set_costs(workspace: Workspace, costs: Costs) -> None:
    change_setup(workspace, costs=costs)


def change_focus(workspace: Workspace, **changes: Any) -> None:
    change_setup(workspace, focus=replace(workspace.state.setup.focus, **changes))


def set_settings(workspace: Workspace, new: Settings) -> None:
    """Use this algorithm with these settings. Each other algorithm keeps its own."""
    others = tuple(
        settings
        for settings in workspace.state.settings
        if (settings.algorithm, settings.regression) != (new.algorithm, new.regression)
    )
    picked = {**workspace.state.picked, new.regression: new.algorithm}
    workspace.state = replace(workspace.state, settings=(*others, new), picked=picked)
    if workspace.state.setup.imported:
        change_setup(workspace, imported=None)


def set_options(workspace: Workspace, options: Options) -> None:
    """Changing a setting is not picking its algorithm for other tables too."""
    new, picked, before = Settings.of(options), workspace.state.picked, workspace.settings()
    set_settings(workspace, new)
    if new.algorithm == before.algorithm:
        workspace.state = replace(workspace.state, picked=picked)


def change_setting(workspace: Workspace, name: str, value: Any) -> None:
    options = workspace.settings().options()
    if name in options.settings():  # on a busy computer, another algorithm may have come first
        set_options(workspace, options.changed(name, value))


def choose_algorithm(workspace: Workspace, algorithm: str) -> None:
    set_settings(workspace, workspace.settings(algorithm))


def open_tree(workspace: Workspace, options: Options, with_edits: bool = False) -> None:
    """Show a tree that was compared or found. Any edits of it are kept, in sight or not."""
    if not options.can_grow:
        return
    set_contenders(workspace, workspace.contenders())  # or the tree that is left would drop out
    set_options(workspace, options)
    key = workspace.problem().tree_key(options)
    look(workspace, unedited=None if with_edits else key, step=None, trial=0)


def set_contenders(workspace: Workspace, contenders: list[Settings]) -> None:
    """Those for the present kind of target."""
    own = workspace.settings()
    others = tuple(one for one in workspace.state.contenders if one.regression != own.regression)
    lineup = (*others, *contenders[:MOST_CONTENDERS])
    workspace.state = replace(workspace.state, contenders=lineup, contenders_beside=own)


def add_contenders(workspace: Workspace, *added: Options) -> None:
    set_contenders(workspace, [*workspace.contenders(), *map(Settings.of, added)])


def change_contender(workspace: Workspace, position: int, name: str, value: Any) -> None:
    contenders = workspace.contenders()
    if position < len(contenders) and name in (own := contenders[position].options()).settings():
        contenders[position] = Settings.of(own.changed(name, value))
        set_contenders(workspace, contenders)


def remove_contender(workspace: Workspace, position: int) -> None:
    contenders = workspace.contenders()
    set_contenders(workspace, contenders[:position] + contenders[position + 1 :])


def set_file_to_score(workspace: Workspace, to_score: FileToScore) -> None:
    workspace.state = replace(workspace.state, to_score=to_score)
    release_files(workspace)


def read_file_to_score(workspace: Workspace, option: str, value: Any) -> None:
    if to_score := workspace.state.to_score:
        options = replace(to_score.read_options, **{option: value})
        set_file_to_score(workspace, replace(to_score, read_options=options))


def look(workspace: Workspace, **changes: Any) -> None:
    workspace.state = replace(workspace.state, view=replace(workspace.state.view, **changes))


def select(workspace: Workspace, node: Node, chart: str = MAIN_CHART) -> None:
    """The chart that was last used comes last."""
    others = {name: at for name, at in workspace.state.view.selections.items() if name != chart}
    look(workspace, selections={**others, chart: address(node)})


def open_tab(workspace: Workspace, tabs: str, position: int) -> None:
    look(workspace, tabs={**workspace.state.view.tabs, tabs: position})
