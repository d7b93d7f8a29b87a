"""What the settings of every algorithm have in common, and what other layers may ask of them."""

from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Literal, Self

from dtcore.data.encoding import level_text
from dtcore.errors import UserError
from dtcore.learn.options.setting import Setting, setting_field

CRITERIA = {
    "entropy": "Information gain",
    "gain_ratio": "Gain ratio",
    "gini": "Gini",
    "squared_error": "Variance reduction",
    "pearson": "Pearson chi-square",
    "likelihood_ratio": "Likelihood-ratio chi-square",
    "f_test": "F test",
    "absolute_error": "Absolute-error reduction",
    "poisson": "Poisson deviance reduction",
}
_SYNONYMS = {
    **dict.fromkeys(("gain", "info_gain", "information_gain", "log_loss"), "entropy"),
    **dict.fromkeys(("chi2", "chi_square"), "pearson"),
    "variance": "squared_error",
}
_TEXTBOOK: dict[str, Any] = {
    "max_depth": None,
    "stop_at_zero_gain": False,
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
    can_grow: ClassVar[bool] = True  # or else its trees come from elsewhere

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
        return False

    @property
    def automatic_sentence(self) -> str:
        """What Automatic stands for. Empty for any other settings."""
        if not self.is_automatic:
            return ""
        return f"Automatic is {self.title}, with its size chosen by cross-validation."

    @property
    def predicts_target(self) -> bool:
        """Whether its answers can be scored against the target."""
        return True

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
