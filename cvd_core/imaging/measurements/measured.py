"""All that is measured on one reading's contours."""

from dataclasses import dataclass

from cvd_core.imaging.measurements import volumes
from cvd_core.imaging.measurements.bullseye import Bullseye, bullseye
from cvd_core.imaging.measurements.heart import Heart, heart_of
from cvd_core.imaging.measurements.walls import Walls, trace
from cvd_core.imaging.reading import Reading


@dataclass(frozen=True, eq=False)
class Measured:
    """`walls` are by key frame."""

    heart: Heart
    walls: dict[int, Walls]
    bullseye: Bullseye | None
    values: volumes.Values


def measure(reading: Reading, bsa_m2: float | None = None) -> Measured | None:
    """None if there is no contour at all."""
    heart = heart_of(reading)
    if heart is None:
        return None
    walls = {frame: trace(heart, frame) for frame in heart.key_frames}
    first, *others = walls.values()
    segments = bullseye(first, others[0] if others else None, heart.geometry, reading.anterior_clockwise)
    values = volumes.values_of(heart, bsa_m2)
    if segments and heart.ed is not None:
        values["max_wall_thickness_mm"] = max(segment.thickness_mm or 0 for segment in segments.segments)
    return Measured(heart, walls, segments, values)
