"""A file that a command writes appears whole or not at all, and never in place of an input."""

import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from dtcore.cli import fit, main
from dtcore.cli.output import write_whole
from dtcore.predict.batch import Scored
from dtcore.resources import home
from dtcore.saving.project import load_file

IRIS = str(home() / "sample_data" / "iris.csv")


def test_the_model_is_saved_although_nobody_reads_what_is_printed(tmp_path):
    unread, written = os.pipe()
    os.close(unread)
    command = [sys.executable, "-m", "dtcore", "fit", IRIS, "--explain", "--output"]
    done = subprocess.run(
        [*command, tmp_path / "m.json"], stdout=written, stderr=written, cwd=home()
    )
    os.close(written)
    assert done.returncode == 0
    assert load_file(tmp_path / "m.json").target == "class"


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError, OSError(28, "No space left")])
def test_a_failure_midway_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, fault):
    def parts(_):
        yield b"header\n"
        raise fault

    model, output = tmp_path / "m.json", tmp_path / "out.csv"
    main(["fit", IRIS, "--output", str(model)])
    output.write_text("old")
    monkeypatch.setattr(Scored, "csv_parts", parts)
    assert main(["predict", str(model), IRIS, "--output", str(output)]) != 0
    assert output.read_text() == "old"
    assert sorted(tmp_path.iterdir()) == [model, output]


@pytest.mark.parametrize(("name", "cause"), [("no/m.json", "there is no folder"), ("", "a folder")])
def test_a_bad_path_is_refused_before_the_fit(tmp_path, monkeypatch, capsys, name, cause):
    monkeypatch.setattr(fit, "solve", pytest.fail)
    assert main(["fit", IRIS, "--output", str(tmp_path / name)]) == 2
    assert cause in capsys.readouterr().err


def test_a_link_and_a_private_file_stay_what_they_are(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, [b"new"])
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


@pytest.mark.parametrize(
    "command",
    [
        "fit two --segments two/b.csv",
        "fit two --segments two/new.csv",
        "fit two --output link",
        "fit iris.data --output iris.names",
        "fit two/a.csv --test-file two/b.csv --output two/../two/b.csv",
        "fit two --query FROM'two/*.csv' --output two/a.csv",
        "export m.json --format html --data two --output two/a.csv",
        "export m.json --format html --data iris.data --output iris.names",
        "export m.json --output m.json",
        "predict m.json two --output two/b.csv",
        "predict m.json two/a.csv --output m.json",
    ],
)
def test_no_output_replaces_an_input(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    Path("two").mkdir()
    for name in "two/a.csv", "two/b.csv", "iris.data", "iris.names", "m.json":
        Path(name).write_text(name)
    Path("link").symlink_to("two/a.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert main(command.split()) == 2
    assert "input" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
@pytest.mark.parametrize("where", ["--output out.csv", "--into scored"])
@pytest.mark.slow
def test_a_terminated_command_leaves_no_rows_behind(tmp_path, where):
    (tmp_path / "few.csv").write_text("x,y\n" + "1,a\n9,b\n" * 9)
    main(["fit", str(tmp_path / "few.csv"), "--output", str(tmp_path / "m.json")])
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute(
            "CREATE VIEW many AS WITH n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n "
            "WHERE x < 2e6) SELECT CAST(x AS REAL) AS x FROM n"
        )
    before = sorted(tmp_path.iterdir())
    command = f"-m dtcore predict m.json shop.db --table many {where}".split()
    with subprocess.Popen([sys.executable, *command], cwd=tmp_path) as process:
        while sorted(tmp_path.iterdir()) == before and process.poll() is None:
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == 128 + signal.SIGTERM
    assert sorted(tmp_path.iterdir()) == before
