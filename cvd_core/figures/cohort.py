"""A cohort's distributions, class balance, correlations and blanks."""

import textwrap
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from cvd_core.figures.palette import BLUE, GREY, LOWERS, RAISES, SKY
from cvd_core.records.summaries import ALL, DISEASE, NO_DISEASE, NOT_KNOWN, Histogram

_COLOURS = {ALL: BLUE, NO_DISEASE: LOWERS, DISEASE: RAISES, NOT_KNOWN: GREY}
_PALE, _WARM, _INK = "#e3e8ed", "#f08a3c", "#1b2733"
"""Cells are light in both themes, so that one colour of text is legible on all of them."""
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"}
_ACROSS = 5
_PANEL_PIXELS = 158


def histograms(panels: Sequence[Histogram]) -> go.Figure:
    """One small panel for each field, stacked by outcome."""
    rows = -(-len(panels) // _ACROSS)
    grid = {"rows": rows, "columns": _ACROSS, "pattern": "independent", "xgap": 0.2, "ygap": 0.52}
    layout: dict[str, Any] = {"grid": grid, "barmode": "stack", "bargap": 0.08}
    traces = []
    for number, panel in enumerate(panels, 1):
        title = {"text": escape(panel.field.title), "font": {"size": 12}, "standoff": 8}
        layout[f"xaxis{number}"] = across = {"title": title, "tickfont": {"size": 11}, "tickangle": 0}
        layout[f"yaxis{number}"] = {"nticks": 4, "tickfont": {"size": 11}}
        if panel.field.levels:
            across |= {"tickvals": panel.places, "ticktext": _wrapped(panel.field.levels, 11)}
        for name, counts in panel.counts.items():
            axes = {"xaxis": f"x{number}", "yaxis": f"y{number}", "showlegend": number == 1 and name != ALL}
            traces.append(_bars(name) | axes | {"x": panel.places, "y": counts, "hovertemplate": "%{y:,}"})
    return _figure(traces, 10 + _PANEL_PIXELS * rows, layout)


def class_balance(counts: pd.DataFrame) -> go.Figure:
    """Each hospital's outcomes as shares, labelled with the numbers of patients."""
    shares = counts.div(counts.sum(axis="columns"), axis="index")
    traces = [
        _bars(name)
        | {"x": shares[name], "y": np.arange(len(counts)), "orientation": "h", "customdata": counts[name]}
        | {"texttemplate": "%{customdata:,} (%{x:.0%})", "textfont": {"color": "white"}, "hoverinfo": "skip"}
        | {"textposition": "inside", "insidetextanchor": "middle"}
        for name in counts
    ]
    layout = {
        "barmode": "stack",
        "xaxis": {"tickformat": ".0%"},
        "yaxis": _labelled(counts.index, downwards=True),
    }
    return _figure(traces, 70 + 48 * len(counts), layout)


def correlation_map(table: pd.DataFrame) -> go.Figure:
    """The lower triangle."""
    below = np.where(np.tri(len(table), k=-1, dtype=bool), table.to_numpy(), np.nan)[1:, :-1]
    scale = {"colorscale": [(0, SKY), (0.5, _PALE), (1, _WARM)], "zmin": -1, "zmax": 1}
    return _heat_map(below, table.index[1:], table.columns[:-1], "{:.2f}", scale, header_pixels=60)


def missingness(shares: pd.DataFrame) -> go.Figure:
    scale = {"colorscale": [(0, _PALE), (1, SKY)], "zmin": 0, "zmax": 1, "showscale": False}
    figure = _heat_map(shares.to_numpy(), shares.index, shares.columns, "{:.0%}", scale, header_pixels=40)
    return figure.update_layout(xaxis_side="top")


def _heat_map(
    values: np.ndarray,
    rows: pd.Index,
    columns: pd.Index,
    form: str,
    scale: dict[str, Any],
    header_pixels: int,
) -> go.Figure:
    text = [["" if np.isnan(value) else form.format(value + 0.0) for value in row] for row in values.round(2)]
    names = [[escape(f"{row}; {column}") for column in columns] for row in rows]
    cells = {"type": "heatmap", "z": values, "text": text, "texttemplate": "%{text}", "xgap": 2, "ygap": 2}
    hover = {
        "customdata": names,
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
        "hoverongaps": False,
    }
    across = _labelled(columns) | {"ticktext": _wrapped(columns, 11), "tickfont": {"size": 11}}
    if len(columns) <= 15:
        across["tickangle"] = 0
    layout = {"xaxis": across, "yaxis": _labelled(rows, downwards=True)}
    trace = cells | hover | scale | {"colorbar": {"thickness": 10}, "textfont": {"color": _INK}}
    return _figure([trace], header_pixels + 28 * len(rows), layout)


def _bars(name: str) -> dict[str, Any]:
    return {"type": "bar", "name": name, "legendgroup": name, "marker": {"color": _COLOURS[name]}}


def _wrapped(labels: Iterable[str], width: int) -> list[str]:
    return ["<br>".join(map(escape, textwrap.wrap(label, width, break_long_words=False))) for label in labels]


def _labelled(labels: pd.Index, downwards: bool = False) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(escape, labels))}
    order = {"autorange": "reversed"} if downwards else {}
    return ticks | order | {"showgrid": False, "zeroline": False, "automargin": True}


def _figure(traces: list[dict[str, Any]], height: int, layout: dict[str, Any]) -> go.Figure:
    frame = {
        "height": height,
        "margin": {"l": 0, "r": 6, "t": 8, "b": 0},
        "legend": _LEGEND,
        "dragmode": False,
    }
    return go.Figure(traces, frame | layout)
