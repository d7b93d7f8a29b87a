"""A node's test rows, where they are still in their source."""

from typing import TYPE_CHECKING

from dtcore.model.models import Node
from dtcore.study.work import Work
from dtcore.workspace.workspace import Workspace

if TYPE_CHECKING:
    from dtcore.counting.paging import PageOfRows


def page_at(
    workspace: Workspace, work: Work, node: Node, first: int, size: int
) -> "PageOfRows | None":
    from dtcore.counting.paging import fetch
    from dtcore.counting.rows_left import RowsLeft

    def page() -> "PageOfRows | None":
        origin = workspace.origin(workspace.state.setup.file)
        with origin.connected(work.read_options) as engine:
            left = RowsLeft(engine, work.reading, work.question, work.dataset)
            return fetch(left, node, first, size)

    return workspace.memo("page of rows", (work.data_key, node, first, size), page)
