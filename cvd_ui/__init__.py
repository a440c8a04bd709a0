"""Streamlit pieces that the pages share. They gather input and draw; `cvd_core` does the work."""
