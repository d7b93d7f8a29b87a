"""Results as Plotly figures, for the page and the report."""
