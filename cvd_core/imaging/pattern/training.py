"""Fits the pattern model to masks of known diagnosis, and cross-validates it."""

from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from cvd_core.errors import InputError
from cvd_core.evaluation.crossval import Progress
from cvd_core.evaluation.intervals import proportion
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.files import InputFile
from cvd_core.imaging.measurements.measured import measure
from cvd_core.imaging.pattern.features import features_of, model_inputs
from cvd_core.imaging.pattern.model import GROUPS, PatternModel
from cvd_core.imaging.pattern.verdict import CONFIDENT
from cvd_core.imaging.readers import ReadOptions
from cvd_core.imaging.readers.nifti_file import NiftiFile
from cvd_core.imaging.readers.nifti_geometry import file_spacing_mm
from cvd_core.imaging.reading import from_mask
from cvd_core.imaging.study import Geometry, Study
from cvd_core.records.tables import read_table

INVERSE_PENALTIES = (0.3, 1.0, 3.0, 10.0)


def read_examples(masks: Path, patients: Path, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
    """The model's inputs, (patient, feature), and the group numbers of each listed patient in `masks`."""
    table = read_table(InputFile.read(patients))
    if not {"patient", "group"} <= set(table.columns) or not table["group"].isin(GROUPS).all():
        raise InputError(f"{patients.name} needs the columns patient and group (one of {', '.join(GROUPS)}).")
    if "split" in table.columns:
        table = table[table["split"] != "test"]
    groups = {str(name): group for name, group in zip(table["patient"], table["group"], strict=True)}
    folders = sorted(folder for folder in masks.iterdir() if folder.name in groups)
    if len({groups[folder.name] for folder in folders}) < len(GROUPS):
        raise InputError(f"{masks} must hold a folder for each training patient, from all five groups.")
    inputs = []
    for done, folder in enumerate(folders):
        progress(done, len(folders))
        inputs.append(model_inputs(mask_features(folder)))
    return np.array(inputs), np.array([list(GROUPS).index(groups[folder.name]) for folder in folders])


def mask_features(folder: Path) -> np.ndarray:
    """From a folder's `mask.nii.gz`, or else its `*_gt.nii.gz`, one a frame; slices on the third axis."""
    paths = list(folder.glob("mask.nii.gz")) or sorted(folder.glob("*_gt.nii.gz"))
    if not paths:
        raise InputError(f"{folder} holds neither mask.nii.gz nor *_gt.nii.gz files.")
    files = [NiftiFile.open(InputFile.read(path)) for path in paths]
    if len({file.shape for file in files}) > 1:
        raise InputError(f"The masks in {folder} differ in shape, so they are not frames of one study.")
    x_mm, y_mm, slice_mm = file_spacing_mm(files[0].header, paths[0].name, ReadOptions()).tolist()
    mask = np.concatenate([file.voxels() for file in files], axis=3).astype(np.uint8)
    measured = measure(from_mask(Study(mask, Geometry((x_mm, y_mm), slice_mm)), mask, folder.name))
    features = features_of(measured) if measured else None
    if features is None:
        raise InputError(f"The mask in {folder} must hold both ventricles, at ED and ES, with a spacing.")
    return features


def fit(inputs: np.ndarray, groups: np.ndarray, summary: dict[str, object]) -> PatternModel:
    """The penalty is chosen by cross-validated log loss among these rows alone."""
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        {"logisticregression__C": INVERSE_PENALTIES},
        scoring="neg_log_loss",
        cv=stratified_folds(groups, folds=4),
    )
    scaler, logistic = search.fit(inputs, groups).best_estimator_
    weights = logistic.coef_ / scaler.scale_
    means = np.array([inputs[groups == group].mean(axis=0) for group in range(len(GROUPS))])
    return PatternModel(weights, logistic.intercept_ - weights @ scaler.mean_, means, scaler.scale_, summary)


def cross_validate(
    inputs: np.ndarray, groups: np.ndarray, repeats: int, seed: int, progress: Progress
) -> dict[str, object]:
    """Five folds, with the choice of penalty nested inside each."""
    splits = stratified_folds(groups, folds=5, repeats=repeats, seed=seed)
    held_out = []
    for done, (train, test) in enumerate(splits):
        progress(done, len(splits))
        held_out.append(fit(inputs[train], groups[train], {}).probabilities(inputs[test]))
    probabilities, truth = np.concatenate(held_out), groups[np.concatenate([test for _, test in splits])]
    right, confident = probabilities.argmax(axis=1) == truth, probabilities.max(axis=1) >= CONFIDENT
    interval = proportion(round(right.mean() * len(groups)), len(groups))
    return {
        "patients": len(groups),
        "repeats": repeats,
        "accuracy": round(float(right.mean()), 3),
        "accuracy_interval": [round(interval.low, 3), round(interval.high, 3)],
        "log_loss": round(float(-np.log(probabilities[np.arange(len(truth)), truth]).mean()), 3),
        "indeterminate": round(float(1 - confident.mean()), 3),
        "accuracy_when_determinate": round(float(right[confident].mean()), 3) if confident.any() else None,
        "recall": {name: round(float(right[truth == n].mean()), 3) for n, name in enumerate(GROUPS)},
    }
