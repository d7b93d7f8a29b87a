"""One visitor's choices, the actions on them and what follows from them. No Streamlit."""
