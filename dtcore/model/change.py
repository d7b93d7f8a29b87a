"""How a tree has changed, in a sentence."""

from collections import deque

from dtcore.formatting import listed, plural
from dtcore.model.models import Node, TreeModel
from dtcore.model.rounding import WITHOUT_ROWS
from dtcore.model.wording import PLAIN


def change_sentence(before: TreeModel, after: TreeModel) -> str:
    """The difference nearest the root, and the new size."""
    waiting = deque([(before.node(), after.node())])
    while waiting:
        old, new = waiting.popleft()
        if difference := _difference(old, new):
            leaves = plural(after.n_leaves, "leaf", "leaves")
            is_resized = after.n_leaves != before.n_leaves
            return difference + (
                f" It has {leaves}, and had {before.n_leaves:,}." if is_resized else ""
            )
        waiting.extend(zip(old.children, new.children, strict=True))
    return "The tree asks and answers the same as before."


def _difference(old: Node, new: Node) -> str:
    was, now = _asked(old), _asked(new)
    place = (
        f"Where {PLAIN.premise(WITHOUT_ROWS.conditions(new.conditions))}, the tree"
        if new.id
        else "The tree"
    )
    if now is None:
        is_same = was is None and old.label == new.label
        before = f"It asked about {was}." if was else f"It answered {old.label}."
        return "" if is_same else f"{place} now answers {new.label}. {before}"
    if now != was and not new.id:
        return f"The root is now {now}. It was {was or 'a leaf'}."
    if now != was:
        return f"{place} now asks about {now}. " + (
            f"It asked about {was}." if was else f"It answered {old.label}."
        )
    ways, old_ways = ([way.text() for way, _ in node.branches] for node in (new, old))
    return "" if ways == old_ways else f"{place} now branches into {listed(ways, 4)}."


def _asked(node: Node) -> str | None:
    return node.split.question.column.title if node.split else None
