"""What every drawing of a tree must satisfy."""

from itertools import combinations

SMALLEST_TEXT = 11  # px
_LEADING = 3  # px of a line's box that its letters leave empty, above and below


def assert_legible(chart):
    words = chart.words()
    assert words
    assert min(word["size"] for word in words) >= SMALLEST_TEXT
    for one, other in combinations(words, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert across <= 0 or down <= 2 * _LEADING, f"{one['text']} covers {other['text']}"


def in_view(chart, kind="titles"):
    """The texts that lie wholly inside the chart's frame."""
    frame = chart.stage.bounding_box()
    return [
        word["text"].removesuffix("?")
        for word in chart.words(kind)
        if frame["x"] <= word["left"] <= word["right"] <= frame["x"] + frame["width"]
        and frame["y"] <= word["top"] <= word["bottom"] <= frame["y"] + frame["height"]
    ]


def assert_all_in_view(chart):
    assert in_view(chart) == chart.texts()
