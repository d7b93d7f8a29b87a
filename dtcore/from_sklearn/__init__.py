"""Trees that scikit-learn grew, as models of ours, with a learner that explains them."""

from dtcore.from_sklearn import explaining  # noqa: F401 (it registers that learner's explanation)
