"""Why a node split as it did, or stopped. Nothing here decides: it lays out the engine's work."""

from dtcore.explain.competition import Candidate
from dtcore.explain.explanation import Explanation, explain
from dtcore.explain.sections import Section, as_text
from dtcore.explain.worksheet import full_worksheet, worksheet

__all__ = [
    "Candidate",
    "Explanation",
    "Section",
    "as_text",
    "explain",
    "full_worksheet",
    "worksheet",
]
