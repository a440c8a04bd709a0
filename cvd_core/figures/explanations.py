"""SHAP figures, in percentage points. A cohort's points carry their row's position in `customdata[0]`."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from cvd_core.figures.palette import BLUE, GREY, LOWERS, RAISES
from cvd_core.risk.reasons import Reason, percent, points

if TYPE_CHECKING:
    from cvd_core.risk.explain import Attributions

MOST_FIELDS = 15
_EFFECT = "Effect on the probability (percentage points)"
_HOVER = "%{customdata[1]}<br>%{customdata[2]} points<extra></extra>"
_LOW_TO_HIGH = [(0, LOWERS), (0.5, "#b9b4b0"), (1, RAISES)]


def waterfall(
    base: float,
    reasons: Sequence[Reason],
    base_label: str = "Starting point",
    result_label: str = "This patient",
    most: int = 13,
) -> go.Figure:
    """From `base` at the top, through each reason in turn, to the probability at the bottom."""
    steps = waterfall_steps(reasons, most)
    effects = np.array([effect for _, effect in steps])
    levels = base + np.concatenate([[0], effects.cumsum()])
    labels = [base_label, *(label for label, _ in steps), result_label]
    bars = go.Waterfall(
        orientation="h",
        measure=["absolute", *["relative"] * len(steps), "total"],
        x=[100 * base, *(100 * effects), 0],
        y=list(range(len(labels))),
        text=[escape(text) for text in (percent(base), *map(points, effects), percent(levels[-1]))],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
        increasing={"marker": {"color": RAISES}},
        decreasing={"marker": {"color": LOWERS}},
        totals={"marker": {"color": GREY}},
        connector={"line": {"color": GREY, "width": 1}},
    )
    reach = [min(0, 100 * levels.min()), 112 * levels.max()]
    across = {"title": "Probability; steps in percentage points", "ticksuffix": "%", "range": reach}
    if reach[1] > 60:
        across["tickvals"] = list(range(0, 101, 20))
    return _figure([bars], 50 + max(21 * len(labels), min(30 * len(labels), 270)), across, _rows(labels))


def waterfall_steps(reasons: Sequence[Reason], most: int) -> list[tuple[str, float]]:
    """Each bar's label and effect. Past `most` bars, the last one gathers the rest."""
    steps = [(f"{reason.label}: {reason.value}", reason.effect) for reason in reasons]
    if len(steps) <= most:
        return steps
    rest = steps[most - 1 :]
    return [*steps[: most - 1], (f"{len(rest)} other findings", sum(effect for _, effect in rest))]


def by_importance(attributions: Attributions) -> list[int]:
    """The fields' positions, from the largest mean absolute effect down."""
    return np.argsort(-abs(attributions.values).mean(axis=0), kind="stable").tolist()


def importance(attributions: Attributions) -> go.Figure:
    shown = by_importance(attributions)[:MOST_FIELDS]
    means = 100 * abs(attributions.values[:, shown]).mean(axis=0)
    labels = [attributions.fields[column].label for column in shown]
    return field_bars(labels, means, "Mean size of the effect (percentage points)")


def field_bars(labels: Sequence[str], sizes: np.ndarray, title: str) -> go.Figure:
    bars = go.Bar(
        x=sizes,
        y=list(range(len(labels))),
        orientation="h",
        marker_color=BLUE,
        texttemplate="%{x:.1f}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    across = {"title": title, "range": [0, 1.12 * max(sizes)]}
    return _figure([bars], 70 + 28 * len(labels), across, _rows(labels))


def beeswarm(attributions: Attributions) -> go.Figure:
    """One point per patient and recorded field, coloured by the rank of the field's value."""
    shown = by_importance(attributions)[:MOST_FIELDS]
    traces = []
    for level, column in enumerate(shown):
        rows = _recorded(attributions, column)
        effects, values = attributions.values[rows, column], attributions.data[rows, column]
        marker = {"size": 5, "color": _ranks(values), "coloraxis": "coloraxis"}
        traces.append(_points(attributions, column, 100 * effects, level + _swarm(effects), marker))
    labels = [attributions.fields[column].label for column in shown]
    figure = _figure(traces, 70 + 28 * len(shown), {"title": _EFFECT, "zeroline": True}, _rows(labels))
    key = {"title": "Value", "tickvals": [0, 1], "ticktext": ["low or no", "high or yes"], "thickness": 10}
    return figure.update_layout(coloraxis={"colorscale": _LOW_TO_HIGH, "cmin": 0, "cmax": 1, "colorbar": key})


def dependence(attributions: Attributions, field_name: str) -> go.Figure:
    """One field's effect against its value, for the patients who have it recorded."""
    column = [field.name for field in attributions.fields].index(field_name)
    field, rows = attributions.fields[column], _recorded(attributions, column)
    values, across = attributions.data[rows, column], dict[str, Any](title=escape(field.title))
    if field.levels:
        values = values + np.random.default_rng(0).uniform(-0.25, 0.25, len(rows))
        across |= {"tickvals": list(range(len(field.levels))), "ticktext": list(map(escape, field.levels))}
    marker = {"size": 6, "color": BLUE, "opacity": 0.6}
    trace = _points(attributions, column, values, 100 * attributions.values[rows, column], marker)
    return _figure([trace], 340, across, {"title": "Effect (percentage points)", "zeroline": True})


def _recorded(attributions: Attributions, column: int) -> np.ndarray:
    return np.flatnonzero(~np.isnan(attributions.data[:, column]))


def _points(
    attributions: Attributions, column: int, x: np.ndarray, y: np.ndarray, marker: dict[str, Any]
) -> dict[str, Any]:
    field, rows = attributions.fields[column], _recorded(attributions, column)
    values, effects = attributions.data[rows, column].tolist(), attributions.values[rows, column].tolist()
    words = {value: escape(f"{field.label}: {field.show(value)}") for value in set(values)}
    details = zip(rows.tolist(), map(words.get, values), map(points, effects), strict=True)
    drawing = {"type": "scatter", "mode": "markers", "marker": marker, "hovertemplate": _HOVER}
    return {**drawing, "x": x, "y": y, "customdata": np.array(list(details), dtype=object)}


def _ranks(values: np.ndarray) -> np.ndarray:
    distinct, ranks = np.unique(values, return_inverse=True)
    return ranks / max(len(distinct) - 1, 1)


def _swarm(effects: np.ndarray) -> np.ndarray:
    """Offsets across a row of the plot, wider where the points are dense."""
    counts, edges = np.histogram(effects, bins=40)
    density = counts[np.digitize(effects, edges[1:-1])] / max(counts.max(), 1)
    return 0.4 * np.sqrt(density) * np.random.default_rng(0).uniform(-1, 1, len(effects))


def _rows(labels: Sequence[str]) -> dict[str, Any]:
    ticks = {"tickvals": list(range(len(labels))), "ticktext": [escape(text, quote=False) for text in labels]}
    return {**ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False, "zeroline": False}


def _figure(traces: Sequence[Any], height: int, across: dict[str, Any], down: dict[str, Any]) -> go.Figure:
    fixed = {"fixedrange": True, "automargin": True}
    layout = {"height": height, "margin": {"l": 0, "r": 10, "t": 6, "b": 0}, "showlegend": False}
    return go.Figure(
        traces, {**layout, "xaxis": across | fixed, "yaxis": down | fixed, "hovermode": "closest"}
    )
