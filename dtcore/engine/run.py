"""What the steps of one fit share: the threads and the progress report."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

from dtcore.engine.passes import Passes

Progress = Callable[[float, str], None]
"""Told the share done and what is being done. It may raise, which stops the fit."""
Result = TypeVar("Result")
_WORTH_A_THREAD = 50_000


@dataclass(frozen=True, eq=False)
class Run:
    """With `keeps_contests`, growth records how the columns fared at the nodes nearest the root."""

    progress: Progress | None = None
    pool: ThreadPoolExecutor | None = None
    n_threads: int = 1
    keeps_contests: bool = False
    span: tuple[float, float] = (0.0, 1.0)
    activity: str = "Growing the tree"
    passes: Passes = None

    def part(self, start: float, end: float, activity: str | None = None) -> "Run":
        """The run for a step that takes this part of the whole."""
        span = self._overall(start), self._overall(end)
        return replace(self, span=span, activity=activity or self.activity)

    def report(self, done: float) -> None:
        if self.progress:
            self.progress(self._overall(min(max(done, 0.0), 1.0)), self.activity)

    def in_blocks(
        self, n: int, size: int, job: Callable[[slice], Result], at_least: int = 1, each: int = 1
    ) -> list[Result]:
        """Do a job on blocks of n things, such as columns of `size` cases each.

        `each` is the blocks for a thread: more even out things that differ in cost.
        No result may depend on how the blocks fall.
        """
        threaded = self.pool is not None and n * size >= _WORTH_A_THREAD
        n_blocks = min(max(at_least, each * self.n_threads if threaded else 1), n)
        if n_blocks == 1:
            return [job(slice(0, n))]
        edges = [n * block // n_blocks for block in range(n_blocks)] + [n]
        blocks: Iterable[slice] = (slice(start, stop) for start, stop in pairwise(edges))
        return list(self.pool.map(job, blocks) if self.pool and threaded else map(job, blocks))

    def _overall(self, done: float) -> float:
        return self.span[0] + done * (self.span[1] - self.span[0])


ALONE = Run()
"""One thread, and no reports."""


def step(progress: Progress | None, number: int, of: int, text: str) -> Progress:
    """Reports that one of several equal steps has begun, and gives that step's own report."""

    def report(done: float, _: str) -> None:
        if progress:
            progress((number + done) / of, text)

    report(0.0, text)
    return report
