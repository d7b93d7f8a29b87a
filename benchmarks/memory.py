"""The server's memory as visitors come and go, on Linux: python -m benchmarks.memory [--rows N]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import page, workloads
from dtcore.workspace.visitors import SECONDS_UNTIL_GONE
from tests.browser.driver import WINDOW, App, launch, serve

VISITORS = 3
_SECONDS_TO_TIDY = SECONDS_UNTIL_GONE + 15


def resident_mb(mark: str) -> int:
    """Of the process whose command line has the mark."""
    (process,) = (
        file.parent
        for file in Path("/proc").glob("[0-9]*/cmdline")
        if mark.encode() in file.read_bytes()
    )
    return int((process / "statm").read_text().split()[1]) * 4096 >> 20


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        file, browser = Path(scratch) / "large.csv", launch(playwright)
        workloads.mixed(rows).to_csv(file, index=False)
        size = file.stat().st_size >> 20
        for cap in (VISITORS * 20 * size, size + 10):
            print(f"{VISITORS} visitors, each with a file of {size} MB, under a cap of {cap:,} MB")
            command = [sys.executable, "-m", "dtcore", "app", "--no-browser", f"--memory={cap}"]
            with serve([*command, "--port"]) as address:
                mark = f"--memory={cap}"
                apps = [
                    App(browser.new_context(viewport=WINDOW), address).open()
                    for _ in range(VISITORS)
                ]
                print(f"  on the penguins: {resident_mb(mark):,} MB")
                for app in apps:
                    page.upload(app, file)
                print(f"  on their tables: {resident_mb(mark):,} MB")
                for app in apps:
                    app.page.context.close()
                time.sleep(_SECONDS_TO_TIDY)
                print(f"  {_SECONDS_TO_TIDY} s after they left: {resident_mb(mark):,} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    main(parser.parse_args().rows)
