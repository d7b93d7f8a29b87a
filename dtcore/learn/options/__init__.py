"""The algorithms by name, each with its settings."""

from dataclasses import fields
from typing import Any

from dtcore.errors import UserError
from dtcore.learn.options.algorithms import (
    C45Options,
    C50Options,
    CartOptions,
    CartRegressionOptions,
    ChaidOptions,
    ChaidRegressionOptions,
    ID3Options,
    automatic,
)
from dtcore.learn.options.base import Costs, Options
from dtcore.learn.options.imported import ImportedOptions, ImportedRegressionOptions

__all__ = ["Costs", "Options", "automatic", "options_for"]

CLASSIFIERS: dict[str, type[Options]] = {
    kind.algorithm: kind for kind in (ID3Options, C45Options, C50Options, CartOptions, ChaidOptions)
}
REGRESSORS: dict[str, type[Options]] = {
    kind.algorithm: kind for kind in (CartRegressionOptions, ChaidRegressionOptions)
}
VARIANTS: dict[str, Options] = {
    "C4.5 rules": C45Options(rules=True),
    "C5.0 rules": C50Options(rules=True),
    "Boosted C5.0": C50Options(trials=10),
}
"""The classifiers' other kinds of model, to offer in a comparison."""
AUTOMATIC = "auto"
ALGORITHMS = (AUTOMATIC, *CLASSIFIERS)
"""The names that `options_for` takes."""


def default_algorithm(regression: bool) -> str:
    return "cart" if regression else "c4.5"


def default_algorithms(regression: bool) -> tuple[str, str]:
    """The two that a comparison starts with."""
    return ("cart", "chaid") if regression else ("id3", "c4.5")


def options_for(algorithm: str, regression: bool = False, **settings: Any) -> Options:
    """An algorithm's options by its name, with defaults for the settings not given."""
    if algorithm == ImportedOptions.algorithm:
        return _made(ImportedRegressionOptions if regression else ImportedOptions, settings)
    if algorithm not in ALGORITHMS:
        raise UserError(f"The algorithm must be one of {', '.join(ALGORITHMS)}.")
    if algorithm == AUTOMATIC:
        preset = automatic(regression)
        algorithm, settings = preset.algorithm, vars(preset) | settings
    title = CLASSIFIERS[algorithm].title
    if regression and algorithm not in REGRESSORS:
        raise UserError(
            f"{title} predicts classes, and this target is a continuous number. "
            "Use CART or CHAID for regression, or choose another target."
        )
    return _made((REGRESSORS if regression else CLASSIFIERS)[algorithm], settings)


def _made(kind: type[Options], settings: dict[str, Any]) -> Options:
    if foreign := sorted(set(settings) - {f.name for f in fields(kind)}):
        raise UserError(f"{kind.title} has no setting called {', '.join(foreign)}.")
    return kind(**settings)
