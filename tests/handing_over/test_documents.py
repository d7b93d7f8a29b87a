"""The methods paragraph, the command that reproduces a tree, and a homework's report."""

import shlex
from pathlib import Path

import pytest

from dtcore import __version__, edits
from dtcore.cli import main
from dtcore.data.options import Filter
from dtcore.model.text import to_text
from dtcore.saving.project import load_file, save
from dtcore.study.reproducing import command
from dtcore.workspace import actions, choosing, editing, opening, preparing
from dtcore.workspace.workspace import Workspace
from tests.handing_over.loans import MADE, fitted, loans

NAME = "my loans'.csv"
STEPS = {
    "nothing": [],
    "question": [
        (choosing.use_columns, ["score"], False),
        (choosing.give_role, "opened", "time"),
        (preparing.add_filter, "region", Filter("!=", ("East, far",))),
        (preparing.add_column, "debt per income", "ratio", "debt", "income"),
        (lambda own: choosing.change_holdout(own, share=0.2, seed=4),),
        (lambda own: choosing.read_columns(own, ["income"], missing=("0",), label="Pay"),),
        (actions.change_setting, "max_leaves", 5),
    ],
    "classes": [(choosing.choose_target, "score"), (preparing.make_classes, (8.0, 12.0))],
    "settings": [
        (actions.choose_algorithm, "c5.0"),
        (actions.change_setting, "prune", False),
        (choosing.choose_split, "none"),
        (lambda own: actions.change_setup(own, costs=(("bad", "good", 4.0),)),),
        (lambda own: actions.change_focus(own, label="bad", top=0.2),),
    ],
    "edits": [(lambda own: editing.make(own, edits.ForceSplit((), "region"), None),)],
}


@pytest.mark.parametrize("steps", STEPS)
def test_the_command_that_is_shown_gives_this_exact_tree(steps, capsys):
    loans().to_csv(NAME, index=False)
    workspace = Workspace()
    opening.open_files(workspace, [(NAME, Path(NAME).read_bytes())])
    for action, *arguments in STEPS[steps]:
        action(workspace, *arguments)
    work = workspace.work()
    text, needs_saved = command(work, workspace.state.setup.choices, "m.json")
    assert needs_saved == (steps == "edits")
    if needs_saved:
        Path("m.json").write_text(save(workspace.to_save()))
        assert main(shlex.split(text)[1:]) == 0
        assert capsys.readouterr().out == to_text(work.fit.model)
    else:
        assert main([*shlex.split(text)[1:], "--output", "again.json"]) == 0
        again = load_file("again.json")
        assert to_text(again.model) == to_text(work.fit.model)
        assert again.results == tuple(work.results())


def test_methods_state_the_settings_the_figures_the_source_and_the_version(capsys):
    project = fitted(*MADE, "--where", "score", ">", "12", "--seed", "7")
    capsys.readouterr()
    assert main(["export", "m.json", "--format", "methods", "--data", "t.csv"]) == 0
    text, first = capsys.readouterr().out, project.results[0]
    parts = "score > 12", "debt / income", "seed 7", "Breiman", __version__, "cross-validation of"
    assert all(part in text for part in (*parts, first.value, first.interval, "sensitivity"))


def test_the_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"dtcore {__version__}\n"


@pytest.mark.parametrize(("n_rows", "is_first"), [(14, True), (60, False)])
def test_a_homeworks_report_opens_with_the_working(n_rows, is_first, capsys):
    fitted(frame=loans(n_rows)[["score", "region", "y"]])
    assert main(["export", "m.json", "--format", "html", "--data", "t.csv"]) == 0
    text = capsys.readouterr().out
    assert (text.index('id="calculations"') < text.index('id="overview"')) == is_first
