"""The left-ventricular wall of each slice, traced along rays from the centre of the cavity."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates

from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV

RAYS = 72
ANGLES = (np.arange(RAYS) + 0.5) * 2 * np.pi / RAYS
"""From the x axis towards the y axis, which is clockwise when y points down."""

_DIRECTIONS = np.stack([np.cos(ANGLES), np.sin(ANGLES)])
_STEPS_PER_PIXEL = 2
_SLOPE_RAYS = 2
_THINNEST_WALL_PIXELS = 0.35


@dataclass(frozen=True, eq=False)
class Walls:
    """One frame's `slices`, from base to apex. Lengths are in mm, or in pixels where no spacing is known.

    `thickness` is (slice, ray), NaN where the ring is open; `towards_rv` is (slice, 2), a unit vector in
    x and y, or zero where the slice has no right ventricle.
    """

    slices: np.ndarray
    thickness: np.ndarray
    towards_rv: np.ndarray

    @property
    def open_share(self) -> np.ndarray:
        """For each slice, the share of the cavity's rim that has no myocardium."""
        return np.isnan(self.thickness).mean(axis=1)


def trace(heart: Heart, frame: int) -> Walls:
    slices = heart.ventricle_slices(frame)
    pixel_mm = np.array(heart.geometry.pixel_mm or (1.0, 1.0))
    thickness, towards_rv = np.empty((len(slices), RAYS)), np.zeros((len(slices), 2))
    for row, index in enumerate(slices):
        labels = heart.mask[:, :, index, frame]
        centre = np.argwhere(labels == LV).mean(axis=0)
        thickness[row] = _thickness(labels, centre, pixel_mm)
        towards_rv[row] = _towards_rv(labels, centre, pixel_mm)
    return Walls(slices, thickness, towards_rv)


def _thickness(labels: np.ndarray, centre: np.ndarray, pixel_mm: np.ndarray) -> np.ndarray:
    """The length of each ray within the myocardium, projected on the normal of the endocardium.

    Along the ray itself the wall would seem thicker wherever the cavity is not a circle.
    """
    step = pixel_mm.min() / _STEPS_PER_PIXEL
    reach = np.hypot(*((np.argwhere(labels >= MYOCARDIUM) - centre) * pixel_mm).T).max() + 2 * pixel_mm.max()
    offsets = _DIRECTIONS[:, :, None] * np.arange(step / 2, reach, step)
    points = centre[:, None, None] + offsets / pixel_mm[:, None, None]
    cavity, wall = (
        step * map_coordinates((labels == label).astype(np.float32), points, order=1).sum(axis=1)
        for label in (LV, MYOCARDIUM)
    )
    swept = 2 * _SLOPE_RAYS * (2 * np.pi / RAYS)
    slope = (np.roll(cavity, -_SLOPE_RAYS) - np.roll(cavity, _SLOPE_RAYS)) / swept
    across = wall * np.cos(np.arctan2(slope, cavity + wall / 2))
    return np.where(wall > _THINNEST_WALL_PIXELS * pixel_mm.min(), across, np.nan)


def _towards_rv(labels: np.ndarray, centre: np.ndarray, pixel_mm: np.ndarray) -> np.ndarray:
    """The middle of the arc that the right ventricle covers, which is the middle of the septum."""
    x, y = ((np.argwhere(labels == RV) - centre) * pixel_mm).T
    covered = np.unique((np.arctan2(y, x) * RAYS / (2 * np.pi)) // 1).astype(int)
    total = _DIRECTIONS[:, covered].sum(axis=1)
    return total / max(np.hypot(*total), 1.0)
