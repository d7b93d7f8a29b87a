"""A visitor's sources, and whether their queries may run."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from dtcore.database.source import Source
from dtcore.errors import SourceError

if TYPE_CHECKING:
    from dtcore.database.origin import Origin

STOPPED = "You stopped the query."


class Querying:
    """`sources` are by their File's digest. Only the command line ever adds one.

    While there is a `halt`, which says why, no query runs. `watch` is entered around each.
    """

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.halt = ""
        self.watch: Callable[[], AbstractContextManager[Any]] = nullcontext

    def stop(self) -> None:
        self.halt = STOPPED

    def resume(self) -> None:
        self.halt = ""

    def origin(self, digest: str) -> "Origin":
        from dtcore.database.origin import Origin

        return Origin(self.sources[digest], self._watching)

    @contextmanager
    def _watching(self) -> Iterator[Any]:
        if self.halt:
            raise SourceError(self.halt)
        try:
            with self.watch() as watch:
                yield watch
        except SourceError as error:
            self.halt = str(error)
            raise
