"""Each algorithm's settings. The page's widgets and the command line's flags come from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Literal

import numpy as np

from dtcore.data.encoding import level_text
from dtcore.errors import UserError

CRITERIA = {
    "entropy": "Information gain",
    "gain_ratio": "Gain ratio",
    "gini": "Gini",
    "squared_error": "Variance reduction",
    "pearson": "Pearson chi-square",
    "likelihood_ratio": "Likelihood-ratio chi-square",
    "f_test": "F test",
}
_SYNONYMS = {
    **dict.fromkeys(("gain", "info_gain", "information_gain", "log_loss"), "entropy"),
    **dict.fromkeys(("chi2", "chi_square"), "pearson"),
    "variance": "squared_error",
}
_IMPURITIES = ("entropy", "gain_ratio", "gini")

Costs = Literal["balanced"] | tuple[tuple[str, str, float], ...] | None
"""(true class, predicted class, cost) for each error that does not cost 1."""


@dataclass(frozen=True)
class Setting:
    """How to present and check one option. `unset` says what None means, where it is allowed."""

    label: str
    help: str
    type: type
    low: float | None = None
    high: float | None = None
    choices: Mapping[str, str] | None = None
    unset: str | None = None

    def check(self, name: str, value: Any) -> None:
        if value is None and self.unset:
            return
        if self.choices is not None:
            valid, wanted = value in list(self.choices), f"one of {', '.join(self.choices)}"
        elif self.type is bool:
            valid, wanted = isinstance(value, bool | np.bool_), "true or false"
        else:
            valid = isinstance(value, Integral if self.type is int else Real)
            valid = valid and self.low <= value <= (self.high or np.inf)
            limits = f"from {self.low} to {self.high}" if self.high else f"of {self.low} or more"
            wanted = f"a {'whole ' if self.type is int else ''}number {limits}"
        if not valid:
            raise UserError(f"{name} must be {wanted}, not {value!r}.")


def _setting(default: Any, *description: Any, **limits: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(*description, **limits)})


def _criterion(default: str, allowed: tuple[str, ...]) -> Any:
    help = "The score by which columns compete for each split."
    return _setting(default, "Criterion", help, str, choices={c: CRITERIA[c] for c in allowed})


def _smallest_branch(default: int | None, **more: str) -> Any:
    help = "Every branch of a split must get at least this many rows."
    return _setting(default, "Minimum rows in a branch", help, int, low=1, **more)


def _smallest_split(default: int | None, **more: str) -> Any:
    help = "A node with fewer rows than this becomes a leaf."
    return _setting(default, "Minimum rows to split", help, int, low=2, **more)


def _bins(default: int) -> Any:
    help = "A numeric column is cut into this many ranges, with about as many training rows each."
    return _setting(default, "Bins for numbers", help, int, low=2, high=100)


def _prune() -> Any:
    help = "Cut back the branches that are unlikely to hold on new rows."
    return _setting(True, "Prune", help, bool)


def _as_costs(given: Any) -> Costs:
    """Classes may be given as the numbers or truth values that the target holds."""
    if given is None:
        return None
    if isinstance(given, str) and given == "balanced":
        return "balanced"
    try:
        return tuple((level_text(a), level_text(b), float(cost)) for a, b, cost in given)
    except (TypeError, ValueError):
        raise UserError(
            'costs must be "balanced", or (true class, predicted class, cost) for each kind of '
            'error, as in [("bad", "good", 5)].'
        ) from None


@dataclass(frozen=True, kw_only=True)
class Options:
    algorithm: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    regression: ClassVar[bool] = False

    criterion: str
    min_samples_leaf: int | None
    max_depth: int | None = _setting(
        None, "Maximum depth", "The most questions on any path.", int, low=0, unset="no limit"
    )
    costs: Costs = None

    def __post_init__(self) -> None:
        spelled = str(self.criterion).lower().replace("-", "_").replace(" ", "_")
        object.__setattr__(self, "criterion", _SYNONYMS.get(spelled, spelled))
        for name, setting in self.settings().items():
            setting.check(name, getattr(self, name))
        object.__setattr__(self, "costs", _as_costs(self.costs))
        if self.costs is not None and self.regression:
            raise UserError("Misclassification costs apply to classes, not to a numeric target.")

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        """Every option but `costs`, whose shape depends on the classes."""
        return {f.name: f.metadata["setting"] for f in fields(cls) if f.metadata}


@dataclass(frozen=True, kw_only=True)
class ID3Options(Options):
    algorithm = "id3"
    title = "ID3"
    summary = "A branch for each value, grown until the leaves are pure. No pruning."

    criterion: str = _criterion("entropy", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(1)
    bins: int = _bins(4)


@dataclass(frozen=True, kw_only=True)
class C45Options(Options):
    algorithm = "c4.5"
    title = "C4.5"
    summary = "ID3's successor: thresholds on numbers, shared-out missing values and pruning."

    criterion: str = _criterion("gain_ratio", _IMPURITIES)
    min_samples_leaf: int = _setting(
        2,
        "Minimum rows in a branch",
        "At least two branches of a split must get this many rows (Quinlan's M).",
        int,
        low=1,
    )
    prune: bool = _prune()
    confidence: float = _setting(
        0.25, "Pruning confidence", "A lower value prunes more.", float, low=0.0001, high=0.5
    )
    rules: bool = _setting(
        False, "Simplify into rules", "Predict with a short rule set made from the tree.", bool
    )


@dataclass(frozen=True, kw_only=True)
class C50Options(C45Options):
    algorithm = "c5.0"
    title = "C5.0"
    summary = "C4.5's successor: grouped values, smaller trees and optional boosting."

    subsets: bool = _setting(
        True, "Group values", "Let values that behave alike share a branch.", bool
    )
    global_pruning: bool = _setting(
        True, "Global pruning", "Finally drop the splits that fix fewest errors per leaf.", bool
    )
    winnow: bool = _setting(
        False, "Winnow columns", "First drop the columns that a trial tree finds no help.", bool
    )
    trials: int = _setting(
        1,
        "Boosting trials",
        "Grow up to this many trees, each stressing the last one's errors, and let them vote.",
        int,
        low=1,
        high=100,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules and self.trials > 1:
            raise UserError("Choose rules or boosting: a rule set is made from a single tree.")


@dataclass(frozen=True, kw_only=True)
class CartOptions(Options):
    algorithm = "cart"
    title = "CART"
    summary = "Two branches at every split, pruned to the size that cross-validation favours."

    criterion: str = _criterion("gini", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(1)
    min_samples_split: int = _smallest_split(2)
    prune: bool = _prune()
    cp: float | None = _setting(
        None,
        "Complexity (cp)",
        "Keep a split only if it removes more than this share of the root's error.",
        float,
        low=0.0,
        high=1.0,
        unset="by cross-validation",
    )
    size_rule: str = _setting(
        "lowest",
        "Size to keep",
        "The tree with the lowest cross-validated error, or the smallest about as good.",
        str,
        choices={"lowest": "Lowest error", "1se": "Within one standard error (1-SE)"},
    )
    surrogates: int = _setting(
        5,
        "Surrogate splits",
        "Stand-in questions kept at each split, for rows that lack its value.",
        int,
        low=0,
        high=20,
    )


@dataclass(frozen=True, kw_only=True)
class CartRegressionOptions(CartOptions):
    regression = True

    criterion: str = _criterion("squared_error", ("squared_error",))


@dataclass(frozen=True, kw_only=True)
class ChaidOptions(Options):
    algorithm = "chaid"
    title = "CHAID"
    summary = "Merges values that a significance test cannot tell apart, and splits on the rest."

    criterion: str = _criterion("pearson", ("pearson", "likelihood_ratio"))
    min_samples_leaf: int | None = _smallest_branch(None, unset="0.5%, up to 50")
    bins: int = _bins(10)
    alpha_merge: float = _setting(
        0.05,
        "Significance to stay apart",
        "Two groups of values merge if their difference has a p-value above this.",
        float,
        low=0.0001,
        high=1.0,
    )
    alpha_split: float = _setting(
        0.05,
        "Significance to split",
        "A node splits only if its best adjusted p-value is at most this.",
        float,
        low=0.0001,
        high=1.0,
    )
    bonferroni: bool = _setting(
        True, "Bonferroni adjustment", "Allow for the many groupings that were possible.", bool
    )


@dataclass(frozen=True, kw_only=True)
class ChaidRegressionOptions(ChaidOptions):
    regression = True

    criterion: str = _criterion("f_test", ("f_test",))


CLASSIFIERS: dict[str, type[Options]] = {
    kind.algorithm: kind for kind in (ID3Options, C45Options, C50Options, CartOptions, ChaidOptions)
}
REGRESSORS: dict[str, type[Options]] = {
    kind.algorithm: kind for kind in (CartRegressionOptions, ChaidRegressionOptions)
}


def options_for(algorithm: str, regression: bool = False, **settings: Any) -> Options:
    """An algorithm's options by its name, with defaults for the settings not given."""
    if algorithm not in CLASSIFIERS:
        raise UserError(f"The algorithm must be one of {', '.join(CLASSIFIERS)}.")
    title = CLASSIFIERS[algorithm].title
    if regression and algorithm not in REGRESSORS:
        raise UserError(
            f"{title} predicts classes, and this target is a continuous number. "
            "Use CART or CHAID for regression, or choose another target."
        )
    kind = (REGRESSORS if regression else CLASSIFIERS)[algorithm]
    if foreign := sorted(set(settings) - {f.name for f in fields(kind)}):
        raise UserError(f"{title} has no setting called {', '.join(foreign)}.")
    return kind(**settings)
