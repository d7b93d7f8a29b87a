"""Whose workspace is whose, and how much memory they may hold between them."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from weakref import WeakSet

from dtcore.database.source import Source
from dtcore.errors import UserError
from dtcore.workspace import opening
from dtcore.workspace.state import File, State
from dtcore.workspace.workspace import Workspace

USUAL_CAP_MB = 4_000
SECONDS_UNTIL_GONE = 20  # without a connection, which is longer than a reload takes
SECONDS_UNTIL_IDLE = 300  # with one


@dataclass
class Visit:
    """`token` is a secret that only the visitor's tab has. It is never in an address."""

    token: str
    workspace: Workspace
    connection: str
    connected_at: float
    used_at: float


class Visitors:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.cap = USUAL_CAP_MB << 20
        self._clock = clock
        self._visits: dict[str, Visit] = {}
        self._offered: Sequence[tuple[str, bytes]] = ()
        self._source: tuple[Source, int | None] | None = None
        self._offered_to: str | None = None
        self._unfinished = WeakSet[Workspace]()
        self._lock = threading.RLock()

    def offer(
        self,
        files: Sequence[tuple[str, bytes]],
        source: Source | None = None,
        sample: int | None = None,
    ) -> None:
        """Files, or a source, to open for the first browser that comes, in each of its new tabs."""
        _, table, _ = opening.sort_files({File.of(*file): file[1] for file in files})  # may refuse
        if source and table:
            raise UserError(f"Choose one table, not {source.name} and {table.name}.")
        self._source = (source, sample) if source else None
        self._offered, self._offered_to = files, None

    def arrive(
        self, token: str, kept: str, connection: str, is_connected: Callable[[str], bool]
    ) -> tuple[Visit, bool]:
        """A tab's visit, by the token and the state that it has kept, and whether it is new here.

        A tab that was duplicated has the token of one that is still connected, and gets a copy.
        """
        with self._lock:
            now, known = self._clock(), self._visits.get(token)
            if known and (known.connection == connection or not is_connected(known.connection)):
                known.connection, known.connected_at, known.used_at = connection, now, now
                return known, False
            if known:
                workspace = Workspace(known.workspace.state, dict(known.workspace.files))
                workspace.querying.sources |= known.workspace.querying.sources
            else:
                workspace = Workspace(State.from_text(kept) or State())
            visit = Visit(secrets.token_urlsafe(24), workspace, connection, now, now)
            self._visits[visit.token] = visit
            return visit, known is None

    def hand_out(self, workspace: Workspace, browser: str) -> str:
        """Open the offered files, unless this tab was at work on another file of its own.

        If a newer run of the page cuts this short, it can be called again. Says what happened.
        """
        with self._lock:
            offered, table = self._offered, workspace.state.setup.file
            if not (offered or self._source) or self._offered_to not in (None, browser):
                return ""
            is_begun = workspace in self._unfinished
            is_meant = is_begun or table.sample or table in (File.of(*file) for file in offered)
            if not (is_meant or self._source):
                return ""
            self._offered_to = browser
            if is_meant:
                self._unfinished.add(workspace)
        said = ""
        if self._source is None:
            said = opening.open_files(workspace, offered)
        else:
            source, sample = self._source
            workspace.querying.sources[(file := File.of_source(source)).digest] = source
            if is_meant:
                said = opening.open_source(workspace, file, sample, offered)
        self._unfinished.discard(workspace)
        return said

    def use(self, visit: Visit) -> None:
        visit.used_at = self._clock()

    def tidy(self, is_connected: Callable[[str], bool]) -> bool:
        """Whether memory was let go.

        Whoever has gone loses their cache. Above the cap, the idle lose their files too, oldest
        first. Their tabs keep the rest.
        """
        with self._lock:
            now, visits = self._clock(), sorted(self._visits.values(), key=lambda v: v.used_at)
            before = sum(visit.workspace.size for visit in visits)
            for visit in visits:
                if is_connected(visit.connection):
                    visit.connected_at = now
            gone = [v.token for v in visits if now - v.connected_at >= SECONDS_UNTIL_GONE]
            for token in gone:
                self._visits[token].workspace.release()
            held = sum(visit.workspace.size for visit in visits)
            for visit in visits[:-1]:  # the latest visitor's table may be above the cap by itself
                workspace = visit.workspace
                if held <= self.cap:
                    break
                is_idle = workspace.files and now - visit.used_at >= SECONDS_UNTIL_IDLE
                if visit.token in gone:
                    del self._visits[visit.token]
                elif not is_idle:
                    continue
                held -= workspace.size
                workspace.drop_files()
            return held < before


VISITORS = Visitors()
