"""Signs that the contours, and so the measurements, are wrong."""

from dataclasses import dataclass

from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.measurements.volumes import Values
from cvd_core.imaging.measurements.walls import Walls
from cvd_core.imaging.reading import Reading


@dataclass(frozen=True)
class Flag:
    check: str
    message: str
    failed: bool = True
    slices: tuple[int, ...] = ()


def quality_flags(
    reading: Reading, heart: Heart, walls: dict[int, Walls], values: Values
) -> tuple[Flag, ...]:
    return ()
