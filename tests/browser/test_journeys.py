"""A user's own file and work, across pages, reloads, lost connections and restarts."""

import re
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.verdicts import threshold
from tests.browser.driver import WINDOW, App, serve
from tests.handing_over.loans import loans

MINE = threshold(np.random.default_rng(0), 300).to_csv(index=False)
# A connection that names no earlier session is what the server makes of one after a long sleep.
FORGETFUL_SOCKETS = """
window.WebSocket = class extends WebSocket {
    constructor(address, protocols) {
        super(address, protocols.slice(0, 2));
        window.socket = this;
    }
};"""


def work_on_my_file(app):
    """Leaves an edited ID3 tree on other test rows, with a node selected."""
    app.choose("Algorithm", "ID3")
    app.unfold("More settings")
    app.enter("Seed of the test split", 4)
    app.click_node(app.chart().texts("branches")[0])
    app.press("Edit")
    app.press("Prune here")
    return sight(app)


def sight(app):
    return app.chosen("Data"), app.results.inner_text(), app.chart().path()


@pytest.fixture
def new_browser(browser):
    contexts = []
    yield lambda: contexts.append(browser.new_context(viewport=WINDOW)) or contexts[-1]
    for context in contexts:
        context.close()


def test_my_work_outlasts_other_pages_a_reload_and_back(app):
    app.upload(MINE, "mine.csv")
    before = work_on_my_file(app)
    app.go_to("Compare")
    app.press("Add a contender")
    app.press("CHAID")
    app.reload()
    expect(app.main.locator(".dt-scoreboard")).to_contain_text("CHAID")
    expect(app.main.locator(".dt-scoreboard")).to_contain_text("ID3 (edited)")
    app.page.goto(f"{app.address}/_stcore/health")
    app.page.go_back()
    app.wait_until_drawn().go_to("Tree")
    assert sight(app) == before

    app.go_to("Compare")
    app.press("Open on the Tree page")  # under the ID3 that is not edited
    expect(app.main).to_contain_text("It is shown here without them")
    assert "edited" not in app.results.inner_text()
    app.go_to("Compare")
    app.press("Find me a good tree")
    app.main.get_by_role("button", name="Find me a good tree").click()
    app.settle().press("Open it")
    assert app.chosen("Data") == "mine.csv (yours)"
    expect(app.main.locator(".dt-question")).to_contain_text("Predicting y from")
    app.press("Discard")
    app.press("Bring them back")
    app.press("Back to my edits")
    assert sight(app)[:2] == before[:2]
    app.press("Undo")
    assert "edited" not in app.results.inner_text()

    app.press("Start afresh")
    app.reload()
    assert (app.chosen("Data"), app.chosen("Algorithm")) == ("Palmer penguins", "C4.5")
    assert "mine.csv" not in app.page.content()


@pytest.mark.slow
def test_my_work_outlasts_a_lost_connection_and_a_restart_and_stays_mine(new_browser, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(MINE)
    context = new_browser()
    context.add_init_script(FORGETFUL_SOCKETS)
    command = [sys.executable, "-m", "dtcore", "app", str(file), "--no-browser", "--port"]
    with serve(command) as address:
        app = App(context, address).open()
        before = work_on_my_file(app)
        assert before[0] == "mine.csv (yours)"
        with app.page.expect_websocket():
            app.page.evaluate("socket.close()")
        app.page.wait_for_function("socket.readyState === WebSocket.OPEN")
        assert sight(app.settle()) == before
        app.click_node(app.chart().texts()[0])
        expect(app.panel).to_contain_text("ALL TRAINING ROWS")
        before = sight(app)

        stranger = App(new_browser(), app.page.url).open()
        assert "mine.csv" not in stranger.page.content()
        stranger.page.close()

    with serve(port=urlsplit(address).port):
        expect(app.main).to_contain_text("Upload mine.csv again", timeout=90_000)
        assert not app.chart().root.count()
        app.settle().upload(file)
        assert sight(app) == before
        app.press("Undo")
        assert "edited" not in app.results.inner_text()


@pytest.mark.slow
def test_two_tabs_hold_two_tables_of_one_name(app, visit):
    tabs = [app, visit()]
    for number, tab in enumerate(tabs):
        tab.upload(f"secret {number},y\n" + "1,A\n" * 4 + "9,B\n" * 4)
    for number, tab in enumerate(tabs):
        tab.page.bring_to_front()
        tab.reload()
        assert tab.chart().texts()[0] == f"secret {number}"
        assert f"secret {1 - number}" not in tab.page.content()


def test_a_table_is_prepared_and_handed_over_without_another_tool(app):
    app.upload(loans().to_csv(index=False))
    app.go_to("Data")
    app.press("Add a ratio or difference")
    app.press("Add the column")
    app.press("Keep only some rows")
    app.choose("Column to filter by", "score")
    app.choose("Comparison", ">")
    app.widget("stTextInput", "Value").locator("input").fill("4")
    app.press("Keep these rows")
    expect(app.main).to_contain_text("debt per income (debt / income), for rows with score > 4")
    app.go_to("Save & export")
    with app.page.expect_download() as started:
        app.press("Download summary")
    paper = app.page.context.new_page()
    paper.set_content(Path(started.value.path()).read_text())
    expect(paper.locator("#tree svg")).to_contain_text("debt per income?")
    for size in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", paper.pdf(format=size))) == 1
    paper.close()
