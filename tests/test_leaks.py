"""What leaves the program holds no password, and no value that a tree does not need."""

import base64
import gzip
import html
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import dtcore
from dtcore.cli import main
from dtcore.errors import UserError, without_secrets
from dtcore.predict.batch import score_file
from dtcore.saving.project import load_file
from tests.trees import ROOT

IRIS = str(ROOT / "sample_data" / "iris.csv")
PEOPLE = pd.DataFrame({"x": np.arange(400.0), "mail": [f"p{k}@example.org" for k in range(400)]})
ADDRESSES = [
    "mysql://ann:s3cr3t@127.0.0.1/shop",
    "postgresql:/ann:s3cr3t@127.0.0.1/shop",
    "postgresql//ann:s3cr3t@127.0.0.1/shop",
    " postgresql://ann:s3cr3t@127.0.0.1/shop",
    "ann:s3cr3t@127.0.0.1/shop",
    "dbname=shop user=ann password=s3cr3t",
    "dbname=shop password = 'my s3cr3t'",
    "Server=127.0.0.1;Database=shop;Password=s3cr3t;",
    "Server=127.0.0.1;PWD={a;s3cr3t}",
    "sqlite:///none.db?password=s3cr3t",
]


def mails_in(data):
    return set(re.findall(rb"p\d+@example", data))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("saved") / "m.json")
    main(["fit", IRIS, "--output", path])
    return path


@pytest.mark.parametrize("address", ADDRESSES)
def test_no_message_repeats_a_password(saved, capsys, address):
    for command in (
        [address],
        ["fit", address],
        ["fit", IRIS, address],
        ["fit", IRIS, "--algorithm", address],
        ["fit", IRIS, "--max-depth", address],
        ["fit", IRIS, "--target", address],
        ["fit", IRIS, "--test-file", address],
        ["export", address],
        ["export", saved, "--format", "sql", "--dialect", "sqlite", "--table", address],
        ["export", saved, "--format", "sql", "--dialect", address],
        ["predict", saved, address],
    ):
        assert main(command) == 2
        assert "s3cr" not in repr(capsys.readouterr()), command
    for call in lambda: dtcore.read_table(address), lambda: dtcore.explore(saved, address):
        with pytest.raises(UserError) as refusal:
            call()
        shown = refusal.getrepr(style="native").reprcrash.message
        assert "s3cr" not in shown


def test_a_password_is_starred_as_a_library_may_quote_it():
    assert without_secrets("as p%40ss or p@ss", "x://u:p%40ss@h") == "as *** or ***"
    plain = r"Mail ann@example.org at 12:30, about C:\data\a@b.csv"
    assert without_secrets(plain) == plain


@pytest.mark.parametrize(
    "estimator",
    [
        dtcore.C45Classifier(),
        dtcore.C45Classifier(rules=True),
        dtcore.C50Classifier(trials=3),
        dtcore.CARTClassifier(surrogates=0),
    ],
    ids=repr,
)
def test_a_pickle_holds_no_value_of_an_unused_column(estimator):
    stored = pickle.dumps(estimator.fit(PEOPLE, PEOPLE.x >= 200))
    assert not mails_in(stored)
    assert pickle.loads(stored).predict(PEOPLE).tolist() == (PEOPLE.x >= 200).tolist()


def test_an_imported_tree_saves_the_values_that_it_asks_about(tmp_path):
    X = pd.concat([PEOPLE[["mail"]], *[PEOPLE[["mail"]][:7]] * 20], ignore_index=True)
    y = np.where(X.mail.isin(PEOPLE.mail[:7]), "yes", "no")
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["mail"]))
    model = make_pipeline(encoder, DecisionTreeClassifier(random_state=0)).fit(X, y)
    dtcore.explore(model, X, y).save(tmp_path / "m.json")
    assert len(mails_in((tmp_path / "m.json").read_bytes())) == 7
    work = load_file(tmp_path / "m.json")
    scored = score_file(work.model, work.formats, X.to_csv(index=False).encode(), "new.csv")
    assert scored.frame.prediction.tolist() == y.tolist()


@pytest.mark.parametrize("all_values", [False, True])
def test_a_notebook_shows_unused_addresses_only_on_request(all_values):
    y = PEOPLE.x >= 200
    view = dtcore.explore(dtcore.C45Classifier().fit(PEOPLE, y), PEOPLE, y, all_values=all_values)
    output = html.unescape(view._repr_html_())
    packed = re.findall(r"H4sI[\w+/=]+", output)
    unpacked = b"".join(gzip.decompress(base64.b64decode(part)) for part in packed)
    assert b"mail" in unpacked
    assert bool(mails_in(output.encode() + unpacked)) == all_values
