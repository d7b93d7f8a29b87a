import openpyxl
import pytest

from dtcore.cli import main
from tests.trees import ALGORITHMS, ROOT

SAMPLES = ROOT / "sample_data"


@pytest.fixture
def dtcore(capsys):
    def run(*arguments):
        status = main(["fit", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


def test_explain_prints_the_worksheet(dtcore):
    status, out, err = dtcore(SAMPLES / "play_golf.csv", "--algorithm", "id3", "--explain")
    assert status == 0
    assert "Outlook = overcast: Yes (4 of 4)" in out
    assert "Gain = 0.9403 − 0.6935 = 0.2467" in out
    assert "All rows here are Yes" in out
    assert "Nothing was held out" in err
    assert "held out" not in out


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_is_tested_on_held_out_rows(dtcore, algorithm):
    status, out, _ = dtcore(SAMPLES / "iris.csv", "--algorithm", algorithm, "--explain")
    accuracy = next(line for line in out.splitlines() if "test accuracy" in line)
    assert status == 0
    assert float(accuracy.partition("%")[0]) > 85
    assert "33.3%" in accuracy


def test_the_other_test_splits(dtcore):
    iris = SAMPLES / "iris.csv"
    assert "98.0% training accuracy" in dtcore(iris, "--test-size", 0)[1]
    assert "98.0% test accuracy" in dtcore(iris, "--test-file", iris, "--allow-copies")[1]
    assert "0.0% test accuracy" in dtcore(iris, "--test-last", 50)[1]


def test_a_continuous_target_picks_regression_and_costs_are_reported(dtcore):
    assert "test RMSE" in dtcore(SAMPLES / "cpu.with.vendor.csv")[1]
    assert "expected cost" in dtcore(SAMPLES / "credit-g.csv", "--cost", "bad", "good", 5)[1]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", [], "empty"),
        ("x,y\n1,A\n2,A\n1,A\n", [], "y (only one value)"),
        ("x,y\n1,A\n2,A\n1,A\n", ["--target", "y"], "single class"),
        ("x,y\n1,A\n1,B\n1,A\n", [], "no usable column"),
        ("x,y\n1,A\n2,B\n1,A\n", ["--target", "z"], "z"),
        ("x,y\n1,A\n2,B\n1,A\n", ["--trials", 3], "C4.5 has no setting called trials"),
        ("x,y\n1,A\n2,B\n1,A\n", ["--criterion", "pearson"], "criterion must be"),
        ("x,y\n1,A\n2,B\n1,A\n", ["--test-size", 30], "less than 1"),
        ("x,y\n1,A\n2,B\n1,A\n", ["--seed", -1, "--test-size", 0.3], "seed"),
        ("x,y\n1,0.5\n2,0.7\n1,0.9\n", ["--algorithm", "id3"], "continuous"),
    ],
)
def test_a_users_error_is_one_message_and_status_2(dtcore, tmp_path, content, arguments, message):
    (tmp_path / "t.csv").write_text(content)
    status, out, err = dtcore(tmp_path / "t.csv", *arguments)
    assert (status, out) == (2, "")
    assert message in err.splitlines()[-1]


def test_an_input_is_never_written_over(dtcore, tmp_path):
    data, model = tmp_path / "iris.csv", tmp_path / "model.json"
    data.write_bytes((SAMPLES / "iris.csv").read_bytes())
    assert dtcore(data, "--output", model)[0] == 0
    before = data.read_bytes(), model.read_bytes()
    for arguments in (
        ["fit", data, "--output", data],
        ["export", model, "--output", model],
        ["export", model, "--format", "html", "--data", data, "--output", data],
    ):
        assert main(list(map(str, arguments))) == 2
    assert (data.read_bytes(), model.read_bytes()) == before


def test_a_file_is_scored_without_its_labels_if_the_model_learned_without_them(tmp_path, capsys):
    book = openpyxl.Workbook()
    for row in [("zone", "y"), *[(12, "A"), (345, "B")] * 4]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "00000"
    file, model = str(tmp_path / "zones.xlsx"), str(tmp_path / "zones.json")
    book.save(file)
    main(["fit", file, "--no-metadata", "--kind", "zone=categorical", "--output", model])
    capsys.readouterr()
    assert main(["predict", model, file]) == 0
    assert "100.0%" in capsys.readouterr().err
