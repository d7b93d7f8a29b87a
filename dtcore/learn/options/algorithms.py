"""Each algorithm's settings. The page's widgets and the command line's flags come from these."""

from dataclasses import dataclass, replace
from typing import Any, Self

from dtcore.errors import UserError
from dtcore.learn.options.base import CRITERIA, Options
from dtcore.learn.options.setting import setting_field

_IMPURITIES = ("entropy", "gain_ratio", "gini")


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


@dataclass(frozen=True, kw_only=True)
class ID3Options(Options):
    algorithm = "id3"
    title = "ID3"
    summary = "A branch for each value, grown until the leaves are pure. No pruning."

    criterion: str = _criterion("entropy", _IMPURITIES)
    min_samples_leaf: int = _smallest_branch(1)
    bins: int = _bins(4)
    stop_at_zero_gain: bool = setting_field(
        True,
        "Stop at zero gain",
        "Stop where no column gains anything, as Weka does. Textbooks go on, and so learn XOR.",
        bool,
        brief="through zero gain",
    )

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
    on_missing: str = setting_field(
        "surrogates",
        "Missing values follow",
        "Surrogate splits on other columns, as in the original CART. Or the branch where they "
        "score best, which makes every rule select exactly its rows.",
        str,
        choices={"surrogates": "Surrogates", "best_branch": "The best branch"},
        brief="missing by {}",
    )
    surrogates: int = setting_field(
        5,
        "Surrogate splits",
        "Stand-in questions kept at each split, for rows that lack its value.",
        int,
        low=0,
        high=20,
    )

    @property
    def is_automatic(self) -> bool:
        return replace(self, costs=None) == automatic(self.regression)

    def has_effect(self, name: str) -> bool:
        if name == "surrogates":
            return self.on_missing == "surrogates"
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


def automatic(regression: bool) -> Options:
    """The preset for a first tree: small enough to read, and true to a rare class."""
    if regression:
        return CartRegressionOptions(size_by="means", max_leaves=32, on_missing="best_branch")
    return CartOptions(size_by="probabilities", max_leaves=32, on_missing="best_branch")
