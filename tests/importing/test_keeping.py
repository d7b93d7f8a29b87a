"""An explored tree saved, joined by its data, scored and exported."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from dtcore import CARTClassifier, cli, explore, read_table
from dtcore.data.schema import Column, Kind
from dtcore.explain import explain
from dtcore.predict.moves import _beside
from dtcore.saving.project import load_file, save
from dtcore.workspace import choosing, opening
from dtcore.workspace.workspace import Workspace
from tests.importing.pipelines import customers, usual_pipeline
from tests.page.visitor import Visitor

X, LABEL, AMOUNT = customers(160)
X["plan"] = X.plan.astype(object)
TABLE = X.assign(spend=LABEL).to_csv(index=False).encode()


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """A forest's tree, of shuffled rows, with its folder."""
    folder = tmp_path_factory.mktemp("imported")
    train, test, y, y_test = train_test_split(X, LABEL, random_state=0)
    forest = usual_pipeline(RandomForestClassifier(2, max_depth=4, random_state=1), min_frequency=9)
    view = explore(forest.fit(train, y), train, y, X_test=test, y_test=y_test, tree=1)
    for name in "tree.json", "tree.csv", "tree.html":
        view.save(folder / name)
    return view, folder


def opened(*files):
    workspace = Workspace()
    for file in files:
        opening.open_files(
            workspace, [file if isinstance(file, tuple) else (file.name, file.read_bytes())]
        )
    return workspace


def reasons(fit):
    whys = (explain(fit, node) for node in range(len(fit.model.tree)))
    return [(why.summary, [(c.name, c.shown) for c in why.candidates]) for why in whys]


def test_it_joins_the_users_own_table_or_the_one_that_it_wrote(kept):
    view, folder = kept
    for files in (
        (folder / "tree.json", folder / "tree.csv"),
        (("all.csv", TABLE), folder / "tree.json"),
    ):
        work = opened(*files).work()
        assert (len(work.dataset.train), len(work.dataset.test)) == (120, 40)
        assert reasons(work.fit) == reasons(view.fit)
        assert save(work.project()) == (folder / "tree.json").read_text(encoding="utf-8")
    assert reasons(explore(folder / "tree.json", folder / "tree.csv").fit) == reasons(view.fit)


def test_it_joins_a_table_that_was_written_after_rows_were_dropped(tmp_path):
    table = X[["age"]].assign(spend=LABEL).iloc[::2]
    train, test, y, y_test = train_test_split(table[["age"]], table.spend, random_state=0)
    tree = DecisionTreeClassifier(max_depth=2).fit(train, y)
    view = explore(tree, train, y, X_test=test, y_test=y_test)
    view.save(tmp_path / "tree.json")
    again = explore(tmp_path / "tree.json", table.reset_index(drop=True))
    assert (len(again.view.test), reasons(again.fit)) == (20, reasons(view.fit))


def test_a_column_that_is_not_asked_about_is_ranked_but_not_given_away(tmp_path):
    y, weights = (X.age > 40).rename("old"), np.linspace(1, 3, len(X))
    pipeline = usual_pipeline(DecisionTreeClassifier(max_depth=1), drop="first", min_frequency=9)
    pipeline.fit(X, y, decisiontreeclassifier__sample_weight=weights)
    view = explore(pipeline, X, y, sample_weight=weights)
    for name in "tree.json", "tree.csv", "tree.html":
        view.save(tmp_path / name)
        assert ("Paris" in (tmp_path / name).read_text(encoding="utf-8")) == (name == "tree.csv")
    work = opened(tmp_path / "tree.json", tmp_path / "tree.csv").work()
    assert reasons(work.fit) == reasons(view.fit)


def test_a_word_for_missing_that_the_tree_knows_as_a_value_stays_one(tmp_path):
    rows, y = X.replace({"city": {"Oslo": "NA"}}), LABEL.replace({"mid": "NULL"})
    view = explore(usual_pipeline(DecisionTreeClassifier(max_depth=2)).fit(rows, y), rows, y)
    for name in "tree.json", "tree.csv":
        view.save(tmp_path / name)
    assert reasons(opened(tmp_path / "tree.json", tmp_path / "tree.csv").work().fit) == reasons(
        view.fit
    )


def test_another_question_gets_a_tree_of_its_own(kept):
    workspace = opened(kept[1] / "tree.json", ("all.csv", TABLE))
    choosing.choose_target(workspace, "city")
    assert (workspace.work().target, workspace.work().options.title) == ("city", "CART")


def test_the_pages_show_it_and_tell_other_rows_from_its_own(kept):
    visitor = Visitor().upload(kept[1] / "tree.json").upload(TABLE[: TABLE.index(b"\n", 900)])
    assert "do not give the tree's own counts" in visitor.html()
    visitor.go_to("results").go_to("tree").upload(kept[1] / "tree.json").upload(TABLE)
    assert "tested on 40 rows that the tree never saw" in visitor.html()
    assert "scikit-learn" in visitor.go_to("compare").html()
    assert "Algorithm" in visitor.go_to("tree").press("Grow my own tree").labels()


def test_the_commands_score_and_report_it(kept, capsys):
    view, folder = kept
    cli.main(["predict", str(folder / "tree.json"), str(folder / "tree.csv")])
    scored = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert np.array_equal(scored.prediction, view.predict(scored.astype({"plan": object})))
    cli.main(["export", str(folder / "tree.json"), "--format=html", f"--data={folder}/tree.csv"])
    assert "drawn at random (max_features)" in capsys.readouterr().out


@pytest.mark.parametrize("unit", [1, 0.3])
def test_our_own_estimator_is_saved_and_grows_again_from_its_rows(tmp_path, unit):
    rows, counts = X.astype({"plan": "category"}), np.arange(120) % 3 * unit
    estimator = CARTClassifier(max_depth=3).fit(rows[:120], LABEL[:120], counts)
    more = {"X_test": rows[120:], "y_test": LABEL[120:], "sample_weight": counts}
    view = explore(estimator, rows[:120], LABEL[:120], **more)
    for name in "tree.json", "tree.csv":
        view.save(tmp_path / name)
    workspace = opened(tmp_path / "tree.json", tmp_path / "tree.csv")
    assert reasons(workspace.work().fit) == reasons(view.fit)
    assert opening.differences(workspace, workspace.work()) == []
    again = explore(load_file(tmp_path / "tree.json"), tmp_path / "tree.csv")
    assert (reasons(again.fit), len(again.view.test)) == (reasons(view.fit), 40)


def test_saved_work_is_explained_by_its_whole_table_and_a_bare_model_is_not(tmp_path):
    table, saved = tmp_path / "table.csv", tmp_path / "model.json"
    table.write_bytes(TABLE)
    cli.main(["fit", str(table), "--target=spend", f"--output={saved}"])
    frame, project = pd.read_csv(table), load_file(saved)
    for given in (table,), (read_table(table),), (frame.drop(columns="spend"), frame.spend):
        view = explore(saved, *given)
        assert (len(view.fit.table), len(view.view.test)) == (project.n_train, project.n_test)
    assert "grow another tree" in repr(explore(saved, frame[:50]))
    bare = explore(project.model, frame, frame.spend)
    assert (bare.fit, len(bare.view.test)) == (None, 160)
    assert np.array_equal(bare.predict(frame), view.predict(frame))


@pytest.mark.parametrize("rare", ["a", "b"])
def test_class_weights_do_not_change_the_class_of_interest(tmp_path, rare):
    X = pd.DataFrame({"sex": ["f", "m", "m"] * 10})
    y = pd.Series(np.where(np.arange(30) % 6 == 0, rare, "ab".replace(rare, "")), name="y")
    tree = DecisionTreeClassifier(class_weight="balanced")
    view = explore(make_pipeline(OneHotEncoder(handle_unknown="ignore"), tree).fit(X, y), X, y)
    view.save(tmp_path / "tree.json")
    assert load_file(tmp_path / "tree.json").findings().label == rare
    assert "(other)" not in repr(view)
    assert "sex ≠ " in repr(view)


def test_a_change_lies_beyond_the_threshold_as_it_is_shown_too():
    column = Column("age", Kind.NUMERIC, shown={12.49999571: 12.49995, 2.44999993: 2.45})
    assert _beside(column, 12.49999571, 30.0) == (12.49995, 12.5)
    assert _beside(column, 2.44999993, 1.0) == (2.44, 2.46)
