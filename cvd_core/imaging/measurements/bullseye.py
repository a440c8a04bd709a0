"""Wall thickness and thickening in the AHA's 16 segments, and where each segment lies in a bull's-eye."""

from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.measurements.walls import ANGLES, Walls
from cvd_core.imaging.study import Geometry

_SIX_WALLS = ("anterior", "anteroseptal", "inferoseptal", "inferior", "inferolateral", "anterolateral")
RINGS = {"basal": _SIX_WALLS, "mid": _SIX_WALLS, "apical": ("anterior", "septal", "inferior", "lateral")}
_MOST_OPEN_SHARE = 0.5
_SEPTUM_DEGREES, _ANTERIOR_DEGREES = 180, 90


@dataclass(frozen=True)
class Segment:
    """`degrees` run anticlockwise from three o'clock, with the septum at nine; `radii` are out of 1.

    `number` and `name` are the AHA's, and are None while anterior cannot be told from inferior.
    """

    number: int | None
    name: str | None
    ring: str
    degrees: tuple[float, float]
    radii: tuple[float, float]
    thickness_mm: float | None
    es_thickness_mm: float | None
    thickening_percent: float | None

    def outline(self) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of a closed polygon, with y upwards."""
        arc = np.radians(np.linspace(*self.degrees, 25))
        points = np.concatenate([self.radii[1] * np.exp(1j * arc), self.radii[0] * np.exp(1j * arc[::-1])])
        return np.append(points, points[0]).real, np.append(points, points[0]).imag

    def centre(self) -> tuple[float, float]:
        point = np.mean(self.radii) * np.exp(1j * np.radians(np.mean(self.degrees)))
        return float(point.real), float(point.imag)


@dataclass(frozen=True)
class Bullseye:
    segments: tuple[Segment, ...]
    named: bool

    @property
    def side_labels(self) -> tuple[tuple[str, float, float], ...]:
        """The words round the rim, each with the direction, in x and y, in which it stands."""
        if not self.named:
            return (("RV side", -1, 0),)
        return ("Anterior", 0, 1), ("Septal", -1, 0), ("Inferior", 0, -1), ("Lateral", 1, 0)


def bullseye(
    walls: Walls, es_walls: Walls | None, geometry: Geometry, anterior_clockwise: bool | None
) -> Bullseye | None:
    """`walls` are those at ED, or in a lone frame. None without a spacing, a septum or three slices."""
    septum = walls.towards_rv.sum(axis=0)
    if geometry.pixel_mm is None or not septum.any() or len(_usable(walls)) < len(RINGS):
        return None
    if geometry.orientation_known:
        anterior_clockwise = _superior_is_clockwise(septum, geometry)
    named, turn = anterior_clockwise is not None, 1 if anterior_clockwise is False else -1
    degrees = _SEPTUM_DEGREES + turn * np.degrees(ANGLES - np.arctan2(septum[1], septum[0]))
    segments: list[Segment] = []
    for level, (ring, names) in enumerate(RINGS.items()):
        width = 360 / len(names)
        for place, name in enumerate(names):
            start = _ANTERIOR_DEGREES + (place - 0.5) * width
            rays = (degrees - start) % 360 < width
            ed, es = _mean_mm(walls, level, rays), _mean_mm(es_walls, level, rays)
            segment = Segment(
                number=len(segments) + 1 if named else None,
                name=f"{ring} {name}" if named else None,
                ring=ring,
                degrees=(start, start + width),
                radii=(0.71 - 0.29 * level, 1 - 0.29 * level),
                thickness_mm=ed,
                es_thickness_mm=es,
                thickening_percent=100 * (es / ed - 1) if ed and es else None,
            )
            segments.append(segment)
    return Bullseye(tuple(segments), named)


def _superior_is_clockwise(septum: np.ndarray, geometry: Geometry) -> bool:
    """Of the two walls beside the septum, the anterior one lies towards the head."""
    quarter_turn = np.array([-septum[1], septum[0]])
    return bool(quarter_turn @ np.array(geometry.directions)[:2, 2] > 0)


def _usable(walls: Walls) -> np.ndarray:
    return walls.thickness[walls.open_share < _MOST_OPEN_SHARE]


def _mean_mm(walls: Walls | None, level: int, rays: np.ndarray) -> float | None:
    """The mean over a third of the ventricle's own length in that frame, so rings follow its shortening."""
    if walls is None or len(thickness := _usable(walls)) < len(RINGS):
        return None
    levels = ((np.arange(len(thickness)) + 0.5) * len(RINGS) / len(thickness)).astype(int)
    values = thickness[levels == level][:, rays]
    return None if np.isnan(values).all() else float(np.nanmean(values))
