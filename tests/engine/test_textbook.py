"""The figures of the worked examples."""

import pytest

from dtcore.data.holdout import Holdout, prepare
from dtcore.engine.candidates import Standing
from dtcore.explain import as_text, explain, worksheet
from dtcore.explain.significance_working import outcome
from dtcore.learn.fitting import fit
from dtcore.learn.options import ID3Options
from tests.trees import fitted, nodes, sample, textbook

# Entropy after, gain, split info, gain ratio, Gini decrease, chi-square and its p-value.
GOLF = {
    "Outlook": ("0.6935", "0.2467", "1.5774", "0.1564", "0.1163", 3.5467, 0.1698),
    "Humidity": ("0.7885", "0.1518", "1.0000", "0.1518", "0.0918", 2.8000, 0.0943),
    "Windy": ("0.8922", "0.0481", "0.9852", "0.0488", "0.0306", 0.9333, 0.3340),
    "Temp": ("0.9111", "0.0292", "1.5567", "0.0188", "0.0187", 0.5704, 0.7519),
}


def by_name(why):
    return {candidate.name: candidate for candidate in why.candidates}


def sheet(why, name):
    return as_text(worksheet(why, by_name(why)[name].feature))


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
@pytest.mark.parametrize(("criterion", "figure"), [("entropy", 1), ("gain_ratio", 3), ("gini", 4)])
def test_golf_ranking(algorithm, criterion, figure):
    why = explain(fitted(sample("play_golf.csv"), algorithm, criterion=criterion))
    assert [(c.name, c.shown) for c in why.candidates] == [(n, f[figure]) for n, f in GOLF.items()]


@pytest.mark.parametrize("name", GOLF)
def test_golf_worksheet(name):
    after, gain, split_info, ratio, gini, chi_square, p = GOLF[name]
    golf = sample("play_golf.csv")
    text = sheet(explain(fitted(golf, "c4.5")), name)
    assert "−(5/14)·log₂(5/14) − (9/14)·log₂(9/14) = 0.9403" in text
    assert f"Gain = 0.9403 − {after} = {gain}" in text
    assert f"Gain ratio = {gain} / {split_info} = {ratio}" in text
    assert f" = {gini}\n" in sheet(explain(fitted(golf, "id3", criterion="gini")), name)
    why = explain(fitted(golf, "chaid", alpha_merge=1.0))
    assert outcome(why.column(by_name(why)[name].feature))[0] == pytest.approx(chi_square, abs=5e-5)
    assert f"p = {p:.4f}" in sheet(why, name)


@pytest.mark.parametrize("algorithm", ["id3", "c4.5"])
def test_golf_tree(algorithm):
    golf = fitted(sample("play_golf.csv"), algorithm)
    assert {node.rule for node in nodes(golf.model) if node.is_leaf} == {
        "IF Outlook = overcast THEN Play Golf = Yes",
        "IF Outlook = Sunny AND Windy = false THEN Play Golf = Yes",
        "IF Outlook = Sunny AND Windy = true THEN Play Golf = No",
        "IF Outlook = Rain AND Humidity = High THEN Play Golf = No",
        "IF Outlook = Rain AND Humidity = normal THEN Play Golf = Yes",
    }
    for child in golf.model.node().children:
        if child.split:
            text = sheet(explain(golf, child.id), child.split.question.column.name)
            assert "Gain = 0.9710 − 0.0000 = 0.9710" in text


def test_only_the_minimum_size_keeps_c45_from_an_identifier():
    golf = sample("play_golf.csv")
    golf.insert(0, "Day", [f"D{day}" for day in range(14)])
    assert (
        explain(fitted(golf, "id3")).winner.name,
        explain(fitted(golf, "id3")).winner.shown,
    ) == (
        "Day",
        "0.9403",
    )
    assert explain(fitted(golf, "id3", criterion="gain_ratio")).winner.shown == "0.2470"
    why = explain(fitted(golf, "c4.5"))
    day = by_name(why)["Day"]
    assert (why.winner.name, day.shown, day.verdict) == ("Outlook", "0.2470", Standing.TOO_SMALL)
    assert "Day scores 0.2470 but would leave a branch too small" in why.summary


def test_temperature_cuts_and_penalty():
    temperature = fitted(textbook("temperature.csv"), "c4.5")
    why = explain(temperature)
    cuts = why.column(0).profile
    assert len(cuts.gain) == 11
    assert cuts.middle[cuts.boundary].tolist() == [64.5, 66.5, 70.5, 71.5, 73.5, 77.5, 80.5, 84]
    assert (cuts.middle[cuts.gain.argmax()], round(cuts.gain.max(), 4)) == (84, 0.1134)
    assert (cuts.middle[cuts.chosen], round(cuts.gain[cuts.chosen], 4)) == (70.5, 0.0453)
    assert temperature.model.n_leaves == 1
    assert "gains 0.0453 at its best cut, which the penalty for trying many cuts" in why.summary


def test_sensible():
    frame = textbook("sensible.csv")
    dataset = prepare(frame, "Sensible", ["Age", "Gender"], Holdout("last", last=20))
    why = explain(fit(dataset.train, ID3Options()))
    assert why.node.stats.tolist() == [21, 29]
    text = sheet(why, "Gender")
    assert "Gain = 0.9815 − 0.1265 = 0.8549" in text
    assert "(30/50) × 0.2108 + (20/50) × 0.0000 = 0.1265" in text
