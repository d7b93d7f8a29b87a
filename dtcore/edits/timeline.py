"""Undo and redo."""

from dataclasses import dataclass

from dtcore.edits.kinds import Edit, Resize


@dataclass(frozen=True)
class Timeline:
    """Each state is a whole list of edits, so that a reset can be undone like any other step."""

    states: tuple[tuple[Edit, ...], ...] = ((),)
    cursor: int = 0

    @property
    def edits(self) -> tuple[Edit, ...]:
        return self.states[self.cursor]

    @property
    def can_undo(self) -> bool:
        return self.cursor > 0

    @property
    def can_redo(self) -> bool:
        return self.cursor < len(self.states) - 1

    def then(self, edits: tuple[Edit, ...]) -> "Timeline":
        """A new state, in place of any that could have been redone."""
        return Timeline((*self.states[: self.cursor + 1], edits), self.cursor + 1)

    def adding(self, edit: Edit) -> "Timeline":
        """A resize starts again from the algorithm's own tree, so it replaces the other edits."""
        return self.then((edit,) if isinstance(edit, Resize) else (*self.edits, edit))

    def undone(self) -> "Timeline":
        return Timeline(self.states, self.cursor - self.can_undo)

    def redone(self) -> "Timeline":
        return Timeline(self.states, self.cursor + self.can_redo)
