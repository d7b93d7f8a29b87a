"""Numbers and lists as the page, the worksheets and the exports print them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter


def exact(value: float) -> str:
    """The shortest text that reads back as the same number, so printed rules equal the model."""
    return repr(float(value) + 0.0).removesuffix(".0")


def count(weight: float) -> str:
    """A number of rows, which is fractional where missing values were shared out."""
    if 0 < weight < 0.005:
        return "<0.01"
    return f"{weight:,.2f}".rstrip("0").rstrip(".")


def whole(weight: float) -> str:
    """A number of rows for reading, where the worksheet has `count`."""
    return "<1" if 0 < weight < 0.995 else f"{weight:,.0f}"


def plural(weight: float, noun: str, many: str = "") -> str:
    """'1 row', '1,200 rows', '5 leaves'."""
    text = count(weight)
    return f"{text} {noun if text == '1' else many or noun + 's'}"


def rounded(value: float) -> str:
    """A measurement such as a mean, to about four significant digits."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def share(part: float) -> str:
    """'36%', '5.9%', '<0.1%'. Only none is 0%, and only all is 100%."""
    if 1e-9 < part < 0.001:
        return "<0.1%"
    if 0.995 <= part < 1 - 1e-9:
        return ">99%"
    return f"{part:.1%}".replace(".0%", "%") if part < 0.1 else f"{part:.0%}"


def share_of(part: float, label: str) -> str:
    """'36% yes', and '36% are 1' where the class would run into the number."""
    return f"{share(part)} {'' if label[:1].isalpha() else 'are '}{label}"


def p_text(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    return f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def quoted(text: str, length: int = 40) -> str:
    """A cell as a message shows it."""
    text = " ".join(text.split())[: length + 1]
    text = "".join(
        letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text
    )
    return f"“{text if len(text) <= length else text[: length - 1] + '…'}”"


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1].rstrip() + "…"


def listed(items: Sequence[str], most: int = 3) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def told_apart(names: Iterable[str], longest: int) -> dict[str, str]:
    """Short forms of the long names that begin alike, which keep the words where they differ."""
    long = sorted({name for name in names if len(name) > longest})
    alike = (list(group) for _, group in groupby(long, lambda name: name[: longest // 3]))
    return {
        name: _around(name, forks, longest)
        for group in alike
        for name, forks in _forks(group)
        if forks
    }


def _forks(names: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Each of these sorted names, with the places at which it parts from others."""
    waiting: list[tuple[list[str], list[int]]] = [(names, [])]
    while waiting:
        group, forks = waiting.pop()
        if len(group) == 1:
            yield group[0], forks
            continue
        first, last = group[0], group[-1]
        at = next((k for k, letter in enumerate(first) if letter != last[k]), len(first))
        for _, part in groupby(group, itemgetter(slice(at, at + 1))):
            waiting.append((list(part), [*forks, at]))


def _around(name: str, forks: list[int], longest: int) -> str:
    """The words at the last forks, and as many of the first words as there is room for."""
    words = [word.span() for word in re.finditer(r"[^\W_]{1,12}", name)] or [(0, len(name))]
    kept: set[int] = set()
    for fork in reversed(forks):
        own = next((first for first, end in words if end > fork), fork)
        stop = next((end for _, end in words if end >= max(own + 4, fork + 1)), len(name))
        start = max((first for first, _ in words if first <= min(own, fork, stop - 4)), default=0)
        if kept and len(kept.union(range(start, stop))) > longest - 3:
            break
        kept.update(range(start, stop))
    room = min(longest - len(kept) - 2, 0.6 * longest)
    kept.update(range(max((end for _, end in words if end <= room), default=0)))
    runs = (list(run) for _, run in groupby(range(len(name)), kept.__contains__))
    return "".join(
        name[run[0] : run[-1] + 1] if run[0] in kept or len(run) == 1 else "…" for run in runs
    )


def free_name(wanted: str, is_taken: Callable[[str], bool]) -> str:
    """The name itself, or else the first free one of name_2, name_3 and so on."""
    name, number = wanted, 1
    while is_taken(name):
        number += 1
        name = f"{wanted}_{number}"
    return name
