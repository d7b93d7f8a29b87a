"""A file that a command writes appears whole or not at all."""

import os
import subprocess
import sys

import pytest

from dtcore.cli import main
from dtcore.commands import fit
from dtcore.commands.output import output_path, write_whole
from dtcore.resources import home
from dtcore.saving.project import load_file
from dtcore.scoring.batch import Scored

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
    monkeypatch.setattr(fit, "fit", pytest.fail)
    assert main(["fit", IRIS, "--output", str(tmp_path / name)]) == 2
    assert cause in capsys.readouterr().err


def test_a_link_and_a_private_file_stay_what_they_are(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(output_path(str(link)), [b"new"])
    assert (link.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
