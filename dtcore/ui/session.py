"""What one visitor has chosen, and their caches. Nothing here is shared between visitors."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import streamlit as st

from dtcore.data.holdout import Holdout
from dtcore.data.options import ReadOptions
from dtcore.errors import UserError
from dtcore.learn.options import Costs
from dtcore.model.models import Node
from dtcore.samples import SAMPLES, Sample

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    """A file's content. `token` is new for every upload, so it stands for the bytes in keys."""

    token: str
    name: str
    data: bytes = field(compare=False, repr=False)
    sample: Sample | None = None

    @classmethod
    def of_sample(cls, sample: Sample) -> "Source":
        return cls(sample.file, sample.file, sample.path.read_bytes(), sample)


@dataclass
class DataChoices:
    """The choices that belong to one file, and go with it. None leaves a choice to the data."""

    source: Source
    read_options: ReadOptions = field(default_factory=ReadOptions)
    target: str | None = None
    regression: bool | None = None
    holdout: Holdout = field(default_factory=Holdout)
    test_source: Source | None = None
    costs: Costs = None


class Memo:
    """The latest few results of one computation. A refusal is kept too, so it is not retried."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Any, str | None]] = {}
        self._lock = threading.RLock()  # an outdated run may still be at work beside the new one

    def get(self, key: Hashable, compute: Callable[[], T], keep: int) -> T:
        with self._lock:
            result = self._results.pop(key, None)
            while len(self._results) >= keep:
                del self._results[next(iter(self._results))]
            if result is None:
                try:
                    result = compute(), None
                except UserError as error:
                    result = None, str(error)
            self._results[key] = result
        value, refusal = result
        if refusal is not None:
            raise UserError(refusal)
        return cast(T, value)


@dataclass
class Session:
    """`settings` holds what was changed for each algorithm and task; `selections` is by chart."""

    data: DataChoices = field(default_factory=lambda: DataChoices(Source.of_sample(SAMPLES[0])))
    upload: Source | None = None
    taken_out: Source | None = None  # the uploader is empty for a moment when its file is replaced
    classifier: str = "c4.5"
    regressor: str = "cart"
    settings: dict[tuple[str, bool], dict[str, Any]] = field(default_factory=dict)
    trial: int = 0
    selections: dict[str, Node] = field(default_factory=dict)
    memos: dict[str, Memo] = field(default_factory=dict)
    widget_values: dict[str, Any] = field(default_factory=dict)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session()
    return cast(Session, st.session_state["session"])


def bound(widget: Callable[..., Any], label: str, value: T, key: str, /, **arguments: Any) -> T:
    """A widget that shows `value`, wherever that was set, and returns the user's change to it."""
    shown = session().widget_values
    is_new = key not in st.session_state or key not in shown
    if is_new or st.session_state[key] == shown[key] != value:
        st.session_state[key] = shown[key] = value
    shown[key] = widget(label, key=key, **arguments)
    return cast(T, shown[key])
