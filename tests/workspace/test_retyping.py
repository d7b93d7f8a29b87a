"""A small table's cells are changed, and the tree follows."""

import pandas as pd
import pytest

from dtcore.edits import Prune, address
from dtcore.errors import UserError
from dtcore.samples import SAMPLES
from dtcore.workspace import actions, editing, opening, retyping
from dtcore.workspace.state import PASTED
from dtcore.workspace.workspace import Workspace
from tests.trees import ROOT

(TENNIS,) = (sample for sample in SAMPLES if sample.title == "Play tennis")


@pytest.fixture
def tennis():
    workspace = Workspace()
    actions.choose_table(workspace, TENNIS)
    actions.choose_algorithm(workspace, "id3")
    return workspace


def change(workspace, row, column, value):
    cells = workspace.reading().cells.astype(str)
    cells.loc[row, column] = value
    return retyping.change_cells(workspace, cells)


def test_the_sample_gives_quinlans_tree(tennis):
    root = tennis.work().fit.model.node()
    asked = {w.label(): c.split and c.split.question.column.name for w, c in root.branches}
    assert asked == {"Sunny": "Humidity", "Overcast": None, "Rain": "Wind"}


def test_each_change_is_told_and_the_first_table_stays(tennis):
    same = "The tree asks and answers the same as before."
    assert change(tennis, 0, "Temperature", "Mild") == same
    # With a No on an overcast day, Outlook gains 0.060 bits and Humidity 0.258.
    assert change(tennis, 2, "Play Tennis", "No").startswith(
        "The root is now Humidity. It was Outlook."
    )
    assert [file.name for file in tennis.own_files()] == ["play_tennis (changed).csv"]
    actions.choose_table(tennis, TENNIS)
    assert tennis.work().fit.model.n_leaves == 5


def test_a_row_number_stays_left_out_when_a_row_is_deleted():
    workspace, path = Workspace(), ROOT / "tests" / "data" / "textbook" / "buys_computer.csv"
    opening.open_files(workspace, [(path.name, path.read_bytes())])
    before = workspace.work().question.predictors
    retyping.change_cells(workspace, workspace.reading().cells.drop(4))
    assert workspace.work().question.predictors == before
    assert len(before) == 4


def test_a_cell_of_a_sample_leaves_its_algorithm_and_test_rows():
    workspace = Workspace()
    actions.choose_table(workspace, next(one for one in SAMPLES if one.title == "Iris"))
    before = workspace.work()
    said = change(workspace, before.dataset.test_rows[0], "class", "Iris-virginica")
    assert said == "The tree asks and answers the same as before."
    assert workspace.work().options == before.options
    assert workspace.work().dataset.test_rows.tolist() == before.dataset.test_rows.tolist()


def test_edits_outlast_cells_that_give_no_tree(tennis):
    cells = tennis.reading().cells.astype(str)
    sunny = next(n for n in tennis.work().fit.model.node().children if n.split)
    editing.make(tennis, Prune(address(sunny)))
    retyping.change_cells(tennis, cells.assign(**{"Play Tennis": "Yes"}))
    with pytest.raises(UserError):
        tennis.work()
    assert retyping.can_change(tennis)
    retyping.change_cells(tennis, cells)
    assert (tennis.work().target, tennis.work().fit.model.n_leaves) == ("Play Tennis", 4)


def test_a_half_typed_row_stays_in_the_table_and_a_removed_one_goes(tennis):
    cells = tennis.reading().cells.astype(str)
    retyping.change_cells(
        tennis, pd.concat([cells[1:], pd.DataFrame({"Outlook": ["Total", None]})])
    )
    assert tennis.reading().cells.Outlook.tolist() == [*cells.Outlook[1:], "Total"]
    assert len(tennis.work().dataset.train) == 13


def test_decimal_commas_keep_their_meaning():
    workspace = Workspace()
    text = "size;y\n" + "1,5;A\n2,25;A\n7,125;B\n8,5;B\n" * 2
    opening.open_files(workspace, [("sizes.csv", text.encode())])
    change(workspace, 0, "size", "1,375")
    assert workspace.reading().frame["size"][:3].tolist() == [1.375, 2.25, 7.125]


@pytest.mark.parametrize("gap", ["\t", " ", "   ", ", ", " | "])
def test_rows_are_pasted_as_a_spreadsheet_a_pdf_or_a_person_parts_them(tennis, gap):
    text = TENNIS.path.read_text().replace("Play Tennis", "Play").replace(",", gap)
    expected = tennis.reading().frame.rename(columns={"Play Tennis": "Play"})
    opening.open_pasted(tennis, text)
    pd.testing.assert_frame_equal(tennis.reading().frame, expected)


def test_a_pasted_name_of_two_words_is_named_as_the_cause(tennis):
    opening.open_files(tennis, [(PASTED, TENNIS.path.read_bytes().replace(b",", b" "))])
    with pytest.raises(UserError, match="two words"):
        tennis.reading()
