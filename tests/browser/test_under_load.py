"""A busy computer delivers old values late. The page must never take one for the user's."""

import os
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg

from tests.browser.driver import App

SPIN = "import time\nend = time.monotonic() + 300\nwhile time.monotonic() < end: pass"


@contextmanager
def busy_processes(count):
    processes = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def open_edit_tab(app):
    app.choose("Data", "Iris")
    app.choose("Target", "petallength")
    app.press("Edit")
    return app.results.inner_text()


def test_edits_and_undo_do_only_what_was_pressed_while_the_computer_is_busy(app):
    own = open_edit_tab(app)
    with busy_processes(int(os.environ.get("BUSY_PROCESSES", 4))):
        for _ in range(2):
            app.press("Grow one level")
            expect(app.wait_for_sheets().panel).to_contain_text("1 edit. The last: Grow")
            app.press("Undo")
            assert app.wait_for_sheets().results.inner_text() == own


def test_values_from_an_earlier_page_change_nothing(context, server):
    """The browser sends every widget's value with each request, also before it has redrawn."""
    requests, sockets = [], []

    def relay(browser_side):
        sockets.append(server_side := browser_side.connect_to_server())
        browser_side.on_message(lambda frame: (requests.append(frame), server_side.send(frame)))

    page = context.new_page()
    page.route_web_socket("**/_stcore/stream", relay)
    app = App(context, server, page).open()
    open_edit_tab(app)
    app.unfold("More settings")
    app.enter("Maximum depth", 4)
    app.press("Prune here")
    expect(app.results).to_contain_text("1 leaf")
    late = next(filter(has_click, map(BackMsg.FromString, reversed(requests))))
    for widget in late.rerun_script.widget_states.widgets:
        if widget.trigger_value:
            widget.trigger_value = False
    late.rerun_script.fragment_id = ""
    sockets[-1].send(late.SerializeToString())
    app.press("Why")
    app.press("Edit")
    expect(app.panel).to_contain_text("1 edit. The last: Prune")
    assert "1 leaf" in app.results.inner_text()
    page.close()


def has_click(message):
    return any(widget.trigger_value for widget in message.rerun_script.widget_states.widgets)
