import io

import numpy as np
import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.errors import UserError
from tests.rules.helpers import MODELS, Trained, as_frame, every_model, every_tree, noisy, rows

COLOURS = rows("colour,y", ("red,A", 4), ("blue,B", 2))
ZONES = rows("size,zone,y", ("1,north,A", 9), ("1,south,B", 9), ("9,north,C", 9), ("9,south,C", 9))


@every_tree
def test_an_unseen_value_gets_its_nodes_answer_and_a_flag(kind):
    scored = Trained(COLOURS, kind).download("colour\ngreen\nblue\n")
    assert scored.prediction.tolist() == ["A", "B"]
    assert scored["flags"].tolist() == ["unseen value in colour", ""]
    assert scored.rule[0] == "IF colour fits no branch THEN y = A"
    assert float(scored.probability_A[0]) == pytest.approx(4 / 6)


@every_model
def test_columns_are_matched_by_name_and_values_by_text(kind):
    scored = Trained(ZONES, kind).download("zone,extra,size\nSOUTH,007,1\nnorth,,9.0\nNorth,x,1\n")
    assert scored.prediction.tolist() == ["B", "C", "A"]
    assert scored.iloc[:, :3].to_numpy().tolist() == [
        ["SOUTH", "007", "1"],
        ["north", "", "9.0"],
        ["North", "x", "1"],
    ]


@every_model
def test_an_absent_column_is_named(kind):
    with pytest.raises(UserError, match="uses: size"):
        Trained(ZONES, kind).score("zone,extra\nnorth,1\n")


def test_c45_shares_a_blank_value_out():
    trained = Trained(rows("x,y", ("1,A", 6), ("9,B", 4)), "c4.5")
    scored = trained.download("id,x\n1,\n2,oops\n3,9\n")
    assert scored.prediction.tolist() == ["A", "A", "B"]
    assert scored.probability_A.tolist() == ["0.6", "0.6", "0"]
    assert [flag.split(";")[0] for flag in scored["flags"]] == [
        "missing value in x",
        "unreadable value in x",
        "",
    ]


def test_a_spacer_row_keeps_its_place_and_gets_no_prediction():
    trained, text = Trained(ZONES, "c4.5"), "size,zone,id\n1,south,a\n,,\nx,north,b\n,,c\n,,\n\n"
    scored = trained.download(text)
    assert scored.prediction.tolist() == ["B", "", "A", "C"]
    assert set(scored.iloc[1]) == {""}
    assert scored["flags"][2].startswith("unreadable value in size")
    assert trained.score(text).flagged.tolist() == [False, False, True, True]


def test_the_files_own_headers_are_kept():
    scored = Trained(ZONES, "c4.5").score(" SIZE ,Zone,note,note,\n1,south,a,b,c\n")
    header, row = b"".join(scored.csv_parts()).decode("utf-8-sig").splitlines()
    assert header.startswith(" SIZE ,Zone,note,note,,prediction,")
    assert row.startswith("1,south,a,b,c,B,")


@pytest.mark.parametrize("blank", ["", '""'])
def test_a_blank_in_a_file_of_one_column_is_a_row(blank):
    trained = Trained(rows("x,y", ("1,A", 6), ("9,B", 4)), "c4.5")
    assert trained.download(f"x\n9\n{blank}\n1\n").prediction.tolist() == ["B", "A", "A"]


@every_tree
@pytest.mark.parametrize(("low", "high"), [("0.1", "0.3"), ("16777216", "16777217")])
def test_the_printed_threshold_is_the_models(kind, low, high):
    trained = Trained(rows("x,y", (f"{low},A", 4), (f"{high},B", 4)), kind)
    scored = trained.download(f"x\n{low}\n{(float(low) + float(high)) / 2}\n{high}\n")
    assert scored.prediction[[0, 2]].tolist() == ["A", "B"]
    for row in scored.itertuples():
        _, _, sign, cut, *_, label = row.rule.split()
        assert (float(row.x) <= float(cut), label) == (sign == "≤", row.prediction)


@every_tree
def test_awkward_text_is_unchanged_and_formulas_stay_text(kind):
    values = ['"Bath, UK"', "St John's", '"a""b"', "back\\slash", "**x**", "=1+1", "@cmd"]
    lines = [(f"{value},{'<low' if i % 2 else '>=high'}", 12) for i, value in enumerate(values)]
    scored = Trained(rows("debt<5k,y", *lines), kind).download(
        rows("debt<5k,n", *((f"{value},-5", 1) for value in values))
    )
    typed = ["Bath, UK", "St John's", 'a"b', "back\\slash", "**x**", "'=1+1", "'@cmd"]
    assert scored["debt<5k"].tolist() == typed
    assert scored.prediction.tolist() == [">=high", "<low"] * 3 + [">=high"]
    assert set(scored.n) == {"-5"}


@every_model
def test_a_coded_target_stays_0_and_1_and_is_scored(kind):
    trained = Trained(rows("x,y", ("1,0", 8), ("9,1", 8)), kind)
    text = "x,y\n1,0\n9,1.0\n9,0\n1,\n"
    assert trained.download(text).prediction.tolist() == list("0110")
    assert str(*trained.score(text).results) == "66.7% accuracy (2 of 3 rows with a known y)"


def test_a_class_that_the_model_never_saw_counts_as_wrong():
    scored = Trained(COLOURS, "id3").score("colour,y\nred,A\nred,A\nblue,B\nblue,B\nred,C\n")
    assert scored.results[0].value == "80.0%"
    assert (scored.confusion.classes[2], scored.confusion.counts[2].tolist()) == ("C", [1, 0, 0])


def test_the_models_number_conventions_settle_an_ambiguous_file():
    trained = Trained(rows("x;y", ("0,5;A", 4), ("1,25;A", 4), ("800,5;B", 4)), "c4.5")
    assert trained.download('id,x\n1,"1,200"\n').prediction.tolist() == ["A"]


def test_a_file_with_our_column_names_loses_nothing():
    text = "colour,prediction,Rule,prediction_2\nblue,old,mine,older\n"
    scored = Trained(COLOURS, "id3").download(text)
    assert scored.iloc[0, :5].tolist() == ["blue", "old", "mine", "older", "B"]
    assert list(scored)[4:] == [
        "prediction_3",
        "probability_A",
        "probability_B",
        "rule_2",
        "flags",
        "segment",
        "rank",
    ]


def test_a_known_value_without_a_branch_is_flagged():
    lines = ("u,p,A", 6), ("u,q,B", 2), ("v,p,C", 6), ("v,q,C", 6), ("v,r,C", 1)
    scored = Trained(rows("g,h,y", *lines), "id3").download("g,h\nu,r\n")
    assert scored.iloc[0][["segment", "rule", "flags"]].tolist() == [
        "",
        "IF g = u AND h fits no branch THEN y = A",
        "no branch for one of its values",
    ]


@every_model
def test_every_row_has_the_models_answer_and_a_rule_that_agrees(kind):
    text = noisy()
    trained = Trained(text, kind)
    scored, classes = trained.download(text), trained.model.schema.classes
    assert (
        scored.prediction == np.take(classes, trained.model.predict(trained.train.values))
    ).all()
    chances = scored[[f"probability_{name}" for name in classes]].to_numpy(float)
    assert chances == pytest.approx(trained.model.predict_proba(trained.train.values))
    assert (scored.rule.str.split(" = ").str[-1] == scored.prediction).all()
    assert (scored["flags"].str.contains("missing value in g") == (scored.g == "")).all()


@pytest.mark.parametrize("kind", ["cart", "chaid"])
def test_regression_is_scored_by_its_errors(kind):
    trained = Trained(rows("g,y", ("u,1", 4), ("u,3", 4), ("v,50", 8)), kind, regression=True)
    scored = trained.score("g,y\nu,5\nv,46\nv,\n")
    assert scored.frame.prediction.tolist() == [2, 50, 50]
    assert [result.value for result in scored.results] == ["3.536", "3.5"]


@every_model
def test_the_command_scores_as_the_fitted_model_does(kind, tmp_path, capsysbinary):
    data, saved, output = (str(tmp_path / name) for name in ("t.csv", "m.json", "out.csv"))
    text = noisy()
    (tmp_path / "t.csv").write_text(text)
    algorithm, settings = MODELS[kind]
    flags = [
        {True: f"--{name}", False: f"--no-{name}"}.get(value, f"--{name.replace('_', '-')}={value}")
        for name, value in settings.items()
    ]
    fitting = ["fit", data, "--algorithm", algorithm, "--test-size", "0", "--output", saved]
    assert main([*fitting, *flags]) == 0
    capsysbinary.readouterr()
    assert main(["predict", saved, data]) == 0
    printed = capsysbinary.readouterr()
    assert printed.out.startswith(b"a,b,g,like a,y,prediction,")
    assert b"accuracy" in printed.err
    assert as_frame(printed.out).equals(Trained(text, kind).download(text))
    assert main(["predict", saved, data, "--output", output]) == 0
    assert pd.read_csv(output).equals(pd.read_csv(io.BytesIO(printed.out)))
    assert main(["predict", saved, data, "--output", data]) == 2
    assert (tmp_path / "t.csv").read_text() == text


@pytest.mark.parametrize(
    "text",
    [
        "name,size,zone\nBo,1,north\nAl,9,north\nJo,9,south\nMary Ann Jones,,\n",
        "size,zone\n-,-\n9,north\n",
    ],
)
def test_a_row_with_little_in_it_is_still_scored(text):
    assert len(Trained(ZONES, "c4.5").download(text)) == text.count("\n") - 1
