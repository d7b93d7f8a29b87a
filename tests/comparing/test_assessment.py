"""How good one tree is, what it gives up and how stable it is."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dtcore import edits
from dtcore.cli import main
from dtcore.compare import assessment
from dtcore.compare.assessment import assess, with_references
from dtcore.learn.fitting import fit
from dtcore.learn.options import options_for
from dtcore.results import Findings
from dtcore.results.focus import Focus
from dtcore.study.assessing import paragraphs
from tests.comparing.helpers import split


def table(n=600, seed=0, share=0.5):
    """A firm step in a, and a slope in b that trees follow poorly."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((n, 3)).round(3), columns=list("abc"))
    odds = np.exp(4 * (frame.a > 0.5) + 2 * frame.b - 3) * share / (1 - share)
    return frame.assign(y=np.where(rng.random(n) < odds / (1 + odds), "yes", "no"))


def assessed(frame, algorithm="c4.5", regression=False, **settings):
    data = split(frame, regression=regression)
    fitted = fit(data.train, options_for(algorithm, regression, **settings))
    return with_references(assess(fitted, data.train, Focus())), data


def printed(capsys, tmp_path, command, frame, *arguments):
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert main([command, str(tmp_path / "t.csv"), "--target", "y", "--json", *arguments]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_command_agrees_with_compare(capsys, tmp_path):
    own = printed(capsys, tmp_path, "assess", table(300))
    crossed = printed(capsys, tmp_path, "compare", table(300))["cross_validation"]["contenders"][1]
    assert own["measure"] == "accuracy"
    assert list(own["tree"].values()) == pytest.approx([crossed["mean"], *crossed["interval"]])
    assert own["columns"]["a"] == {"used": 1, "root": 1}
    assert own["leaves"][0] <= crossed["leaves"] <= own["leaves"][1]


@pytest.mark.parametrize(
    ("frame", "arguments", "measure"),
    [
        (table(300, share=0.03), [], "auc"),
        (table(100), ["--cost", "yes", "no", "5", "--rules"], "cost"),
        (table(100).assign(y=lambda t: t.a * 9 + t.b), [], "rmse"),
    ],
)
def test_the_measure_suits_the_question(capsys, tmp_path, frame, arguments, measure):
    found = printed(capsys, tmp_path, "assess", frame, *arguments)
    assert found["measure"] == measure
    assert all(s["low"] <= s["mean"] <= s["high"] for s in found["references"].values())


def test_the_linear_reference_is_scikit_learns_on_the_same_folds():
    found, data = assessed(table(300))
    scores = [
        make_pipeline(StandardScaler(), LogisticRegression(C=0.3))
        .fit(kept.values.T, kept.labels)
        .score(held.values.T, held.labels)
        for kept, held in found.crossed.folds.tables(data.train)
    ]
    assert found.references["linear"].mean == pytest.approx(np.mean(scores))


def test_a_real_split_recurs_and_splits_on_noise_seldom_do():
    found, _ = assessed(table(), "cart", prune=False)
    seen = found.recurrence
    assert seen.splits[0] == len(seen.sizes) == 15
    on_noise = [n for n in seen.splits if found.fit.model.node(n).split.question.feature == 2]
    assert np.mean([node in seen.seldom for node in on_noise]) > 0.7


def test_references_honour_counts_and_groups():
    lines = pd.DataFrame({"g": list("aabb"), "y": ["no", "yes"] * 2})
    train = split(pd.concat([lines] * 5), last=16).train
    counted = replace(train, counts=np.array([90.0, 10, 20, 80]))
    found = with_references(assess(fit(counted, options_for("c4.5")), counted, Focus()))
    assert [s.mean for s in found.references.values()] == pytest.approx([0.85, 0.85], abs=0.01)

    rng = np.random.default_rng(0)
    people = table(80).assign(y=rng.choice(["no", "yes"], 80))
    train = split(people.loc[people.index.repeat(8)], last=8).train
    grouped = replace(train, groups=np.arange(len(train)) // 8)
    found = with_references(assess(fit(grouped, options_for("c4.5")), grouped, Focus()))
    assert max(found.tree.mean, found.references["boosting"].mean) < 0.7


def test_an_edited_tree_gets_only_the_references():
    data = split(table(200))
    edited = edits.apply(fit(data.train, options_for("c4.5")), edits.Prune(()))
    found = with_references(assess(edited, data.train, Focus()))
    assert (found.tree, found.stability_sentence, len(found.references)) == (None, "", 2)


def test_a_large_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(assessment, "_MOST_ROWS", 100)
    found, _ = assessed(table())
    assert "on a sample of 100 rows" in found.score_sentence


def test_the_overview_leads_with_cross_validation_only_where_the_split_misleads():
    found, data = assessed(table(300))
    model = found.fit.model
    lucky = replace(data.test, target=model.predict(data.test.values).astype(float))
    leads = [paragraphs(Findings.of(found.fit, t), found)[0] for t in (data.test, lucky, None)]
    assert [lead.startswith("In cross-validation") for lead in leads] == [False, True, True]


def test_sensitivity_specificity_precision_and_auc_equal_scikit_learns():
    data = split(table())
    found = Findings.of(fit(data.train, options_for("c4.5")), data.test, Focus("yes"))
    true, said = data.test.labels, found.predicted
    shares = (
        recall_score(true, said),
        recall_score(true, said, pos_label=0),
        precision_score(true, said),
    )
    auc = roc_auc_score(true, found.model.predict_proba(data.test.values)[:, 1])
    assert [r.value for r in found.diagnostics] == [*(f"{s:.1%}" for s in shares), f"{auc:.3f}"]
