"""Figures drawn from plain data: Plotly for pages, Matplotlib for reports."""
