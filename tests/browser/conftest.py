"""One server and one browser for all the browser tests. Each test is a new visitor."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import NO_BROWSER, WINDOW, App, browser_path, launch, serve


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if not browser_path(playwright):
            pytest.skip(NO_BROWSER)
        browser = launch(playwright)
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
def visit(context, server, server_log, idle_tabs):
    """Opens the app as a new visitor at each call."""
    start, visitors = server_log.stat().st_size, []

    def visit():
        visitors.append(App(context, server, idle_tabs.pop() if idle_tabs else None))
        visitors[-1].page.bring_to_front()
        return visitors[-1].open()

    yield visit
    idle_tabs += [visitor.leave() for visitor in reversed(visitors)]
    logged = server_log.read_bytes()[start:].decode(errors="replace")
    assert "Traceback" not in logged, logged
    assert not [fault for visitor in visitors for fault in visitor.faults]


@pytest.fixture
def app(visit):
    """The app as it opens, on the penguins."""
    return visit()
