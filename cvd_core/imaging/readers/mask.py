"""Loading a mask, from NIfTI or DICOM SEG, onto the study that it belongs to."""

import numpy as np

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers import nifti_geometry
from cvd_core.imaging.readers.kinds import Kind, kind_of
from cvd_core.imaging.readers.nifti_file import NiftiFile, parse_header
from cvd_core.imaging.sources import NiftiSource
from cvd_core.imaging.study import Study
from cvd_core.imaging.unet.result import LABELS

_SAME_AXIS_COSINE = 0.999
_SAME_ORIGIN_MM = 2.0


def read_mask(file: InputFile, study: Study) -> np.ndarray:
    """Labels as bytes, (x, y, slice, frame) like `study.pixels`."""
    kind = kind_of(file.name, file.data)
    if kind is Kind.DICOM:
        from cvd_core.imaging.readers.dicom.segmentation import read_segmentation

        return read_segmentation(file, study)
    if kind is not Kind.NIFTI:
        raise InputError(f"{file.name} is not a mask. Give a NIfTI (.nii or .nii.gz) or a DICOM SEG.")
    nifti = NiftiFile.open(file)
    layout = _layout(nifti, study)
    if (*(nifti.shape[axis] for axis in layout.order), nifti.shape[3]) != study.pixels.shape:
        raise _of_another_study(file, f"its shape is {nifti.shape}, and the study's {study.input_shape}")
    labels = nifti.voxels()
    mask = labels.astype(np.uint8) if labels.min() >= LABELS[0] and labels.max() <= LABELS[-1] else None
    if mask is None or not np.array_equal(mask, labels):
        raise InputError(
            f"{file.name} has values from {labels.min():g} to {labels.max():g}. A mask holds only "
            "0 (background), 1 (RV), 2 (myocardium) and 3 (LV cavity)."
        )
    return layout.from_file_grid(mask)


def _layout(nifti: NiftiFile, study: Study) -> NiftiSource:
    """By the affines where both say where they lie, and otherwise as the study's own files were stored."""
    source, directions = study.source, study.geometry.directions
    affine = nifti_geometry.real_affine(nifti.header)
    if affine is None or directions is None:
        if not isinstance(source, NiftiSource):
            return NiftiSource("", (0, 1, 2), (False, False, False))
        _check_pixdim(nifti, source)
        return source
    cosines = np.array(directions) @ nifti_geometry.unit_axes(affine).T
    order = np.abs(cosines).argmax(axis=1)
    along = cosines[range(3), order]
    if np.abs(along).min() < _SAME_AXIS_COSINE or len(set(order)) < 3:
        raise _of_another_study(nifti.file, "its slices are oriented differently")
    layout = NiftiSource("", tuple(order.tolist()), tuple((along < 0).tolist()))
    _, origin_mm = nifti_geometry.placement(nifti.header, nifti.shape, layout)
    if (distance_mm := np.linalg.norm(np.subtract(origin_mm, study.geometry.origin_mm))) > _SAME_ORIGIN_MM:
        raise _of_another_study(nifti.file, f"it lies {distance_mm:.0f} mm away")
    return layout


def _check_pixdim(nifti: NiftiFile, source: NiftiSource) -> None:
    """Without a real affine, a differing spacing is the only sign of another study. All ones say nothing."""
    own, study = (
        np.abs(header["pixdim"][1:3]) * nifti_geometry.mm_per_unit(header)
        for header in (nifti.header, parse_header(bytes.fromhex(source.header_hex)))
    )
    both_set = all(np.isin(pixdim, (0, 1), invert=True).any() for pixdim in (own, study))
    if both_set and not np.allclose(own, study, nifti_geometry.SPACING_TOLERANCE):
        raise _of_another_study(nifti.file, f"its pixels are {own[0]:.3g} mm, and the study's {study[0]:.3g}")


def _of_another_study(file: InputFile, why: str) -> InputError:
    return InputError(f"{file.name} is not a mask of this study: {why}. Give the mask that was made from it.")
