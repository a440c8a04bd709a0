"""Hearts made of cylinders and ellipsoids, whose measurements are known."""

import numpy as np
from scipy.ndimage import gaussian_filter

from cvd_core.imaging.reading import Reading
from cvd_core.imaging.study import Geometry, Patient, Study
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV, Segmentation

FIELD_MM = 150
TAPER = (1, 1, 1, 0.97, 0.92, 0.84, 0.72, 0.55, 0.3)
"""Each slice's share of the greatest radius, from base to apex."""


def section(cavity_mm, wall_mm, rv_mm, pixel_mm=(1.0, 1.0), top_wall_mm=None):
    """(x, y) labels with the RV on the left. `top_wall_mm` holds within 30 degrees of straight up."""
    x, y = np.meshgrid(*(np.arange(mm / 2, FIELD_MM, mm) - FIELD_MM / 2 for mm in pixel_mm), indexing="ij")
    x, y = x - 15.3, y - 0.2
    wall = np.where(np.abs(np.arctan2(x, -y)) < np.pi / 6, top_wall_mm or wall_mm, wall_mm)
    labels = np.zeros(x.shape, np.uint8)
    labels[np.hypot(x + cavity_mm + wall_mm, y) < rv_mm] = RV
    labels[np.hypot(x, y) < cavity_mm + wall] = MYOCARDIUM
    labels[np.hypot(x, y) < cavity_mm] = LV
    return labels


def ventricles(cavities_mm=(26, 17), walls_mm=(8, 11.5), pixel_mm=(1.0, 1.0), taper=TAPER, top_wall_mm=None):
    """(x, y, slice, frame), base first. The RV has left the first slice in every frame but the fullest."""
    frames = []
    for cavity, wall in zip(cavities_mm, walls_mm, strict=True):
        rv = [1.3 * cavity * share for share in taper]
        rv[0] *= cavity == max(cavities_mm)
        slices = [section(cavity * s, wall, r, pixel_mm, top_wall_mm) for s, r in zip(taper, rv, strict=True)]
        frames.append(np.stack(slices, axis=-1))
    return np.stack(frames, axis=-1)


def reading_of(mask, pixel_mm=(1.0, 1.0), slice_mm=10.0, patient=None, name="", **geometry):
    pixels = gaussian_filter(np.array([40, 200, 80, 220], np.float32)[mask], (1, 1, 0, 0))
    study = Study(pixels, Geometry(pixel_mm, slice_mm, **geometry), patient or Patient(), name)
    return Reading(study, Segmentation(mask, np.zeros_like(mask), bool(mask.any()), "drawn"))


def cylinder_ml(radius_mm, taper=TAPER):
    return sum(np.pi * (radius_mm * share) ** 2 * 10 for share in taper) / 1000
