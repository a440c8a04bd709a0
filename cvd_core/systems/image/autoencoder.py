"""The deep autoencoder that turns the patch round each pixel into a code of three numbers."""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cvd_core.systems.balancing import class_weights
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.network import n_outputs, sigmoid
from cvd_core.systems.networks.training import Schedule, train_blind
from cvd_core.systems.rows import Rows

WIDTHS = (25, 16, 8, 3)


class Reconstruction(DenseNetwork):
    """Its targets are rows, not classes: the outputs are sigmoids, and the loss 0.5 |target - output|^2."""

    def _loss_and_delta(self, logits: np.ndarray, y: np.ndarray) -> tuple[float, np.ndarray]:
        outputs = sigmoid(logits)
        error = outputs - y
        return 0.5 * float(np.square(error).sum()) / len(y), error * outputs * (1 - outputs) / len(y)


def patches(image: np.ndarray) -> np.ndarray:
    """(pixel, 25): the 5 x 5 patch round each pixel, with the edge repeated."""
    return sliding_window_view(np.pad(image, 2, mode="edge"), (5, 5)).reshape(image.size, WIDTHS[0])


def codes(encoder: DenseNetwork, X: np.ndarray) -> np.ndarray:
    return sigmoid(encoder.logits(X))


def train_encoder(
    X: np.ndarray, labels: np.ndarray | None, schedule: Schedule, rng: np.random.Generator
) -> DenseNetwork:
    """One layer at a time, then as a whole: against the pixels' `labels` if given, else on reconstruction."""
    encoders, decoders, inputs = [], [], X
    for wide, narrow in pairwise(WIDTHS):
        pair = Reconstruction((wide, narrow, wide), "sigmoid")
        pair.initialise(rng)
        train_blind(pair, Rows(inputs, inputs), schedule, rng)
        encoder, decoder = np.split(pair.weights, [(wide + 1) * narrow])
        inputs = codes(DenseNetwork((wide, narrow), weights=encoder), inputs)
        encoders.append(encoder)
        decoders.append(decoder)
    stacked = np.concatenate(encoders)
    whole: DenseNetwork
    if labels is None or labels.min() == labels.max():
        whole, rows = Reconstruction((*WIDTHS, *WIDTHS[-2::-1]), "sigmoid"), Rows(X, X)
        whole.weights = np.concatenate([stacked, *decoders[::-1]])
    else:
        classes, y = np.unique(labels, return_inverse=True)
        sizes, rows = (*WIDTHS, n_outputs(len(classes))), Rows(X, y)
        whole = DenseNetwork(sizes, "sigmoid", loss="squared", class_weights=class_weights(y))
        whole.initialise(rng)
        whole.weights[: len(stacked)] = stacked
    train_blind(whole, rows, schedule, rng)
    return DenseNetwork(WIDTHS, "sigmoid", weights=whole.weights[: len(stacked)].copy())
