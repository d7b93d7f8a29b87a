"""What is asked of a table: what a user has chosen, and the question that it comes to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dtcore.data.holdout import Dataset, Holdout, divide
from dtcore.data.read import Reading, unknown_column
from dtcore.data.role_columns import column_for_role
from dtcore.data.roles import ROLES, Role, Roles

NONE = ""
"""As the choice for a role: no column has it."""
_USUAL = Holdout()


@dataclass(frozen=True)
class Choices:
    """None leaves a choice to the guess, and so does a column in neither `use` nor `ignore`.

    `copies` are the columns that identical rows agree in; with none, such rows may be parted.
    With `derived`, a date also offers its parts, and a cell of ticked answers each answer.
    """

    target: str | None = None
    regression: bool | None = None
    count: str | None = None
    weight: str | None = None
    group: str | None = None
    time: str | None = None
    copies: tuple[str, ...] | None = None
    use: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    holdout: Holdout = _USUAL
    derived: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "use", tuple(sorted({*self.use} - {*self.ignore})))
        object.__setattr__(self, "ignore", tuple(sorted({*self.ignore})))

    def using(self, names: Iterable[str], use: bool | None) -> "Choices":
        """With these columns as predictors, left out, or left to the guess."""
        names = tuple(names)
        used, ignored = (tuple({*side} - {*names}) for side in (self.use, self.ignore))
        return replace(
            self,
            use=used + (names if use is True else ()),
            ignore=ignored + (names if use is False else ()),
        )

    def with_target(self, name: str | None) -> "Choices":
        """The task is guessed anew, and so is a role that the column had."""
        return replace(self._freeing(name), target=name, regression=None)

    def with_role(self, role: Role, name: str | None) -> "Choices":
        """The column gives up any other role. Without a time there are no latest rows."""
        choices = replace(self._freeing(name), **{role: name})  # type: ignore[arg-type]
        if role == "time" and name != self.time and self.holdout.kind == "latest":
            return replace(choices, holdout=replace(self.holdout, kind="random", since=None))
        return choices

    def _freeing(self, name: str | None) -> "Choices":
        held = [role for role in ("target", *ROLES) if name and getattr(self, role) == name]
        return replace(self, **dict.fromkeys(held))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Question(Roles):
    """Nothing in it is left to a guess, so it always gives the same rows."""

    target: str
    regression: bool
    predictors: tuple[str, ...]
    holdout: Holdout = _USUAL
    derived: bool = False

    def dataset(self, reading: Reading, test: Reading | None = None) -> Dataset:
        roles = filter(None, (getattr(self, role) for role in ROLES))
        for name in (self.target, *self.predictors, *roles):
            if column_for_role(reading.frame, name) is None:
                raise unknown_column(name, list(reading.frame))
        frame, tested = reading.frame, test.frame if test else None
        split_rows = divide(
            frame, self.target, self.holdout, self.regression, tested, self, reading.sampled
        )
        return split_rows.dataset(self.predictors, reading.formats, self.derived)

    def choices(self, reading: Reading) -> Choices:
        """Those that ask just this of the table."""
        count, weight, group, time = (getattr(self, role) or NONE for role in ROLES)
        others = {*reading.frame} - {self.target, *self.predictors}
        return Choices(
            self.target,
            self.regression,
            count,
            weight,
            group,
            time,
            self.copies,
            tuple(name for name in self.predictors if name in reading.frame),
            tuple(others),
            self.holdout,
            self.derived,
        )
