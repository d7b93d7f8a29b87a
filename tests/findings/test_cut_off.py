"""Gains, the cut-off that a model carries, and the ranks of scored rows."""

import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dtcore import edits
from dtcore.cli import main
from dtcore.data.holdout import Holdout
from dtcore.data.read import TableFile
from dtcore.errors import UserError
from dtcore.predict.batch import score, score_file
from dtcore.predict.case import answer
from dtcore.predict.ranked import ranked_list
from dtcore.results import Findings, contact_sentences, overview
from dtcore.results.focus import Focus, focused
from dtcore.results.gains import Contact, Gains
from dtcore.results.headline import beats_baseline, headline
from dtcore.saving.project import load, load_file, save
from dtcore.study import rejoining
from dtcore.study.rejoining import regrown, rejoin
from tests.findings.helpers import MODELS, customers, study
from tests.saving.cases import fitted_on

VERSION_1 = Path(__file__).parents[1] / "saving" / "version-1"


@pytest.fixture(scope="module")
def three_leaves():
    """20 rows of which 8 buy, 30 of which 3 do, and 50 of which 1 does."""
    frame = pd.DataFrame({"x": np.repeat(list("abc"), [20, 30, 50])})
    return fitted_on(frame, np.repeat(["yes", "no"] * 3, [8, 12, 3, 27, 1, 49]), "id3")


def test_gains_share_a_leaf_fairly_and_a_cut_off_takes_it_whole(three_leaves):
    gains = Gains.of(three_leaves.model, three_leaves.table, 1)
    assert [gains.held_by(top) * 12 for top in (0.1, 0.35, 1)] == pytest.approx([4, 9.5, 12])
    taken = {top: gains.contact(gains.cut_off(top)).contacted for top in (0.01, 0.35, 0.36, 1)}
    assert taken == {0.01: 20, 0.35: 20, 0.36: 50, 1: 100}
    found = Findings.of(three_leaves, focus=Focus(top=0.15, gain=30, cost=2))
    assert found.contact(0.15) == Contact(caught=8, missed=4, needless=12, spared=76)
    assert found.confusion.counts.tolist() == [[76, 12], [4, 8]]
    assert found.best_top == 0.5
    whole, caught, profit = contact_sentences(found, 0.15)
    assert "the top 15% comes to 20%" in whole
    assert "catches 8 of the 12" in caught
    assert "a profit of 200, where contacting everyone makes a profit of 160" in profit
    assert "that is 20% of the training rows" in found.fit.notes[-1]
    assert focused(found.fit, found.focus) is found.fit
    case = answer(found.model, np.array([[0.0]]))
    assert case.label == "yes"
    assert "40.0%, reaches your cut-off of 25.0%" in case.reason


def test_a_tree_that_always_says_no_is_judged_by_its_ranking(three_leaves):
    table = three_leaves.table
    assert (
        str(headline(three_leaves, table)[0]) == "33% of all “the target: yes” are in the top 10%"
    )
    assert "highest probability include 33%" in overview(Findings.of(three_leaves, table))[0]
    assert beats_baseline(three_leaves, table, np.zeros(100, int))
    unrelated = replace(table, target=(np.arange(100) % 10 == 0) * 1.0)
    assert not beats_baseline(three_leaves, unrelated, np.zeros(100, int))


@pytest.mark.parametrize(
    ("buyers", "leading"),
    [((45, 15), "of all “the target: yes” are in the top 10%"), ((55, 5), "test accuracy")],
)
def test_a_common_class_leads_with_ranking_only_if_the_answer_never_varies(buyers, leading):
    bought = np.concatenate([np.arange(100) < n for n in buyers])
    frame = pd.DataFrame({"x": np.repeat(["a", "b"], 100)})
    tree = fitted_on(frame, np.where(bought, "yes", "no"), "id3")
    assert headline(tree, tree.table)[0].name == leading
    assert beats_baseline(tree, tree.table, tree.model.predict(tree.table.values))


def test_r_squared_is_never_minus_zero():
    rows = pd.DataFrame({"x": np.arange(40.0)})
    root = fitted_on(rows, rows["x"], "cart", max_depth=0)
    shifted = replace(root.table, target=root.table.target + 0.01)
    assert "0.000 R²" in map(str, headline(root, shifted))


@pytest.mark.parametrize("target", ["stays", "plan"])
@pytest.mark.parametrize("model", MODELS)
def test_a_cut_off_is_learned_from_training_rows_and_saved(model, target):
    focus = Focus(top=0.3, gain=5, cost=1)
    made = study(model, target, focus)
    found, opened = made.found, load(save(made.project))
    assert opened.focus == focus
    assert rejoining.is_same_model(opened, made.learned)
    assert Findings.of(made.learned, None, focus).model.cut_off == opened.model.cut_off

    scored = score(opened.model, made.reading, focus).frame
    chances, picked = scored[f"probability_{found.label}"], scored["prediction"] == found.label
    assert chances[picked].min() > chances[~picked].max()
    trained = chances[made.data.train_rows]
    possible = [(trained >= chance).mean() for chance in trained.unique()]
    nearest = min(possible, key=lambda share: abs(share - 0.3))
    assert picked[made.data.train_rows].mean() == pytest.approx(nearest) == found.real_top(0.3)
    tested = made.test[target][picked[made.data.test_rows]]
    contact = found.contact(0.3)
    assert (contact.contacted, contact.caught) == (len(tested), (tested == found.label).sum())


def test_an_edit_leaves_nothing_of_the_old_tree_behind():
    for target in ("buys", "spend"):
        shown = study(target=target, focus=Focus(top=0.2)).found.fit
        pruned = edits.apply(shown, edits.Prune(())).model
        assert pruned.cut_off is pruned.ranges is None


@pytest.mark.parametrize("model", MODELS)
def test_the_ranked_list_agrees_with_the_segments(model):
    made = study(model, "stays", count="people")
    listed = ranked_list(made.found, made.reading, made.asked)
    rows = pd.read_csv(io.BytesIO(b"".join(listed.csv_parts())))
    assert len(rows) == len(customers())
    if made.found.model.rule_set:
        assert rows["segment"].is_monotonic_increasing
    else:
        assert rows["probability_yes"].is_monotonic_decreasing
    ahead = {
        p: rows["people"][rows["probability_yes"] > p].sum() for p in {*rows["probability_yes"]}
    }
    assert list(rows["rank"]) == list(rows["probability_yes"].map(ahead) + 1)
    segments = made.found.segments.frame().set_index("segment")
    people = rows.groupby("segment")["people"].sum().reindex(segments.index, fill_value=0)
    np.testing.assert_allclose(people, segments["training_rows"] + segments["test_rows"])
    whole = (made.train["n"] == made.train["people"]).sum()
    expected = {"yes": whole, "partly": len(made.train) - whole, "no": len(rows) - len(made.train)}
    assert rows["trained_on"].value_counts().to_dict() == expected


def test_rows_without_a_target_are_ranked_too():
    frame = customers().head(300).copy()
    frame.loc[:9, "buys"] = None
    made = study(frame=frame, holdout=Holdout("none"))
    rows = ranked_list(made.found, made.reading, made.asked).frame
    assert list(rows["trained_on"] == "no") == list(rows["buys"].fillna("") == "")
    assert (rows["trained_on"] == "no").sum() == 10


@pytest.mark.parametrize("settings", [{}, {"rules": True}, {"trials": 3}], ids=str)
def test_expected_cost(settings):
    costs = (("yes", "no", 5.0),)
    made = study(("c5.0", {"costs": costs, **settings}), "stays")
    rows = score(made.found.model, made.reading, costs=costs).frame
    said_no = rows["prediction"] == "no"
    expected = np.where(said_no, 5 * rows["probability_yes"], rows["probability_no"])
    np.testing.assert_allclose(rows["expected_cost"], expected, atol=1e-9)


def test_a_number_comes_with_the_range_of_its_leaf():
    made = study(target="spend")
    model = load(save(made.project)).model
    rows = score(model, made.reading).frame
    assert list(rows["rank"]) == list(rows["prediction"].rank(method="min", ascending=False))
    trained = rows.iloc[made.data.train_rows]
    inside = made.train["spend"].between(trained["usual_low"], trained["usual_high"])
    assert inside.groupby(trained["segment"]).mean().between(0.8, 0.83).all()
    case = answer(model, made.data.train.values[:, :1].copy())
    assert case.usual == tuple(trained[["usual_low", "usual_high"]].iloc[0])
    assert "8 in 10" in case.reason


def test_a_model_of_format_1_says_that_its_range_is_an_estimate():
    old = load_file(VERSION_1 / "cart-regression.json")
    scored = score_file(old.model, old.formats, (VERSION_1 / "rows.csv").read_bytes(), "rows.csv")
    assert scored.frame.eval("usual_low <= prediction <= usual_high").all()
    assert any("estimated" in note for note in scored.notes)
    assert any("estimated" in note for note in old.findings().segments.notes)
    assert load(save(old)).model.ranges is None


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("model", "cut_off", {"label": 2, "chance": 0.5}),
        ("model", "segment_counts", [[1, 1]]),
        ("focus", "top", 15),
    ],
)
def test_damage_to_what_findings_need_is_refused(part, field, value):
    file = json.loads(save(study("ordered rules", "stays", Focus(top=0.2)).project))
    file[part][field] = value
    with pytest.raises(UserError, match="damaged"):
        load(json.dumps(file))


def test_a_cut_off_never_comes_to_a_sliver_of_what_was_asked_unless_it_was_saved_so(tmp_path):
    groups = {"a": (8, 7), "b": (250, 100), "c": (742, 30)}
    lines = (
        f"{g},{'yes' if k < own else 'no'}\n" for g, (n, own) in groups.items() for k in range(n)
    )
    table, saved = tmp_path / "t.csv", tmp_path / "m.json"
    table.write_text("g,y\n" + "".join(lines))

    def grown(top):
        arguments = ["--algorithm", "id3", "--test-size", "0", "--top", top, "--output", str(saved)]
        assert main(["fit", str(table), *arguments]) == 0
        return saved.read_text()

    assert load(grown("0.1")).model.cut_off.chance < 0.4
    old = grown("0.008").replace('"version": 4', '"version": 3').replace('"top":0.008', '"top":0.1')
    assert '"top":0.1' in old
    project = load(old)
    assert regrown(project, rejoin(project, TableFile.at(table))).fit.model.cut_off.chance > 0.4
