"""One table of known values, written as different people and programs would write it."""

import csv
import io
from datetime import datetime, timedelta

import numpy as np

TOWNS = ["New York", "Köln", "PayPal", "Αθήνα", "sunny", "St John's", "日本"]
MODES = ["Bus", "Car", "Vélo", "Park and ride"]


def _comma(text):
    return text.translate(str.maketrans(".,", ",."))


def _zoned(moment):
    return f"{moment - timedelta(hours=5, minutes=30):%Y-%m-%dT%H:%M:%S}-05:30"


# The first way to write each is plain. A file keeps to one for a column, or draws from a list.
WAYS = {
    "price": [
        "{:.2f}".format,
        "${:,.2f}".format,
        lambda x: _comma(f"{x:,.2f} €"),
        lambda x: _comma(f"{x:.2f}"),
        lambda x: f"({-x:,.2f})" if x < 0 else f"{x:,.2f}".replace(",", "\u202f"),
    ],
    "income": [str, "{:,}".format, lambda x: f"{x / 1000:g}K", lambda x: f"${x / 1e6:g}M"],
    "share": ["{:g}".format, "{:g}%".format, lambda x: _comma(f"{x:g} %")],
    "balance": [str, "{:05}".format, '="{}"'.format],
    "day": [
        str,
        _zoned,
        "{:%d/%m/%Y %H:%M}".format,
        "{:%m/%d/%y %I:%M %p}".format,
        "{:%d-%b-%Y %H:%M}".format,
        lambda d: f"{d.day}-{d.month}-{d:%y %H:%M}",
    ],
    "at": ["{:%H:%M}".format, "{:%H:%M:%S}".format, "{:%I:%M %p}".format],
    "town": [
        str,
        [str, str, str.upper, str.lower, "{}.".format, lambda t: t.replace(" ", "  ")],
        [str, lambda t: t.replace("ö", "o\u0308").replace(" ", "\u2009")],
    ],
    "paid": [
        lambda yes: "Yes" if yes else "No",
        [lambda yes: "Y" if yes else "no", lambda yes: "Y" if yes else "No"],
        lambda yes: "TRUE" if yes else "FALSE",
    ],
    "travel": [", ".join, ";".join, lambda modes: " ; ".join(modes[::-1]).upper()],
}
PADDING = ["{}"] * 6 + [" {} ", "\t{}", "{}\xa0", "{}\r", "{} \r\n"]


def truth(rng, n):
    start = datetime(2023, 1, 1)
    columns = {
        "price": rng.normal(2_000, 2_500, n).round(2).tolist(),
        "income": (rng.integers(1, 2_000, n) * 100).tolist(),
        "share": (rng.integers(0, 400, n) / 4).tolist(),
        "balance": rng.integers(0, 998, n).tolist(),
        "day": [start + timedelta(minutes=m) for m in rng.integers(0, 900_000, n).tolist()],
        "at": [start + timedelta(minutes=m) for m in rng.integers(0, 1_440, n).tolist()],
        "town": rng.choice(TOWNS, n).tolist(),
        "paid": (rng.random(n) < 0.5).tolist(),
        "travel": [[m for m in MODES if rng.random() < 0.5] or ["Bus"] for _ in range(n)],
    }
    return {
        name: [None if rng.random() < 0.04 else value for value in values]
        for name, values in columns.items()
    }


def written(rng, values, target, plain_share):
    """The file's text, and its rows. 999 is a missing balance."""
    columns = {}
    for name, own in values.items():
        way = 0 if rng.random() < plain_share else rng.integers(len(WAYS[name]))
        writers = np.atleast_1d(WAYS[name][way])
        blanks = ["999"] if name == "balance" else ["", "N/A", "NA", "?"]
        cells = [rng.choice(blanks) if v is None else rng.choice(writers)(v) for v in own]
        columns[name] = [rng.choice(PADDING).format(cell) for cell in cells]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=rng.choice(list(",;")), quoting=csv.QUOTE_ALL)
    writer.writerows([[*columns, "y"], *zip(*columns.values(), target, strict=True)])
    return text.getvalue(), [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
