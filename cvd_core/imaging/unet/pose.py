"""One pose for all flips and transpositions of a study, so that they are all outlined alike."""

from dataclasses import dataclass

import numpy as np

from cvd_core.imaging.unet.window import Pair


@dataclass(frozen=True)
class Pose:
    """Turns arrays of (frame, slice, x, y)."""

    flipped: tuple[int, ...] = ()
    transposed: bool = False

    @classmethod
    def of(cls, stacks: np.ndarray) -> "Pose":
        """The pose in which brightness leans toward the high end of each axis, and more along x than y."""
        volume = stacks.sum(0, dtype=np.float64)
        profiles = (volume.sum(others) for others in ((1, 2), (0, 2), (0, 1)))
        lean = [(p - p[::-1]) @ np.linspace(-1, 1, len(p)) for p in profiles]
        return cls(tuple(axis + 1 for axis in range(3) if lean[axis] < 0), bool(abs(lean[2]) > abs(lean[1])))

    def view(self, stacks: np.ndarray) -> np.ndarray:
        """The same memory, turned: writing to the view fills the array in its own pose."""
        turned = np.flip(stacks, self.flipped)
        return turned.swapaxes(2, 3) if self.transposed else turned

    def spacing(self, pixel_mm: Pair) -> Pair:
        return pixel_mm[::-1] if self.transposed else pixel_mm
