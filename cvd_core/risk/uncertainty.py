"""The standard error of the default model's log odds, from the uncertainty of its weights.

The delta method needs each row's gradient in all the weights, which costs three times the prediction.
That gradient is nearly linear in the row's ramps and blanks, so it is regressed on them once, in training.
"""

import numpy as np
from numpy.typing import DTypeLike

from cvd_core.risk.joint import Joint, outcome_probability, posterior
from cvd_core.risk.joint_fit import JointFit

_FEWEST_ROWS = 4000
_BLOCK_ROWS = 4096


def fit_errors(fit: JointFit, joint: Joint, rng: np.random.Generator) -> np.ndarray:
    """The matrix that `standard_errors` takes, from the training rows with more fields blanked at random."""
    rows = np.tile(np.arange(fit.rows), -(-_FEWEST_ROWS // fit.rows))
    gram, moments = 0, 0
    for block in np.split(rows, range(_BLOCK_ROWS, len(rows), _BLOCK_ROWS)):
        present = fit.present[:, block]
        present *= rng.random(present.shape) > rng.random(len(block)) ** 2
        ramps = fit.values[:, block] * present[joint.ramps.field]
        features = _features(ramps, present)
        gram += features @ features.T
        moments += features @ log_odds_gradients(joint, ramps, present).T
    coefficients = np.linalg.lstsq(np.asarray(gram), np.asarray(moments), rcond=1e-10)[0]
    return np.asarray(np.linalg.qr(weight_spread(fit, joint) @ coefficients.T, mode="r"), np.float32)


def standard_errors(errors: np.ndarray, ramps: np.ndarray, present: np.ndarray) -> np.ndarray:
    deviations = errors @ _features(ramps, present, errors.dtype)
    return np.sqrt(np.einsum("ij,ij->j", deviations, deviations))


def weight_spread(fit: JointFit, joint: Joint) -> np.ndarray:
    """A matrix S whose S'S is the covariance of the weights, by Laplace's approximation."""
    chances, products, total = fit.posterior(joint)[0], 0, 0
    for start in range(0, fit.rows, _BLOCK_ROWS):
        scores = joint.gradients(
            *(a[:, start : start + _BLOCK_ROWS] for a in (fit.values, fit.present, chances))
        )
        products, total = products + scores @ scores.T, total + scores.sum(axis=1)
    penalty = np.einsum("tij,tu->itju", fit.penalty, np.eye(fit.shape[1])).reshape(joint.weights.size, -1)
    return np.linalg.inv(np.linalg.cholesky(products - np.outer(total, total) / fit.rows + penalty))


def log_odds_gradients(joint: Joint, ramps: np.ndarray, present: np.ndarray) -> np.ndarray:
    """(weight, row)."""
    chances = posterior(joint.evidence(ramps, present))[0]
    probability = outcome_probability(chances)
    divisors = np.repeat([probability - 1, probability], len(chances) // 2, axis=0)
    return joint.gradients(ramps, present, chances / divisors)


def _features(ramps: np.ndarray, present: np.ndarray, dtype: DTypeLike = float) -> np.ndarray:
    return np.concatenate([ramps, present, np.ones((1, ramps.shape[1]))], dtype=dtype)
