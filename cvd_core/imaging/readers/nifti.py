"""A study from one 4-D NIfTI, from 3-D NIfTIs that are its frames, or from an ACDC patient's folder."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers import nifti_geometry
from cvd_core.imaging.readers.bounds import check_packing, check_shape
from cvd_core.imaging.readers.folders import study_name
from cvd_core.imaging.readers.kinds import is_mask_name
from cvd_core.imaging.readers.nifti_file import LABEL_INTENT, NiftiFile
from cvd_core.imaging.readers.options import ReadOptions
from cvd_core.imaging.readers.wording import listed, two_patients
from cvd_core.imaging.study import HEIGHT_CM, WEIGHT_KG, Patient, Study, within
from cvd_core.imaging.unet.result import LABELS

_ACDC_NAME = re.compile(r"(?:^|/)(patient\d+)_[^/]*$", re.IGNORECASE)


@np.errstate(all="ignore")  # a damaged header may hold any number, and what follows from it is checked
def read_nifti(files: Sequence[InputFile], info: Sequence[InputFile], options: ReadOptions) -> Study:
    """`info` holds ACDC's Info.cfg, if there is one."""
    images, notes = _choose_images(files)
    first = images[0]
    spacing_mm = nifti_geometry.file_spacing_mm(first.header, first.file.name, options)
    source = nifti_geometry.arrangement(first.header, first.shape, spacing_mm)
    n_frames = sum(image.shape[3] for image in images)
    check_shape((*(first.shape[axis] for axis in source.order), n_frames), first.file.name)
    n_bytes = sum(image.n_bytes for image in images)
    limits.UNPACKED_BYTES.check(n_bytes, _names(images))
    check_packing(n_bytes, sum(len(image.file.data) for image in images), _names(images))
    for image in images[1:]:
        _check_same_grid(first, image, spacing_mm, options)
    frames = {image: image.voxels() for image in images}
    masks = [image for image in images if _holds_labels(frames[image])] if len(images) > 1 else []
    if 0 < len(masks) < len(images):
        frames = {image: voxels for image, voxels in frames.items() if image not in masks}
        notes.append(f"Left out {_names(masks)}, with labels in place of grey levels.")
    pixels = source.from_file_grid(_joined(list(frames.values())))
    geometry = nifti_geometry.geometry(first.header, first.shape, spacing_mm, source)
    # Only its file's name can say which phase a lone frame shows.
    name = study_name(PurePosixPath(next(iter(frames)).file.name).name) if pixels.shape[3] == 1 else ""
    return Study(pixels, geometry, _patient(info), name, tuple(notes), source=source)


def _choose_images(files: Sequence[InputFile]) -> tuple[list[NiftiFile], list[str]]:
    patients = {match[1].lower() for file in files if (match := _ACDC_NAME.search(file.name))}
    if len(patients) > 1:
        raise two_patients(patients)
    opened = [NiftiFile.open(file) for file in files if not is_mask_name(file.name)]
    images = [image for image in opened if image.header["intent_code"] != LABEL_INTENT]
    if not images:
        raise InputError(f"{files[0].name} is a mask, not an image. Give the study that it belongs to.")
    cines = [image for image in images if image.shape[3] > 1]
    if len(cines) > 1:
        raise InputError(f"There are {len(cines)} 4-D cines ({_names(cines)}). Give one study at a time.")
    if cines and len(images) > 1:
        frames = [image for image in images if image.shape[3] == 1]
        return cines, [f"Read the cine {_names(cines)}; left out the single frames {_names(frames)}."]
    return images, []


def _check_same_grid(
    first: NiftiFile, other: NiftiFile, spacing_mm: np.ndarray, options: ReadOptions
) -> None:
    other_mm = nifti_geometry.file_spacing_mm(other.header, other.file.name, options)
    if other.shape != first.shape:
        difference = f"the shapes {first.shape[:3]} and {other.shape[:3]}"
    elif not np.allclose(other_mm, spacing_mm, nifti_geometry.SPACING_TOLERANCE, equal_nan=True):
        difference = f"the spacings {spacing_mm.round(3).tolist()} and {other_mm.round(3).tolist()} mm"
    elif not nifti_geometry.same_place(first.header, other.header):
        difference = "different orientations or positions"
    else:
        return
    raise InputError(
        f"{first.file.name} and {other.file.name} have {difference}, so they are not frames of one study."
    )


def _holds_labels(voxels: np.ndarray) -> bool:
    return bool(voxels.max() in LABELS[1:] and np.isin(voxels, LABELS).all())


def _joined(frames: list[np.ndarray]) -> np.ndarray:
    return frames[0] if len(frames) == 1 else np.concatenate([frame.T for frame in frames]).T


def _patient(info: Sequence[InputFile]) -> Patient:
    if len(info) != 1:
        return Patient()
    numbers = dict(re.findall(rb"(?m)^(Height|Weight):\s*(\d+\.?\d*)\s*$", info[0].data))
    return Patient(
        height_cm=within(float(numbers.get(b"Height", 0)), HEIGHT_CM),
        weight_kg=within(float(numbers.get(b"Weight", 0)), WEIGHT_KG),
    )


def _names(images: Sequence[NiftiFile]) -> str:
    return listed(PurePosixPath(image.file.name).name for image in images)
