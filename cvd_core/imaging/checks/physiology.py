"""Could a heart have these measurements?"""

import numpy as np

from cvd_core.imaging.checks.flag import Flag, numbered
from cvd_core.imaging.measurements.heart import Heart
from cvd_core.imaging.measurements.volumes import Values
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV

POSSIBLE_EDV_ML = (15, 800)
MASS_CAUTION_RATIOS, MASS_FAILURE_RATIOS = (0.8, 1.4), (0.65, 1.6)
STROKE_CAUTION_SHARE, STROKE_CAUTION_ML = 0.5, 30
JUMP_SHARE = 0.2
FEWEST_FRAMES_FOR_JUMPS = 12


def size(values: Values) -> Flag | None:
    volume_ml = values["lv_edv_ml"] or values["lv_volume_ml"]
    if volume_ml is None or POSSIBLE_EDV_ML[0] <= volume_ml <= POSSIBLE_EDV_ML[1]:
        return None
    message = f"An LV cavity of {volume_ml:.0f} mL is hardly possible. Check the spacing and the contours."
    return Flag("size", message, failed=True)


def contraction(heart: Heart) -> Flag | None:
    if not heart.is_stack or heart.mask.shape[3] == 1:
        return None
    voxels = heart.counts.sum(axis=1)
    if heart.ed is None or heart.es is None or voxels[LV, heart.es] >= voxels[LV, heart.ed]:
        message = "The LV cavity is no smaller at end-systole than at end-diastole. Check the two frames."
        return Flag("contraction", message, failed=True)
    if not voxels[[LV, RV]][:, heart.key_frames].all():
        return Flag("contraction", "A ventricle has no contour at end-diastole or end-systole.", failed=True)
    if voxels[RV, heart.es] >= voxels[RV, heart.ed]:
        message = "The RV is no smaller at end-systole than at end-diastole. Check its basal contours."
        return Flag("contraction", message, failed=False)
    return None


def jumps(heart: Heart) -> Flag | None:
    """Frames with no LV, or with a volume far from the median of itself and its two neighbours."""
    cavity = heart.counts[LV].sum(axis=0)
    odd = cavity == 0
    if len(cavity) >= FEWEST_FRAMES_FOR_JUMPS:
        expected = np.median([np.roll(cavity, shift) for shift in (-1, 0, 1)], axis=0)
        odd |= np.abs(cavity - expected) > JUMP_SHARE * expected.max()
    if not odd.any():
        return None
    message = f"The LV cavity vanishes or jumps in size in {numbered('frame', np.flatnonzero(odd))}."
    return Flag("jump", message, failed=bool(odd[heart.key_frames].any()))


def masses(heart: Heart) -> Flag | None:
    """Muscle does not change its volume as it contracts."""
    if not heart.is_stack or len(heart.key_frames) < 2:
        return None
    at_ed, at_es = heart.counts[MYOCARDIUM][:, heart.key_frames].sum(axis=0)
    ratio = at_es / max(at_ed, 1)
    if MASS_CAUTION_RATIOS[0] <= ratio <= MASS_CAUTION_RATIOS[1]:
        return None
    message = (
        f"The LV masses disagree: at end-systole it is {ratio:.0%} of that at end-diastole. "
        "Check the myocardial contours."
    )
    return Flag("mass", message, failed=not MASS_FAILURE_RATIOS[0] <= ratio <= MASS_FAILURE_RATIOS[1])


def stroke_volumes(values: Values) -> Flag | None:
    """Only ever a caution, since a leaking valve or a shunt makes the difference real."""
    left, right = values["lv_sv_ml"], values["rv_sv_ml"]
    if not left or not right:
        return None
    if abs(left - right) <= max(STROKE_CAUTION_ML, STROKE_CAUTION_SHARE * max(left, right)):
        return None
    message = (
        f"The stroke volumes disagree: LV {left:.0f} mL, RV {right:.0f} mL. "
        "Check the basal contours; a leaking valve or a shunt does this too."
    )
    return Flag("stroke_volume", message, failed=False)
