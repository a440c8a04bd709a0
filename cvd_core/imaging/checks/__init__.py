"""Signs that the contours, and so the measurements, are wrong. docs/mri-measurements.md gives their rates."""

from cvd_core.imaging.checks import coverage, physiology, slices
from cvd_core.imaging.checks.flag import Flag
from cvd_core.imaging.measurements.measured import Measured
from cvd_core.imaging.reading import Reading


def quality_flags(reading: Reading, measured: Measured) -> tuple[Flag, ...]:
    """Failures first, then cautions."""
    heart, values = measured.heart, measured.values
    flags = [
        *(Flag("spacing", warning, failed=True) for warning in reading.study.warnings),
        slices.unreadable(reading, heart),
        coverage.gaps(heart),
        coverage.base(heart),
        coverage.apex(heart),
        slices.broken_rings(heart, measured.walls),
        slices.islands(heart),
        slices.doubtful(reading, heart),
        physiology.size(values),
        physiology.contraction(heart),
        physiology.jumps(heart),
        physiology.masses(heart),
        physiology.stroke_volumes(values),
    ]
    return tuple(sorted(filter(None, flags), key=lambda flag: not flag.failed))
