"""Work saved in format 1 predicts as it did and grows the same tree, though the reader changed.

The release that wrote format 1 made version-1/guessed. It read every column of table.csv in another
way than the reader now does, and the percent cells of rates.xlsx as fractions.
"""

from pathlib import Path

import pytest

from dtcore.data.question import Question
from dtcore.data.read import TableFile, read_file
from dtcore.predict.batch import score_file
from dtcore.saving.project import load, load_file, save
from dtcore.study import rejoining
from dtcore.study.work import solve

GUESSED = Path(__file__).parent / "version-1" / "guessed"
every_table = pytest.mark.parametrize(
    "table", [GUESSED / "table.csv", GUESSED / "rates.xlsx"], ids=lambda path: path.name
)


def as_saved_and_saved_again(table):
    saved = load_file(table.with_suffix(".json"))
    return saved, load(save(saved))


def predictions(saved, data):
    return score_file(saved.model, saved.formats, data, "new").frame.prediction.tolist()


@every_table
def test_it_predicts_as_it_did(table):
    answers = (GUESSED / f"{table.stem}-answers.txt").read_text().split()
    for saved in as_saved_and_saved_again(table):
        assert predictions(saved, table.read_bytes()) == answers


@every_table
def test_it_joins_its_table_and_grows_the_same_tree(table):
    for saved in as_saved_and_saved_again(table):
        problem = rejoining.rejoin(saved, TableFile.at(table))
        assert not problem.reading.frame.equals(read_file(table).frame)
        assert rejoining.differences(saved, solve(problem, saved.options)) == []


def test_it_keeps_its_own_question():
    saved = load_file(GUESSED / "table.json")
    columns = tuple(read_file(GUESSED / "table.csv").frame)[:-1]
    assert saved.question == Question("y", False, columns, saved.holdout, derived=False)
    assert saved.holdout.kind == "random"


def test_a_model_of_a_workbooks_percents_scores_their_csv_alike():
    saved = load_file(GUESSED / "rates.json")
    assert predictions(saved, b"rate\n10%\n60%\n0.6\n") == ["no", "yes", "yes"]
