"""The optimizer lab's figures: convergence bands, held-out scores and the features chosen."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from cvd_core.figures.palette import GREY, SERIES, SKY
from cvd_core.lab.bands import Axis, Band, bands
from cvd_core.lab.plan import BASELINE
from cvd_core.lab.results import Comparison

_COLOURS = [colour for colour in SERIES if colour != GREY]
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_LOG_FLOOR = 1e-16
_SECONDS = [digit * 10.0**power for power in range(-4, 5) for digit in (1, 3)]
_AXES: dict[Axis, dict[str, Any]] = {
    "evaluations": {"title": "Evaluations", "rangemode": "tozero", "tickformat": ","},
    "seconds": {"title": "Processor seconds", "type": "log", "tickvals": _SECONDS, "tickformat": ",~g"},
}
_LEFT, _RIGHT = (0, 0.48), (0.54, 1)
_MARGIN = {"l": 10, "r": 10, "t": 10, "b": 10}


class _Series(NamedTuple):
    name: str
    colour: str
    dash: str


def convergence(comparisons: Sequence[Comparison]) -> go.Figure:
    """Median lines in their quartile bands, against evaluations (left) and time (right), with one legend."""
    first, traces = comparisons[0], []
    logarithmic = not first.task.needs_cohort
    for comparison, styles in zip(comparisons, _styles(comparisons), strict=True):
        for axis, name in zip(_AXES, ("x", "x2"), strict=True):
            for method, band in bands(comparison, axis).items():
                band = Band(band.x, *(np.maximum(values, _LOG_FLOOR) for values in band[1:]))
                traces += _band_traces(band, styles[method], name)
    if not traces:
        return awaiting_curves(first.task.objective)
    layout = {
        "xaxis": {
            **_AXES["evaluations"],
            "domain": _LEFT,
            "range": [0, max(c.plan.budget for c in comparisons)],
        },
        "xaxis2": {**_AXES["seconds"], "domain": _RIGHT, "anchor": "y"},
        "yaxis": {
            "title": first.task.objective,
            "type": "log" if logarithmic else "linear",
            "exponentformat": "power",
            "minorloglabels": "complete",
        },
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0, "traceorder": "normal"},
        "uirevision": first.number,
    }
    legend_lines = -(-sum(len(each.plan.methods) for each in comparisons) // 5)
    return go.Figure(traces, {**layout, "height": 270 + 22 * legend_lines, "margin": _MARGIN})


def awaiting_curves(objective: str) -> go.Figure:
    """The frame of `convergence`, with nothing in it yet."""
    blank = {"showticklabels": False, "zeroline": False, "fixedrange": True}
    layout = {
        "xaxis": {**blank, "title": _AXES["evaluations"]["title"], "domain": _LEFT},
        "xaxis2": {**blank, "title": _AXES["seconds"]["title"], "domain": _RIGHT, "anchor": "y"},
        "yaxis": {**blank, "title": objective},
    }
    return go.Figure([go.Scatter(), go.Scatter(xaxis="x2")], {**layout, "height": 292, "margin": _MARGIN})


def held_out(comparison: Comparison, score: str, label: str) -> go.Figure:
    """One box per method, with a dot for each seed."""
    (styles,) = _styles([comparison])
    boxes = [
        go.Box(
            x=[found.scores[score] for _, found in runs],
            name=styles[method].name,
            marker={"color": styles[method].colour, "size": 5},
            line={"width": 1.5},
            boxpoints="all",
            pointpos=0,
            xhoverformat=".3f",
        )
        for method in comparison.plan.methods
        if (runs := comparison.finished(method))
    ]
    layout = {
        "xaxis": {"title": label, "showgrid": True},
        "yaxis": {"autorange": "reversed"},
        "showlegend": False,
    }
    return go.Figure(boxes, {**layout, "height": 80 + 36 * len(boxes), "margin": _MARGIN})


def features_chosen(shares: pd.DataFrame) -> go.Figure:
    """`shares` has a row per feature and a column per method."""
    rows = list(range(len(shares)))
    cells = go.Heatmap(
        z=shares.to_numpy(),
        x=list(shares.columns),
        y=rows,
        zmin=0,
        zmax=1,
        colorscale=[[0, "#eef3f7"], [1, SKY]],
        text=shares.map("{:.0%}".format).to_numpy(),
        texttemplate="%{text}",
        textfont={"color": "black"},
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    names = {"tickvals": rows, "ticktext": [escape(name, quote=False) for name in shares.index]}
    layout = {
        "xaxis": {"side": "top", "ticks": ""},
        "yaxis": {**names, "ticks": "", "autorange": "reversed", "showgrid": False, "zeroline": False},
    }
    return go.Figure(cells, {**layout, "height": 50 + 22 * len(rows), "margin": _MARGIN})


def _styles(comparisons: Sequence[Comparison]) -> list[dict[str, _Series]]:
    """A method has one colour throughout, and random search is grey. Dashes part those that share one."""
    methods = list(dict.fromkeys(m for each in comparisons for m in each.plan.methods if m != BASELINE))
    rounds = -(-len(methods) // len(_COLOURS))
    styles = []
    for position, comparison in enumerate(comparisons):
        suffix = f" ({comparison.number})" if len(comparisons) > 1 else ""
        style = {}
        for method, title in comparison.plan.titles.items():
            lap, place = (0, 0) if method == BASELINE else divmod(methods.index(method), len(_COLOURS))
            dash = _DASHES[(position * rounds + lap) % len(_DASHES)]
            style[method] = _Series(title + suffix, GREY if method == BASELINE else _COLOURS[place], dash)
        styles.append(style)
    return styles


def _band_traces(band: Band, series: _Series, xaxis: str) -> list[dict[str, Any]]:
    shared = {
        "type": "scatter",
        "xaxis": xaxis,
        "legendgroup": series.name,
        "name": series.name,
        "mode": "lines",
    }
    spread = {
        "x": np.r_[band.x, band.x[::-1]],
        "y": np.r_[band.high, band.low[::-1]],
        "fill": "toself",
        "fillcolor": _faded(series.colour, 0.16),
        "line": {"width": 0},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    median = {
        "x": band.x,
        "y": band.median,
        "mode": "lines" if len(band.x) > 1 else "markers",
        "line": {"color": series.colour, "dash": series.dash, "width": 2},
        "showlegend": xaxis == "x",
        "hovertemplate": "%{y:.4g} at %{x:,.4~r}",
    }
    return [shared | spread, shared | median]


def _faded(colour: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(colour), opacity)
