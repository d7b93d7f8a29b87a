"""The cache. It holds only what can be computed again, so it may be emptied at any time."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from dtcore.errors import SourceError, UserError

T = TypeVar("T")


class Memo:
    """The latest few results of one computation. A refusal is kept too, so it is not retried.

    That of a source is not, as its server may come back.
    """

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, UserError | None]] = {}
        self._lock = threading.RLock()  # an outdated run may still be at work beside the new one

    def get(self, key: Hashable, compute: Callable[[], T], keep: int) -> T:
        with self._lock:
            result = self._results.pop(key, None)
            while len(self._results) >= keep:
                del self._results[next(iter(self._results))]
            if result is None:
                try:
                    result = compute(), None
                except SourceError:
                    raise
                except UserError as error:
                    result = None, error.with_traceback(None)
            self._results[key] = result
        value, refusal = result
        if refusal is not None:
            raise refusal.with_traceback(None)
        return cast(T, value)

    def values(self) -> list[Any]:
        return [value for value, _ in list(self._results.values())]


class Loan:
    """A callback that can be taken back, with the tables and trees that it refers to.

    Streamlit keeps a closed tab's callbacks for as long as no other tab closes.
    """

    def __init__(self, call: Callable[..., Any]) -> None:
        self.call: Callable[..., Any] | None = call

    def __call__(self, *arguments: Any) -> Any:
        return self.call(*arguments) if self.call else None
