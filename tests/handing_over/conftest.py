import pytest

from tests.saving.conftest import jpmml  # noqa: F401


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
