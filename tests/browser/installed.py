"""Checks that an installed `dtcore` serves the app and its samples, away from the checkout.

Usage: python -m tests.browser.installed PATH/TO/bin/dtcore
"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from dtcore.samples import SAMPLES
from tests.browser.driver import PATIENCE, App, launch, serve


def installed_files(program):
    return {path for path in Path(program).parents[1].rglob("*.*") if path.suffix != ".pyc"}


def main(program):
    before = installed_files(program)
    command = [program, "app", "--no-browser", "--port"]
    with (
        tempfile.TemporaryDirectory() as elsewhere,
        serve(command, elsewhere, sys.stderr) as address,
        sync_playwright() as playwright,
    ):
        app = App(launch(playwright).new_context(), address).open()
        assert not app.page.get_by_role("button", name="Deploy").count(), "No config.toml was read"
        for sample in reversed(SAMPLES):
            app.choose("Data", sample.title)
            asked = f"Predicting {sample.target} from"
            expect(app.main).to_contain_text(asked, timeout=PATIENCE)  # it may have to compile
            assert len(app.settle().chart().texts()) > 1, f"No tree for {sample.title}"
    assert installed_files(program) == before, "It must run from a read-only folder too"
    print(f"{program} drew all {len(SAMPLES)} samples.")


if __name__ == "__main__":
    main(sys.argv[1])
