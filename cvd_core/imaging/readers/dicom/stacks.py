"""Stacks: parallel loops of one kind, whichever series they are stored in, and which is the short axis."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cvd_core.imaging.readers.dicom.loops import Loop, grouped, parallel_groups, shows_phase, split_at_gaps
from cvd_core.imaging.readers.wording import counted

SAME_SLICE_MM = 1.0
_FEWEST_SLICES = 3
_SLICES_OF_A_VENTRICLE = 5
_RIVAL_OVERLAP = 0.6
# From base to apex the left ventricle points left, forward and down (LPS+), give or take 25 degrees.
_USUAL_LONG_AXIS = np.array([0.65, -0.62, -0.44])
_SHORT_AXIS_COSINE = 0.7
_LONG_AXIS_COSINE = 0.45
_OTHER_VIEW = re.compile(
    r"(?<![0-9])[234][ _-]?ch(?!est)|(?<![a-z])((lax|hla|vla|lvot|rvot|lge|loc|map)(?![a-z])|long[ _-]?axis"
    r"|locali[sz]er|scout|survey|tag|grid|flow|venc|perf|psir|molli)"
)


@dataclass(frozen=True, eq=False)
class Stack:
    loops: tuple[Loop, ...]
    """In the order of acquisition, repeats included."""

    @property
    def normal(self) -> np.ndarray:
        return self.loops[0].normal

    @cached_property
    def n_slices(self) -> int:
        return len(split_at_gaps(self.loops, lambda loop: loop.depth_mm(self.normal), SAME_SLICE_MM))

    @cached_property
    def n_frames(self) -> int:
        """The commonest length of a loop; of two, the greater."""
        lengths = [len(loop.images) for loop in self.loops]
        return max(set(lengths), key=lambda length: (lengths.count(length), length))

    @property
    def date(self) -> str:
        return self.loops[0].first.attributes.text("StudyDate")

    @property
    def label(self) -> str:
        attributes = [loop.first.attributes for loop in self.loops]
        numbers = sorted({one.integer("SeriesNumber") for one in attributes})
        series = f"series {numbers[0]}" + (f"-{numbers[-1]}" if len(numbers) > 1 else "")
        description = attributes[0].text("SeriesDescription")
        shape = f"{counted(self.n_slices, 'slice')} x {counted(self.n_frames, 'frame')}"
        return f'{series} "{description}", {shape}' if description else f"{series}, {shape}"

    @property
    def is_whole_cine(self) -> bool:
        return self.n_frames > 1 and self.n_slices >= _FEWEST_SLICES and not _is_other_view(self.loops[0])

    @property
    def looks_long_axis(self) -> bool:
        oblique = np.abs(self.normal).max() < 0.999
        return _is_other_view(self.loops[0]) or (oblique and self._alignment < _LONG_AXIS_COSINE)

    @property
    def likelihood(self) -> tuple[object, ...]:
        """Sorts the likeliest short-axis cine last; of two alike, the later."""
        cine, deep = self.n_frames > 1, self.n_slices >= _SLICES_OF_A_VENTRICLE
        plausible = (cine or deep) and not _is_other_view(self.loops[0])
        short_axis = self._alignment > _SHORT_AXIS_COSINE
        return self.is_whole_cine, plausible, short_axis, deep, cine, self.n_slices, self.loops[-1].recency

    @property
    def _alignment(self) -> float:
        return abs(float(self.normal @ _USUAL_LONG_AXIS))


def find_stacks(loops: Sequence[Loop]) -> list[Stack]:
    """Likeliest first."""
    cine_series = {loop.series for loop in loops if len(loop.images) > 1}
    stacks = [
        Stack(tuple(sorted(members, key=lambda loop: loop.recency)))
        for alike in grouped(loops, lambda loop: _kind(loop, loop.series in cine_series))
        for parallel in parallel_groups(alike, lambda loop: loop.normal)
        for members in _without_rivals(parallel)
    ]
    return sorted(stacks, key=lambda stack: stack.likelihood, reverse=True)


def _kind(loop: Loop, cine: bool) -> Hashable:
    """What the slices of one stack share. A tagged cine at the same places is not a repeat of them."""
    text = loop.first.attributes.text
    sequence = text("ScanningSequence"), re.sub(r"[^a-z]", "", text("SequenceName").lower())
    grid = None if cine else (loop.first.size, tuple(np.round(loop.first.pixel_mm or (), 2)))
    return text("StudyDate"), sequence, _is_other_view(loop), grid, loop.first.orientation is None


def _is_other_view(loop: Loop) -> bool:
    text = loop.first.attributes.text
    words = f"{text('SeriesDescription')} {text('ImageType')}".lower()
    return shows_phase(loop.first) or bool(_OTHER_VIEW.search(words))


def _without_rivals(loops: list[Loop]) -> list[list[Loop]]:
    """A series that a later one covers again as a whole stays a stack of its own."""
    normal = loops[0].normal
    series = grouped(loops, lambda loop: loop.series)
    blocks = [block for block in series if len(block) >= _FEWEST_SLICES]
    superseded = [
        block
        for number, block in enumerate(blocks)
        if any(_are_rivals(block, later, normal) for later in blocks[number + 1 :])
    ]
    return [[loop for block in series if block not in superseded for loop in block], *superseded]


def _are_rivals(one: list[Loop], other: list[Loop], normal: np.ndarray) -> bool:
    a, b = ([loop.depth_mm(normal) for loop in block] for block in (one, other))
    overlap_mm = min(max(a), max(b)) - max(min(a), min(b))
    if (one[0].first.size, len(one[0].images)) != (other[0].first.size, len(other[0].images)):
        return overlap_mm > SAME_SLICE_MM
    return overlap_mm > _RIVAL_OVERLAP * max(np.ptp(a), np.ptp(b))
