"""Caching, with the app run in this process."""

import gc

import pytest
from streamlit.testing.v1 import AppTest

from dtcore.data import read
from dtcore.data.read import Reading
from dtcore.errors import UserError
from dtcore.resources import home
from dtcore.study import work
from dtcore.ui.feedback import UNEXPECTED
from dtcore.workspace.memo import Memo


@pytest.fixture
def app():
    return AppTest.from_file(home() / "app.py", default_timeout=120).run()


def select(app, label, value):
    next(box for box in app.selectbox if box.label == label).set_value(value).run()


def test_only_a_change_reads_or_fits_again(app, monkeypatch):
    calls = []

    def counted(function):
        return lambda *given, **named: calls.append(function.__name__) or function(*given, **named)

    monkeypatch.setattr(read, "read_bytes", counted(read.read_bytes))
    monkeypatch.setattr(work, "fit", counted(work.fit))
    app.run()
    assert calls == []
    select(app, "Criterion", "gini")
    select(app, "Criterion", "gain_ratio")
    assert calls == ["fit"]
    select(app, "Data", "Iris")
    assert calls == ["fit", "read_bytes", "fit"]


def test_earlier_uploads_are_let_go(app):
    for number in range(12):
        content = f"x{number},y\n" + "1,A\n" * 4 + "9,B\n" * 4
        uploader = next(one for one in app.file_uploader if one.label == "Your table")
        uploader.set_value(("again.csv", content.encode(), "text/csv")).run()
    gc.collect()
    kept = [one for one in gc.get_objects() if type(one) is Reading and one.name == "again.csv"]
    assert [reading.frame.columns[0] for reading in kept] == ["x11"]
    assert len(app.session_state["workspace"].files) == 2


def test_a_fault_of_ours_is_a_calm_message(app, monkeypatch):
    monkeypatch.setattr(work, "fit", lambda *arguments, **keywords: 1 / 0)
    select(app, "Criterion", "gini")
    assert not app.exception
    assert app.error[0].value.startswith(UNEXPECTED)
    assert "ZeroDivision" not in app.error[0].value


def test_a_memo_drops_what_was_used_longest_ago():
    memo, computed = Memo(), []
    for key in "abacab":
        assert memo.get(key, lambda key=key: computed.append(key) or key, keep=2) == key
    assert computed == list("abcb")


def test_a_memo_keeps_a_refusal():
    def refuse():
        raise UserError("No rows.")

    memo = Memo()
    for compute in (refuse, pytest.fail):
        with pytest.raises(UserError, match="No rows"):
            memo.get("file", compute, keep=1)
