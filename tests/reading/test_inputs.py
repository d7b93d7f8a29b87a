"""Files as people save them, each with its right reading in cases.json."""

import json

import pytest

from dtcore.errors import UserError
from tests.reading.helpers import INPUTS, run_describe

CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_file_is_read_as_expected(case, capsys):
    expect = case["expect"]
    arguments = (INPUTS / case["file"], "--target", case["target"], "--json")
    if "error_mentions" in expect:
        with pytest.raises(UserError) as error:
            run_describe(*arguments)
        assert all(word in str(error.value).lower() for word in expect["error_mentions"])
        return
    run_describe(*arguments)
    result = json.loads(capsys.readouterr().out)
    columns = {column["name"]: column for column in result["columns"]}
    roles = {"numeric": [], "categorical": [], "ignored": []}
    for name, column in columns.items():
        roles[column["kind"].replace("date", "numeric") if column["used"] else "ignored"] += [name]
    assert result["rows"] == expect["rows"]
    assert result["classes"] == expect["classes"]
    assert roles == {role: expect.get(role, []) for role in roles}
    for name, missing in expect.get("missing", {}).items():
        assert columns[name]["missing"] == missing
    for name, total in expect.get("sums", {}).items():
        filled = result["rows"] - columns[name]["missing"]
        assert columns[name]["mean"] * filled == pytest.approx(total, abs=1e-6)
