"""A paper's learning curves and the time of its stages."""

import plotly.graph_objects as go

from cvd_core.figures.palette import BLUE, VERMILION
from cvd_core.figures.performance import titled

_PARTS = {"train": ("Training", BLUE, "solid"), "validation": ("Validation", VERMILION, "dash")}


def learning_curve(title: str, history: dict[str, list[float]], quantity: str) -> go.Figure:
    """`quantity` is "loss" or "accuracy". The first entry of `history` counts epochs or evaluations."""
    step = next(iter(history))
    traces = [
        go.Scatter(x=history[step], y=values, name=name, mode="lines", line={"color": colour, "dash": dash})
        for part, (name, colour, dash) in _PARTS.items()
        if (values := history.get(f"{part}_{quantity}"))
    ]
    axes = {"xaxis": {"title": step.capitalize()}, "yaxis": {"title": quantity.capitalize()}}
    legend = {"showlegend": True, "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"}}
    return go.Figure(traces, titled(title) | axes | legend).update_layout(margin_t=70)


def stage_times(title: str, seconds: dict[str, float]) -> go.Figure:
    labels = [f"{each:.3f} s" for each in seconds.values()]
    bars = go.Bar(
        x=list(seconds.values()),
        y=list(seconds),
        text=labels,
        orientation="h",
        marker_color=BLUE,
        hoverinfo="skip",
    )
    axes = {"xaxis": {"title": "Processor seconds for one fit"}, "yaxis": {"autorange": "reversed"}}
    return go.Figure(bars, titled(title) | axes)
