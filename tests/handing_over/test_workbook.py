"""The workbook's formulas, as LibreOffice recalculates them."""

import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dtcore.learn.options import options_for
from dtcore.notebook.keeping import project_of
from dtcore.report import workbook
from dtcore.report.summary import Summary
from tests.handing_over.loans import MADE, fitted, loans, scored
from tests.saving.cases import case


def opened(project):
    return openpyxl.load_workbook(io.BytesIO(workbook.to_workbook(Summary.of(project))))


def of_case(kind):
    example = case(kind)
    options = options_for("cart", example.model.schema.is_regression)
    return project_of(example.model, example.trees, options, {})


def recalculated(monkeypatch, examples, percents=()):
    """For each (project, rows), its Score sheet once the rows are pasted in."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    for number, (project, rows) in enumerate(examples):
        monkeypatch.setattr(workbook, "N_ROWS", len(rows) + 1)
        book = opened(project)
        heads = [cell.value for cell in book["Score"][1]]
        for place, name in enumerate(heads[: heads.index("prediction")], 1):
            for row, value in enumerate(rows[name], 2):
                cell = book["Score"].cell(row, place, None if pd.isna(value) else value)
                cell.data_type = "s" if isinstance(value, str) else cell.data_type
                cell.number_format = "0.0%" if name in percents else cell.number_format
        book.save(f"{number}.xlsx")
    names = [f"{number}.xlsx" for number in range(len(examples))]
    profile = f"-env:UserInstallation={Path('profile').absolute().as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "done"]
    subprocess.run([*convert, *names], check=True, capture_output=True, timeout=300)
    return [pd.read_excel(f"done/{name}", "Score", engine="openpyxl") for name in names]


def test_each_row_gets_the_models_answer_or_says_that_it_gets_none(monkeypatch):
    kinds = "id3", "c4.5", "c4.5 costs", "c5.0", "cart costs", "cart, cut off", "chaid regression"
    examples = [(of_case(kind), case(kind).rows.iloc[250:421]) for kind in kinds]
    for kind, sheet in zip(kinds, recalculated(monkeypatch, examples), strict=True):
        said = sheet.prediction[: sheet.prediction.last_valid_index() + 1]
        expected = np.array(case(kind).expected[250:][: len(said)], object)
        assert len(said) > 165
        is_given = ~said.astype(str).str.startswith("no answer").to_numpy()
        assert is_given.mean() > (0.4 if kind[:2] in ("c4", "c5") else 0.9), kind
        assert list(said[is_given]) == pytest.approx(list(expected[is_given])), kind


def test_made_columns_percents_ticked_answers_and_cells_that_cannot_be_read(monkeypatch):
    rows = loans(120, 1)
    project = fitted(*MADE)
    expected, typed = scored(rows), rows.astype({"debt": object})
    typed.loc[0, "debt"] = "a lot"

    rng = np.random.default_rng(0)
    survey = pd.DataFrame({"rate": rng.integers(1, 400, 300) / 10})
    survey["likes"] = [
        "; ".join(rng.choice(["Tea", "Jam", "Figs", "Oats"], 2, False)) for _ in range(300)
    ]
    survey["y"] = np.where((survey.rate > 20) & survey.likes.str.contains("Jam"), "a", "b")
    other = fitted(frame=survey.assign(rate=survey.rate.astype(str) + "%"))
    pasted = survey.assign(rate=survey.rate / 100)[:80]

    sheet, second = recalculated(monkeypatch, [(project, typed), (other, pasted)], ["rate"])
    assert sheet.prediction[0] == "no answer: a cell could not be read"
    for name in ("prediction", "probability_bad", "segment"):
        assert list(sheet[name][1:120]) == pytest.approx(list(expected[name][1:]))
    assert sheet.prediction[120:].isna().all()
    assert list(second.prediction[:80]) == list(scored(survey[:80]).prediction)


def test_a_thousand_rows_have_formulas_and_users_text_stays_text():
    frame = pd.DataFrame({"=A1": ["=1+1", "@x"] * 30, "y": ["=SUM(B2)", "+1 or so"] * 30})
    book = opened(replace(fitted(frame=frame), data_name="=evil()"))
    score = book["Score"]
    assert [cell.value for cell in score[1]][:2] == ["=A1", "prediction"]
    assert (score.max_row, score["B1001"].data_type) == (1_001, "f")
    cells = [cell for sheet in book for row in sheet.iter_rows(max_row=9) for cell in row]
    formulas = " ".join(cell.value for cell in cells if cell.data_type == "f")
    assert not any(text in formulas for text in ("1+1", "SUM(B2)", "@x", "evil"))


@pytest.mark.parametrize(
    ("kind", "reason"),
    [("c4.5 rules", "single tree"), ("c5.0 boosted", "single tree"), ("deep", "too large")],
)
def test_a_model_that_formulas_cannot_hold_has_the_reason_in_place_of_the_sheet(kind, reason):
    book = opened(of_case(kind))
    assert book.sheetnames == ["Summary", "Segments"]
    assert reason in list(book["Summary"].values)[-1][0]
