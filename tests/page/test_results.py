"""The first tree of an upload, and the Results page on it."""

import re

import numpy as np
import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.resources import home
from dtcore.saving.project import save
from dtcore.workspace import actions
from tests.page.visitor import Visitor
from tests.rules.helpers import rows

TABS = ["Overview", "Segments", "Cut-off", "Rules"]
HOMEWORK = """Refund,Status,Income,Cheat
Yes,Single,125K,No\nNo,Married,100K,No\nNo,Single,70K,No\nYes,Married,120K,No\nNo,Divorced,95K,Yes
No,Married,60K,No\nYes,Divorced,220K,No\nNo,Single,85K,Yes\nNo,Married,75K,No\nNo,Single,90K,Yes
"""


def buyers():
    """A tenth of the rows are in the north, where 30% buy. Elsewhere 3% do."""
    rng = np.random.default_rng(0)
    region = rng.choice(["north", "south", "west"], 3000, p=[0.1, 0.5, 0.4])
    buys = rng.random(3000) < np.where(region == "north", 0.3, 0.03)
    columns = {"region": region, "age": rng.random(3000), "buys": np.where(buys, "yes", "no")}
    return pd.DataFrame(columns)


def opened(visitor, tab):
    actions.open_tab(visitor.workspace, "results", TABS.index(tab))
    return visitor.go_to("results")


def entries(visitor):
    bodies = (element.proto.body for element in visitor.app.get("html"))
    return [visitor.html(body) for body in bodies if re.search('class="dt-entry[" ]', body)][1:]


@pytest.fixture
def visitor():
    return Visitor().upload(buyers().to_csv(index=False), "buyers.csv")


def test_an_upload_starts_with_automatic_until_an_algorithm_is_picked(visitor):
    assert visitor.widget("Algorithm").value == "auto"
    assert "in the top 10%" in visitor.results()
    assert not visitor.html("dt-warning")
    assert visitor.set("Data", "Iris").set("Maximum depth", 2).widget("Algorithm").value == "c4.5"
    assert visitor.set("Data", "buyers.csv (yours)").widget("Algorithm").value == "auto"
    assert "1 leaf" in visitor.set("Leaves, at most", 1).results()
    visitor.set("Algorithm", "chaid").upload(home() / "sample_data" / "vote.csv")
    assert visitor.widget("Algorithm").value == "chaid"


def test_one_click_grows_a_homework_as_the_textbook_does():
    visitor = Visitor().upload(HOMEWORK)
    assert "1 leaf" in visitor.results()
    assert visitor.press("Grow it as a textbook does").results().startswith("100.0% training")
    assert "Grow it as a textbook does" not in visitor.labels()


def test_the_best_segment_has_the_figures_of_its_rows(visitor):
    tested = buyers().iloc[visitor.workspace.work().dataset.test_rows]
    north = tested.buys[tested.region == "north"] == "yes"
    assert (
        f"{north.mean():.0%} “yes” in its {len(north)} test rows"
        in opened(visitor, "Overview").text()
    )
    best = entries(opened(visitor, "Segments"))[0]
    assert best.startswith("1 region = north held")
    assert f" {north.mean():.1%} " in best
    assert best.endswith(f"{north.sum() / (tested.buys == 'yes').sum():.0%}")
    assert "north" not in entries(visitor.set("Class of interest", "no"))[0]


def test_a_cut_off_changes_the_answers_is_saved_and_can_be_removed(visitor):
    def answers(workspace):
        model = workspace.shown().model
        return {model.schema.classes[k] for k in model.predictions}

    assert answers(visitor.workspace) == {"no"}
    opened(visitor, "Cut-off").set("Contact the top", 9)
    assert (
        "a profit of" in visitor.set("Gain for each yes", 50.0).set("Cost of a contact", 5.0).text()
    )
    assert answers(visitor.workspace) == {"no", "yes"}
    later = Visitor().upload(save(visitor.workspace.work().project()), "buyers.json")
    assert answers(later.workspace) == {"no", "yes"}
    assert "region = north" in opened(later, "Segments").text()
    opened(later.upload(buyers().to_csv(index=False), "buyers.csv"), "Cut-off")
    assert (later.widget("Contact the top").value, later.warnings()) == (9, [])
    assert answers(later.press("Remove the cut-off").workspace) == {"no"}


@pytest.mark.parametrize(
    ("sample", "label", "value"),
    [
        ("Palmer penguins", "Algorithm", "chaid"),
        ("CPU (cpu.with.vendor)", "Algorithm", "auto"),
        ("Play tennis", "Simplify into rules", True),
        ("Vote", "Boosting trials", 3),
    ],
)
def test_every_tab_works_for_every_kind_of_model(sample, label, value):
    visitor = Visitor().set("Data", sample)
    if label != "Algorithm":
        visitor.set("Algorithm", "c5.0")
    visitor.set(label, value)
    assert "overall" in opened(visitor, "Overview").html("dt-overview")
    assert entries(opened(visitor, "Segments"))
    assert not opened(visitor, "Cut-off").warnings()
    assert entries(opened(visitor, "Rules"))


def test_a_rule_without_test_rows_or_with_few_is_not_judged():
    visitor = Visitor().upload(rows("g,y", ("u,A", 4), ("v,B", 10), ("u,A", 1), ("u,B", 5)))
    v, u = entries(opened(visitor.set("Test split", "last"), "Rules"))
    assert "too few to judge 4 4 right" in u
    assert "6 1 right 16.7% 16.7% 3 to 56%" in u
    assert v.endswith("no test rows")


def test_a_rule_set_is_listed_in_its_order_and_predicts():
    visitor = opened(Visitor(), "Rules").set("Simplify into rules", True)
    listed = entries(visitor)
    assert [entry.split()[0] for entry in listed] == [str(n + 1) for n in range(len(listed))]
    assert "OTHERWISE" in listed[-1]
    deciding = visitor.go_to("predict").html("dt-fitting").split("fit ")[1].split(" decides")[0]
    assert any(entry.startswith(deciding) for entry in listed)


def test_a_saved_model_without_its_data_has_rules_and_predicts(tmp_path):
    data, saved = tmp_path / "days.csv", tmp_path / "model.json"
    data.write_text(rows("day,y", ("2024-01-10,A", 6), ("2024-03-01,B", 4)))
    assert main(["fit", str(data), "--output", str(saved)]) == 0
    visitor = opened(Visitor().upload(saved), "Rules")
    assert entries(visitor)[0] == "1 IF day ≤ 2024-01-10 THEN y = A 6 6 right 60.0% 100.0% 1.67"
    assert "Write it like 2024-12-31" in visitor.go_to("predict").set("day", "soon").text()
    assert "Because day > 2024-01-10" in visitor.set("day", "1 Feb 2024").text()
    actions.open_tab(visitor.workspace, "predict", 1)
    assert "100.0% accuracy" in visitor.run().upload(data, label="File to score").results()
