"""From labelled images to the attention network, alone or fused with the same patients' table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from cvd_core.evaluation.splits import Split
from cvd_core.systems.da_resbigru import DaResBiGru
from cvd_core.systems.encoding import Scaler
from cvd_core.systems.image.tissue import BUDGETS, TissueModel
from cvd_core.systems.image.vgg import SIDE, NarrowVgg, PretrainedVgg
from cvd_core.systems.networks.resbigru import ResBiGru
from cvd_core.systems.networks.training import Schedule, train
from cvd_core.systems.rows import Rows

VGG_EPOCHS = {"quick": 12, "paper": 50}


@dataclass(frozen=True, eq=False)
class Pictured:
    """One patient's images (view, 224, 224), with their masks if there are any."""

    images: np.ndarray
    masks: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class ImageFeatures:
    """Everything before the classifier: tissue clusters, the background's removal, and VGG19."""

    tissues: TissueModel
    vgg: PretrainedVgg | NarrowVgg

    @classmethod
    def fit(
        cls,
        patients: Sequence[Pictured],
        y: np.ndarray,
        split: Split,
        effort: str,
        rng: np.random.Generator,
        pretrained: PretrainedVgg | None = None,
        epochs: int | None = None,
    ) -> "ImageFeatures":
        """`split` parts `patients` into those to learn from and those that only say when to stop."""
        learning = [patients[at] for at in split[0]]
        images = [image for patient in learning for image in patient.images]
        masks = [mask for patient in learning if patient.masks is not None for mask in patient.masks]
        tissues = TissueModel.fit(images, masks if len(masks) == len(images) else None, BUDGETS[effort], rng)
        if pretrained:
            return cls(tissues, pretrained)
        flat = [_foregrounds(tissues, patient).reshape(-1, SIDE * SIDE) for patient in patients]
        vgg = NarrowVgg(int(y.max()) + 1)
        vgg.initialise(rng)
        rows, validation = (_by_view(flat, y, part) for part in split)
        train(vgg, rows, validation, Schedule(epochs or VGG_EPOCHS[effort], 8, 0.002), rng)
        return cls(tissues, vgg)

    def __call__(self, patients: Sequence[Pictured]) -> list[np.ndarray]:
        """Each patient's cells, (view, 49, channel)."""
        return [self.vgg.cells(_foregrounds(self.tissues, patient)) for patient in patients]


class PairedResBiGru(DaResBiGru):
    """Takes each patient's cells and, if it has fields, that same patient's row of the table.

    A patient's probabilities are the mean over their views.
    """

    def fit_paired(self, cells: Sequence[np.ndarray], table: np.ndarray, y: np.ndarray, split: Split) -> Self:
        """`y` has class numbers; `split` parts the patients into training and validation."""
        self.classes_, self.stage_seconds_ = np.unique(y), {}
        learning = split[0]
        if self.fields:
            learning = learning[self._fit_table_stages(Rows(table[learning], y[learning]))]
        self.scaler_ = Scaler.fit(np.vstack([cells[at] for at in learning]).reshape(-1, cells[0].shape[-1]))
        inputs = self._inputs(cells, table)
        n_features = len(self.encoder_.source) if self.fields else 0
        layout = ResBiGru(
            n_features, len(self.classes_), n_cells=cells[0].shape[1], cell_channels=cells[0].shape[2]
        )
        rng = np.random.default_rng(self.seed)
        self._train(layout, _by_view(inputs, y, learning), _by_view(inputs, y, split[1]), rng)
        return self

    def predict_paired(self, cells: Sequence[np.ndarray], table: np.ndarray) -> np.ndarray:
        """(patient, class)."""
        return np.array(
            [self.network_.probabilities(views).mean(axis=0) for views in self._inputs(cells, table)]
        )

    def paired_attention(self, cells: Sequence[np.ndarray], table: np.ndarray) -> np.ndarray:
        """(patient, token): the encoder's mean attention on the table's inputs, then on the 49 cells."""
        inputs = self._inputs(cells, table)
        return np.array([self.network_.attention(views).encoder.mean(axis=(0, 1)) for views in inputs])

    def _inputs(self, cells: Sequence[np.ndarray], table: np.ndarray) -> list[np.ndarray]:
        encoded = self.encoder_(table) if self.fields else np.empty((len(cells), 0), np.float32)
        return [
            np.hstack([np.tile(row, (len(views), 1)), self.scaler_(views).reshape(len(views), -1)])
            for row, views in zip(encoded, cells, strict=True)
        ]


def _foregrounds(tissues: TissueModel, patient: Pictured) -> np.ndarray:
    return np.array([tissues(image).foreground for image in patient.images])


def _by_view(inputs: Sequence[np.ndarray], y: np.ndarray, patients: np.ndarray) -> Rows:
    """One row for each view of these patients."""
    views = [inputs[at] for at in patients]
    return Rows(np.vstack(views), np.repeat(y[patients], [len(each) for each in views]))
