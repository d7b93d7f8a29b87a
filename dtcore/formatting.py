"""Numbers and lists as the page, the worksheets and the exports print them."""

from collections.abc import Sequence


def exact(value: float) -> str:
    """The shortest text that reads back as the same number, so printed rules equal the model."""
    return repr(float(value) + 0.0).removesuffix(".0")


def count(weight: float) -> str:
    """A number of rows, which is fractional where missing values were shared out."""
    if 0 < weight < 0.005:
        return "<0.01"
    return f"{weight:,.2f}".rstrip("0").rstrip(".")


def counted(weight: float, noun: str, plural: str = "") -> str:
    """'1 row', '1,200 rows', '5 leaves'."""
    text = count(weight)
    return f"{text} {noun if text == '1' else plural or noun + 's'}"


def rounded(value: float) -> str:
    """A measurement such as a mean, to about four significant digits."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"


def percent(share: float) -> str:
    return f"{share:.1%}"


def quoted(text: str, length: int = 40) -> str:
    """A cell as a message shows it."""
    text = " ".join(text.split())[: length + 1]
    text = "".join(
        letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in text
    )
    return f"“{text if len(text) <= length else text[: length - 1] + '…'}”"


def listed(items: Sequence[str], most: int = 3) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
