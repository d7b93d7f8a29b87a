import numpy as np
import pandas as pd
import pytest

from dtcore.charts.columns import bars, column_figure


def test_histogram_counts_as_numpy_does():
    values = np.random.default_rng(0).normal(size=500)
    assert bars(pd.Series(values)).counts() == np.histogram(values, 12)[0].tolist()


def test_levels_go_by_count_and_the_rest_share_a_bar():
    spread = bars(pd.Series([*"abcdefghijklmn", "n", "n", "m", None], dtype="category"))
    assert (spread.labels[:2], spread.labels[-1]) == (["n", "m"], "3 others")
    assert spread.counts() == [3, 2, *[1] * 9, 3]


@pytest.mark.parametrize(
    ("values", "total"),
    [
        ([np.inf, np.nan], 0),
        ([-1.7e308, 1.7e308, *range(20)], 22),
        (np.arange(20) * 1e-300, 20),
        (np.array(["0001-01-01", "9999-12-31", "NaT"], "datetime64[us]"), 2),
        (pd.date_range("2024", periods=30), 30),
        (pd.Categorical(["<b>x</b>", None]), 1),
    ],
)
def test_chart_holds_every_finite_row_once(values, total):
    series = pd.Series(values)
    figure = column_figure(series, pd.Series(np.arange(len(series)) % 2))
    assert sum(sum(bar.x if bar.orientation == "h" else bar.y) for bar in figure.data) == total
    assert "<b>" not in str(figure.to_dict())
