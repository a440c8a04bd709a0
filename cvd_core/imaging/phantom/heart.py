"""The beating heart. Depth runs from the mitral plane at end-diastole towards the apex."""

from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.phantom.canvas import BLOOD, FAT, MYOCARDIUM, X_MM, Y_MM, cover, ellipse, paint

N_FRAMES = 24
WINDOW = np.s_[..., 88:184, 24:120]
"""The part of the image, (y, x), in which anything moves."""

# How far the ventricles have contracted, through ejection, early filling, diastasis and the atrial kick.
_CYCLE = (
    (0, 0),
    (0.05, 0.06),
    (0.17, 0.6),
    (0.29, 0.94),
    (0.375, 1),
    (0.45, 0.88),
    (0.58, 0.34),
    (0.68, 0.2),
    (0.84, 0.16),
    (0.95, 0.02),
    (1, 0),
)
_CAVITY_APEX_MM, _APEX_MM = 85.0, 93.0
_TAPER = 2.6
"""The cross-section's area falls from base to apex as 1 - u ** _TAPER."""
_MUSCLE_ML = 118.0
_PAPILLARY_DEGREES = (-38, -22, 58, 76)
_PAPILLARY_MM = (4.4, 3.2, 4.6, 3.4)

_X, _Y = X_MM[:, WINDOW[2]], Y_MM[WINDOW[1]]


@dataclass(frozen=True)
class Beat:
    """The left ventricle's dimensions in each frame."""

    contraction: np.ndarray

    @classmethod
    def sampled(cls) -> "Beat":
        return cls(np.interp(np.arange(N_FRAMES) / N_FRAMES, *np.transpose(_CYCLE)).astype(np.float32))

    @property
    def base_mm(self) -> np.ndarray:
        return 10 * self.contraction

    @property
    def cavity_radius_mm(self) -> np.ndarray:
        return 27.5 - 8.8 * self.contraction

    @property
    def cavity_ml(self) -> np.ndarray:
        """Exact, and with papillary muscles and trabeculae counted as cavity."""
        return _ml_per_mm2(_CAVITY_APEX_MM - self.base_mm) * self.cavity_radius_mm**2

    @property
    def outer_radius_mm(self) -> np.ndarray:
        """Muscle keeps its volume, so the wall thickens as the cavity shrinks."""
        return np.sqrt((self.cavity_ml + _MUSCLE_ML) / _ml_per_mm2(_APEX_MM - self.base_mm))


def paint_heart(background: np.ndarray, depth_mm: float, grain: np.ndarray) -> np.ndarray:
    """One thin plane, (frame, y, x), over `background`. `grain` is fine noise, (y, x), for the trabeculae."""
    beat = Beat(Beat.sampled().contraction[:, None, None])
    image = np.repeat(background[None], N_FRAMES, axis=0)
    # Two shears take away the perfect roundness, and change no area.
    x = _X + 2.0 * beat.contraction + 1.1 * np.sin(_Y / 10 + depth_mm / 30)
    y = _Y + 0.8 * beat.contraction + 1.0 * np.sin(x / 12 + 1 - depth_mm / 40)
    radius = ellipse(x, y, 1 / 1.03, 1.03) * 1.03 + 1
    outer = radius - _tapered(beat.outer_radius_mm, depth_mm, beat.base_mm, _APEX_MM)
    right = _right_ventricle(beat, depth_mm, x, y)
    fat_mm = (
        np.clip(-0.08 * (y + x), -1.5, 3.5) + 0.4 * grain + max(depth_mm - 62, 0) * (0.4 + 0.006 * (y - x))
    )
    _paint_epicardium(image, outer, right, fat_mm, grain)
    paint(image, cover(right - 2 - 1.2 * beat.contraction - 0.4 * grain), MYOCARDIUM)
    strands = cover(1.0 - 0.008 * depth_mm - grain, 2.2) * cover(-right - 7 - 0.06 * depth_mm, 14)
    paint(image, cover(right + 0.4 * grain, 2.5), BLOOD * (0.84 + 0.02 * grain - 0.5 * strands))
    ventricle, atria = image.copy(), image
    _paint_left_ventricle(ventricle, beat, depth_mm, (x, y, radius), outer, grain)
    below_valve = cover(beat.base_mm - depth_mm, 3)
    if below_valve.min() == 1:
        return ventricle
    _paint_atria(atria, beat, x, y, grain)
    paint(atria, below_valve, ventricle)
    return atria


def _ml_per_mm2(length_mm: np.ndarray) -> np.ndarray:
    return np.pi * length_mm * _TAPER / (_TAPER + 1) / 1000


def _tapered(radius_mm: np.ndarray, depth_mm: float, base_mm: np.ndarray, apex_mm: float) -> np.ndarray:
    """The radius at this depth; past the apex it is negative, so that nothing is painted."""
    area = 1 - np.maximum((depth_mm - base_mm) / (apex_mm - base_mm), 0) ** _TAPER
    return radius_mm * np.sign(area) * np.sqrt(np.abs(area))


def _right_ventricle(beat: Beat, depth_mm: float, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The distance from a rounded triangle, of which the left ventricle then hides one side."""
    size = _tapered(0.92 - 0.31 * beat.contraction, depth_mm + 8, beat.base_mm - 6, 88.0)
    scale = np.maximum(size, 0.01)
    u, v = x + 17 + 14 * scale, y - 8
    distance = ellipse(u + 0.1 * v, v, 39 * scale, 62 * scale) - 30 * np.minimum(size, 0)
    diaphragm = 0.92 * y + 0.39 * x - 31 + 3 * beat.contraction
    roof = -y - 0.12 * x - 12 - 22 * scale
    return _smooth_maximum(_smooth_maximum(distance, diaphragm, 6), roof, 14)


def _smooth_maximum(a: np.ndarray, b: np.ndarray, width_mm: float) -> np.ndarray:
    return np.maximum(a, b) + np.maximum(width_mm - np.abs(a - b), 0) ** 2 / (4 * width_mm)


def _paint_epicardium(
    image: np.ndarray, outer: np.ndarray, right: np.ndarray, thickness_mm: np.ndarray, grain: np.ndarray
) -> None:
    """Fat fills the grooves between the ventricles, and covers the front of the heart and its apex."""
    heart = _smooth_maximum(-outer, 2.5 - right, 14)
    paint(image, cover(-heart - thickness_mm, 3), FAT * (0.72 + 0.03 * grain))


def _paint_left_ventricle(
    image: np.ndarray,
    beat: Beat,
    depth_mm: float,
    place: tuple[np.ndarray, np.ndarray, np.ndarray],
    outer: np.ndarray,
    grain: np.ndarray,
) -> None:
    x, y, radius = place
    cavity_mm = _tapered(beat.cavity_radius_mm, depth_mm, beat.base_mm, _CAVITY_APEX_MM)
    inner = radius - cavity_mm
    paint(image, cover(outer), MYOCARDIUM * (1 + 0.05 * grain - 0.003 * x))
    # Trabeculae line the free wall and the apex, and crowd together as the cavity shrinks.
    lining = np.minimum(0.6 + cover(-x - 6, 20), 1) * min(1.0, 0.7 + depth_mm / 100)
    trabeculae = cover(0.1 - grain - 0.9 * beat.contraction, 1.8) * cover(-inner - 3, 4) * lining
    blood = BLOOD * (1 + 0.018 * grain - 0.65 * trabeculae)
    girth = np.sqrt(np.maximum(1 - ((depth_mm - 44 - beat.base_mm / 2) / 25) ** 2, 0)) * (
        1 + 0.15 * beat.contraction
    )
    for degrees, size_mm in zip(_PAPILLARY_DEGREES, _PAPILLARY_MM, strict=True) if girth.any() else ():
        angle, reach_mm = (
            np.radians(degrees + 6 * beat.contraction),
            (0.74 - 0.06 * beat.contraction) * cavity_mm,
        )
        muscle = np.hypot(x - reach_mm * np.cos(angle), y - reach_mm * np.sin(angle)) + 0.8 * grain
        paint(blood, cover(muscle + 1 - (size_mm + 1) * girth, 2.4), 1.15 * MYOCARDIUM)
    paint(image, cover(inner, 2.2), blood)


def _paint_atria(image: np.ndarray, beat: Beat, x: np.ndarray, y: np.ndarray, grain: np.ndarray) -> None:
    """Above the valves: thin-walled chambers that fill as the ventricles empty, and the aortic root."""
    swell = 1 + 0.12 * beat.contraction
    paint(image, cover(ellipse(x + 14, y - 2, 56, 43, -15), 3), FAT * (0.55 + 0.08 * grain))
    chambers = (
        ellipse(x + 46, y - 24, 24 * swell, 27 * swell, 20),
        ellipse(x + 30, y + 36, 24, 13, -25),
        ellipse(x - 12, y - 10, 21 * swell, 30 * swell, 25),
        ellipse(x + 18, y + 9, 15, 15),
    )
    for chamber in chambers:
        paint(image, cover(chamber + 0.8 * grain - 3, 3), MYOCARDIUM)
        paint(
            image,
            cover(chamber + 0.5 * grain, 2.4),
            BLOOD * (0.82 + 0.04 * grain + 0.04 * np.sin(x / 7 + y / 11 + 3 * beat.contraction)),
        )
