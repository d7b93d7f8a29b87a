"""Saved work comes back whole, holds no rows, and cannot be damaged into a crash."""

import json
import re
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtcore import edits
from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.data.read import TableFile, read_like
from dtcore.data.table import encode as encode_rows
from dtcore.errors import UserError
from dtcore.export.formats import FORMATS
from dtcore.from_sklearn.joining import caution
from dtcore.model.text import to_text
from dtcore.model.tree import Fate
from dtcore.predict.batch import score_file
from dtcore.saving.from_records import decode
from dtcore.saving.project import load, load_file, save
from dtcore.saving.records import FATES, ModelRecord
from dtcore.saving.to_records import encode
from dtcore.study import rejoining
from dtcore.study.imported_rows import rejoined
from dtcore.study.work import solve
from dtcore.workspace import opening
from dtcore.workspace.workspace import Workspace
from tests.saving.cases import KINDS, case, project

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"
VERSION_3 = Path(__file__).parent / "version-3"
VERSION_4 = Path(__file__).parent / "version-4"
FILES = sorted(VERSION_1.glob("*.json"))
SECRETS = "x,note,size,y\n" + "".join(
    f"{k}.25,secret-{k % 2},{('tiny', 'middling', 'huge')[k % 3]},{'AB'[k > 11]}\n"
    for k in range(24)
)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_comes_back_with_the_same_answers_and_history(kind):
    example = case(kind)
    text = msgspec.json.encode(encode(example.model, example.trees))
    schema = example.model.schema
    formats = [column.format for column in (*schema.features, schema.target)]
    model, trees = decode(msgspec.json.decode(text, type=ModelRecord), formats)
    values = encode_rows(example.rows, model.schema)
    assert np.array_equal(model.predict(values), example.model.predict(example.values))
    assert np.array_equal(model.predict_proba(values), example.model.predict_proba(example.values))
    assert to_text(model) == to_text(example.model)
    for new, old in zip(trees, example.trees, strict=True):
        for field in ("fate", "removed_leaves", "removed_column", "as_leaf", "as_subtree"):
            np.testing.assert_array_equal(new.tree.history[field], old.tree.history[field])


def test_every_fate_has_a_name_in_the_file():
    assert set(FATES) == set(Fate)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_of_version_1_opens_whole(path):
    """Never remake these files: users have ones like them."""
    saved, stored = load_file(path), json.loads(path.read_text(encoding="utf-8"))
    rows = read_like((VERSION_1 / "rows.csv").read_bytes(), "rows.csv", saved.formats)
    answers = rows.cells[f"answer of {path.stem}"].tolist()
    predicted = saved.model.predict(encode_rows(rows.frame, saved.model.schema))
    classes = saved.model.schema.classes
    assert [classes[k] if classes else f"{k:.6f}" for k in predicted] == answers
    again = json.loads(save(saved))
    assert again["question"]["holdout"].items() >= stored["settings"].pop("holdout").items()
    for column in stored["model"]["schema"]["features"]:
        column.pop("is_date", None)
    del stored["data"]["columns"], stored["data"]["read_options"]["columns"]  # see test_migrations
    assert _holds(again, stored)


@pytest.mark.parametrize("path", sorted(VERSION_2.glob("*.json")), ids=lambda path: path.stem)
def test_a_file_of_version_2_opens_whole_and_joins_its_table(path):
    """Never remake these either."""
    saved, data = load_file(path), (VERSION_2 / "rows.csv").read_bytes()
    scored = score_file(saved.model, saved.formats, data, "rows.csv", focus=saved.focus).frame
    answers = pd.read_csv(VERSION_2 / f"{path.stem}-answers.csv", dtype={"segment": "Int64"})
    found = scored[list(answers)].astype(answers.dtypes)
    pd.testing.assert_frame_equal(found, answers, atol=1e-6)
    assert _holds(json.loads(save(saved)), json.loads(path.read_text(encoding="utf-8")))
    reading, _ = rejoining.read_again(saved, TableFile("rows.csv", data))
    assert rejoining.is_same_data(saved, saved.question.dataset(reading))


@pytest.mark.parametrize("path", sorted(VERSION_3.glob("*.json")), ids=lambda path: path.stem)
def test_a_file_of_version_3_opens_whole_and_an_imported_one_finds_its_rows(path):
    """Nor these. The imported trees' answers are scikit-learn's own."""
    saved, data = load_file(path), (VERSION_3 / "rows.csv").read_bytes()
    scored = score_file(saved.model, saved.formats, data, "rows.csv").frame
    assert scored.prediction.tolist() == pd.read_csv(VERSION_3 / "answers.csv")[path.stem].tolist()
    assert _holds(json.loads(save(saved)), json.loads(path.read_text(encoding="utf-8")))
    if saved.provenance:
        found = rejoined(saved, rejoining.read_again(saved, TableFile("rows.csv", data))[0].frame)
        assert (caution(found.fit), len(found.dataset.train)) == ("", saved.n_train)


def test_a_file_of_version_4_opens_with_its_pasted_table_and_contenders():
    """Nor this one."""
    path, workspace = VERSION_4 / "pasted.json", Workspace()
    opening.open_files(workspace, [(path.name, path.read_bytes())])
    assert [one.algorithm for one in workspace.contenders()][-1] == "chaid"
    assert _holds(json.loads(save(workspace.to_save())), json.loads(path.read_bytes()))


def _holds(new, old):
    """Whether all of the old is in the new, which a later release may add to."""
    if isinstance(old, dict):
        moved = "version", "use"  # the question says which columns are used
        return all(key in moved or _holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(_holds, new, old))
    return new == old


def test_the_file_has_no_rows_and_no_values_of_unused_columns():
    order = ReadOptions().with_column("size", kind="ordered", order=("tiny", "middling", "huge"))
    text = save(project(SECRETS, options=order))
    assert text.count(".25") == 2  # the threshold, and the pruning confidence
    assert not [word for word in ("secret", "tiny", "middling", "huge") if word in text]
    reading, options = rejoining.read_again(load(text), TableFile("again.csv", SECRETS.encode()))
    assert options == order
    assert list(reading.frame["size"].cat.categories) == ["tiny", "middling", "huge"]


def test_settings_and_edits_come_back_and_give_the_same_tree():
    changes = (edits.ForceSplit((), "size", groups=(("tiny",),)), edits.Regrow(()))
    costs, holdout = (("A", "B", 3.0),), Holdout("random", 0.25, seed=7)
    before = project(SECRETS, "cart", changes=changes, holdout=holdout, costs=costs, prune=False)
    after = load(save(before))
    assert (after.options, after.holdout, after.edits) == (before.options, holdout, changes)
    assert save(after) == save(before)

    def differences(text):
        problem = rejoining.rejoin(after, TableFile("a", text.encode()))
        work = solve(problem, after.options, after.edits)
        return " ".join([*rejoining.differences(after, work), work.misfit]).strip()

    assert differences(SECRETS.replace(",", ";").replace("\n", "\r\n")) == ""
    assert "differs" in differences(SECRETS.replace("secret-1", "other"))
    assert "Edit 1" in differences(SECRETS.replace("tiny", "wee"))
    with pytest.raises(UserError, match=r"lacks columns.*note"):
        differences(SECRETS.replace("note", "remark"))


def test_a_split_at_an_infinite_value_is_kept_though_json_has_no_infinity():
    text = "x,z,y\n" + "-inf,1,A\n-inf,2,B\n" * 3 + "1,1,C\n2,2,C\n" * 6
    grown = project(text)
    changes = [edits.Prune(edits.address(grown.model.node(1)))]
    after = load(save(project(text, changes=changes)))
    assert list(after.edits) == changes
    assert after.model.predict(np.array([[-np.inf, -1e308], [1, 1]])).tolist() == [0, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"version": ', '"new": 0, "version": 9'), "newer"),
        (lambda text: text.replace('"children":[1,2]', '"children":[0,2]'), "damaged.*child"),
        (lambda text: text.replace('"children":[1,2]', '"children":[1,1]'), "damaged.*child"),
        (lambda text: text.replace('"column":"x"', '"column":"w"'), "node 0.*no column w"),
        (lambda text: re.sub(r'"cuts":\[(?!])', '"cuts":[0,', text), "node 0.*branches"),
        (lambda text: text.replace('"shares"', '"share"'), "damaged.*share"),
        (lambda text: text.replace('"seed":0', '"seed":-1'), "damaged.*test split"),
        (lambda text: text.replace('"edits": []', '"edits": [{"edit": "run"}]'), "damaged.*edits"),
        (lambda text: text.replace('"edits": []', '"edits": ' + '[{"a":' * 99_999), "damaged"),
        (lambda text: "x,y\n1,A\n", "not a model"),
        (lambda text: '{"version": 1}', "not a model"),
        (lambda text: "", "not a model"),
    ],
)
def test_a_file_that_is_not_whole_gets_a_clear_message(change, message):
    with pytest.raises(UserError, match=f"^m.json .*{message}"):
        load(change(save(project(SECRETS))), "m.json")


def test_a_file_still_opens_after_an_editor_reformats_it():
    text = save(project(SECRETS))
    again = json.dumps(json.loads(text), indent=4, sort_keys=True).replace("\n", "\r\n")
    assert save(load(again.encode("utf-8-sig"))) == text


ODD = [None, True, -1, 0, 1, 2, 3, 50, 2**31, 2**70, 0.5, 1e308, 5e-324, "", "x"]
ODD += [[], [0], [[]], [[0, 0]], [None, None], [0, 0], [1, 0], [2, 1], {}, {"9": 1}, "nominal"]


def _places(value):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in items:
        yield value, key
        if isinstance(inner, dict | list):
            yield from _places(inner)


@settings(max_examples=600)
@given(
    st.sampled_from([*FILES, *sorted([*VERSION_2.glob("*.json"), *VERSION_3.glob("*.json")])]),
    st.randoms(use_true_random=False),
    st.integers(1, 2),
)
def test_no_damage_gets_past_loading_to_the_kernels(path, random, n_changes):
    file = json.loads(path.read_text(encoding="utf-8"))
    for _ in range(n_changes):
        places = list(_places(file["model"] if random.random() < 0.8 else file))
        (holder, key), (other, other_key) = random.choice(places), random.choice(places)
        action = random.randrange(4)
        if action == 0:
            del holder[key]
        else:
            new = other[other_key] if action == 1 else random.choice(ODD)
            holder[key] = json.loads(json.dumps(new))
        if not file.get("model") or not isinstance(file["model"], dict | list):
            break
    try:
        saved = load(json.dumps(file))
    except UserError:
        return
    width = len(saved.model.schema.features)
    for model in saved.trees:
        _assert_in_bounds(model.tree, width)
    values = np.random.default_rng(0).choice([np.nan, -1, 0, 1, 2, 3.5, 2e9], (width, 60))
    assert len(saved.model.predict(values)) == 60
    assert load(save(saved)).model.n_leaves == saved.model.n_leaves
    for form in FORMATS.values():
        try:
            assert form.write(saved)
        except UserError as refusal:
            assert "cannot express" in str(refusal)  # noqa: PT017


def _assert_in_bounds(tree, width):
    """Checked apart from the loader, since a kernel that reads out of bounds need not crash."""
    splits, n = tree.splits, len(tree)
    assert tree.n_roots == 1
    assert splits.n_nodes == len(tree.stats) == len(tree.history) == n == tree.first_child[-1]
    assert (tree.parent < np.arange(n)).all()
    assert ((splits.column >= 0) & (splits.column < width)).all()
    assert (np.diff(splits.first_key) > 0).all()
    assert splits.first_key[-1] == len(splits.keys) == len(splits.branches)
    widths = tree.n_children.repeat(np.diff(splits.first_question))
    assert (widths > 0).all()
    assert ((splits.missing_branch >= -1) & (splits.missing_branch < widths)).all()
    widths = widths.repeat(np.diff(splits.first_key))
    assert ((splits.branches >= -1) & (splits.branches < widths)).all()
