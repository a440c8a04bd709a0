"""Held-out probabilities of several classes, summarised."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cvd_core.evaluation.intervals import proportion
from cvd_core.evaluation.metrics import auc


def class_scores(y: np.ndarray, probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """`probabilities` is (patient, class). `auc` is the mean of each class against the rest."""
    called = probabilities.argmax(axis=1)
    accuracy = proportion(int((called == y).sum()), len(y))
    return {
        "accuracy": accuracy.value,
        "accuracy_interval": [accuracy.low, accuracy.high],
        "auc": float(np.mean([auc(y == at, probabilities[:, at]) for at in range(len(classes))])),
        "called_by_true_class": {
            name: dict(
                zip(classes, np.bincount(called[y == at], minlength=len(classes)).tolist(), strict=True)
            )
            for at, name in enumerate(classes)
        },
    }


def score_line(name: str, scores: dict[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return f"{name:<10}accuracy {scores['accuracy']:.2f} ({low:.2f} to {high:.2f}), AUC {scores['auc']:.2f}"
