"""Training each part of a network, and scoring the whole."""

import copy
import gzip
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import nibabel
import numpy as np
import torch

from cvd_core.errors import InputError
from cvd_core.files import write_whole
from cvd_core.imaging.unet.segment import load_network, segment
from cvd_core.imaging.unet.training.acdc import Patient
from cvd_core.imaging.unet.training.recipes import FOLDS, PARTS, Recipe
from cvd_core.imaging.unet.training.scoring import agreement
from cvd_core.imaging.unet.training.trainer import train
from cvd_core.imaging.unet.weights import SUFFIX

_MASK = "mask.nii.gz"


def parts(network: str, steps: int | None = None, members: int | None = None) -> dict[str, Recipe]:
    """The localiser's recipe, then each outliner's."""
    if network not in PARTS:
        raise InputError(f"The network is {' or '.join(PARTS)}; received {network!r}.")
    chosen = list(PARTS[network].items())[: None if members is None else 1 + members]
    return {name: replace(recipe, steps=steps or recipe.steps) for name, recipe in chosen}


def train_part(
    patients: Sequence[Patient],
    name: str,
    recipe: Recipe,
    folder: Path,
    device: str | None,
    progress: Callable[[float, float], None],
) -> None:
    available = ("cuda", "cpu") if torch.cuda.is_available() else ("cpu",)
    if device not in (None, *available):
        raise InputError(f"This machine can train on {' or '.join(available)}; received {device!r}.")
    torch.backends.cudnn.benchmark = True
    train(patients, recipe, folder / f"{name}{SUFFIX}", torch.device(device or available[0]), progress)


def score_held_out(patients: Sequence[Patient], network: str, masks_folder: Path | None = None) -> dict:
    """Outline each patient with the members that never saw them. Patients that all saw are left out."""
    whole = load_network(network)
    scored, masks = [], []
    for patient in patients:
        unseen = copy.copy(whole)
        unseen.outliners = [m for m in whole.outliners if m.recipe["fold"] == patient.number % FOLDS]
        if unseen.outliners:
            scored.append(patient)
            masks.append(segment(patient.pixels, patient.spacing_mm[:2], unseen).mask)
            if masks_folder:
                image = nibabel.Nifti1Image(masks[-1], np.diag([*patient.spacing_mm, 1]))
                image.header.set_xyzt_units("mm")
                write_whole(masks_folder / patient.name / _MASK, gzip.compress(image.to_bytes()))
    if not scored:
        raise InputError("Every one of these patients was trained on, so none can be scored.")
    return {"network": whole.version} | agreement(scored, masks)


def score_batch(patients: Sequence[Patient], folder: Path) -> dict:
    masks = [np.asarray(nibabel.Nifti1Image.from_filename(folder / p.name / _MASK).dataobj) for p in patients]
    for patient, mask in zip(patients, masks, strict=True):
        if mask.shape != patient.mask.shape:
            raise InputError(f"{patient.name}'s mask is {mask.shape}; the experts' is {patient.mask.shape}.")
    return agreement(patients, masks)
