"""The Data page says how a file was read and what is asked of it, and each change takes hold."""

import numpy as np
import pandas as pd
import pytest

from dtcore.workspace import choosing
from tests.page.visitor import Visitor
from tests.reading.helpers import INPUTS


@pytest.fixture
def visitor():
    return Visitor().go_to("data")


def columns(visitor):
    return list(visitor.workspace.reading().frame)


def visits():
    """Forty patients, each with an outcome of their own on five days."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"patient_id": np.repeat(np.arange(40), 5), "dose": rng.random(200)})
    frame["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(200), "D")
    frame["boat"] = np.where(frame.patient_id % 2, rng.choice(list("abc"), 200), None)
    return frame.assign(outcome=np.where(frame.patient_id % 2, "well", "ill")).to_csv(index=False)


def test_guesses_are_shown_overridden_and_undone(visitor):
    visitor.upload("Survey;;\nprice;size;y\n1.234;low;>50K\n2.345;LOW;![](x)\n3.456;high;>50K\n")
    assert "Semicolon-separated text, UTF-8, header on line 2" in visitor.text()
    assert "Skipped line 1 above the table (“Survey”)." in visitor.text()
    assert "size: merged the spellings “LOW” into “low”." in visitor.text()
    assert "1.234 to 3.456" in visitor.text()
    assert "1234 to 3456" in visitor.set("Decimal mark", "Comma: 1.234,5").text()
    choosing.read_columns(visitor.workspace, ["size"], kind="ordered")
    assert "low < high" in visitor.set("Column", "size").text()
    assert "high < low" in visitor.set("Order", ["high"]).text()

    visitor.set("Target", "size").set("Header row", "Row 3")
    assert columns(visitor) == ["1.234", "low", ">50K"]
    visitor.press("Undo all my changes")
    assert (columns(visitor), visitor.widget("Target").value) == (["price", "size", "y"], "size")
    assert visitor.widget("Decimal mark").value == "Automatic"


def test_a_refused_file_can_be_mended_here(visitor):
    assert "Line 3 has 3 fields" in visitor.upload("a,b:y\n1,2:A\n3,4,5:B\n6,7:A\n").text()
    assert columns(visitor.set("Delimiter", "Colon")) == ["a,b", "y"]


def test_a_test_set_with_another_mix_gets_a_notice(visitor):
    assert "another mix" not in visitor.upload(INPUTS.parent / "textbook" / "sensible.csv").text()
    visitor.set("Test split", "last").set("Last rows, of 70", 20)
    assert "100% are Yes, against 58% in training" in visitor.text()


def test_a_code_is_declared_missing_and_a_row_is_left_out(visitor):
    visitor.upload("age,y\n" + "20,A\n30,A\n60,B\n70,B\n" * 2 + "999,A\n")
    assert "20 to 70" in visitor.set("Values that mean missing", ["999"]).text()
    choosing.use_rows(visitor.workspace, [2, 6], False)
    assert "30 to 70" in visitor.run().text()
    assert "2 rows left out" in visitor.text()


@pytest.mark.parametrize("page", ["tree", "compare", "results", "predict", "data"])
def test_the_question_stands_above_every_result(visitor, page):
    said = visitor.upload(visits()).go_to(page).html("dt-question")
    assert (
        said == "Predicting outcome from 2 columns, tested on 12 patients that the tree never saw."
    )


def test_each_guess_is_one_click_from_its_remedy(visitor):
    visitor.upload(visits()).go_to("tree")
    assert "Left out boat" in visitor.html("dt-warning")
    assert "from 3 columns" in visitor.press("Put back boat").html("dt-question")
    assert "on 60 rows" in visitor.press("Treat rows as unrelated").html("dt-question")
    assert "the latest 60 rows by seen" in visitor.set("Test split", "latest").html("dt-question")
    visitor.set("Or from this date on", pd.Timestamp("2024-07-01").date())
    assert "18 rows with seen from 2024-07-01 on" in visitor.html("dt-question")
    assert "on 60 rows that" in visitor.set("Test split", "random").html("dt-question")


def test_a_role_moves_from_column_to_column_and_the_target_stays(visitor):
    workspace = visitor.upload(visits()).workspace
    choosing.give_role(workspace, "dose", "weight")
    choosing.give_role(workspace, "patient_id", None)
    choosing.use_columns(workspace, ["seen", "outcome"], False)
    question = workspace.problem().question
    assert (question.target, question.weight, question.group) == ("outcome", "dose", None)
    assert not {"dose", "seen"} & {*question.predictors}
