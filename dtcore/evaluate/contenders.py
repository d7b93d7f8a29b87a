"""What takes part in a comparison."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dtcore.data.table import Table
from dtcore.engine.run import Progress
from dtcore.evaluate.names import name_of
from dtcore.learn.fitting import Fit, fit
from dtcore.learn.options import Options

_WARM_UP_ROWS = 300


@dataclass(frozen=True, eq=False)
class Contender:
    """With `fitted`, a model that is used as it is. It must have seen the training rows only."""

    name: str
    options: Options
    fitted: Fit | None = None
    edited: bool = False

    @classmethod
    def as_it_is(cls, fitted: Fit) -> "Contender":
        """An edited or an imported tree. It cannot be grown again, so it joins no fold."""
        options = fitted.options
        title = name_of(options) if options.is_automatic else options.title
        return cls(f"{title} (edited)" if options.can_grow else title, options, fitted, edited=True)


def contenders(settings: Sequence[Options]) -> list[Contender]:
    """Each named by its algorithm, and by whatever is not at its default."""
    seen: Counter[str] = Counter()
    named = []
    for options in settings:
        name = name_of(options)
        seen[name] += 1
        named.append(Contender(name if seen[name] == 1 else f"{name} #{seen[name]}", options))
    return named


def timed_fit(table: Table, options: Options, progress: Progress | None = None) -> Fit:
    """A small fit goes first, or the first contender's time would include loading the engine."""
    fit(table.take(np.arange(0, len(table), len(table) // _WARM_UP_ROWS + 1)), options)
    return fit(table, options, progress)


def step(progress: Progress | None, number: int, of: int, text: str) -> Progress:
    """Reports that one of several equal steps has begun, and gives that step's own report."""

    def report(done: float, _: str) -> None:
        if progress:
            progress((number + done) / of, text)

    report(0.0, text)
    return report
