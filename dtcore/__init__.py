"""Decision trees that explain themselves: ID3, C4.5, C5.0, CART and CHAID."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"
__all__ = [
    "C45Classifier",
    "C50Classifier",
    "CARTClassifier",
    "CARTRegressor",
    "CHAIDClassifier",
    "CHAIDRegressor",
    "ID3Classifier",
    "approximate",
    "explore",
    "read_table",
]
_MODULES = {
    "approximate": "dtcore.notebook.approximation",
    "explore": "dtcore.notebook",
    "read_table": "dtcore.data.read",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the app starts without waiting for scikit-learn."""
    if name not in __all__:
        raise AttributeError(f"module 'dtcore' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "dtcore.estimators")), name)
