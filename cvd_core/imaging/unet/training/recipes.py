"""What is trained, and how."""

from dataclasses import dataclass, replace
from typing import Any, Literal

FOLDS = 5
"""Fold k holds out the patients whose number leaves k when divided by 5. Choices are made on fold 0."""


@dataclass(frozen=True)
class Recipe:
    """`view` is what a sample shows: the heart's surroundings, the whole slice, or the heart's own box.

    A recipe without `widths` is the paper's: its network, preprocessing, augmentation, loss and optimizer.
    """

    view: Literal["heart", "slice", "box"]
    side: int
    steps: int
    widths: tuple[int, ...] = ()
    stride: int = 1
    pixel_mm: float | None = None
    shift_mm: float = 0.0
    zoom: float = 1.0
    decoy_share: float = 0.0
    decoy_shapes: int = 0
    runs: int = 8
    run_length: int = 8
    learning_rate: float = 0.004
    weight_decay: float = 0.05
    fold: int = 0
    seed: int = 0

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Recipe":
        return replace(cls(**stored), widths=tuple(stored["widths"]))

    @property
    def is_papers(self) -> bool:
        return not self.widths


LOCALISER = Recipe(
    "slice",
    side=112,
    steps=2_500,
    widths=(16, 32, 48, 64),
    stride=2,
    pixel_mm=3.5,
    shift_mm=60,
    zoom=1.5,
    decoy_share=0.25,
    decoy_shapes=16,
    runs=9,
    run_length=2,
)
OUTLINER = Recipe(
    "heart",
    side=96,
    steps=19_000,
    widths=(24, 48, 80, 128),
    stride=2,
    pixel_mm=1.4,
    shift_mm=18,
    zoom=1.3,
    decoy_share=0.02,
    runs=5,
    run_length=4,
)
_PAPER = Recipe("slice", 96, 960, runs=32, run_length=1, learning_rate=0.001, weight_decay=0)
_PAPER_BOX = replace(_PAPER, view="box", side=128, shift_mm=8, zoom=1.15)

PARTS = {
    "default": {"localiser": LOCALISER}
    | {f"outliner-{fold}": replace(OUTLINER, fold=fold, seed=fold) for fold in range(FOLDS)},
    "paper": {"localiser": _PAPER}
    | {f"outliner-{seed}": replace(_PAPER_BOX, seed=seed) for seed in range(3)},
}
"""The networks that make up each choice, by file name."""
