"""Starts the app and a browser, and works the page as a user does."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from dtcore.cli.app import is_listening
from dtcore.ui.feedback import UNEXPECTED

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 150_000  # ms; the first tree of each algorithm may have to be compiled
WINDOW = {"width": 1440, "height": 900}
NO_BROWSER = "No browser: install Chromium or Chrome, such as with `apt-get install chromium`."
expect.set_options(timeout=30_000)

_IS_IDLE = """() => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = app?.dataset.testScriptState !== 'notRunning'
        || document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
        || document.querySelector('[aria-busy=true][class^=dt-]')
        || document.querySelector('.dt-ring:not([hidden]), [data-is-waiting]')
        || document.querySelector('[class*=st-key-chart_]:not(:has(.main-svg))')
        || document.querySelector('[class*=st-key-panel_]:not(:has(.dt-rule))');
    if (busy || !window.idleSince) window.idleSince = performance.now();
    return performance.now() - window.idleSince > 200;
}"""

_FORGET_VIEWS = """() => window.dtLinks?.forEach(({ memory }) => {
    Object.assign(memory, { subject: null, chosenStyle: null, isWide: false });
})"""


@contextmanager
def serve(command=None, cwd=ROOT, log=subprocess.DEVNULL, env=None, port=0):
    """The address of the app, started by `command` with a free port added."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "dtcore", "app", "--no-browser", "--port"]
    process = subprocess.Popen(
        [*command, str(port)],
        cwd=cwd,
        stdout=log,
        stderr=log,
        env={**os.environ, **(env or {})},
        start_new_session=True,
    )
    try:
        deadline = time.monotonic() + 60
        while not is_listening(port):
            assert process.poll() is None, "The app stopped as it started"
            assert time.monotonic() < deadline, "The app did not start"
            time.sleep(0.05)
        yield f"http://127.0.0.1:{port}"
    finally:
        if hasattr(os, "killpg") and process.poll() is None:  # with any process that is compiling
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def browser_path(playwright):
    """An installed Chromium or Chrome, else Playwright's own, else None."""
    names = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
    places = [
        *map(shutil.which, names),
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
        playwright.chromium.executable_path,
    ]
    return next((place for place in places if place and Path(place).exists()), None)


def launch(playwright, *flags):
    flags = ["--disable-background-networking", "--disable-gpu", *flags]
    return playwright.chromium.launch(executable_path=browser_path(playwright), args=flags)


class App:
    """One visitor. `page` is Playwright's. Every action waits until the app has answered."""

    def __init__(self, context, address, page=None):
        self.page = page or context.new_page()
        self.page.set_default_timeout(30_000)
        self.faults = []
        self._listeners = {
            "pageerror": lambda error: self.faults.append(f"Script error: {error.stack}"),
            "request": self._check_request,
            "websocket": self._follow_runs,
        }
        for event, listener in self._listeners.items():
            self.page.on(event, listener)
        self.is_running = False
        self.address = address
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.main = self.page.get_by_test_id("stMain")
        self.panel = self.page.locator(".st-key-panel")
        self.results = self.page.locator(".dt-results")

    def leave(self):
        """Gives the tab as it was, for the next visitor."""
        for event, listener in self._listeners.items():
            self.page.remove_listener(event, listener)
        self.page.goto(f"{self.address}/_stcore/health")
        self.page.set_viewport_size(WINDOW)
        self.page.emulate_media(color_scheme="light")
        self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        return self.page

    def start_afresh(self):
        """Gives the page as it opens, much sooner than loading it again would."""
        self.page.bring_to_front()
        self.page.keyboard.press("Escape")
        self.page.set_viewport_size(WINDOW)
        self.page.emulate_media(color_scheme="light")
        if urlsplit(self.page.url).path != "/":
            self.go_to("Tree")
        self.page.evaluate(_FORGET_VIEWS)
        self.press("Start afresh")
        return self

    def _follow_runs(self, connection):
        """The page shows that it is running only once the server says so, which may be late."""

        def sent(frame):
            self.is_running |= BackMsg.FromString(frame).HasField("rerun_script")

        def received(frame):
            message = ForwardMsg.FromString(frame)
            if message.HasField("script_finished"):
                self.is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN

        connection.on("framesent", sent)
        connection.on("framereceived", received)

    def _check_request(self, request):
        url = urlsplit(request.url)
        is_own = url.scheme in ("data", "blob") or url.netloc == urlsplit(self.address).netloc
        # An image from the app's own address can only come from a value read as Markdown.
        is_fetched_value = request.resource_type == "image" and url.path.count("/") == 1
        if not is_own or (is_fetched_value and url.scheme == "http" and "favicon" not in url.path):
            self.faults.append(f"Request for {request.url}")

    def open(self):
        self.page.goto(self.address)
        return self.wait_until_drawn()

    def reload(self):
        self.page.reload()
        return self.wait_until_drawn()

    def wait_until_drawn(self):
        self.sidebar.get_by_test_id("stFileUploader").first.wait_for(timeout=PATIENCE)
        return self.settle()

    def settle(self):
        """Waits for the run to end. Fails on a traceback, outside request or script error."""
        deadline = time.monotonic() + PATIENCE / 1000
        while True:
            self.page.evaluate("window.idleSince = 0")
            self.page.wait_for_function(_IS_IDLE, timeout=PATIENCE, polling=35)
            if not self.is_running:
                break
            assert time.monotonic() < deadline, "The app did not answer"
        assert not self.faults
        assert not self.page.get_by_test_id("stException").count()
        assert not self.page.get_by_text(UNEXPECTED).count()
        return self

    def wait_for_sheets(self):
        """Until the panels of the cards in sight have been sent ahead."""
        is_done = "!document.querySelector('[data-is-asking]')"
        self.settle().page.wait_for_function(is_done, timeout=PATIENCE)
        return self.settle()

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        self.settle()

    def upload(self, content, name="table.csv", label="Your table"):
        """`content` is a path, or the file's text or bytes."""
        data = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/csv", "buffer": data}
        uploader = self.widget("stFileUploader", label).locator("input[type=file]")
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            uploader.set_input_files(content if isinstance(content, Path) else file)
        self.settle()

    def widget(self, kind, label):
        named = self.page.get_by_test_id("stWidgetLabel").get_by_text(label, exact=True)
        return self.page.get_by_test_id(kind).filter(has=named, visible=True).first

    def look_closer(self, column):
        self.panel.get_by_label("Look closer at").select_option(label=column)
        self.settle()

    def choose(self, label, option):
        """Picks from a select box, such as Data, Target, Algorithm, Criterion or Test split."""
        box = self.widget("stSelectbox", label).get_by_role("combobox")
        box.scroll_into_view_if_needed()
        box.hover()  # scrolling closes the list, so let it end first
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def chosen(self, label):
        box = self.widget("stSelectbox", label).get_by_role("combobox")
        return box.input_value()

    def unfold(self, label):
        """Opens an expander, such as More settings."""
        summary = self.page.locator("summary").filter(has_text=label).first
        if summary.locator("..").get_attribute("open") is None:
            summary.click()
            self.settle()

    def enter(self, label, number):
        field = self.widget("stNumberInput", label).locator("input")
        field.fill(str(number))
        field.press("Enter")
        self.settle()

    def press(self, text):
        """Clicks a button, tab, toggle or radio option by its text."""
        self.page.get_by_text(text, exact=True).locator("visible=true").first.click()
        self.settle()

    def chart(self, key="tree"):
        return Chart(self, self.page.locator(f".st-key-chart_{key}"))

    def click_node(self, title, nth=0):
        self.chart().click(title, nth)


class Chart:
    """A tree as it is drawn. A card's title is its question, or a leaf's answer."""

    def __init__(self, app, root):
        self.app, self.root = app, root
        self.stage = root.locator(".dt-stage")

    def words(self, kind=None):
        """The text in the figure, with its place. Kinds: titles, counts, branches, folds, marks."""
        return self.root.locator(".dt-plot").evaluate(
            """(plot, kind) => [...plot.querySelectorAll('.trace.scatter, [data-name]')]
                .filter(g => !kind || (g.dataset.name ?? g.__data__[0].trace.name) === kind)
                .flatMap(trace => [...trace.querySelectorAll('text')])
                .map(text => ({
                    ...text.getBoundingClientRect().toJSON(),
                    text: text.textContent,
                    size: parseFloat(getComputedStyle(text).fontSize),
                }))""",
            kind,
        )

    def texts(self, kind="titles"):
        """A question's title is given without its question mark."""
        return [word["text"].removesuffix("?") for word in self.words(kind)]

    def place(self, text, nth=0, kind=None):
        """The middle of the nth such text, counting level by level from the root."""
        self.stage.scroll_into_view_if_needed()
        found = [word for word in self.words(kind) if word["text"] in (text, f"{text}?")]
        assert len(found) > nth, f"{text!r} is not among {self.texts(kind)}"
        word = found[nth]
        return word["x"] + word["width"] / 2, word["y"] + word["height"] / 2

    def drag(self, start, by):
        mouse = self.app.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(start[0] + by[0], start[1] + by[1], steps=4)
        mouse.up()
        self.app.settle()

    def click(self, text, nth=0):
        """Clicks a card's title, a branch's label or a fold's button with the mouse."""
        self.app.page.mouse.click(*self.place(text, nth))
        self.app.settle()

    def tool(self, name):
        if not self.root.get_by_role("button", name=name, exact=True).count():
            self.tool("View")
        self.root.get_by_role("button", name=name, exact=True).click()
        self.app.settle()

    def download(self, kind="SVG", **choices):
        """The figure's bytes. `choices` are the dialog's fields, such as Colours="Greyscale"."""
        self.tool("Download a figure")
        dialog = self.root.get_by_role("dialog")
        for name, value in choices.items():
            field = dialog.get_by_label(name, exact=True)
            field.fill(value) if name == "Title" else field.select_option(label=value)
        with self.app.page.expect_download() as started:
            dialog.get_by_text(f"Download {kind}").click()
        return Path(started.value.path()).read_bytes()

    def path(self):
        """The breadcrumb."""
        return self.root.locator(".dt-crumbs button").all_text_contents()

    def view(self):
        return self.root.locator(".dt-plot").evaluate(
            "plot => [...plot.layout.xaxis.range, ...plot.layout.yaxis.range]"
        )


def ranking(panel):
    return [" ".join(row.split()) for row in panel.locator(".dt-rank").all_text_contents()[1:]]


def click_in_frame(frame, title):
    """Clicks a card of a notebook's output. The text lies under nothing, so Playwright can aim."""
    frame.locator(".dt-plot text").get_by_text(
        re.compile(f"^{re.escape(title)}\\??$")
    ).first.click()
