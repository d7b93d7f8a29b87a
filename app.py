"""Start with `streamlit run app.py`, or `dtcore app` once installed."""

from dtcore.ui.main import main

main()
