import gc
import os

import pytest
from hypothesis import HealthCheck, Phase, settings

from tests.databases.fixtures import database, server_url  # noqa: F401

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    phases=[Phase.explicit, Phase.generate],  # shrinking a failure can take many minutes
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection looks through all the libraries' objects


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has the browser and the reference data, so there a skipped test is a failed one."""
    report = yield
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr}"
    return report
