"""Agreement between the network's masks and the experts', on each volume's own grid."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from cvd_core.evaluation.metrics import dice
from cvd_core.imaging.unet.result import LV, MYOCARDIUM, RV
from cvd_core.imaging.unet.training.acdc import Patient

STRUCTURES = {"lv": LV, "myocardium": MYOCARDIUM, "rv": RV}


def hausdorff_mm(a: np.ndarray, b: np.ndarray, spacing_mm: Sequence[float]) -> float:
    """The largest distance from either surface to the other; NaN if either shape is empty."""
    if not a.any() or not b.any():
        return float("nan")
    box = ndimage.find_objects((a | b).astype(np.uint8))[0]
    surfaces = [shape[box] & ~ndimage.binary_erosion(shape[box]) for shape in (a, b)]
    return max(
        float(ndimage.distance_transform_edt(~far, spacing_mm)[near].max())
        for near, far in (surfaces, surfaces[::-1])
    )


def agreement(patients: Sequence[Patient], masks: Sequence[np.ndarray]) -> dict:
    """Mean Dice and Hausdorff distance over ED and ES, and the agreement of each measurement."""
    pairs = list(zip(patients, masks, strict=True))
    report: dict = {"patients": len(pairs), "dice": {}, "hausdorff_mm": {}}
    for name, label in STRUCTURES.items():
        volumes = [
            (patient.mask[..., frame] == label, mask[..., frame] == label, patient.spacing_mm)
            for patient, mask in pairs
            for frame in range(mask.shape[3])
        ]
        report["dice"][name] = float(np.mean([dice(a, b) for a, b, _ in volumes]))
        report["hausdorff_mm"][name] = float(np.nanmean([hausdorff_mm(*volume) for volume in volumes]))
    errors = [
        {name: ours - experts[name] for name, ours in _volumes(mask, patient).items()}
        for patient, mask in pairs
        for experts in [_volumes(patient.mask, patient)]
    ]
    return report | {name: bland_altman([error[name] for error in errors]) for name in errors[0]}


def bland_altman(differences: Sequence[float]) -> dict:
    bias, reach = (
        float(np.mean(differences)),
        1.96 * float(np.std(differences, ddof=min(1, len(differences) - 1))),
    )
    mean_error = float(np.mean(np.abs(differences)))
    return {"mean_absolute_error": mean_error, "bias": bias, "limits": [bias - reach, bias + reach]}


def _volumes(mask: np.ndarray, patient: Patient) -> dict[str, float]:
    voxel_ml = float(np.prod(patient.spacing_mm)) / 1000
    found: dict[str, float] = {"myocardium_ml": np.count_nonzero(mask[..., 0] == MYOCARDIUM) * voxel_ml}
    for side in ("lv", "rv"):
        edv, esv = (np.count_nonzero(mask[..., frame] == STRUCTURES[side]) * voxel_ml for frame in (0, -1))
        ejected = 100 * (1 - esv / edv) if edv else 0.0
        found |= {f"{side}_edv_ml": edv, f"{side}_esv_ml": esv, f"{side}_ef_percent": ejected}
    return found
