"""The commands on sources: the same answers as from a file, and plain refusals."""

import json
import socket
import threading
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import PureWindowsPath

import pandas as pd
import pytest

from dtcore.cli import main
from dtcore.data.reading import limits, parts
from dtcore.database import drivers
from dtcore.database.drivers import connect
from dtcore.database.drivers.sqlite import uri_of
from dtcore.database.source import source_of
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


@on("postgres", "duckdb")
def test_long_keys_stay_exact_and_intervals_are_times(database, dtcore, tmp_path):
    huge = "1e400::numeric" if database.dialect == "postgres" else "1"
    query = (
        "SELECT CAST(12345678901234567890 + n AS numeric(20, 0)) AS key, n % 3 AS x, "
        f"CAST(t AS interval) AS wait, y, CASE WHEN n = 1 THEN {huge} ELSE n END AS z FROM "
        "(VALUES ('3 days', 'a'), ('10 years 1 mon', 'b')) AS v(t, y), generate_series(1, 9) g(n)"
    )
    database.load(pd.DataFrame({"a": [1]}))
    source, saved = (database.url, "--query", query), tmp_path / "model.json"
    assert "wait ≤ " in dtcore("fit", *source, "--target", "y", "--output", saved)[1]
    assert "\n12345678901234567891," in dtcore("predict", saved, *source)[1]
    assert dtcore("predict", saved, *source, "--into", "scored")[0] == 0
    assert not len(database.query("SELECT * FROM scored WHERE prediction <> y"))


@pytest.mark.server
@pytest.mark.parametrize("parameter", ["schema=public", "pgbouncer=true", "ssl=disable"])
def test_a_parameter_of_another_driver_is_named(dtcore, parameter):
    pytest.importorskip("psycopg")
    said = refusal(dtcore("fit", f"postgresql://ann@127.0.0.1:1/shop?{parameter}"))
    assert f"no parameter {parameter.partition('=')[0]}." in said


def test_sqlite_is_given_a_windows_share_as_a_path():
    assert uri_of(PureWindowsPath(r"\\host\share\a b.db")) == "file:////host/share/a%20b.db"
    assert uri_of(PureWindowsPath(r"C:\a#.db")) == "file:///C:/a%23.db"


def test_options_that_a_sample_cannot_take(dtcore):
    for command in ("fit", "app"):
        assert "must be from 100" in refusal(dtcore(command, PENGUINS, "--sample", 0))
    assert "need a database" in refusal(dtcore("app", "--table", "orders"))
    said = dtcore("fit", PENGUINS, "--sample", 100, "--test-size", 0.1)[2]
    assert "--test-size is not used" in said


@pytest.mark.parametrize("name", ["large.parquet", "large.csv"])
def test_a_file_past_the_limits_is_sampled_and_counted(tmp_path, monkeypatch, dtcore, name):
    monkeypatch.setattr(limits, "MAX_ROWS", 2_000)
    monkeypatch.setattr(parts, "_SURELY_SMALL", 0)
    monkeypatch.setattr(parts, "_PART_BYTES", 50_000)
    monkeypatch.setattr("dtcore.database.origin.USUAL_SAMPLE", 500)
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
    monkeypatch.setattr(drivers, "find_spec", lambda name: None)
    assert 'pip install "psycopg[binary]"' in refusal(dtcore("fit", "postgresql://127.0.0.1/shop"))
    assert 'pip install "pyspark-client<' in refusal(dtcore("fit", "sc://127.0.0.1"))


def test_an_unknown_kind_of_address_is_named(dtcore):
    assert "mysql:// address cannot be read" in refusal(dtcore("fit", "mysql://127.0.0.1/shop"))
