"""A node's reason is that of the split that it has, whoever chose it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtcore.data.table import training_table
from dtcore.edits import ForceSplit, Regrow, apply, replay
from dtcore.errors import UserError
from dtcore.explain import as_text, explain, full_worksheet
from dtcore.learn.fitting import fit
from dtcore.learn.options import CLASSIFIERS, options_for
from dtcore.model.text import to_text
from dtcore.model.tree import Author, blank_history
from tests.trees import sample


@pytest.fixture(scope="module")
def golf():
    frame = sample("play_golf.csv")
    return fit(training_table(frame.iloc[:, :-1], frame.iloc[:, -1]), options_for("id3"))


def test_growth_chooses_below_a_split_that_the_user_chose(golf):
    edited = replay(golf, [ForceSplit((), "Windy"), Regrow(())])
    assert [edited.model.node(k).author for k in (0, 1)] == [Author.USER, Author.GROWTH]
    assert explain(edited).summary.startswith("You chose this split.")
    assert explain(edited, 1).is_chosen


def test_a_split_that_did_not_win_is_not_explained_by_the_winner(golf):
    model = apply(golf, ForceSplit((), "Windy")).model
    history = blank_history(len(model.tree))
    model = replace(model, tree=replace(model.tree, history=history))
    why = explain(replace(golf, model=model, trees=(model,)))
    assert why.summary == (
        "This split on Windy was chosen on other rows. "
        "On the rows here, Windy has a lower information gain than Outlook."
    )
    assert (why.winner.name, why.winner.verdict_text) == ("Outlook", "best")


def test_a_branch_lists_only_the_ordered_values_that_can_reach_it():
    sizes = ["XS", "S", "M", "L", "XL"]
    size = pd.Categorical(np.repeat(sizes, 5), sizes, ordered=True)
    table = training_table(pd.DataFrame({"size": size}), pd.Series(np.repeat(list("abcde"), 5)))
    grown = fit(table, options_for("c4.5"))
    assert "size in {M, L, XL}\n|   size = M: c" in to_text(grown.model)
    assert "XS" not in as_text(full_worksheet(explain(grown, 2)))


@pytest.mark.parametrize("n_jobs", ["two", 1.5, 0, [2]])
def test_a_bad_number_of_threads_is_refused(golf, n_jobs):
    with pytest.raises(UserError, match="n_jobs must be a whole number"):
        fit(golf.table, golf.options, n_jobs=n_jobs)


@pytest.mark.parametrize("algorithm", CLASSIFIERS)
def test_the_largest_cost_is_obeyed_and_a_larger_one_refused(golf, algorithm):
    options = options_for(algorithm, costs=[("No", "Yes", 1e100)])
    predicted = fit(golf.table, options).model.predict(golf.table.values)
    assert not predicted[golf.table.labels == 0].any()
    for cost in (1e308, 10**400):
        with pytest.raises(UserError, match="cost"):
            fit(golf.table, options_for(algorithm, costs=[("No", "Yes", cost)]))


@pytest.mark.parametrize("algorithm", CLASSIFIERS)
def test_a_setting_that_is_said_to_have_no_effect_has_none(golf, algorithm):
    options = options_for(algorithm).as_grown()
    others = {"confidence": 0.001, "global_pruning": False, "cp": 0.9, "size_rule": "1se"}
    idle = {name: others[name] for name in options.settings() if not options.has_effect(name)}
    assert bool(idle) == options.can_prune
    trees = (fit(golf.table, o).model for o in (options, replace(options, **idle)))
    assert len(set(map(to_text, trees))) == 1
