"""`dtcore export`, and what its report says."""

import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from dtcore import edits
from dtcore.cli import main
from dtcore.data.read import TableFile
from dtcore.export.formats import FORMATS
from dtcore.model.split import SplitQuestion
from dtcore.report.full import to_report
from dtcore.resources import home
from dtcore.results import overview
from dtcore.results.focus import Focus
from dtcore.saving.project import load_file
from dtcore.study.rejoining import regrown, rejoin
from tests.findings.helpers import study
from tests.saving.test_project import FILES
from tests.trees import fitted, nodes

SAMPLES = home() / "sample_data"


@pytest.fixture
def export(tmp_path, capsys):
    """Fits a sample, and gives a function that exports it: (status, output, notices)."""

    def fit(data, *settings):
        assert main(["fit", str(data), "--output", str(tmp_path / "m.json"), *settings]) == 0

        def run(*arguments):
            capsys.readouterr()
            status = main(["export", str(tmp_path / "m.json"), *map(str, arguments)])
            return status, *capsys.readouterr()

        return run

    return fit


def words(page):
    body = page[page.index("<body>") :]
    return " ".join(html.unescape(re.sub(r"(?s)<script>.*?</script>|<[^>]*>", " ", body)).split())


def test_each_format_goes_to_standard_output_or_to_a_file(export, tmp_path):
    run = export(SAMPLES / "play_golf.csv")
    for name, form in FORMATS.items():
        expected = form.write(load_file(tmp_path / "m.json"))
        assert run("--format", name) == (0, expected, "")
        assert run("--format", name, "--output", tmp_path / "out") == (0, "", "")
        assert (tmp_path / "out").read_text(encoding="utf-8") == expected


def test_the_report_on_play_golf_has_the_textbook_figures(export):
    data = SAMPLES / "play_golf.csv"
    status, page, notices = export(data, "--algorithm", "id3")("--format", "html", "--data", data)
    assert (status, notices) == (0, "")
    for expected in ("0.9403", "0.2467", "0.1518", "0.0481", "0.0292", "No rows were held out"):
        assert expected in words(page)
    assert re.search(
        r"Outlook = Overcast Yes 4 4 right 28.6% 100.0% 1.56", words(page), re.IGNORECASE
    )
    assert re.search(r"Comparison .*needs unseen rows.* ID3 .* C4\.5 .* Baseline", words(page))


@pytest.mark.parametrize(
    ("sample", "settings", "expected"),
    [
        ("vote.csv", ["--rules"], "The first rule that applies decides"),
        ("vote.csv", ["--algorithm", "c5.0", "--trials", "3", "--balanced"], "3 trees vote"),
        ("iris.csv", ["--algorithm", "chaid", "--test-last", "30"], "The last 30 rows"),
        ("iris.csv", ["--max-depth", "0"], "Confusion matrix"),
        ("cpu.with.vendor.csv", [], "test RMSE"),
    ],
)
def test_every_kind_of_model_has_a_report(export, sample, settings, expected):
    status, page, _ = export(SAMPLES / sample, *settings)(
        "--format", "html", "--data", SAMPLES / sample
    )
    assert status == 0
    assert expected in words(page)
    assert "95% interval" in words(page)
    assert not re.search(r"\bnan\b", words(page))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_report_needs_no_data(path):
    saved = load_file(path)
    said = words(to_report(saved))
    assert "from the saved model alone" in said
    assert f"{saved.results[0].value} {saved.results[0].name}" in said
    assert all(str(edit) in said for edit in saved.edits)


def test_other_data_is_refused_since_its_calculations_would_mislead(export, tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("\n".join((SAMPLES / "iris.csv").read_text().splitlines()[:120]))
    run = export(SAMPLES / "iris.csv")
    for data, message in (
        (other, "differs from iris.csv"),
        (SAMPLES / "vote.csv", "lacks columns"),
    ):
        status, page, notices = run("--format", "html", "--data", data)
        assert (status, page) == (2, "")
        assert message in notices


def test_a_model_tested_on_a_second_file_asks_for_it(export):
    data = SAMPLES / "iris.csv"
    run = export(data, "--test-file", str(data), "--allow-copies")
    assert "--test-file" in run("--format", "html", "--data", data)[2]
    assert (
        "150 rows of a second file"
        in run("--format", "html", "--data", data, "--test-file", data)[1]
    )


def test_the_report_states_the_question_and_names_a_giveaway(export, tmp_path):
    data = tmp_path / "visits.csv"
    lines = (f"{k // 5},{k % 7},{'uv'[k // 5 % 2]},{'AB'[k // 5 % 2]}" for k in range(500))
    data.write_text("\n".join(["patient,x,code,y", *lines]))
    run = export(data, "--target", "y", "--group", "patient", "--allow-copies", "--use", "code")
    said = words(run("--format", "html", "--data", data)[1])
    question = said.index("Predicting y from 2 columns, tested on 30 patients")
    assert question < said.index("code alone all but gives") < said.index("The tree")
    assert "Note that code alone all but gives the answer." in said
    assert "150 test rows in 30 groups" in said
    assert "Group patient" in said


def test_the_report_opens_with_the_findings_and_tells_its_progress():
    made, told = study(focus=Focus(top=0.15, gain=20, cost=1)), []
    work = regrown(made.project, rejoin(made.project, TableFile("c.csv", made.text)))
    said = words(to_report(made.project, work, lambda done, _: told.append(done)))
    best = made.found.segments.frame().iloc[0]
    in_order = [
        *overview(made.found),
        "you would contact",
        "The tree",
        f"1 {best.description} {best.training_rows:.0f}",
        f"{best.training_rate:.1%}",
        "above the cut-off",
        "at ranking “yes”",
        "Worked calculations Why",
        "Cut-off The top 15%",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), said)
    assert len(set(told)) > 5
    assert told == sorted(told)
    assert 0 == told[0] < told[-1] <= 1


@pytest.mark.parametrize("algorithm", ["id3", "c4.5", "c5.0", "c5.0 --winnow", "cart", "chaid"])
def test_no_byte_holds_a_value_of_a_column_that_lost(export, tmp_path, algorithm):
    """Names, amounts, dates and ticked answers that follow the winner, so they come close."""
    rng, data = np.random.default_rng(0), tmp_path / "people.csv"
    x = rng.integers(2, size=400)
    near = [np.where(rng.random(400) < 0.9, x, 1 - x) for _ in range(4)]
    ills = np.array([f"Secret{letter}" for letter in "ABCDEF"])
    frame = pd.DataFrame(
        {
            "x": np.where(rng.random(400) < 0.02, "", np.take(["u", "v"], x)),
            "name": [f"Secret{k}" for k in near[0] * 3 + rng.integers(3, size=400)],
            "pay": 7_654_321_000 + near[1] * 500 + rng.integers(400, size=400),
            "born": pd.to_datetime("1873-01-01") + pd.to_timedelta(near[2] * 150, "D"),
            "ills": [";".join(ills[[k == 1, *(rng.random(5) < 0.5)]]) for k in near[3]],
            "y": np.take(["no", "yes"], x),
        }
    )
    frame.to_csv(data, index=False)
    run = export(data, "--algorithm", *algorithm.split(), "--max-depth", "1", "--allow-copies")
    saved = load_file(tmp_path / "m.json")
    assert (len(saved.features), saved.model.used_features) == (5, {0})
    telltales = "Secret[0-9]", "Secret[A-F]", "7,?654,?321", "1873-"
    for evidence in ((), ("--data", data)):
        page = run("--format", "html", *evidence)[1]
        assert not re.search("|".join(telltales), page)
    assert "an answer in ills" in page
    forced = edits.ForceSplit((), "ills includes SecretB")
    assert "Secret" not in words(to_report(replace(saved, edits=(forced, edits.Resize(2)))))
    page = run("--format", "html", "--data", data, "--all-values")[1]
    shown = [telltale for telltale in telltales if re.search(telltale, page)]
    assert "Secret[A-F]" in shown
    assert len(shown) > 1 or "winnow" in algorithm  # a winnowed column has no worksheet


def test_a_deep_trees_rules_work_out_each_split_once(monkeypatch):
    frame = pd.DataFrame({"x": range(200), "y": ["A", "B"] * 100})
    model, calls, conditions = (
        fitted(frame, "cart", prune=False).model,
        [],
        SplitQuestion.conditions,
    )
    monkeypatch.setattr(SplitQuestion, "conditions", lambda q: calls.append(q) or conditions(q))
    assert len({node.rule for node in nodes(model)}) == len(model.tree)
    assert len(calls) == model.depth == 199
