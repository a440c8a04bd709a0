"""A model's curves and confusion matrix. The dot on a curve marks the chosen threshold."""

from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from cvd_core.evaluation import curves
from cvd_core.evaluation.intervals import Estimate
from cvd_core.evaluation.metrics import confusion_metrics
from cvd_core.evaluation.performance import BINS, THRESHOLDS, Performance
from cvd_core.figures.palette import BLUE, GREEN, GREY, VERMILION

_SHARE = {"range": [-0.02, 1.02], "tickformat": ".0%", "dtick": 0.25, "showgrid": True, "zeroline": False}
_MARKS = ((VERMILION, "diamond"), (GREEN, "square"), (BLUE, "circle"))
_HOVER = "Threshold %{customdata:.0%}<br>%{x:.1%}, %{y:.1%}<extra></extra>"


def roc(performance: Performance, threshold: float) -> go.Figure:
    rates = confusion_metrics(performance.sweep())
    traces = [_guide([0, 1], [0, 1]), *_curve(rates["fpr"], rates["sensitivity"], threshold)]
    return _figure("ROC curve", traces, "1 − specificity", "Sensitivity")


def precision_recall(performance: Performance, threshold: float) -> go.Figure:
    rates = confusion_metrics(performance.sweep())
    by_chance = performance.n_positive / performance.n_rows
    traces = [_guide([0, 1], [by_chance] * 2), *_curve(rates["sensitivity"], rates["precision"], threshold)]
    return _figure("Precision and recall", traces, "Recall (sensitivity)", "Precision (PPV)")


def calibration(performance: Performance) -> go.Figure:
    groups = curves.calibration(performance)
    points = go.Scatter(
        x=groups.predicted,
        y=groups.observed,
        error_y=_bars(groups.observed, groups.low, groups.high),
        customdata=groups.rows,
        mode="markers",
        marker={"color": BLUE, "size": 8},
        hovertemplate="%{customdata:,.0f} patients<br>predicted %{x:.1%}, observed %{y:.1%}<extra></extra>",
    )
    return _figure("Calibration", [_guide([0, 1], [0, 1]), points], "Predicted", "Observed")


def decision(performance: Performance, threshold: float) -> go.Figure:
    curve = curves.decision(performance)
    most = max(curve.acting_on_all[0], 0.01)
    traces = [
        _guide(curve.thresholds, curve.acting_on_all).update(name="Act on all", showlegend=True),
        _guide([0, 1], [0, 0]).update(name="Act on none", showlegend=True, line_dash="solid"),
        *_curve(curve.thresholds, curve.by_model, threshold, "Threshold %{x:.0%}: %{y:.3f}<extra></extra>"),
    ]
    figure = _figure("Decision curve", traces, "Threshold", "Net benefit")
    figure.update_layout(legend={"x": 1, "y": 1, "xanchor": "right", "bgcolor": "rgba(0,0,0,0)"})
    return figure.update_yaxes(range=[-0.1 * most, 1.2 * most], tickformat=".2f", dtick=None)


def confusion_matrix(performance: Performance, threshold: float) -> go.Figure:
    counts = performance.confusion(threshold)
    positives, negatives = performance.n_positive, performance.n_rows - performance.n_positive
    tp, fp = round(float(counts.tp)), round(float(counts.fp))
    cells = np.array([[tp, positives - tp], [fp, negatives - fp]])
    names = [["true positives", "false negatives"], ["false positives", "true negatives"]]
    matrix = go.Heatmap(
        z=cells / np.maximum(cells.sum(axis=1, keepdims=True), 1),
        x=[f"Predicted {threshold:.0%} or more", f"Predicted under {threshold:.0%}"],
        y=["With the<br>outcome", "Without"],
        text=[[f"<b>{cells[row, at]:,}</b><br>{names[row][at]}" for at in (0, 1)] for row in (0, 1)],
        texttemplate="%{text}",
        textfont={"size": 15, "color": "#10202e"},
        colorscale=["#eef4f9", "#6db3e2"],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=3,
        ygap=3,
        hovertemplate="%{z:.1%} of this row<extra></extra>",
    )
    axes = {"xaxis": {"fixedrange": True}, "yaxis": {"autorange": "reversed", "fixedrange": True}}
    return go.Figure(matrix, titled("Confusion matrix") | axes)


def intervals_plot(
    title: str, estimates: dict[str, Estimate], spec: str, reference: float = np.nan
) -> go.Figure:
    """One row for each named estimate, with a dotted line at `reference`."""
    figure = series_plot(title, {"": estimates}, spec)
    if np.isfinite(reference):
        figure.add_vline(reference, line={"color": GREY, "dash": "dot", "width": 1})
    return figure


def series_plot(title: str, series: dict[str, dict[str, Estimate]], spec: str) -> go.Figure:
    """One row for each named estimate, with up to three series side by side. `spec` formats a value."""
    traces = []
    for (name, estimates), (colour, symbol) in zip(
        series.items(), (*_MARKS[: len(series) - 1], _MARKS[-1]), strict=True
    ):
        value, low, high = np.array(list(estimates.values())).T
        traces.append(
            go.Scatter(
                x=value,
                y=[escape(row, quote=False) for row in estimates],
                name=name,
                orientation="h",
                error_x=_bars(value, low, high) | {"color": colour},
                text=[format(estimate, spec) for estimate in estimates.values()],
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": 8},
                hovertemplate="%{y}: %{text}<extra></extra>",
            )
        )
    several = len(series) > 1
    layout = {
        "xaxis": {
            "showgrid": True,
            "tickformat": ".0%" if spec.endswith("%") else "",
            "range": _extent(series),
        },
        "yaxis": {"autorange": "reversed", "type": "category"},
        "scattermode": "group",
        "scattergap": 0.4,
        "showlegend": several,
        "legend": {"orientation": "h", "y": 0, "yref": "container", "x": 0, "xref": "container"},
        "height": 70 + 50 * several + (16 + 10 * len(series)) * len(estimates),
    }
    return go.Figure(traces, titled(title) | layout)


def _extent(series: dict[str, dict[str, Estimate]]) -> list[float] | None:
    """Plotly would stretch grouped points to zero, as it does bars."""
    values = np.array([estimate for estimates in series.values() for estimate in estimates.values()])
    values = values[np.isfinite(values)]
    if not values.size:
        return None
    margin = 0.05 * np.ptp(values) + 0.002
    return [values.min() - margin, values.max() + margin]


def _curve(x: np.ndarray, y: np.ndarray, threshold: float, hover: str = _HOVER) -> list[go.Scatter]:
    at = [round(threshold * BINS)]
    shared = {"hovertemplate": hover, "showlegend": False}
    return [
        go.Scatter(
            x=x, y=y, customdata=THRESHOLDS, mode="lines", line={"color": BLUE, "width": 2.5}, **shared
        ),
        go.Scatter(
            x=x[at], y=y[at], customdata=THRESHOLDS[at], marker={"color": VERMILION, "size": 10}, **shared
        ),
    ]


def _guide(x: ArrayLike, y: ArrayLike) -> go.Scatter:
    line = {"color": GREY, "dash": "dot", "width": 1.5}
    return go.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)


def _bars(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, Any]:
    return {"array": high - value, "arrayminus": value - low, "color": BLUE, "thickness": 1.5, "width": 0}


def _figure(title: str, traces: list[go.Scatter], x_title: str, y_title: str) -> go.Figure:
    axes = {"xaxis": {"title": x_title, **_SHARE}, "yaxis": {"title": y_title, **_SHARE}}
    return go.Figure(
        [trace.update(showlegend=bool(trace.showlegend)) for trace in traces], titled(title) | axes
    )


def titled(title: str) -> dict[str, Any]:
    margin = {"l": 0, "r": 12, "t": 34, "b": 0}
    return {
        "title": {"text": title, "font": {"size": 14}},
        "height": 340,
        "margin": margin,
        "dragmode": False,
    }
