"""The words on a node's card, for the chart and the Graphviz export alike."""

from typing import NamedTuple

import numpy as np

from dtcore import formatting
from dtcore.model.models import Node, TreeModel


class CardText(NamedTuple):
    """A question, or a leaf's outcome; what became of the rows; and how many they are."""

    title: str
    caption: str
    rows: str


def card_text(node: Node, rows: Node, focus: int | None, is_rare: bool) -> CardText:
    """`rows` is the node with the rows to count. `focus` is the class of interest.

    A rare class is seldom predicted, so its share heads a leaf in place of the prediction.
    """
    schema, n = node.model.schema, formatting.whole(rows.weight)
    share = ""
    if focus is not None and rows.weight:
        share = formatting.share_of(rows.stats[focus] / rows.weight, schema.outcomes[focus])
    if node.split:
        caption = f"mean {node.label}" if schema.is_regression else share
        return CardText(as_question(node.split.question.column.title), caption, f"n = {n}")
    if schema.is_regression:
        return CardText(node.label, "", f"n = {n}")
    predicted = int(node.model.predictions[node.id])
    if is_rare and focus is not None and share:
        found = rows.stats[focus]
        caption = schema.outcomes[focus] + (" (predicted)" if predicted == focus else "")
        return CardText(
            formatting.share(found / rows.weight), caption, f"{formatting.whole(found)} of {n}"
        )
    count = f"{formatting.whole(rows.stats[predicted])} of {n}"
    return CardText(schema.outcomes[predicted], "", count)


def as_question(title: str) -> str:
    return f"{title.removesuffix('?')}?"


def significance(node: Node) -> str:
    """The p-value of a split that a test chose, as CHAID's are."""
    p_value = node.model.tree.history["p_value"][node.id]
    return "" if node.is_leaf or np.isnan(p_value) else formatting.p_text(p_value)


def how_to_read(model: TreeModel, rare: int | None, kind: str = "training") -> str:
    """A figure's footnote. `rare` is the class of interest, if it is rare."""
    schema = model.schema
    if schema.is_regression:
        leaf = f"the mean {schema.target.title} that it predicts"
    elif rare is not None:
        leaf = f"how many of its rows are {formatting.quoted(schema.outcomes[rare])}"
    else:
        leaf = f"its prediction for {schema.target.title}, and how many of its rows have that class"
    return f"n counts {kind} rows. Each leaf shows {leaf}."
