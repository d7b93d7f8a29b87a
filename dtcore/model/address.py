"""Finding a node again in a changed tree, by its path: node numbers shift with every change."""

from dtcore.model.models import Node, TreeModel


def counterpart(node: Node, model: TreeModel) -> Node:
    """The node of `model` that the same conditions lead to, or the last one on the way there."""
    if node.model is model:
        return node
    found = model.node()
    for step in node.path[1:]:
        wanted = step.condition.text() if step.condition else None
        below = next((child for way, child in found.branches if way.text() == wanted), None)
        if below is None:
            break
        found = below
    return found
