"""The manual's links lead somewhere, and its examples run."""

import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

from dtcore.cli import main
from tests.trees import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)$", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_and_picture_exists(page):
    text = BLOCK.sub("", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.is_file(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\| \[.*\]\(docs/(.+?)\) \|", PAGES[0].read_text("utf-8")))
    assert listed == {page.name for page in PAGES[2:]}


def examples(page):
    """Its commands, but for those that start a server, and its Python as one script."""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    lines = (line for kind, text in blocks if not kind for line in text.splitlines())
    commands = [shlex.split(line)[1:] for line in lines if re.match("dtcore (?!app)", line)]
    return commands, "".join(text for kind, text in blocks if kind == "python")


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "sample_data", "sample_data")
    loans = pd.read_csv("sample_data/credit-g.csv")
    loans.tail(300).to_csv("next_month.csv", index=False)
    with closing(sqlite3.connect("shop.db")) as shop:
        loans.assign(year=2024 + loans.index % 2).to_sql("orders", shop, index=False)

    commands, script = examples(page)
    for command in commands:
        assert main(command) == 0, (command, capsys.readouterr().err)
    if script:
        run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
