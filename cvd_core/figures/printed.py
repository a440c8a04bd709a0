"""The report's figures, each drawn into Matplotlib axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from cvd_core.figures.mri import SCALES
from cvd_core.figures.palette import GREY, LOWERS, RAISES, STRUCTURES
from cvd_core.imaging.display import KeyImage
from cvd_core.imaging.measurements.bullseye import Bullseye
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV
from cvd_core.risk.reasons import percent, points

_LABEL_SIZE = 7


def waterfall(axes: Axes, base: float, effects: Sequence[float]) -> None:
    """One row for the starting point, one for each effect, and one for the result."""
    levels = base + np.concatenate([[0], np.cumsum(effects)])
    starts, widths = np.array([0, *levels[:-1], 0]), np.array([base, *effects, levels[-1]])
    colours = [GREY, *(RAISES if effect > 0 else LOWERS for effect in effects), GREY]
    axes.barh(range(len(widths)), widths, 0.7, starts, color=colours)
    axes.vlines(levels, np.arange(len(levels)), np.arange(len(levels)) + 1, GREY, linewidth=0.5)
    ends = np.maximum(starts, starts + widths) + 0.015 * levels.max()
    for row, text in enumerate([percent(base), *map(points, effects), percent(levels[-1])]):
        axes.text(ends[row], row, text, size=_LABEL_SIZE, va="center")
    axes.set(xlim=(min(0, levels.min()), 1.15 * levels.max()), ylim=(len(widths) - 0.5, -0.5))


def overlay(axes: Axes, image: KeyImage) -> None:
    axes.imshow(image.grey, "gray", vmin=0, vmax=255, aspect=image.aspect, interpolation="bicubic")
    for label, inside in ((RV, [RV]), (MYOCARDIUM, [MYOCARDIUM, LV]), (LV, [LV])):
        if (image.labels == label).any() and min(image.labels.shape) > 1:
            axes.contour(np.isin(image.labels, inside), [0.5], colors=STRUCTURES[label], linewidths=0.7)


def bullseye(axes: Axes, target: Bullseye, measure: str) -> None:
    """`measure` is one of `SCALES`."""
    scale = SCALES[measure]
    for segment in target.segments:
        value = getattr(segment, measure)
        fill = "0.93" if value is None else colormaps[scale.colours](scale.share(value))
        axes.fill(*segment.outline(), facecolor=fill, edgecolor="white", linewidth=0.8)
        x, y = segment.centre()
        axes.text(x, y, scale.text(value), size=5.5, color=scale.text_colour(value), ha="center", va="center")
    for words, x, y in target.side_labels:
        axes.text(1.1 * x, 1.1 * y, words, size=6, rotation=-90 * x, ha="center", va="center")
    axes.set(xlim=(-1.18, 1.18), ylim=(-1.18, 1.18), aspect=1)
