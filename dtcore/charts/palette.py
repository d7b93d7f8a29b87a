"""Colours that read on light and dark pages alike. A class's colour goes by its position."""

import colorsys

import numpy as np

ACCENT = "#5f6ee0"
NEUTRAL = "#8d98aa"
GRID = "rgba(141, 152, 170, 0.22)"
SCALE = ("#4a6fd0", "#2f9fbf", "#4dbb8b", "#c9c040", "#f08c2e")
"""For amounts, from low to high."""

# After Okabe and Ito's set for colour-blind readers.
_CLASSES = (
    *("#3b7dd8", "#f0992e", "#1fa588", "#d470a6", "#6cc0ee"),
    *("#d5532b", "#d6c531", "#7d5cc6", "#96694a", "#8fbf5a"),
)
_GOLDEN_TURN = 0.381966


def class_colour(position: int) -> str:
    """The colour of `schema.classes[position]`."""
    if position < len(_CLASSES):
        return _CLASSES[position]
    shade = colorsys.hls_to_rgb(position * _GOLDEN_TURN % 1, 0.45 + 0.09 * (position % 3), 0.5)
    return _hex(255 * np.array(shade))


def scale_colour(fraction: float) -> str:
    """The colour this far along SCALE."""
    stops = np.linspace(0, 1, len(SCALE))
    channels = zip(*map(_channels, SCALE), strict=True)
    return _hex(np.array([np.interp(fraction, stops, channel) for channel in channels]))


def faded(colour: str, opacity: float) -> str:
    red, green, blue = _channels(colour)
    return f"rgba({red}, {green}, {blue}, {opacity})"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def _hex(channels: np.ndarray) -> str:
    return "#" + channels.round().astype(np.uint8).tobytes().hex()
