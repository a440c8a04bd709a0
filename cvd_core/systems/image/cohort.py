"""Patients who have both a study in a folder and a row in a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.ndimage import affine_transform

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.evaluation.crossval import Progress
from cvd_core.files import InputFile
from cvd_core.imaging.readers import files_under, read_study
from cvd_core.imaging.readers.folders import is_clutter
from cvd_core.imaging.readers.nifti import is_mask_name
from cvd_core.imaging.readers.reader import study_name
from cvd_core.records.field import Field
from cvd_core.systems.image.branch import Pictured
from cvd_core.systems.image.vgg import SIDE
from cvd_core.training.cells import as_words, listed
from cvd_core.training.columns import infer_fields
from cvd_core.training.outcome import find_column

_FIELD_OF_VIEW_MM = 280
_VIEWS = 3


@dataclass(frozen=True, eq=False)
class ImageCohort:
    """`y` indexes `classes`, and is -1 where the class is blank. `table` is (patient, field)."""

    names: list[str]
    patients: list[Pictured]
    classes: list[str]
    y: np.ndarray
    fields: tuple[Field, ...]
    table: np.ndarray
    notes: list[str]


def read_cohort(
    root: Path, table: pd.DataFrame, target: str, columns: Sequence[str], frame: int, progress: Progress
) -> ImageCohort:
    """A study and a row are paired by the table's `patient` column, and by nothing else."""
    target, columns = find_column(table, target), [find_column(table, column) for column in columns]
    if target in columns:
        raise InputError(f'"{target}" is the class, so it cannot be one of the fused columns.')
    studies, names = _studies(root), as_words(table[find_column(table, "patient")])
    paired = names.isin(list(studies))
    if not paired.any():
        raise InputError(f"No name in the column patient is a study in {root}, which has {listed(studies)}.")
    if len(doubled := names[paired & names.duplicated()]):
        raise InputError(f"The table has more than one row for {listed(doubled)}. Keep one for each patient.")
    limits.VOXELS.check(int(paired.sum()) * _VIEWS * SIDE**2, str(root))
    left_out = {"Rows without a study": (~paired).sum(), "Studies without a row": len(studies) - paired.sum()}
    table, names = table[paired].reset_index(drop=True), names[paired]
    y, classes = as_words(table[target]).factorize(sort=True)
    if len(classes) < 2:
        raise InputError(f'"{target}" must hold at least two classes, and holds {listed(classes) or "none"}.')
    fields, values = infer_fields(table[columns]) if columns else ((), table[[]])
    patients = []
    for name in names:
        patients.append(read_patient(studies[name], frame))
        progress(len(patients), len(names))
    notes = [f"{what} were left out: {count:,}." for what, count in left_out.items() if count]
    return ImageCohort(list(names), patients, list(classes), y, fields, values.to_numpy(float), notes)


def read_patient(path: Path, frame: int) -> Pictured:
    """The middle three slices of one frame, with their masks if `*_gt.nii.gz` files lie beside the images."""
    files = files_under(path)
    study = read_study(files)
    *_, n_slices, n_frames = study.pixels.shape
    if frame >= n_frames:
        raise InputError(f"{path.name} has frames 0 to {n_frames - 1}, and frame {frame} was asked for.")
    first = max(0, (n_slices - _VIEWS) // 2)

    def views(volume: np.ndarray, order: int) -> np.ndarray:
        slices = np.moveaxis(volume[:, :, first : first + _VIEWS, frame], -1, 0)
        return np.array([square_view(image, study.geometry.pixel_mm, order) for image in slices])

    labels = [InputFile(f"{n}.nii.gz", file.data) for n, file in enumerate(files) if is_mask_name(file.name)]
    mask = read_study(labels).pixels if len(labels) == n_frames else None
    fits = mask is not None and mask.shape == study.pixels.shape
    return Pictured(
        views(study.pixels, 1), views(mask, 0).astype(np.uint8) if fits and mask is not None else None
    )


def square_view(image: np.ndarray, pixel_mm: tuple[float, float] | None, order: int) -> np.ndarray:
    """224 x 224 round the centre: 280 mm wide, so that size keeps its meaning, or else the whole image."""
    steps = _FIELD_OF_VIEW_MM / np.array(pixel_mm) / SIDE if pixel_mm else np.full(2, max(image.shape) / SIDE)
    corner = (np.array(image.shape) - 1 - steps * (SIDE - 1)) / 2
    values = image.astype(np.float32)
    return affine_transform(values, np.diag(steps), corner, (SIDE, SIDE), order=order, cval=values.min())


def _studies(root: Path) -> dict[str, Path]:
    studies: dict[str, Path] = {}
    for path in sorted(root.iterdir()):
        if not is_clutter(path.name) and not is_mask_name(path.name):
            name = path.name if path.is_dir() else study_name(path.name)
            if studies.setdefault(name, path) != path:
                raise InputError(f"{studies[name].name} and {path.name} are both called {name}. Keep one.")
    return studies
