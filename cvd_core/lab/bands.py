"""The median and quartiles of a method's curves over its seeds."""

from typing import Literal, NamedTuple

import numpy as np

from cvd_core.lab.results import Comparison, Curve

Axis = Literal["evaluations", "seconds"]
_POINTS = 120


class Band(NamedTuple):
    x: np.ndarray
    low: np.ndarray
    median: np.ndarray
    high: np.ndarray


def band(curves: list[Curve], axis: Axis) -> Band:
    """From where every curve has begun to where the median one ends. A curve holds its last value."""
    steps = [np.array(getattr(curve, axis)) for curve in curves]
    first = max(x[0] for x in steps)
    last = max(first, float(np.median([x[-1] for x in steps])))
    grid = np.geomspace(first, last, _POINTS) if axis == "seconds" else np.unique(np.concatenate(steps))
    grid = np.unique(grid.clip(first, last))
    grid = grid[np.unique(np.linspace(0, len(grid) - 1, _POINTS).round().astype(int))]
    values = [
        np.array(curve.values)[np.searchsorted(x, grid, side="right") - 1]
        for x, curve in zip(steps, curves, strict=True)
    ]
    return Band(grid, *np.quantile(values, [0.25, 0.5, 0.75], axis=0))


def bands(comparison: Comparison, axis: Axis) -> dict[str, Band]:
    """Of each method's finished runs or, until it has one, of those under way."""
    found = {}
    for method in comparison.plan.methods:
        finished = [run.curve for run, _ in comparison.finished(method)]
        curves = finished or [
            run.curve for run in comparison.runs if run.method == method and run.curve.values
        ]
        if curves:
            found[method] = band(curves, axis)
    return found
