"""Each tab finds its own workspace and no other, and memory stays under the cap."""

import pytest

from dtcore.workspace import actions, opening
from dtcore.workspace.state import State
from dtcore.workspace.visitors import SECONDS_UNTIL_GONE, SECONDS_UNTIL_IDLE, Visitors
from dtcore.workspace.workspace import FileNeeded
from tests.workspace.test_actions import UPLOADS, seen, table


class Server:
    def __init__(self):
        self.now, self.connected, self.n_connections = 0, set(), 0
        self.visitors = Visitors(lambda: self.now)

    def connect(self, token="", kept="", browser="first"):
        self.n_connections += 1
        connection = str(self.n_connections)
        self.connected.add(connection)
        visit, is_new = self.visitors.arrive(token, kept, connection, self.connected.__contains__)
        if is_new:
            self.visitors.hand_out(visit.workspace, browser)
        return visit

    def at_work(self, seed):
        self.now += 1
        visit = self.connect()
        opening.open_files(visit.workspace, [(f"{seed}.csv", table(seed))])
        actions.choose_algorithm(visit.workspace, "id3")
        visit.workspace.work()
        return visit

    def wait(self, seconds):
        self.now += seconds
        return self.visitors.tidy(self.connected.__contains__)


@pytest.fixture
def server():
    return Server()


def test_hours_away_cost_only_the_cache(server):
    visit = server.at_work(1)
    before, size = seen(visit.workspace), visit.workspace.size
    callback = visit.workspace.lend(visit.workspace.work)
    assert callback()
    server.connected.clear()
    assert server.wait(36_000)
    assert callback() is None
    assert visit.workspace.size < size
    assert seen(server.connect(visit.token).workspace) == before


def test_a_duplicated_tab_goes_its_own_way_and_a_guessed_token_finds_nothing(server):
    first = server.at_work(1)
    before, second = seen(first.workspace), server.connect(first.token)
    assert (seen(second.workspace), second.token != first.token) == (before, True)
    actions.start_afresh(second.workspace)
    assert seen(first.workspace) == before
    stranger = server.connect("guess", "not a state")
    assert (stranger.workspace.state, stranger.workspace.files) == (State(), {})
    assert stranger.token != "guess"


def test_knowing_a_state_does_not_give_its_table(server):
    state = server.at_work(1).workspace.state
    with pytest.raises(FileNeeded, match=r"Upload 1\.csv again"):
        server.connect("", state.to_text()).workspace.work()


def test_above_the_cap_the_longest_idle_lose_their_tables_and_nothing_else(server):
    gone, idle, less_idle, busy = map(server.at_work, range(4))
    before, kept = seen(gone.workspace), gone.workspace.state.to_text()
    server.visitors.cap = less_idle.workspace.size + busy.workspace.size
    assert not server.wait(1), "nobody is idle yet"
    server.connected.remove(gone.connection)
    assert server.wait(SECONDS_UNTIL_GONE + SECONDS_UNTIL_IDLE)
    assert [bool(visit.workspace.files) for visit in (idle, less_idle, busy)] == [False, True, True]
    back = server.connect(gone.token, kept).workspace
    with pytest.raises(FileNeeded, match=r"0\.csv"):
        back.work()
    opening.open_files(back, [("0.csv", table(0))])
    assert seen(back) == before


def test_a_file_from_the_command_line_goes_to_one_browser(server):
    elsewhere = server.at_work(7).workspace.state.to_text()
    server.visitors.offer(UPLOADS[:1])
    tabs = [("other", elsewhere), ("first", ""), ("first", ""), ("other", "")]
    opened = [server.connect("", kept, browser).workspace for browser, kept in tabs]
    names = [workspace.state.setup.file.name for workspace in opened]
    assert names == ["7.csv", "one.csv", "one.csv", "penguins.csv"]
