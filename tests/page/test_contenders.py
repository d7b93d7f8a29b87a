"""Who takes part on the Compare page, and what leads it."""

import numpy as np

from benchmarks.verdicts import pocket
from dtcore.compare.contenders import name_of
from dtcore.learn.options import options_for
from dtcore.workspace import actions
from dtcore.workspace.workspace import Workspace
from tests.page.visitor import Visitor


def names(workspace):
    return [name_of(settings.options()) for settings in workspace.contenders()]


def test_the_users_own_tree_joins_until_they_take_it_out():
    workspace = Workspace()
    assert names(workspace) == ["ID3", "C4.5"]
    actions.set_options(workspace, options_for("auto"))
    assert names(workspace) == ["ID3", "C4.5", "Automatic"]
    actions.remove_contender(workspace, 2)
    assert names(workspace) == ["ID3", "C4.5"]
    actions.set_options(workspace, options_for("c4.5", max_leaves=4))
    assert names(workspace) == ["ID3", "C4.5", "C4.5 (leaves ≤ 4)"]
    actions.change_contender(workspace, 2, "max_leaves", 6)
    assert names(workspace) == ["ID3", "C4.5", "C4.5 (leaves ≤ 6)"]


def test_every_algorithm_adds_those_of_which_only_a_variant_is_present():
    visitor = Visitor()
    actions.add_contenders(visitor.workspace, options_for("c5.0", rules=True))
    actions.add_contenders(visitor.workspace, options_for("chaid", max_depth=1))
    visitor.go_to("compare").app.menu_button(key="add_contender").click("Every algorithm")
    assert names(visitor.run().workspace)[4:] == ["C5.0", "CART", "CHAID"]


def test_a_rare_class_leads_with_ranking_and_keeps_accuracy():
    visitor = Visitor().upload(pocket(np.random.default_rng(0), 1500).to_csv(index=False))
    shown = visitor.go_to("compare").html("dt-scoreboard")
    assert shown.index("at ranking “True”") < shown.index("By accuracy: No clear winner")
    assert all(part in shown for part in ("Test accuracy", "Test AUC", "Automatic"))
