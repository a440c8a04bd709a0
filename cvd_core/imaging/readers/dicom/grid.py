"""From a stack to a full grid of slices by frames: one loop for each slice, and no hole."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.readers.dicom.loops import SAME_POSITION_MM, Loop, grouped, split_at_gaps
from cvd_core.imaging.readers.dicom.stacks import SAME_SLICE_MM, Stack
from cvd_core.imaging.readers.wording import counted, listed

# All as shares of the usual step between slices, or between frames.
_REPEAT_WITHIN = 0.35
_EVEN_WITHIN = 0.1
_MISSING_FROM = 1.5
_SAME_PHASE_WITHIN = 0.6


@dataclass(frozen=True)
class Grid:
    loops: tuple[Loop, ...]
    """One for each slice, in rising order along the normal of `model`."""
    model: Loop
    """A loop with the in-plane grid that most of them have."""
    pitch_mm: float | None
    notes: tuple[str, ...]


def build_grid(stack: Stack) -> Grid:
    model = max(grouped(stack.loops, in_plane_grid), key=len)[0]
    depth = {loop: loop.depth_mm(model.normal) for loop in stack.loops}
    step_mm = _usual_step_mm(list(depth.values()))
    places = split_at_gaps(stack.loops, depth.__getitem__, max(_REPEAT_WITHIN * step_mm, SAME_POSITION_MM))
    loops = [max(place, key=lambda loop: _preference(loop, stack.n_frames)) for place in places]
    notes = [_repeat_note(place, kept, depth[kept]) for place, kept in zip(places, loops, strict=True)]
    for stray in _strays(loops, depth, step_mm):
        loops.remove(stray)
        notes.append(f"Left out {_slice_name(stray, depth[stray])}, which lies between two slices.")
    depths_mm = np.array([depth[loop] for loop in loops])
    _refuse_missing_slices(depths_mm, step_mm)
    _refuse_ragged_frames(loops, depths_mm, stack.n_frames)
    pitch_mm = round(float(np.diff(depths_mm).mean()), 3) if len(loops) > 1 else None
    notes += [_uneven_note(np.diff(depths_mm)), _untimed_note(loops)]
    return Grid(tuple(loops), model, pitch_mm, tuple(filter(None, notes)))


def in_plane_grid(loop: Loop) -> tuple[object, ...]:
    image = loop.first
    return image.size, tuple(np.round(image.pixel_mm or (), 3)), tuple(np.round(image.orientation or (), 2))


def _usual_step_mm(depths_mm: list[float]) -> float:
    gaps_mm = np.diff(np.sort(depths_mm))
    gaps_mm = gaps_mm[gaps_mm > SAME_SLICE_MM] if np.any(gaps_mm > 2 * SAME_SLICE_MM) else gaps_mm
    gaps_mm = gaps_mm[gaps_mm > SAME_POSITION_MM]
    return float(median_low(gaps_mm)) if len(gaps_mm) else 0.0


def _preference(loop: Loop, n_frames: int) -> tuple[object, ...]:
    return len(loop.images) == n_frames, loop.recency


def _strays(loops: list[Loop], depth: dict[Loop, float], step_mm: float) -> list[Loop]:
    """Slices whose two neighbours are one step apart, such as a trial slice taken while planning."""
    return [
        loop
        for before, loop, after in zip(loops, loops[1:], loops[2:], strict=False)
        if depth[after] - depth[before] < (1 + _EVEN_WITHIN) * step_mm
    ]


def _refuse_missing_slices(depths_mm: np.ndarray, step_mm: float) -> None:
    holes = [
        f"{round(gap / step_mm) - 1} between slices {number + 1} and {number + 2} "
        f"(at {depths_mm[number]:.1f} and {depths_mm[number + 1]:.1f} mm)"
        for number, gap in enumerate(np.diff(depths_mm))
        if gap > _MISSING_FROM * step_mm
    ]
    if holes:
        raise InputError(
            f"Slices are missing from a stack that steps by {step_mm:.3g} mm: {listed(holes)}. "
            "Volumes would be wrong without them. Export the whole stack again."
        )


def _refuse_ragged_frames(loops: list[Loop], depths_mm: np.ndarray, n_frames: int) -> None:
    odd = [
        f"{_slice_name(loop, depth_mm)} has {len(loop.images)}"
        for loop, depth_mm in zip(loops, depths_mm, strict=True)
        if len(loop.images) != n_frames
    ]
    if odd:
        raise InputError(
            f"The slices have different numbers of frames (cardiac phases): most have {n_frames}, but "
            f"{listed(odd)}. Images are missing, or two acquisitions are mixed. Export the whole stack again."
        )
    times = trigger_times_ms(loops)
    if times is not None and n_frames > 2:
        steps = (times - times[:, :1]) / np.ptp(times, axis=1, keepdims=True) * (n_frames - 1)
        if np.ptp(steps, axis=0).max() > _SAME_PHASE_WITHIN:
            raise InputError(
                "The slices' trigger times do not line up, so different cardiac phases are missing from "
                "different slices. Export the whole stack again."
            )


def trigger_times_ms(loops: tuple[Loop, ...] | list[Loop]) -> np.ndarray | None:
    """(slice, frame), where every loop has rising trigger times."""
    times = np.array([[image.trigger_ms for image in loop.images] for loop in loops], float)
    return times if times.shape[1] > 1 and (np.diff(times) > 0).all() else None


def _repeat_note(place: list[Loop], kept: Loop, depth_mm: float) -> str:
    others = [loop for loop in place if loop is not kept]
    if not others:
        return ""
    which = "later" if all(kept.recency > loop.recency for loop in others) else "complete"
    left_out = listed(f"{_series(loop)}, {counted(len(loop.images), 'frame')}" for loop in others)
    return (
        f"The slice at {depth_mm:.1f} mm was repeated: kept the {which} one ({_series(kept)}) "
        f"and left out {left_out}."
    )


def _uneven_note(gaps_mm: np.ndarray) -> str:
    if len(gaps_mm) == 0 or np.ptp(gaps_mm) <= _EVEN_WITHIN * gaps_mm.mean():
        return ""
    return (
        f"The slices lie unevenly, {gaps_mm.min():.1f} to {gaps_mm.max():.1f} mm apart; "
        f"volumes use the mean, {gaps_mm.mean():.1f} mm."
    )


def _untimed_note(loops: list[Loop]) -> str:
    if all(loop.timed for loop in loops):
        return ""
    return "The images have no trigger times, so frames follow their acquisition times and instance numbers."


def _slice_name(loop: Loop, depth_mm: float) -> str:
    return f"the slice at {depth_mm:.1f} mm ({_series(loop)})"


def _series(loop: Loop) -> str:
    return f"series {loop.first.attributes.integer('SeriesNumber')}"
