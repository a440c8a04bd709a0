"""The volume-time curve, the bull's-eye and the pattern's probabilities."""

from dataclasses import dataclass

import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from cvd_core.figures.palette import BLUE, GREY, VERMILION
from cvd_core.imaging.measurements.bullseye import Bullseye, Segment
from cvd_core.imaging.measurements.volumes import VolumeCurve
from cvd_core.imaging.pattern.model import GROUPS
from cvd_core.risk.reasons import percent

_MARGIN = {"l": 0, "r": 10, "t": 10, "b": 0}
_DARK_TEXT_FROM = 0.55


@dataclass(frozen=True)
class Scale:
    """Fixed, so that a colour means the same in every study. Plotly and Matplotlib both know `colours`."""

    title: str
    low: float
    high: float
    decimals: int
    colours: str = "cividis"

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)

    def text(self, value: float | None) -> str:
        return "–" if value is None else f"{value:z.{self.decimals}f}"

    def text_colour(self, value: float | None) -> str:
        return "black" if value is None or self.share(value) > _DARK_TEXT_FROM else "white"


SCALES = {
    "thickness_mm": Scale("Wall thickness (mm)", 2, 18, 1),
    "thickening_percent": Scale("Systolic thickening (%)", 0, 100, 0),
}
"""By attribute of a segment."""


def volume_curve(curve: VolumeCurve, ed_frame: int | None, es_frame: int | None) -> go.Figure:
    times = curve.times_ms or tuple(range(1, len(curve.lv_ml) + 1))
    lines = [
        go.Scatter(
            x=times, y=volumes, name=name, line={"color": colour, "dash": dash}, hovertemplate="%{y:.0f} mL"
        )
        for name, volumes, colour, dash in (
            ("LV", curve.lv_ml, VERMILION, "solid"),
            ("RV", curve.rv_ml, BLUE, "dash"),
        )
    ]
    marks = [
        {"x": times[frame], "y": curve.lv_ml[frame], "text": name, "ax": 0, "ay": rise, "arrowcolor": GREY}
        for name, frame, rise in (("ED", ed_frame, -24), ("ES", es_frame, 24))
        if frame is not None
    ]
    layout = {
        "height": 215,
        "margin": _MARGIN,
        "annotations": marks,
        "hovermode": "x unified",
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 0, "yanchor": "bottom"},
        "xaxis": {"title": "Time after the trigger (ms)" if curve.times_ms else "Frame", "fixedrange": True},
        "yaxis": {"title": "Volume (mL)", "rangemode": "tozero", "fixedrange": True},
    }
    return go.Figure(lines, layout).update_traces(mode="lines+markers", marker_size=5)


def bullseye(plot: Bullseye, attribute: str) -> go.Figure:
    """`attribute` is one of `SCALES`."""
    scale, segments = SCALES[attribute], plot.segments
    values = [getattr(segment, attribute) for segment in segments]
    x, y = zip(*(segment.centre() for segment in segments), strict=True)
    bar = {"thickness": 10, "len": 0.7, "outlinewidth": 0}
    numbers = go.Scatter(
        x=x,
        y=y,
        mode="markers+text",
        text=list(map(scale.text, values)),
        textfont={"color": list(map(scale.text_colour, values)), "size": 13},
        hovertext=[f"{s.number}: {s.name}" if s.name else f"{s.ring} ring" for s in segments],
        hoverinfo="text",
        marker={"color": values, "colorscale": scale.colours, "cmin": scale.low, "cmax": scale.high},
    ).update(marker={"opacity": 0, "colorbar": bar})
    sides = [
        {"text": text, "x": 1.1 * across, "y": 1.1 * up, "textangle": 90 * across, "showarrow": False}
        for text, across, up in plot.side_labels
    ]
    hidden = {"visible": False, "range": [-1.2, 1.2], "fixedrange": True, "constrain": "domain"}
    layout = {
        "height": 360,
        "margin": _MARGIN,
        "showlegend": False,
        "annotations": sides,
        "hoverdistance": 30,
    }
    wedges = [_wedge(segment, value, scale) for segment, value in zip(segments, values, strict=True)]
    return go.Figure(
        [numbers], {**layout, "shapes": wedges, "xaxis": hidden, "yaxis": hidden | {"scaleanchor": "x"}}
    )


def _wedge(segment: Segment, value: float | None, scale: Scale) -> dict[str, object]:
    colour = GREY if value is None else sample_colorscale(scale.colours, scale.share(value))[0]
    path = "M" + "L".join(f"{x:.4f},{y:.4f}" for x, y in zip(*segment.outline(), strict=True)) + "Z"
    return {
        "type": "path",
        "path": path,
        "fillcolor": colour,
        "layer": "below",
        "line": {"color": "white", "width": 1},
    }


def pattern_bars(probabilities: dict[str, float]) -> go.Figure:
    ranked = sorted(probabilities.items(), key=lambda item: item[1])
    bars = go.Bar(
        x=[100 * share for _, share in ranked],
        y=[GROUPS[group] for group, _ in ranked],
        text=[percent(share).replace("<", "&lt;").replace(">", "&gt;") for _, share in ranked],
        orientation="h",
        marker_color=BLUE,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    across = {"title": "Probability", "range": [0, 112], "ticksuffix": "%", "fixedrange": True}
    return go.Figure(
        [bars], {"height": 240, "margin": _MARGIN, "xaxis": across, "yaxis": {"fixedrange": True}}
    )
