"""Each algorithm's settings. The page's widgets and the command line's flags come from these."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

from dtcore.data.encoding import level_text
from dtcore.errors import UserError
from dtcore.learn.setting import Setting, setting_field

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
_TEXTBOOK: dict[str, Any] = {
    "max_depth": None,
    "min_samples_leaf": 1,
    "min_samples_split": 2,
    "safeguards": False,
    "winnow": False,
    "size_by": "errors",
    "bonferroni": False,
    "alpha_split": 1.0,
}

Costs = Literal["balanced"] | tuple[tuple[str, str, float], ...] | None
"""(true class, predicted class, cost) for each error that does not cost 1."""


def _criterion(default: str, allowed: tuple[str, ...]) -> Any:
    help = "The score by which columns compete for each split."
    return setting_field(default, "Criterion", help, str, choices={c: CRITERIA[c] for c in allowed})


def _smallest_branch(default: int | None, help: str = "", **more: str) -> Any:
    help = help or "Every branch of a split must get at least this many rows."
    label, brief = "Minimum rows in a branch", "{:,}+ rows a branch"
    return setting_field(default, label, help, int, low=1, brief=brief, **more)


def _bins(default: int) -> Any:
    help = "A numeric column is cut into this many ranges, with about as many training rows each."
    return setting_field(default, "Bins for numbers", help, int, low=2, high=100)


def _prune() -> Any:
    help = "Cut back the branches that are unlikely to hold on new rows."
    return setting_field(True, "Prune", help, bool, brief="unpruned")


def _size_by(other: str, help: str) -> Any:
    choices = {"errors": "Errors", other: other.capitalize()}
    return setting_field("errors", "Size by", help, str, choices=choices, brief="sized by {}")


def _as_costs(given: Any) -> Costs:
    """Classes may be given as the numbers or truth values that the target holds."""
    if given is None:
        return None
    if isinstance(given, str) and given == "balanced":
        return "balanced"
    try:
        return tuple((level_text(a), level_text(b), float(cost)) for a, b, cost in given)
    except (TypeError, ValueError, OverflowError):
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
    can_prune: ClassVar[bool] = False

    criterion: str
    min_samples_leaf: int | None
    max_depth: int | None = setting_field(
        None,
        "Maximum depth",
        "The most questions on any path.",
        int,
        low=0,
        unset="no limit",
        brief="depth ≤ {}",
    )
    max_leaves: int | None = setting_field(
        None,
        "Leaves, at most",
        "A larger tree is cut back to its best pruning with no more leaves than this.",
        int,
        low=1,
        unset="no limit",
        brief="leaves ≤ {:,}",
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

    @property
    def makes_rules(self) -> bool:
        """Whether the model is a rule set."""
        return False

    @property
    def is_one_tree(self) -> bool:
        return not self.makes_rules

    @property
    def leaf_limit(self) -> int | None:
        return self.max_leaves if self.is_one_tree else None

    @property
    def is_pruned(self) -> bool:
        return bool(getattr(self, "prune", False))

    @property
    def is_automatic(self) -> bool:
        """Whether these are the Automatic preset's settings, whatever the costs."""
        return replace(self, costs=None) == automatic(self.regression)

    @property
    def automatic_sentence(self) -> str:
        """What Automatic stands for. Empty for any other settings."""
        by = "its error on" if self.regression else "how good its probabilities are for"
        return self.is_automatic * (
            f"Automatic chose {self.title} with at most {self.max_leaves} leaves, sized by {by} "
            "rows that it did not learn from."
        )

    @property
    def model_title(self) -> str:
        """The title, with the kind of model if that is not a single tree."""
        return self.title

    def has_effect(self, name: str) -> bool:
        """Whether this is one of the settings, and the others let it change the model."""
        return self.is_one_tree if name == "max_leaves" else name in self.settings()

    def changed(self, name: str, value: Any) -> Self:
        """With a new value for one setting, to which the others give way."""
        return replace(self, **{name: value})

    def as_grown(self) -> Self:
        """The settings that give one unpruned tree."""
        return replace(self, max_leaves=None)

    def textbook(self) -> Self:
        """The tree as a textbook grows it: unpruned, with no limit, no minimum and no penalty."""
        lifted = {name: value for name, value in _TEXTBOOK.items() if name in self.settings()}
        return replace(self.as_grown(), **lifted)

    def way_of_splitting(self, is_numeric: bool) -> str:
        """How a column becomes branches, in words that follow the title."""
        if is_numeric:
            return "cuts a number in two, at the threshold that scores best"
        return "gives a branch to each value"


@dataclass(frozen=True, kw_only=True)
class ID3Options(Options):
    algorithm = "id3"
    title = "ID3"
    summary = "A branch for each value, grown until the leaves are pure. No pruning."

    criterion: str = _criterion("entropy", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(1)
    bins: int = _bins(4)

    def way_of_splitting(self, is_numeric: bool) -> str:
        binned = "has no thresholds, so it gives a branch to each bin of a number"
        return binned if is_numeric else super().way_of_splitting(is_numeric)


@dataclass(frozen=True, kw_only=True)
class C45Options(Options):
    algorithm = "c4.5"
    title = "C4.5"
    summary = "ID3's successor: gain ratio, thresholds on numbers, and pruning."
    can_prune = True

    criterion: str = _criterion("gain_ratio", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(
        2, "At least two branches of a split must get this many rows (Quinlan's M)."
    )
    prune: bool = _prune()
    confidence: float = setting_field(
        0.25, "Pruning confidence", "A lower value prunes more.", float, low=0.0001, high=0.5
    )
    safeguards: bool = setting_field(
        True,
        "Safeguards in growth",
        "Penalise a number for the many cuts that it offers, keep cuts off its ends, distrust a "
        "column of many values, and undo splits that fix no errors. Textbooks leave these out.",
        bool,
        brief="no safeguards",
    )
    rules: bool = setting_field(
        False,
        "Simplify into rules",
        "Predict with a short rule set made from the tree.",
        bool,
        brief="",
    )

    @property
    def makes_rules(self) -> bool:
        return self.rules

    @property
    def model_title(self) -> str:
        return f"{self.title} rules" if self.rules else self.title

    def has_effect(self, name: str) -> bool:
        is_idle = not self.prune and name in ("confidence", "global_pruning")
        return not is_idle and super().has_effect(name)

    def as_grown(self) -> Self:
        return replace(super().as_grown(), prune=False, rules=False)


@dataclass(frozen=True, kw_only=True)
class C50Options(C45Options):
    algorithm = "c5.0"
    title = "C5.0"
    summary = "C4.5's successor: grouped values, smaller trees and optional boosting."

    subsets: bool = setting_field(
        True, "Group values", "Let values that behave alike share a branch.", bool
    )
    global_pruning: bool = setting_field(
        True, "Global pruning", "Finally drop the splits that fix fewest errors per leaf.", bool
    )
    winnow: bool = setting_field(
        False, "Winnow columns", "First drop the columns that a trial tree finds no help.", bool
    )
    trials: int = setting_field(
        1,
        "Boosting trials",
        "Grow up to this many trees, each stressing the last one's errors, and let them vote.",
        int,
        low=1,
        high=100,
        brief="",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rules and self.trials > 1:
            raise UserError("Choose rules or boosting: a rule set is made from a single tree.")

    @property
    def is_one_tree(self) -> bool:
        return self.trials == 1 and not self.rules

    @property
    def model_title(self) -> str:
        return f"Boosted {self.title} ×{self.trials}" if self.trials > 1 else super().model_title

    def has_effect(self, name: str) -> bool:
        return self.trials == 1 if name == "rules" else super().has_effect(name)

    def changed(self, name: str, value: Any) -> Self:
        if name == "trials" and value > 1:
            return replace(self, trials=value, rules=False)
        return super().changed(name, value)

    def as_grown(self) -> Self:
        return replace(super().as_grown(), trials=1)

    def way_of_splitting(self, is_numeric: bool) -> str:
        if self.subsets and not is_numeric:
            return "lets values that behave alike share a branch"
        return super().way_of_splitting(is_numeric)


@dataclass(frozen=True, kw_only=True)
class CartOptions(Options):
    algorithm = "cart"
    title = "CART"
    summary = "Two branches at every split, pruned to the size that cross-validation favours."
    can_prune = True

    criterion: str = _criterion("gini", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(1)
    min_samples_split: int = setting_field(
        2, "Minimum rows to split", "A node with fewer rows than this becomes a leaf.", int, low=2
    )
    prune: bool = _prune()
    cp: float | None = setting_field(
        None,
        "Complexity (cp)",
        "Keep a split only if it removes more than this share of the root's error.",
        float,
        low=0.0,
        high=1.0,
        unset="by cross-validation",
        brief="cp {:g}",
    )
    size_by: str = _size_by(
        "probabilities",
        "Errors keep only the splits that change the answer. Probabilities also keep one that "
        "finds a pocket of a rare class, and allow no tiny leaves.",
    )
    size_rule: str = setting_field(
        "lowest",
        "Size to keep",
        "The tree with the lowest cross-validated error, or the smallest about as good.",
        str,
        choices={"lowest": "Lowest error", "1se": "Within one standard error (1-SE)"},
    )
    surrogates: int = setting_field(
        5,
        "Surrogate splits",
        "Stand-in questions kept at each split, for rows that lack its value.",
        int,
        low=0,
        high=20,
    )

    def has_effect(self, name: str) -> bool:
        if name == "size_rule":
            return self.prune and self.cp is None
        return self.prune if name == "cp" else super().has_effect(name)

    def as_grown(self) -> Self:
        return replace(super().as_grown(), prune=False)

    def way_of_splitting(self, is_numeric: bool) -> str:
        in_two = "divides a column's values into the best two groups"
        return super().way_of_splitting(is_numeric) if is_numeric else in_two


@dataclass(frozen=True, kw_only=True)
class CartRegressionOptions(CartOptions):
    regression = True

    criterion: str = _criterion("squared_error", ("squared_error",))
    size_by: str = _size_by(
        "means", "Both go by squared error. Means tries every size, and allows no tiny leaves."
    )


@dataclass(frozen=True, kw_only=True)
class ChaidOptions(Options):
    algorithm = "chaid"
    title = "CHAID"
    summary = "Merges values that a significance test cannot tell apart, and splits on the rest."

    criterion: str = _criterion("pearson", ("pearson", "likelihood_ratio"))
    min_samples_leaf: int | None = _smallest_branch(None, unset="0.5%, up to 50")
    bins: int = _bins(10)
    alpha_merge: float = setting_field(
        0.05,
        "Significance to stay apart",
        "Two groups of values merge if their difference has a p-value above this.",
        float,
        low=0.0001,
        high=1.0,
    )
    alpha_split: float = setting_field(
        0.05,
        "Significance to split",
        "A node splits only if its best adjusted p-value is at most this.",
        float,
        low=0.0001,
        high=1.0,
    )
    bonferroni: bool = setting_field(
        True, "Bonferroni adjustment", "Allow for the many groupings that were possible.", bool
    )

    def way_of_splitting(self, is_numeric: bool) -> str:
        return "merges the values or bins that a significance test cannot tell apart"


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
VARIANTS: dict[str, Options] = {
    "C4.5 rules": C45Options(rules=True),
    "C5.0 rules": C50Options(rules=True),
    "Boosted C5.0": C50Options(trials=10),
}
"""The classifiers' other kinds of model, to offer in a comparison."""
AUTOMATIC = "auto"
ALGORITHMS = (AUTOMATIC, *CLASSIFIERS)
"""The names that `options_for` takes."""


def automatic(regression: bool) -> Options:
    """The preset for a first tree: small enough to read, and true to a rare class."""
    if regression:
        return CartRegressionOptions(size_by="means", max_leaves=32)
    return CartOptions(size_by="probabilities", max_leaves=32)


def default_algorithm(regression: bool) -> str:
    return "cart" if regression else "c4.5"


def default_algorithms(regression: bool) -> tuple[str, str]:
    """The two that a comparison starts with."""
    return ("cart", "chaid") if regression else ("id3", "c4.5")


def options_for(algorithm: str, regression: bool = False, **settings: Any) -> Options:
    """An algorithm's options by its name, with defaults for the settings not given."""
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
    kind = (REGRESSORS if regression else CLASSIFIERS)[algorithm]
    if foreign := sorted(set(settings) - {f.name for f in fields(kind)}):
        raise UserError(f"{title} has no setting called {', '.join(foreign)}.")
    return kind(**settings)
