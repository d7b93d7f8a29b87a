"""Labels are what people read. Scoring and code keep the file's own names."""

import csv
import io

import pytest

from dtcore.cli import main

LABELS = ["--label", "cit=Is a citizen", "--label", "y=Outcome"]
VALUES = ["--value-label", "cit", "n", "Foreign", "--value-label", "y", "h", "Held"]


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("cit,y\n" + "n,h\n" * 30 + "c,r\n" * 50)

    def run(*arguments):
        assert not main(list(arguments))
        return capsys.readouterr().out

    run.tree = run("fit", "t.csv", "--target", "y", *LABELS, *VALUES, "--output", "m.json")
    return run


def test_people_read_the_labels_also_from_saved_work(run):
    assert "Is a citizen = Foreign: Held" in run.tree
    for form in ("dot", "html"):
        text = run("export", "m.json", "--format", form)
        assert all(label in text for label in ("Is a citizen?", "Foreign", "Held", "Outcome"))


@pytest.mark.parametrize("form", ["python", "sql", "pmml"])
def test_code_keeps_the_files_names(run, form):
    text = run("export", "m.json", "--format", form)
    assert "cit" in text
    assert not any(label in text for label in ("Is a citizen", "Foreign", "Held"))


def test_scoring_keeps_the_files_names(run):
    first = next(csv.DictReader(io.StringIO(run("predict", "m.json", "t.csv"))))
    assert (first["prediction"], first["probability_h"]) == ("h", "1")
    assert first["rule"] == "IF cit = n THEN y = h"
