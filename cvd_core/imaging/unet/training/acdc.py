"""ACDC's labelled volumes, in the official layout or with frames named ED and ES."""

import re
from dataclasses import dataclass
from pathlib import Path

import nibabel
import numpy as np

from cvd_core.errors import InputError
from cvd_core.paths import public_data


@dataclass(frozen=True)
class Patient:
    """`pixels` and `mask` are (x, y, slice, frame), end-diastole first. Spacing is from `pixdim`."""

    name: str
    number: int
    pixels: np.ndarray
    mask: np.ndarray
    spacing_mm: tuple[float, float, float]


def read_patients(root: Path | None = None) -> list[Patient]:
    if root is None:
        if (data := public_data()) is None:
            raise InputError(
                "Name a folder of ACDC patients, or set CVD_DATA to the folder that holds acdc/."
            )
        root = data / "acdc" / "train"
    folders = sorted({path.parent for path in root.glob("*/*_gt.nii.gz")})
    if not folders:
        raise InputError(f"{root} has no patient folders with masks named *_gt.nii.gz.")
    return [_read(folder) for folder in folders]


def _read(folder: Path) -> Patient:
    number = re.search(r"\d+$", folder.name)
    if number is None:
        raise InputError(f"A patient folder's name must end in a number, which sets its fold: {folder}.")
    paths = sorted(folder.glob("*_gt.nii.gz"))
    masks = [nibabel.Nifti1Image.from_filename(path) for path in paths]
    images = [nibabel.Nifti1Image.from_filename(p.with_name(p.name.replace("_gt.", "."))) for p in paths]
    x, y, pitch = map(float, images[0].header.get_zooms()[:3])
    return Patient(
        folder.name,
        int(number[0]),
        np.stack([np.asarray(image.dataobj) for image in images], -1),
        np.stack([np.asarray(mask.dataobj) for mask in masks], -1).astype(np.uint8),
        (x, y, pitch),
    )
