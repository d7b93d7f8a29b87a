import shutil
from functools import partial

import pytest

from tests.saving import scorers


@pytest.fixture(scope="session")
def jpmml(tmp_path_factory):
    """Scores (document, rows) with JPMML-Evaluator, in a Java process of its own."""
    if not shutil.which("java"):
        pytest.skip("Java is not installed, and the PMML scorer needs it")
    pytest.importorskip("jpmml_evaluator", reason="the PMML scorer has no wheels for this Python")
    from jpmml_evaluator.py4j import Py4JBackend

    backend, folder = Py4JBackend(), tmp_path_factory.mktemp("pmml")
    yield partial(scorers.in_jpmml, backend, folder=folder)
    Py4JBackend.destroyGateway()
