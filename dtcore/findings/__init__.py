"""What a model found, in a form to act on: an overview, ranked segments, gains and a cut-off."""

from dtcore.findings.findings import Findings
from dtcore.findings.overview import contact_sentences, overview
from dtcore.findings.segments import Segments

__all__ = ["Findings", "Segments", "contact_sentences", "overview"]
