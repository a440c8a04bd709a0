"""PCSO-XAI with the MRI measurements as its table, and the five diagnoses as its classes."""

from typing import Any

import numpy as np

from cvd_core.evaluation.crossval import Progress
from cvd_core.evaluation.splits import stratified_folds
from cvd_core.imaging.pattern.features import FEATURES
from cvd_core.imaging.pattern.model import GROUPS
from cvd_core.records.field import Field
from cvd_core.risk.explain import shapley_values
from cvd_core.systems.background import synthetic_background
from cvd_core.systems.class_scores import class_scores
from cvd_core.systems.registry import make_system

FIELDS = tuple(Field(name, feature.label) for name, feature in FEATURES.items())


def cross_validate(
    X: np.ndarray, y: np.ndarray, effort: str, folds: int, seed: int, progress: Progress
) -> dict[str, Any]:
    """Scores beside logistic regression's, and each measurement's mean absolute SHAP value.

    `X` is (patient, measurement). What is explained is each held-out patient's likeliest diagnosis.
    """
    held_out = {name: np.empty((len(y), len(GROUPS))) for name in ("logistic", "pcso-xai")}
    effects = np.empty(X.shape)
    for done, (train, test) in enumerate(stratified_folds(y, folds, seed=seed)):
        progress(done, folds)
        fitted = {name: make_system(name, FIELDS, effort, seed).fit(X[train], y[train]) for name in held_out}
        for name, system in fitted.items():
            held_out[name][test] = system.predict_proba(X[test])
        called = held_out["pcso-xai"][test].argmax(axis=1)
        for group in np.unique(called):
            rows = test[called == group]
            effects[rows] = _explain(fitted["pcso-xai"], group, X[rows], X[train], seed)
    progress(folds, folds)
    return {
        "effort": effort,
        "folds": folds,
        "n_patients": len(y),
        "scores": {
            name: class_scores(y, probabilities, list(GROUPS)) for name, probabilities in held_out.items()
        },
        "mean_absolute_shap": dict(zip(FEATURES, abs(effects).mean(axis=0).tolist(), strict=True)),
    }


def _explain(system: Any, group: int, rows: np.ndarray, training: np.ndarray, seed: int) -> np.ndarray:
    def predict(X: Any) -> np.ndarray:
        return system.predict_proba(X)[:, group]

    return shapley_values(predict, rows, synthetic_background(training, FIELDS, predict, seed))[1]
