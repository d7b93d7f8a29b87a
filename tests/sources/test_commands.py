"""The commands on sources: the same answers as from a file, and plain refusals."""

import json
import socket
import threading
import time
from contextlib import closing
from importlib.util import find_spec

import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.data.options import ReadOptions
from dtcore.data.reading import limits
from dtcore.data.sources import engines, large_files
from dtcore.data.sources.engines import connect
from dtcore.data.sources.origin import Origin
from dtcore.data.sources.source import source_of
from dtcore.errors import SourceError
from tests.databases.fixtures import on
from tests.sources.tables import customers
from tests.trees import ROOT

PENGUINS = ROOT / "sample_data" / "penguins.csv"
ENDLESS = {
    "sqlite": "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n",
    "duckdb": "SELECT MAX(hash(range)) FROM range(1000000000000)",
    "postgres": "SELECT pg_sleep(600)::text",
    "spark": "SELECT reflect('java.lang.Thread', 'sleep', id + 600000) FROM range(0, 1, 1, 1)",
}


@pytest.fixture
def dtcore(capsys):
    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capsys.readouterr()

    return run


def refusal(result):
    status, out, err = result
    assert (status, out) == (2, "")
    return err.splitlines()[-1]


def test_a_table_that_fits_gives_the_files_tree(database, dtcore):
    penguins = pd.read_csv(PENGUINS)
    if database.dialect == "spark":  # whose tables keep no order
        penguins = penguins.assign(place=range(len(penguins)))
    name, expected = database.load(penguins), dtcore("fit", PENGUINS, "--target", "species")[:2]
    query = f"SELECT * FROM {name};"
    if database.dialect == "spark":
        query = f"SELECT * EXCEPT (place) FROM {name} ORDER BY place"
    else:
        assert dtcore("fit", database.url, "--table", name, "--target", "species")[:2] == expected
    assert dtcore("fit", database.url, "--query", query, "--target", "species")[:2] == expected


@on("sqlite", "duckdb")
def test_a_database_of_one_table_needs_only_its_path(database, dtcore):
    database.load(pd.read_csv(PENGUINS), "my penguins")
    assert json.loads(dtcore("describe", database.path, "--json")[1])["rows"] == 344
    database.load(pd.read_csv(PENGUINS), "more")
    assert "It has more and my penguins" in refusal(dtcore("fit", database.path)).replace(
        ",", " and"
    )
    assert "one of the inputs" in refusal(dtcore("fit", database.url, "--output", database.path))


@on("duckdb", "postgres")
def test_a_table_in_another_schema_is_listed_and_found(database, dtcore):
    database.query("CREATE SCHEMA sales")
    database.query('CREATE TABLE sales."Orders" AS SELECT 1 AS a')
    assert "It has sales.Orders." in refusal(dtcore("fit", database.url, "--table", "orders"))
    for name in (None, "sales.orders"):
        with connect(source_of(database.url, name)) as engine:
            assert list(engine.columns) == ["a"]


@on("duckdb")
def test_two_tabs_on_one_file_spill_to_a_folder_that_lasts(database):
    source = source_of(database.url, database.load(pd.DataFrame({"a": [1]})))
    asked = "SELECT current_setting('temp_directory')"
    with connect(source) as first:
        before = first.whole(asked)
        with connect(source):
            pass
        assert first.whole(asked) == before


@on("postgres")
def test_no_setting_outlasts_its_query(database):
    """A pooler hands the session on to other programs."""
    with connect(source_of(database.url, database.load(pd.DataFrame({"a": [1]})))) as engine:
        asked = "SELECT current_setting('transaction_read_only')"
        assert engine.whole(asked)[0].to_pylist() == ["on"]
        changed = "SELECT name FROM pg_settings WHERE source = 'session' AND name !~ '^transaction'"
        assert engine._connection.execute(changed).fetchall() == []


@on("spark")
def test_rows_that_differ_in_where_their_null_is_have_keys_of_their_own(database):
    query = "SELECT * FROM VALUES (1, NULL), (NULL, 1) AS t(a, b)"
    with connect(source_of(database.url, query=query)) as engine:
        assert len(engine.whole(f"SELECT DISTINCT k0 FROM {engine.rows(keyed=True)}")) == 2


def test_options_that_a_sample_cannot_take(dtcore):
    for command in ("fit", "app"):
        assert "must be from 100" in refusal(dtcore(command, PENGUINS, "--sample", 0))
    assert "need a database" in refusal(dtcore("app", "--table", "orders"))
    said = dtcore("fit", PENGUINS, "--sample", 100, "--test-size", 0.1)[2]
    assert "--test-size is not used" in said


@pytest.mark.parametrize("name", ["large.parquet", "large.csv"])
def test_a_file_past_the_limits_is_sampled_and_counted(tmp_path, monkeypatch, dtcore, name):
    monkeypatch.setattr(limits, "MAX_ROWS", 2_000)
    monkeypatch.setattr(large_files, "_SURELY_SMALL", 0)
    monkeypatch.setattr(large_files, "_HEAD_BYTES", 10_000)
    monkeypatch.setattr("dtcore.data.sources.origin.USUAL_SAMPLE", 500)
    table, path, saved = customers(blanks=0), tmp_path / name, tmp_path / "model.json"
    table.to_csv(path, index=False) if name.endswith("csv") else table.to_parquet(path)
    described = json.loads(dtcore("describe", path, "--json", "--target", "churn")[1])
    assert described["rows"] == 3_000
    assert described["classes"] == table["churn"].value_counts().to_dict()

    asked = path, "--target", "churn", "--ignore", "spend", "--algorithm", "auto"
    segments = tmp_path / "segments.csv"
    status, out, _ = first = dtcore("fit", *asked, "--segments", segments, "--output", saved)
    assert status == 0
    tested = int(pd.read_csv(segments)["test_rows"].sum())
    assert f"of {3_000 - tested} sampled rows, tested on the other {tested:,} rows." in out
    assert pd.read_csv(segments)[["training_rows", "test_rows"]].sum().sum() == 3_000
    assert dtcore("fit", *asked)[1] == first[1] != dtcore("fit", *asked, "--seed", 1)[1]
    if name.endswith("csv"):
        return  # the rest is the same for every source
    assert "Verdict" in dtcore("compare", *asked[:5], "--repeats", 0)[1]

    status, report, err = dtcore("export", saved, "--format", "html", "--data", path)
    assert (status, err) == (0, "")
    assert out.splitlines()[0] in report


@on("duckdb")
def test_people_with_few_rows_each_are_found_in_a_thin_sample(database, dtcore):
    table = customers(40_000, blanks=0)[["age", "dose", "churn"]]
    name = database.load(table.assign(customer_id=table.index % 10_000))
    asked = "describe", database.url, "--table", name, "--sample", 1_000, "--json"
    assert json.loads(dtcore(*asked)[1])["question"]["group"] == "customer_id"


@on("sqlite")
def test_a_second_table_to_test_on(database, dtcore):
    penguins = pd.read_csv(PENGUINS)
    database.load(penguins[::2], "a"), database.load(penguins[1::2], "b")
    out = dtcore("fit", database.url, "--table", "a", "--test-table", "b", "--target", "species")[1]
    assert "tested on 172 rows" in out


def test_plain_refusals_and_nothing_written(database, dtcore):
    name = database.load(pd.read_csv(PENGUINS))
    before = database.tables()
    assert "There is no table absent." in refusal(dtcore("fit", database.url, "--table", "absent"))
    sneaking = f'{name}"; DROP TABLE {name}; --`'
    assert "There is no table" in refusal(dtcore("fit", database.url, "--table", sneaking))
    for query in (
        f"DELETE FROM {name}",
        f"SELECT 1) AS a; DROP TABLE {name}; SELECT * FROM (SELECT 1",
    ):
        assert "takes one SELECT" in refusal(dtcore("fit", database.url, "--query", query))
    assert "says" in refusal(dtcore("fit", database.url, "--query", f"SELECT beak FROM {name}"))
    empty = f"SELECT * FROM {name} WHERE 1 = 0"
    assert "no rows" in refusal(dtcore("fit", database.url, "--query", empty))
    assert database.tables() == before
    assert len(database.query(f"SELECT * FROM {name}")) == 344


def test_a_column_of_an_unreadable_type_is_named(database, dtcore):
    name = database.load(pd.read_csv(PENGUINS))
    blob = {"duckdb": "'a'::BLOB", "postgres": "'a'::bytea"}.get(database.dialect, "x'61'")
    asked = "fit", database.url, "--query", f"SELECT *, {blob} AS photo FROM {name}"
    status, _, err = dtcore(*asked)
    assert status == 0
    assert "Left out photo: its type" in err
    assert "photo is of the type" in refusal(dtcore(*asked, "--target", "photo"))


def test_a_long_query_can_be_stopped(database):
    name, looks = database.load(pd.DataFrame({"a": [1]})), []

    def watch(fraction, text):
        looks.append(text)
        if sum(look.startswith("Waiting") for look in looks) > 10:
            raise KeyboardInterrupt

    with connect(source_of(database.url, name), watch=watch) as engine:
        with pytest.raises(KeyboardInterrupt):
            engine.whole(ENDLESS[database.dialect], "Waiting")
        engine.watch = None
        assert len(engine.whole(f"SELECT * FROM {name}")) == 1


@on("postgres")
def test_a_dropped_connection(database):
    name = database.load(pd.DataFrame({"a": [1]}))

    def drop():
        while not len(database.query(ending)):
            time.sleep(0.05)

    ending = (
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE datname = current_database() AND wait_event = 'PgSleep'"
    )
    with connect(source_of(database.url, name)) as engine:
        threading.Thread(target=drop).start()
        with pytest.raises(SourceError, match="connection to PostgreSQL was lost"):
            engine.whole(ENDLESS["postgres"])


@on("postgres")
def test_the_password_is_in_nothing_that_is_written(database, dtcore, tmp_path):
    name, saved = database.load(customers(blanks=0)), tmp_path / "model.json"
    source = database.url, "--table", name
    said = [dtcore("fit", *source, "--sample", 500, "--output", saved)]
    said.append(dtcore("export", saved, "--format", "html", "--data", *source))
    assert [status for status, *_ in said] == [0, 0]
    wrong = database.url.replace(database.password, "n0t-it")
    result = dtcore("fit", wrong, "--table", name)
    assert "refused the login" in refusal(result)
    assert "SSL" in refusal(dtcore("fit", f"{database.url}?sslmode=require", "--table", name))
    text = repr([said, result, saved.read_text()])
    assert database.password not in text
    assert "n0t-it" not in text


@pytest.mark.parametrize(
    ("address", "words"),
    [
        ("postgresql://ann:s3cr3t@127.0.0.1:{port}/shop", "does not answer"),
        ("postgresql://ann:s3@cr3t@127.0.0.1:{port}/shop", "%40 for an @"),
        ("postgresql://ann:s3cr3t%zz@127.0.0.1:{port}/shop", "%25 for a %"),
        ("sc://127.0.0.1:{port}/;token=s3cr3t", "does not answer"),
    ],
)
@pytest.mark.server
def test_a_server_that_is_not_there(dtcore, address, words):
    if not find_spec("pyspark" if address.startswith("sc") else "psycopg"):
        pytest.skip("needs the engine's driver")
    with closing(socket.socket()) as held:  # ours, and not listening
        held.bind(("127.0.0.1", 0))
        said = refusal(dtcore("fit", address.format(port=held.getsockname()[1]), "--table", "t"))
    assert words in said
    assert "cr3t" not in said


def test_a_missing_driver_gives_its_command(dtcore, monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    assert 'pip install "psycopg[binary]"' in refusal(dtcore("fit", "postgresql://127.0.0.1/shop"))
    assert "pip install pyspark-client" in refusal(dtcore("fit", "sc://127.0.0.1"))


def test_an_unknown_kind_of_address_is_named(dtcore):
    assert "mysql:// address cannot be read" in refusal(dtcore("fit", "mysql://127.0.0.1/shop"))


def test_folders_that_are_no_table(tmp_path, dtcore):
    assert "holds no Parquet or CSV file" in refusal(dtcore("fit", tmp_path))
    (tmp_path / "a.csv").write_text("age,sold\n" + "1,yes\n2,no\n" * 20)
    (tmp_path / "b.csv").write_text("sold,age\n" + "yes,1\nno,2\n" * 20)
    assert "b.csv has other columns than a.csv" in refusal(dtcore("fit", tmp_path))
    rows = "1,yes\n2,no\n" * 20
    for text, words in {
        f"age,sold\n{rows}3,no,no\n": "b.csv: Line 42",
        f"age,sold\n{rows}60,Total\n": "b.csv: Line 42 is a total",
        f"age,sold\n\n{rows}": "b.csv begin on line 3",
    }.items():
        (tmp_path / "b.csv").write_text(text)
        assert words in refusal(dtcore("fit", tmp_path))
    (tmp_path / "b.csv").write_text(f"age,sold\n{rows}")
    (tmp_path / "0.csv").write_text("age,sold\n")
    assert json.loads(dtcore("describe", tmp_path, "--json")[1])["rows"] == 80
    (tmp_path / "_delta_log").mkdir()
    assert "Delta format" in refusal(dtcore("fit", tmp_path))


@pytest.mark.parametrize("name", ["part.csv", "part.parquet", "000000_0"])
def test_a_partitioned_folder_has_its_partitions_as_a_column(tmp_path, name):
    penguins = pd.read_csv(PENGUINS)[["species", "island"]].sample(frac=1, random_state=0)
    for species, part in penguins.groupby("species"):
        (folder := tmp_path / f"species={species}").mkdir()
        part, path = part.drop(columns="species").assign(n=1), folder / name
        part.to_csv(path, index=False) if name.endswith("csv") else part.to_parquet(path)
    frame = Origin(source_of(str(tmp_path))).read(ReadOptions()).frame
    assert list(frame) == ["island", "n", "species"]  # and not pandas' index
    assert dict(frame["species"].value_counts()) == {"Adelie": 152, "Chinstrap": 68, "Gentoo": 124}
