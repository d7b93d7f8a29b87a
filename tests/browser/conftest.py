"""One server and one browser for all the browser tests. Tests pass one loaded tab on."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import NO_BROWSER, WINDOW, App, browser_path, launch, serve

# Short-lived pages do not repay the work of V8's background threads.
THRIFTY = "--js-flags=--no-turbofan --single-threaded-gc --min-semi-space-size=64"


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if not browser_path(playwright):
            pytest.skip(NO_BROWSER)
        browser = launch(playwright, THRIFTY)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server_log(tmp_path_factory):
    return tmp_path_factory.mktemp("server") / "log.txt"


@pytest.fixture(scope="session")
def server(browser, server_log):
    with server_log.open("w") as log, serve(log=log) as address:
        yield address


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that the browser keeps its cache. Each tab still has a session of its own."""
    return browser.new_context(viewport=WINDOW)


@pytest.fixture(scope="session")
def idle_tabs():
    """A tab that has run the app's scripts before starts in half the time."""
    return []


@pytest.fixture
def server_is_quiet(server, server_log):
    start = server_log.stat().st_size
    yield
    logged = server_log.read_bytes()[start:].decode(errors="replace")
    assert "Traceback" not in logged, logged


@pytest.fixture
def visit(context, server, server_is_quiet, idle_tabs):
    """Opens the app as a new visitor at each call."""
    visitors = []

    def visit():
        visitors.append(App(context, server, idle_tabs.pop() if idle_tabs else None))
        visitors[-1].page.bring_to_front()
        return visitors[-1].open()

    yield visit
    idle_tabs += [visitor.leave() for visitor in reversed(visitors)]
    assert not [fault for visitor in visitors for fault in visitor.faults]


@pytest.fixture(scope="session")
def loaded():
    """The tab of the last test, if that passed."""
    return []


@pytest.fixture
def app(request, context, server, server_is_quiet, loaded):
    """The app as it opens, on the penguins."""
    failed = request.session.testsfailed
    app = loaded.pop().start_afresh() if loaded else App(context, server).open()
    yield app
    if app.faults or request.session.testsfailed > failed:
        app.page.close()
    else:
        loaded.append(app)
    assert not app.faults
