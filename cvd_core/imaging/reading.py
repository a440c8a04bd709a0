"""A study with its contours and the reader's changes to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cvd_core.imaging.edits import Edit, Exclusion, LoadedMask, PhaseChoice, Stroke
from cvd_core.imaging.study import Study
from cvd_core.imaging.unet.result import BACKGROUND, Segmentation


@dataclass(frozen=True, eq=False)
class Reading:
    """An edit gives a new reading that shares this one's pixels. Masks are (x, y, slice, frame).

    `anterior_clockwise` is the reader's answer where the files do not give the orientation: with x to the
    right and y downwards, is the anterior wall the next one clockwise from the septum?
    """

    study: Study
    segmentation: Segmentation
    network: str = "default"
    edits: tuple[Edit, ...] = ()
    anterior_clockwise: bool | None = None

    def with_edit(self, edit: Edit) -> "Reading":
        edit.check(self.segmentation.mask.shape)
        return replace(self, edits=(*self.edits, edit))

    def undone(self) -> "Reading":
        return replace(self, edits=self.edits[:-1])

    @property
    def excluded_slices(self) -> list[int]:
        latest = {edit.slice: edit.excluded for edit in self.edits if isinstance(edit, Exclusion)}
        return sorted(index for index, excluded in latest.items() if excluded)

    @property
    def chosen_phases(self) -> dict[str, int]:
        return {edit.phase: edit.frame for edit in self.edits if isinstance(edit, PhaseChoice)}

    @property
    def loaded(self) -> LoadedMask | None:
        return next((edit for edit in reversed(self.edits) if isinstance(edit, LoadedMask)), None)

    @property
    def unpainted_mask(self) -> np.ndarray:
        """The network's mask, or the one loaded in its place."""
        return (self.loaded or self.segmentation).mask

    @property
    def strokes(self) -> list[Stroke]:
        """The brush strokes that lie over `unpainted_mask`, oldest first."""
        start = self.edits.index(self.loaded) if self.loaded else 0
        return [edit for edit in self.edits[start:] if isinstance(edit, Stroke)]

    @cached_property
    def mask(self) -> np.ndarray:
        """The contours as they stand, which are what is measured and exported."""
        if not self.strokes and not self.excluded_slices:
            return self.unpainted_mask
        mask = self.unpainted_mask.copy(order="K")
        for stroke in self.strokes:
            stroke.paint(mask)
        mask[:, :, self.excluded_slices] = BACKGROUND
        return mask


def analyse(study: Study, network: str = "default") -> Reading:
    """Contour a study with one of `unet.result.NETWORKS`."""
    from cvd_core.imaging.unet.segment import segment

    return Reading(study, segment(study.pixels, study.geometry.pixel_mm, network), network)


def reanalyse(reading: Reading, study: Study, network: str) -> Reading:
    """The same images with another spacing or network. The reader's edits are kept."""
    if network == reading.network and study.geometry.pixel_mm == reading.study.geometry.pixel_mm:
        return replace(reading, study=study)
    return replace(reading, study=study, segmentation=analyse(study, network).segmentation, network=network)


def from_mask(study: Study, mask: np.ndarray, name: str) -> Reading:
    """A reading of contours that were made elsewhere, with no network; `name` is their file's."""
    LoadedMask(name, mask).check(study.pixels.shape)
    return Reading(study, Segmentation(mask, np.zeros_like(mask), bool(mask.any()), f"Contours from {name}"))
