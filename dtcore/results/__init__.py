"""What a model found, in a form to act on: an overview, ranked segments, gains and a cut-off."""

from dtcore.results.findings import Findings
from dtcore.results.overview import contact_sentences, overview
from dtcore.results.segments import Segments

__all__ = ["Findings", "Segments", "contact_sentences", "overview"]
