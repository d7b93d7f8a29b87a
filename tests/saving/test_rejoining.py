"""Work that version 0.1 saved from all kinds of files, joined by those files again.

Each file in version-1-readings was saved by that version's `dtcore fit`. Never rewrite one.
"""

from pathlib import Path

import pytest

from dtcore.data.read import TableFile
from dtcore.saving.project import load_file
from dtcore.study import rejoining
from tests.reading.helpers import FORMATS, INPUTS

SAVED = {path.stem: path for path in (Path(__file__).parent / "version-1-readings").glob("*.json")}
MISREAD_THEN = {
    "autosum.xlsx": ["90 rows, where it had 91", "Skipped as a total: row 93."],
    "subtotals.xlsx": ["Skipped as a total: rows 34, 65, 96, 97."],
    "stray-ab.xlsx": ["no column column_28"],
    "orange.tab": ["16 rows, where it had 18", "saved no longer has “class”, “d”."],
    "survey-header.csv": ["24 rows, where it had 25", "Qualtrics' header: lines 2, 3."],
}


def joined(name):
    path = INPUTS / name if (INPUTS / name).exists() else FORMATS / name
    project = load_file(SAVED[name])
    problem = rejoining.rejoin(project, TableFile.at(path))
    return project, problem.reading, problem.dataset


@pytest.mark.parametrize("name", sorted(SAVED.keys() - MISREAD_THEN.keys()))
def test_saved_work_finds_the_very_rows_that_it_was_grown_on(name):
    project, _, dataset = joined(name)
    assert rejoining.is_same_data(project, dataset)


@pytest.mark.parametrize("name", MISREAD_THEN)
def test_a_table_that_was_misread_joins_and_says_how_it_now_differs(name):
    changes = " ".join(rejoining.table_changes(*joined(name)))
    for words in MISREAD_THEN[name]:
        assert words in changes
