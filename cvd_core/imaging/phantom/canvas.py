"""Painting tissues by their signed distance, in millimetres from the middle of the left ventricle.

Water has a positive signal and fat a negative one. Where they share a pixel they cancel, which draws the dark
line that outlines every organ in balanced steady-state images. Arrays are (y, x), after any other axis.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

PIXEL_MM = 1.5
WIDTH, HEIGHT = 208, 256
LEFT_MM, TOP_MM = -126.0, -200.0
X_MM = (LEFT_MM + PIXEL_MM * np.arange(WIDTH, dtype=np.float32))[None, :]
Y_MM = (TOP_MM + PIXEL_MM * np.arange(HEIGHT, dtype=np.float32))[:, None]

BLOOD, FAT, MYOCARDIUM, MUSCLE, LIVER, SPLEEN, LUNG = 0.92, -0.86, 0.23, 0.17, 0.22, 0.34, 0.03

Field = np.ndarray | float


def cover(distance_mm: np.ndarray, edge_mm: float = 1.9) -> np.ndarray:
    """The share of each pixel that lies inside a shape, where the distance is negative."""
    return np.clip(0.5 - distance_mm * (1 / edge_mm), 0, 1)


def paint(image: np.ndarray, share: np.ndarray, signal: Field) -> None:
    image += share * (signal - image)


def ellipse(x_mm: np.ndarray, y_mm: np.ndarray, a_mm: Field, b_mm: Field, degrees: float = 0) -> np.ndarray:
    """Roughly the distance from an ellipse at the origin, whose `a` axis is turned clockwise from x."""
    cos, sin = float(np.cos(np.radians(degrees))), float(np.sin(np.radians(degrees)))
    u, v = (x_mm * cos + y_mm * sin) / a_mm, (y_mm * cos - x_mm * sin) / b_mm
    return (np.sqrt(u * u + v * v) - 1) * np.minimum(a_mm, b_mm)


def outline(corners_mm: Sequence[tuple[float, float]]) -> np.ndarray:
    """The distance from a closed curve that rounds off these corners."""
    points = np.array(corners_mm, float)
    for _ in range(3):
        following = np.roll(points, -1, axis=0)
        points = np.hstack([0.75 * points + 0.25 * following, 0.25 * points + 0.75 * following]).reshape(
            -1, 2
        )
    picture = Image.new("1", (WIDTH, HEIGHT))
    ImageDraw.Draw(picture).polygon(((points - (LEFT_MM, TOP_MM)) / PIXEL_MM).ravel().tolist(), fill=1)
    inside = np.asarray(picture)
    distance = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
    return ndimage.gaussian_filter(PIXEL_MM * distance.astype(np.float32), 1.6)


def texture(rng: np.random.Generator, n_slices: int, grain_mm: tuple[float, float, float]) -> np.ndarray:
    """Smooth noise of unit spread, (slice, y, x); `grain_mm` is in that order, with slices 10 mm apart."""
    depth_mm, *in_plane_mm = grain_mm
    n_knots = [
        max(2, round(PIXEL_MM * size / mm)) for size, mm in zip((HEIGHT, WIDTH), in_plane_mm, strict=True)
    ]
    knots = rng.standard_normal((n_slices, *n_knots), np.float32)
    knots = ndimage.gaussian_filter(knots, (depth_mm / 10, 0.6, 0.6), mode="wrap")
    planes = [Image.fromarray(plane).resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC) for plane in knots]
    return np.array(planes) / knots.std()
