"""Where the app and its samples are, in a checkout or an installed package."""

from pathlib import Path


def home() -> Path:
    """The folder that holds app.py and sample_data."""
    package = Path(__file__).resolve().parent
    bundled = package / "_bundled"
    return bundled if bundled.is_dir() else package.parent
