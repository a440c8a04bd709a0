"""Loops: the images of one slice from one acquisition, in the order of the cardiac cycle."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np

from cvd_core.imaging.readers.dicom.image import Image

T = TypeVar("T")

SAME_POSITION_MM = 0.25
PARALLEL_COSINE = float(np.cos(np.radians(2)))
_BETWEEN_BREATH_HOLDS_S = 4.0
_FEWEST_FRAMES = 4
"""Fewer images of one place, which nothing else marks as a cine, are repeats of a still."""
_PHASE_IMAGE = re.compile(r"\\(P|PHASE|PHASE MAP|VELOCITY( MAP)?)(\\|$)")


@dataclass(frozen=True, eq=False)
class Loop:
    images: tuple[Image, ...]
    timed: bool = True
    """False where the files do not say when in the cycle each image lies."""

    @property
    def first(self) -> Image:
        return self.images[0]

    @cached_property
    def normal(self) -> np.ndarray:
        return self.first.axes[2]

    @cached_property
    def series(self) -> str:
        return self.first.attributes.text("SeriesInstanceUID")

    @cached_property
    def recency(self) -> tuple[float | str, ...]:
        return self.first.recency

    def depth_mm(self, normal: np.ndarray) -> float:
        return float(normal @ (self.first.position_mm or (0, 0, 0)))


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def split_at_gaps(items: Iterable[T], value: Callable[[T], float], gap: float) -> list[list[T]]:
    """Runs of items, in rising order of `value`, that are parted by more than `gap`."""
    runs: list[list[T]] = []
    last = -np.inf
    for number, item in sorted(((value(item), item) for item in items), key=lambda pair: pair[0]):
        if number - last > gap:
            runs.append([])
        runs[-1].append(item)
        last = number
    return runs


def parallel_groups(items: Iterable[T], normal: Callable[[T], np.ndarray]) -> list[list[T]]:
    groups: list[tuple[np.ndarray, list[T]]] = []
    for item in items:
        own = normal(item)
        group = next((group for other, group in groups if abs(own @ other) > PARALLEL_COSINE), None)
        if group is None:
            groups.append((own, [item]))
        else:
            group.append(item)
    return [group for _, group in groups]


def shows_phase(image: Image) -> bool:
    """Whether the pixels are the signal's phase, which flow series store beside its magnitude."""
    text = image.attributes.text
    return bool(_PHASE_IMAGE.search(f"{text('ImageType')}\\{text('ComplexImageComponent')}"))


def find_loops(images: Sequence[Image]) -> list[Loop]:
    """In the order of acquisition, so that nothing depends on the order of the files."""
    loops: list[Loop] = []
    for series in grouped(images, _series_key):
        planes = sorted(grouped(series, lambda image: (image.orientation, image.position_mm)), key=_place)
        for parallel in parallel_groups(planes, lambda plane: plane[0].axes[2]):
            for at_one_depth in _by_depth(parallel):
                loops += _acquisitions(at_one_depth)
    return sorted(_joined_across_series(loops), key=lambda loop: loop.recency)


def _joined_across_series(loops: list[Loop]) -> list[Loop]:
    """Some exports give each cardiac phase, or each image, a series of its own."""
    joined = [loop for loop in loops if len(loop.images) > 1]
    stills = [loop.first for loop in loops if len(loop.images) == 1]
    for images in grouped(stills, lambda image: (image.orientation, image.position_mm, image.size)):
        if len({image.trigger_ms for image in images} - {None}) == len(images) >= _FEWEST_FRAMES:
            joined.append(Loop(tuple(sorted(images, key=lambda image: image.trigger_ms or 0))))
        else:
            joined += [Loop((image,)) for image in images]
    return joined


def _series_key(image: Image) -> Hashable:
    return image.attributes.text("SeriesInstanceUID"), image.size, shows_phase(image)


def _place(plane: list[Image]) -> tuple[float, ...]:
    return (*(plane[0].orientation or ()), *(plane[0].position_mm or ()))


def _by_depth(planes: list[list[Image]]) -> list[list[Image]]:
    normal = planes[0][0].axes[2]
    runs = split_at_gaps(planes, lambda plane: normal @ (plane[0].position_mm or (0, 0, 0)), SAME_POSITION_MM)
    return [[image for plane in run for image in plane] for run in runs]


def _acquisitions(images: list[Image]) -> list[Loop]:
    """One loop, or several where the slice was repeated within its series."""
    phases = _phases(images)
    if phases is None:
        images = sorted(images, key=lambda image: image.recency)
        if len(images) < _FEWEST_FRAMES and len({image.file for image in images}) == len(images):
            return [Loop((image,)) for image in images]
        return [Loop(tuple(images), timed=False)]
    by_clock = split_at_gaps(images, lambda image: image.acquired_s or 0, _BETWEEN_BREATH_HOLDS_S)
    by_counter = grouped(images, lambda image: image.attributes.integer("AcquisitionNumber"))
    parts = next((parts for parts in (by_clock, by_counter) if _are_repeats(parts, phases)), [images])
    return [
        Loop(tuple(sorted(run, key=phases.__getitem__)))
        for part in parts
        for run in _without_doubles(part, phases)
    ]


def _phases(images: list[Image]) -> dict[Image, float] | None:
    """Each image's place in the cycle: its trigger time, or else its temporal index."""
    clocks: tuple[Callable[[Image], float | None], ...] = (
        lambda image: image.trigger_ms,
        lambda image: image.attributes.number("TemporalPositionIndex", "TemporalPositionIdentifier"),
    )
    for clock in clocks:
        phases = {image: phase for image in images if (phase := clock(image)) is not None}
        if len(phases) == len(images) and len(set(phases.values())) > 1:
            return phases
    return None


def _are_repeats(parts: list[list[Image]], phases: dict[Image, float]) -> bool:
    """Repeats cover the same stretch of the cycle; consecutive pieces of one loop do not."""
    spans = sorted((min(times), max(times)) for times in ([phases[image] for image in p] for p in parts))
    return len(parts) > 1 and all(later[0] <= earlier[1] for earlier, later in pairwise(spans))


def _without_doubles(images: list[Image], phases: dict[Image, float]) -> list[list[Image]]:
    """Where a phase occurs twice, its first images make one run and its second another."""
    if len({phases[image] for image in images}) == len(images):
        return [images]
    seen: Counter[float] = Counter()
    runs = defaultdict(list)
    for image in sorted(images, key=lambda image: image.recency):
        runs[seen[phases[image]]].append(image)
        seen[phases[image]] += 1
    return list(runs.values())
