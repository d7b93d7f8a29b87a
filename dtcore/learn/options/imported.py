"""The settings that a tree from scikit-learn was grown with. Nothing is grown by them here."""

from dataclasses import dataclass
from typing import Any

from dtcore.learn.options.base import CRITERIA, Options
from dtcore.learn.options.setting import setting_field


def _criterion(*allowed: str) -> Any:
    return setting_field(
        allowed[0], "Criterion", "", str, choices={c: CRITERIA[c] for c in allowed}
    )


@dataclass(frozen=True, kw_only=True)
class ImportedOptions(Options):
    """Under scikit-learn's names. As there, a minimum that is a float is a share of the rows."""

    algorithm = "scikit-learn"
    title = "scikit-learn"
    summary = "A tree that scikit-learn grew, taken as it is."
    can_grow = False

    criterion: str = _criterion("gini", "entropy")
    min_samples_leaf: float = setting_field(  # type: ignore[assignment]
        1, "min_samples_leaf", "", float, low=0.0
    )
    min_samples_split: float = setting_field(2, "min_samples_split", "", float, low=0.0)
    min_weight_fraction_leaf: float = setting_field(
        0.0, "min_weight_fraction_leaf", "", float, low=0.0
    )
    min_impurity_decrease: float = setting_field(0.0, "min_impurity_decrease", "", float, low=0.0)
    ccp_alpha: float = setting_field(0.0, "ccp_alpha", "", float, low=0.0)
    max_features: int | None = setting_field(None, "max_features", "", int, low=1, unset="all")
    random_cuts: bool = setting_field(False, "Random thresholds", "", bool)
    monotonic: bool = setting_field(False, "Monotonic constraints", "", bool)
    random_state: int | None = setting_field(None, "random_state", "", int, low=0, unset="none")

    def textbook(self) -> "ImportedOptions":
        return self

    def way_of_splitting(self, is_numeric: bool) -> str:
        if is_numeric and self.random_cuts:
            return "cuts a number in two, at a random threshold"
        encoded = "divides a column's values as its encoder allows"
        return super().way_of_splitting(is_numeric) if is_numeric else encoded


@dataclass(frozen=True, kw_only=True)
class ImportedRegressionOptions(ImportedOptions):
    regression = True

    criterion: str = _criterion("squared_error", "absolute_error", "poisson")
    boosting_stage: bool = setting_field(False, "One stage of boosting", "", bool)

    @property
    def predicts_target(self) -> bool:
        return not self.boosting_stage
