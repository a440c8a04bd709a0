"""What a reader can change. Slices and frames count from 0 here and from 1 in the descriptions."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.unet.result import BACKGROUND, LABELS, LV, MYOCARDIUM, RV

STRUCTURE_NAMES = {LV: "LV cavity", MYOCARDIUM: "Myocardium", RV: "RV cavity"}
PHASE_NAMES = {"ed": "End-diastole", "es": "End-systole"}


def _check_index(what: str, index: int, count: int) -> None:
    if not isinstance(index, int) or not 0 <= index < count:
        raise InputError(f"An edit names {what} {index!r}, but they run from 0 to {count - 1}.")


@dataclass(frozen=True, eq=False)
class Stroke:
    """Gives `label` to some pixels of one image; `pixels` is (n, 2), each row an x and a y."""

    slice: int
    frame: int
    label: int
    pixels: np.ndarray = field(repr=False)

    def check(self, shape: tuple[int, ...]) -> None:
        _check_index("slice", self.slice, shape[2])
        _check_index("frame", self.frame, shape[3])
        _check_index("label", self.label, len(LABELS))
        pairs = self.pixels.shape[1:] == (2,) and self.pixels.dtype.kind in "iu"
        if not pairs or (self.pixels < 0).any() or (self.pixels >= shape[:2]).any():
            raise InputError(f"A brush stroke must lie inside the image of {shape[0]} x {shape[1]} pixels.")

    def paint(self, mask: np.ndarray) -> None:
        mask[self.pixels[:, 0], self.pixels[:, 1], self.slice, self.frame] = self.label

    def __str__(self) -> str:
        action = "Contour erased" if self.label == BACKGROUND else f"{STRUCTURE_NAMES[self.label]} painted"
        return f"{action} on slice {self.slice + 1}, frame {self.frame + 1}"


@dataclass(frozen=True)
class Exclusion:
    """Leaves a slice out of every frame, or takes it back in."""

    slice: int
    excluded: bool = True

    def check(self, shape: tuple[int, ...]) -> None:
        _check_index("slice", self.slice, shape[2])

    def __str__(self) -> str:
        return f"Slice {self.slice + 1} {'excluded' if self.excluded else 'included again'}"


@dataclass(frozen=True)
class PhaseChoice:
    """Names the frame of end-diastole ("ed") or end-systole ("es")."""

    phase: str
    frame: int

    def check(self, shape: tuple[int, ...]) -> None:
        if self.phase not in PHASE_NAMES:
            raise InputError(f"A phase is 'ed' or 'es', not {self.phase!r}.")
        _check_index("frame", self.frame, shape[3])

    def __str__(self) -> str:
        return f"{PHASE_NAMES[self.phase]} set to frame {self.frame + 1}"


@dataclass(frozen=True, eq=False)
class LoadedMask:
    """Replaces every contour made so far by those of a file; `mask` is (x, y, slice, frame)."""

    name: str
    mask: np.ndarray = field(repr=False)

    def check(self, shape: tuple[int, ...]) -> None:
        if self.mask.shape != shape or self.mask.dtype != np.uint8 or self.mask.max() > LV:
            raise InputError(f"{self.name} must hold the labels 0 to 3 on the study's grid, {shape}.")

    def __str__(self) -> str:
        return f"Contours loaded from {self.name}"


Edit = Stroke | Exclusion | PhaseChoice | LoadedMask


def describe(edits: tuple[Edit, ...]) -> tuple[str, ...]:
    """One line for each edit, with a run of like strokes on one line."""
    runs = [(text, len(list(run))) for text, run in groupby(map(str, edits))]
    return tuple(text if count == 1 else f"{text} ({count} times)" for text, count in runs)
