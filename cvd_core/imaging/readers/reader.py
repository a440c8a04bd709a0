"""From the files that a user gives to one study, whatever their format."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.archive import sort_by_kind
from cvd_core.imaging.readers.folders import study_name
from cvd_core.imaging.readers.kinds import Kind
from cvd_core.imaging.readers.options import ReadOptions
from cvd_core.imaging.readers.wording import counted, damaged, listed
from cvd_core.imaging.study import Study

_SAME_SPACING = 0.01
_FORMATS = "DICOM files (or a folder or zip of them), NIfTI (.nii or .nii.gz), or one PNG or JPEG"


def read_study(files: Sequence[InputFile], options: ReadOptions | None = None) -> Study:
    """Read one study, wholly in memory. Raises `ChoiceError` where only the user can decide."""
    if not files:
        raise InputError(f"There are no files. Give {_FORMATS}.")
    options = options or ReadOptions()
    kinds = sort_by_kind(files)
    if kinds[Kind.DAMAGED]:
        raise damaged(kinds[Kind.DAMAGED][0].name, "it does not begin as its extension says")
    study, unused = _read_images(kinds, options)
    if study is None:
        raise InputError(f"There is no image in {listed(file.name for file in files)}. Give {_FORMATS}.")
    if unused:
        names = listed(sorted(file.name for file in unused))
        study = _noted(study, f"Left out {counted(len(unused), 'other file')}: {names}.")
    study = _with_given_spacing(_finite(study), options)
    return replace(study, name=study.name or _shared_name(files) or study.patient.id or "Study")


def _shared_name(files: Sequence[InputFile]) -> str:
    """The whole words that the files' names begin with."""
    words = [re.findall(r"[^_ -]+[_ -]*", study_name(file.name) + "_") for file in files]
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))
    return "".join(column[0] for column in shared).rstrip("_ -")


def _read_images(
    kinds: dict[Kind, list[InputFile]], options: ReadOptions
) -> tuple[Study | None, list[InputFile]]:
    """The study, and the files that play no part in it. DICOM goes before NIfTI, and that before pictures."""
    if kinds[Kind.DICOM]:
        from cvd_core.imaging.readers.dicom.reader import read_dicom

        study = read_dicom(kinds[Kind.DICOM], options)
        return study, kinds[Kind.NIFTI] + kinds[Kind.PICTURE] + kinds[Kind.OTHER]
    if kinds[Kind.NIFTI]:
        from cvd_core.imaging.readers.nifti import read_nifti

        return read_nifti(kinds[Kind.NIFTI], kinds[Kind.ACDC_INFO], options), kinds[Kind.PICTURE]
    if kinds[Kind.PICTURE]:
        from cvd_core.imaging.readers.picture import read_picture

        return read_picture(kinds[Kind.PICTURE]), []
    return None, []


def _finite(study: Study) -> Study:
    if study.pixels.dtype.kind != "f" or (finite := np.isfinite(study.pixels)).all():
        return study
    n_bad = finite.size - np.count_nonzero(finite)
    darkest = study.pixels.min(where=finite, initial=0)
    study = replace(study, pixels=np.where(finite, study.pixels, darkest))
    return _noted(study, f"Read {counted(int(n_bad), 'voxel')} without a finite value as black.")


def _with_given_spacing(study: Study, options: ReadOptions) -> Study:
    x_mm, y_mm, slice_mm = study.geometry.spacing_mm
    given = {}
    for key, what, value, stored in (
        ("pixel_mm", "pixel size", options.pixel_mm, [x_mm, y_mm]),
        ("slice_mm", "distance between slices", options.slice_mm, [slice_mm]),
    ):
        known = [mm for mm in stored if mm is not None]
        if value is None or (known and options.trust_files):
            continue
        given[key] = value
        if not all(math.isclose(mm, value, rel_tol=_SAME_SPACING) for mm in known):
            in_files = " x ".join(f"{mm:.4g}" for mm in known)
            study = _noted(study, f"The {what} was given as {value:g} mm; the files say {in_files} mm.")
    return study.with_spacing(**given)


def _noted(study: Study, note: str) -> Study:
    return replace(study, notes=(*study.notes, note))
