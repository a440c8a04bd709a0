"""Sorting pixels into three tissues: cleaning, histogram matching, autoencoder codes, fuzzy clusters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cvd_core.errors import InputError
from cvd_core.systems.encoding import Scaler
from cvd_core.systems.image import autoencoder, fuzzy
from cvd_core.systems.image.intensity import clean, match_histogram, quantile_curve
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.training import Schedule

N_CLUSTERS = 3
_CODE_SD = 3
_CLUSTERED_PIXELS = 2_000


@dataclass(frozen=True)
class Budget:
    """The pixels on which the autoencoder trains, how, and the sweeps of the clustering."""

    pixels: int
    schedule: Schedule
    sweeps: int


BUDGETS = {
    "quick": Budget(50_000, Schedule(10, 256, 0.001), 300),
    "paper": Budget(250_000, Schedule(10, 256, 0.001), 1_000),
}
_ONE_SLICE = Budget(6_000, Schedule(10, 256, 0.02), 300)


@dataclass(frozen=True, eq=False)
class Tissues:
    """`memberships` is (cluster, x, y), darkest cluster first; `image` is cleaned, and between 0 and 1."""

    image: np.ndarray
    memberships: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        return self.memberships.argmax(axis=0).astype(np.uint8)

    @property
    def background(self) -> int:
        """The cluster that owns most of the image's border."""
        labels = self.labels
        return int(np.bincount(np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])).argmax())

    @property
    def foreground(self) -> np.ndarray:
        """The image with its background cluster set to 0."""
        return self.image * (self.labels != self.background)


@dataclass(frozen=True, eq=False)
class TissueModel:
    target_curve: np.ndarray
    encoder: DenseNetwork
    scaler: Scaler
    centres: np.ndarray

    @classmethod
    def fit(
        cls,
        images: Sequence[np.ndarray],
        masks: Sequence[np.ndarray] | None,
        budget: Budget,
        rng: np.random.Generator,
    ) -> "TissueModel":
        """With `masks`, one of labels per image, the autoencoder is fine-tuned to tell the labels apart."""
        cleaned = [clean(image) for image in images]
        curve = np.mean([quantile_curve(image) for image in cleaned], axis=0)
        drawn = [rng.integers(image.size, size=math.ceil(budget.pixels / len(images))) for image in images]
        X = np.vstack(
            [
                autoencoder.patches(match_histogram(image, curve))[at]
                for image, at in zip(cleaned, drawn, strict=True)
            ]
        )
        labels = None if masks is None else np.concatenate([*map(np.take, masks, drawn)])
        encoder = autoencoder.train_encoder(X, labels, budget.schedule, rng)
        sample = rng.permutation(X)[:_CLUSTERED_PIXELS]
        codes = autoencoder.codes(encoder, sample)
        scaler = Scaler.fit(codes)
        found = fuzzy.cluster(_CODE_SD * scaler(codes), N_CLUSTERS, budget.sweeps, rng)
        brightness = found.memberships**2 @ sample.mean(axis=1) / (found.memberships**2).sum(axis=1)
        return cls(curve, encoder, scaler, found.centres[brightness.argsort()].astype(np.float32))

    def __call__(self, image: np.ndarray) -> Tissues:
        matched = match_histogram(clean(image), self.target_curve)
        points = _CODE_SD * self.scaler(autoencoder.codes(self.encoder, autoencoder.patches(matched)))
        return Tissues(matched, fuzzy.memberships_at(points, self.centres).reshape(-1, *image.shape))


def cluster_slice(image: np.ndarray, seed: int = 0) -> Tissues:
    """The tissues of one (x, y) slice, learned from that slice alone."""
    if image.ndim != 2 or not image.size or not np.isfinite(image).all():
        raise InputError(
            f"Clustering needs one slice of finite values, and this has the shape {image.shape}."
        )
    return TissueModel.fit([image], None, _ONE_SLICE, np.random.default_rng(seed))(image)
