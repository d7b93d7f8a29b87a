"""The page's delays in Chromium, each beside its yardstick: python -m benchmarks.page [--rows N]"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import pandas as pd
from playwright.sync_api import BrowserContext, Page, sync_playwright

from benchmarks import workloads
from tests.browser.driver import App, launch, serve

CLICKS = 11
LAUNCHES = 9
BY_PLOTLY = ".main-svg text"
BARE_BUTTON = """
import streamlit as st
st.session_state.clicks = st.session_state.get("clicks", 0) + st.button("Press")
st.container(key="panel").html(f"<p class=bare>{st.session_state.clicks}</p>")
"""
BARE_CHART = """
import plotly.graph_objects as go
import streamlit as st
st.plotly_chart(go.Figure(go.Bar(x=["a", "b"], y=[1, 2])))
"""
# Until the Why tab is another node's, with its worksheet and plots, and until the server has
# answered too. Each includes the frame that shows it.
WATCH_PANEL = """() => {
    const text = () => document.querySelector('.st-key-panel :is(.dt-why, .bare)')?.textContent;
    const before = text();
    let start;
    addEventListener('pointerup', event => start = event.timeStamp, {capture: true, once: true});
    const changes = {subtree: true, childList: true, characterData: true, attributes: true};
    const until = isDone => new Promise(done => new MutationObserver((_, watcher) => {
        if (!isDone()) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
    }).observe(document.body, changes));
    const lacking = ':is(.dt-panel, .dt-working)[aria-busy=true], .dt-sketch:empty';
    const isWhole = () => text() && text() !== before && !document.querySelector(lacking);
    const isAnswered = () => isWhole() && !document.querySelector('[data-is-waiting]');
    window.delays = Promise.all([until(isWhole), until(isAnswered)]);
}"""
HAS_WORKLOADS_TREE = r"""() =>
    [...document.querySelectorAll('.dt-plot text')].some(t => /^[xic]\d+\?$/.test(t.textContent))"""


def click_delays(page: Page, places: list[tuple[float, float]]) -> list[float]:
    """The median milliseconds from mouse-up to the new panel, and to the server's answer."""
    delays = []
    for click in range(CLICKS):
        page.evaluate(WATCH_PANEL)
        page.mouse.click(*places[click % len(places)])
        delays.append(page.evaluate("window.delays"))
        page.wait_for_timeout(1000)
    return [median(kind) for kind in zip(*delays, strict=True)]


def bare_app(script: str, folder: Path) -> list[str]:
    """The command that serves this script."""
    (folder / "bare.py").write_text(script)
    command = [sys.executable, "-m", "streamlit", "run", str(folder / "bare.py")]
    command += ["--server.headless=true", "--server.address=127.0.0.1"]
    return [*command, "--browser.gatherUsageStats=false", "--server.port"]


def bare_button(context: BrowserContext, folder: Path) -> float:
    with serve(bare_app(BARE_BUTTON, folder)) as address:
        page = context.new_page()
        page.goto(address)
        page.locator(".st-key-panel").wait_for()
        box = page.get_by_role("button", name="Press").bounding_box()
        delay = click_delays(page, [(box["x"] + 9, box["y"] + 9)])[0]
        page.close()
    return delay


def time_clicks(app: App, data: str, bare: float) -> None:
    """Over the splits nearest the root, which have the most rows."""
    chart = app.wait_for_sheets().chart()
    titles = [title for title in chart.words("titles") if title["text"].endswith("?")][CLICKS::-1]
    delays = click_delays(app.page, [(title["x"] + 2, title["y"] + 8) for title in titles])
    for end, delay in zip(("the whole Why tab", "the server's answer"), delays, strict=True):
        report(f"Click to {end}, {data}", delay, "ms", bare, "a bare button")


def launch_seconds(
    context: BrowserContext, kernels: Path, bare: list[str] | None = None
) -> list[float]:
    """From starting the command to a tree with its panel, and until Plotly has drawn a chart."""
    page, start, seconds = context.new_page(), time.perf_counter(), []
    env = {"NUMBA_CACHE_DIR": str(kernels), "PYTHONDONTWRITEBYTECODE": ""}
    with serve(bare, env=env) as address:
        page.goto(address)
        for text in (BY_PLOTLY if bare else "body:has(.dt-ranking) .dt-plot text", BY_PLOTLY):
            is_drawn = "text => Boolean(document.querySelector(text))"
            page.wait_for_function(is_drawn, arg=text, polling=20, timeout=300_000)
            seconds.append(time.perf_counter() - start)
        while not any(kernels.glob("*/complete")):
            time.sleep(0.5)
    page.close()
    return seconds


def time_launches(context: BrowserContext, folder: Path) -> None:
    print(f"First launch: {launch_seconds(context, folder)[0]:.1f} s")
    commands = None, bare_app(BARE_CHART, folder)
    turns = [[launch_seconds(context, folder, one) for one in commands] for _ in range(LAUNCHES)]
    own, bare = np.median(turns, axis=0)
    for end, seconds in zip(("tree and panel", "Plotly's own drawing"), own, strict=True):
        report(f"Later launch to {end}", seconds, "s", bare[0], "a bare page with one chart")


def upload(app: App, file: Path) -> float:
    """From choosing the file to its drawn tree."""
    start = time.perf_counter()
    app.widget("stFileUploader", "Your table").locator("input").set_input_files(file)
    app.page.wait_for_function(HAS_WORKLOADS_TREE, polling=50, timeout=600_000)
    return time.perf_counter() - start


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        context = launch(playwright).new_context(viewport={"width": 1440, "height": 900})
        time_launches(context, folder)
        bare = bare_button(context, folder)
        print(f"A bare button: {bare:.0f} ms")

        workloads.mixed(rows).to_csv(folder / "large.csv", index=False)
        reading = median(repeat(lambda: pd.read_csv(folder / "large.csv"), number=1, repeat=3))
        with serve(env={"NUMBA_CACHE_DIR": scratch}) as address:
            app = App(context, address).open()
            app.choose("Data", "German credit (credit-g)")
            time_clicks(app, "credit-g", bare)
            seconds = upload(app, folder / "large.csv")
            report(f"Upload to tree, {rows:,} rows", seconds, "s", reading, "pandas.read_csv")
            time_clicks(app, f"{rows:,} rows", bare)


def report(work: str, taken: float, unit: str, yardstick: float, against: str) -> None:
    print(f"{work}: {taken:.1f} {unit}, {taken / yardstick:.2f} times {against}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    main(parser.parse_args().rows)
