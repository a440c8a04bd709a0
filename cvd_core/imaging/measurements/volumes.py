"""Volumes by summing slices, and what follows from them. What the input cannot support is None."""

import math
from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV

Values = dict[str, float | None]

MYOCARDIUM_G_PER_ML = 1.05
FEWEST_FRAMES_FOR_RATES = 10
VENTRICLES = {"lv": LV, "rv": RV}
INDEXED = {
    **{f"{side}_{name}_ml": f"{side}_{name}i_ml_m2" for side in VENTRICLES for name in ("edv", "esv", "sv")},
    "lv_mass_g": "lv_mass_index_g_m2",
    "cardiac_output_l_min": "cardiac_index_l_min_m2",
}
"""The name of each value that is also given per square metre of body surface, and of that value."""
NAMES = (
    *(f"{side}_{name}" for side in VENTRICLES for name in ("edv_ml", "esv_ml", "sv_ml", "ef_percent")),
    *("lv_mass_g", "heart_rate_bpm", "cardiac_output_l_min", "bsa_m2"),
    *INDEXED.values(),
    *("max_wall_thickness_mm", "lv_peak_ejection_rate_ml_s", "lv_peak_filling_rate_ml_s"),
    *("lv_volume_ml", "rv_volume_ml", "lv_area_cm2", "myocardium_area_cm2", "rv_area_cm2"),
)


@dataclass(frozen=True)
class VolumeCurve:
    """One volume for each frame; `times_ms` is None where the files give no timing."""

    lv_ml: tuple[float, ...]
    rv_ml: tuple[float, ...]
    times_ms: tuple[float, ...] | None


def body_surface_m2(height_cm: float | None, weight_kg: float | None) -> float | None:
    """Mosteller's formula."""
    return math.sqrt(height_cm * weight_kg / 3600) if height_cm and weight_kg else None


def values_of(heart: Heart, bsa_m2: float | None) -> Values:
    values = _ventricle(heart, "lv") | _ventricle(heart, "rv") | _areas(heart) | _rates(volume_curve(heart))
    values["lv_mass_g"] = mass_g(heart, heart.key_frames[0])
    values["heart_rate_bpm"] = heart.geometry.heart_rate_bpm
    values["cardiac_output_l_min"] = _product(values["lv_sv_ml"], heart.geometry.heart_rate_bpm, 1 / 1000)
    values["bsa_m2"] = bsa_m2
    for name, indexed in INDEXED.items():
        values[indexed] = _product(values[name], bsa_m2 and 1 / bsa_m2)
    return dict.fromkeys(NAMES) | values


def mass_g(heart: Heart, frame: int) -> float | None:
    return _product(_voxels(heart, MYOCARDIUM, frame), heart.geometry.voxel_ml, MYOCARDIUM_G_PER_ML)


def volume_curve(heart: Heart) -> VolumeCurve | None:
    """None unless there are millilitres and more frames than ED and ES."""
    voxel_ml = heart.geometry.voxel_ml
    if voxel_ml is None or not heart.is_stack or heart.mask.shape[3] < 3:
        return None
    volumes = heart.counts.sum(axis=1) * voxel_ml
    return VolumeCurve(
        tuple(volumes[LV].tolist()), tuple(volumes[RV].tolist()), heart.geometry.frame_times_ms
    )


def _product(*factors: float | None) -> float | None:
    known = [factor for factor in factors if factor is not None]
    return math.prod(known) if len(known) == len(factors) else None


def _voxels(heart: Heart, label: int, frame: int | None) -> int | None:
    """None for a structure with no contour: it was missed, not empty."""
    if frame is None or not heart.is_stack:
        return None
    return int(heart.counts[label, :, frame].sum()) or None


def _ventricle(heart: Heart, side: str) -> Values:
    """The ejection fraction is a ratio of voxel counts, so it needs no spacing."""
    label, voxel_ml = VENTRICLES[side], heart.geometry.voxel_ml
    full, emptied = _voxels(heart, label, heart.ed), _voxels(heart, label, heart.es)
    ejected = full - emptied if full and emptied and full > emptied else None
    unphased = _voxels(heart, label, 0) if heart.ed is None and heart.es is None else None
    return {
        f"{side}_edv_ml": _product(full, voxel_ml),
        f"{side}_esv_ml": _product(emptied, voxel_ml),
        f"{side}_sv_ml": _product(ejected, voxel_ml),
        f"{side}_ef_percent": _product(ejected, full and 100 / full),
        f"{side}_volume_ml": _product(unphased, voxel_ml),
    }


def _areas(heart: Heart) -> Values:
    """A single slice has areas in place of volumes: at ED, or in its only frame."""
    pixel_mm = heart.geometry.pixel_mm
    pixel_cm2 = math.prod(pixel_mm) / 100 if pixel_mm and not heart.is_stack else None
    counts = heart.counts[:, 0, heart.key_frames[0]]
    labels = {"lv_area_cm2": LV, "myocardium_area_cm2": MYOCARDIUM, "rv_area_cm2": RV}
    return {name: _product(int(counts[label]) or None, pixel_cm2) for name, label in labels.items()}


def _rates(curve: VolumeCurve | None) -> Values:
    """The steepest fall and rise of LV volume, by central differences, which damp frame-to-frame noise."""
    ejection = filling = None
    if curve and curve.times_ms and len(curve.lv_ml) >= FEWEST_FRAMES_FOR_RATES and min(curve.lv_ml) > 0:
        volumes, seconds = np.array(curve.lv_ml), np.array(curve.times_ms) / 1000
        if (np.diff(seconds) > 0).all():
            slopes = np.gradient(volumes, seconds)[1:-1]
            ejection, filling = max(-float(slopes.min()), 0) or None, max(float(slopes.max()), 0) or None
    return {"lv_peak_ejection_rate_ml_s": ejection, "lv_peak_filling_rate_ml_s": filling}
