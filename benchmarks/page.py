"""The page's delays in Chromium, each beside its yardstick: python -m benchmarks.page [--rows N]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from timeit import repeat

import pandas as pd
from playwright.sync_api import BrowserContext, Page, sync_playwright

from benchmarks import workloads
from tests.browser.driver import App, launch, serve

CLICKS = 11
BARE_APP = """
import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Press")
st.container(key="panel").html(f"<p class=bare>{st.session_state.clicks}</p>")
"""
# Until the ranking of columns has changed, and until the server's own answer has replaced the one
# that was sent ahead. Each includes the frame that shows it.
WATCH_PANEL = """() => {
    const text = () => document.querySelector('.st-key-panel :is(.dt-ranking, .bare)')?.textContent;
    const before = text();
    let start;
    addEventListener('pointerup', event => start = event.timeStamp, {capture: true, once: true});
    const until = isDone => new Promise(done => new MutationObserver((_, watcher) => {
        if (!isDone()) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    }).observe(document.body, {subtree: true, childList: true, characterData: true}));
    const isNew = () => text() && text() !== before;
    const isAnswered = () => isNew() && !document.querySelector('.dt-ahead');
    window.delays = Promise.all([until(isNew), until(isAnswered)]);
}"""
HAS_NEW_ROOT = """old => {
    const titles = [...document.querySelectorAll('.dt-plot text')].map(text => text.textContent);
    return titles.length && !titles.includes(old);
}"""


def click_delays(page: Page, places: list[tuple[float, float]]) -> list[float]:
    """The median milliseconds from mouse-up to the new ranking, and to the server's answer."""
    delays = []
    for click in range(CLICKS):
        page.evaluate(WATCH_PANEL)
        page.mouse.click(*places[click % len(places)])
        delays.append(page.evaluate("window.delays"))
        page.wait_for_timeout(1000)
    return [median(kind) for kind in zip(*delays, strict=True)]


def bare_button(context: BrowserContext, folder: Path) -> float:
    (folder / "bare.py").write_text(BARE_APP)
    command = [sys.executable, "-m", "streamlit", "run", str(folder / "bare.py")]
    command += ["--server.headless=true", "--server.address=127.0.0.1"]
    with serve([*command, "--browser.gatherUsageStats=false", "--server.port"]) as address:
        page = context.new_page()
        page.goto(address)
        page.locator(".st-key-panel").wait_for()
        box = page.get_by_role("button", name="Press").bounding_box()
        delay = click_delays(page, [(box["x"] + 9, box["y"] + 9)])[0]
        page.close()
    return delay


def time_clicks(app: App, data: str, bare: float) -> None:
    """Over the splits nearest the root, which have the most rows."""
    chart = app.chart()
    classes = chart.root.locator(".dt-key").all_inner_texts()
    titles = [title for title in chart.words("titles") if title["text"] not in classes][CLICKS::-1]
    delays = click_delays(app.page, [(title["x"] + 2, title["y"] + 8) for title in titles])
    for end, delay in zip(("reason and ranking", "the server's answer"), delays, strict=True):
        report(f"Click to {end}, {data}", delay, "ms", bare)


def launch_seconds(context: BrowserContext, kernels: Path) -> float:
    """From starting the command to a drawn tree."""
    page, start = context.new_page(), time.perf_counter()
    with serve(env={"NUMBA_CACHE_DIR": str(kernels)}) as address:
        page.goto(address)
        page.locator(".dt-plot text").first.wait_for(timeout=300_000)
        seconds = time.perf_counter() - start
        while not any(kernels.glob("*/complete")):
            time.sleep(0.5)
    page.close()
    return seconds


def upload(app: App, file: Path) -> float:
    """From choosing the file to its drawn tree."""
    root = app.chart().texts()[0]
    start = time.perf_counter()
    app.widget("stFileUploader", "Your table").locator("input").set_input_files(file)
    app.page.wait_for_function(HAS_NEW_ROOT, arg=root, polling=50, timeout=600_000)
    return time.perf_counter() - start


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        context = launch(playwright).new_context(viewport={"width": 1440, "height": 900})
        for name in ("First launch", "Later launch"):
            print(f"{name}: {launch_seconds(context, folder):.1f} s")
        bare = bare_button(context, folder)
        print(f"A bare button: {bare:.0f} ms")

        workloads.mixed(rows).to_csv(folder / "large.csv", index=False)
        reading = median(repeat(lambda: pd.read_csv(folder / "large.csv"), number=1, repeat=3))
        with serve(env={"NUMBA_CACHE_DIR": scratch}) as address:
            app = App(context, address).open()
            app.choose("Data", "German credit (credit-g)")
            time_clicks(app, "credit-g", bare)
            report(
                f"Upload to tree, {rows:,} rows", upload(app, folder / "large.csv"), "s", reading
            )
            time_clicks(app.settle(), f"{rows:,} rows", bare)


def report(work: str, taken: float, unit: str, yardstick: float) -> None:
    against = "a bare button" if unit == "ms" else "pandas.read_csv"
    print(f"{work}: {taken:.1f} {unit}, {taken / yardstick:.1f} times {against}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    main(parser.parse_args().rows)
