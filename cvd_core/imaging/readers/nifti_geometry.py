"""What a NIfTI header says of spacing and orientation, and which of its axes runs through the slices."""

from itertools import permutations, product

import numpy as np
from nibabel.nifti1 import Nifti1Header
from nibabel.quaternions import fillpositive, quat2mat

from cvd_core.imaging.readers.options import ChoiceError, ReadOptions
from cvd_core.imaging.sources import NiftiSource
from cvd_core.imaging.study import PIXEL_MM, SLICE_MM, Choice, Geometry, within

SPACING_TOLERANCE = 0.01
FRAME_STEP_MS = (5.0, 250.0)
_SHORTEST_STACK_MM = 40
_SAME_ORIGIN_MM = 5
_CLEARLY_THICKER = 1.5
_SPACE_BITS, _TIME_BITS = 0x07, 0x38
_MM_PER_UNIT = {1: 1000.0, 3: 0.001}
_MS_PER_UNIT = {8: 1000.0, 16: 1.0, 24: 0.001}
# Rightward and downward on a radiologist's screen, in RAS+, for sagittal, coronal and axial images.
_SCREEN_AXES = np.array([[[0, -1, 0], [0, 0, -1]], [[-1, 0, 0], [0, 0, -1]], [[-1, 0, 0], [0, -1, 0]]])


def stored_affine(header: Nifti1Header) -> np.ndarray | None:
    """The sform, or else the qform, in the header's own unit; None where there is no usable one."""
    if header["sform_code"] > 0:
        affine = header.get_sform()
    elif header["qform_code"] > 0:
        affine = _qform(header)
    else:
        return None
    return affine if np.isfinite(affine).all() and np.linalg.det(affine[:3, :3]) != 0 else None


def real_affine(header: Nifti1Header) -> np.ndarray | None:
    """A unit-scale affine is a placeholder, and places nothing."""
    affine = stored_affine(header)
    return None if affine is None or _is_unit(np.linalg.norm(affine[:3, :3], axis=0)) else affine


def same_place(one: Nifti1Header, other: Nifti1Header) -> bool:
    """Whether two files' affines agree, where both have one."""
    a, b = stored_affine(one), stored_affine(other)
    if a is None or b is None:
        return True
    shift_mm = np.linalg.norm(a[:3, 3] * mm_per_unit(one) - b[:3, 3] * mm_per_unit(other))
    return bool(np.allclose(unit_axes(a), unit_axes(b), atol=0.02) and shift_mm < _SAME_ORIGIN_MM)


def mm_per_unit(header: Nifti1Header) -> float:
    return _MM_PER_UNIT.get(int(header["xyzt_units"]) & _SPACE_BITS, 1.0)


def file_spacing_mm(header: Nifti1Header, name: str, options: ReadOptions) -> np.ndarray:
    """The spacing along the file's three spatial axes."""
    pixdim = np.abs(header["pixdim"][1:4].astype(float))
    affine = stored_affine(header)
    scale = pixdim if affine is None else np.linalg.norm(affine[:3, :3], axis=0)
    candidates = {"pixdim": pixdim * mm_per_unit(header), "affine": scale * mm_per_unit(header)}
    has_extent = header["dim"][1:4] > 1
    if _is_unit(scale) or np.allclose(scale[has_extent], pixdim[has_extent], SPACING_TOLERANCE, atol=0):
        return candidates["pixdim"]
    if options.spacing_from in candidates:
        return candidates[options.spacing_from]
    if options.pixel_mm and options.slice_mm and not options.trust_files:
        return np.full(3, np.nan)
    choices = [Choice(key, " x ".join(f"{mm:.4g}" for mm in mms) + " mm") for key, mms in candidates.items()]
    raise ChoiceError(
        f"In {name} the pixdim and the affine give different spacings.", "spacing_from", choices
    )


def arrangement(header: Nifti1Header, shape: tuple[int, ...], spacing_mm: np.ndarray) -> NiftiSource:
    """The axis order and flips that show the slices the same way, however the file stores them."""
    through = _slice_axis(shape[:3], spacing_mm)
    in_plane = [axis for axis in range(3) if axis != through]
    block = header.binaryblock.hex()
    affine = stored_affine(header)
    if affine is None:
        return NiftiSource(block, (*in_plane, through), (False, False, False))
    axes = unit_axes(affine)
    right, down = _SCREEN_AXES[np.abs(axes[through]).argmax()]
    (x, y), (x_sign, y_sign) = max(
        product(permutations(in_plane), product((1, -1), repeat=2)),
        key=lambda way: way[1][0] * axes[way[0][0]] @ right + way[1][1] * axes[way[0][1]] @ down,
    )
    left_handed = np.linalg.det([x_sign * axes[x], y_sign * axes[y], axes[through]]) < 0
    return NiftiSource(block, (x, y, through), (x_sign < 0, y_sign < 0, bool(left_handed)))


def geometry(
    header: Nifti1Header, shape: tuple[int, ...], spacing_mm: np.ndarray, source: NiftiSource
) -> Geometry:
    order = list(source.order)
    x_mm, y_mm, slice_mm = (float(f"{mm:.7g}") for mm in spacing_mm[order])
    unset = _is_unit(spacing_mm / mm_per_unit(header))
    plausible = within(x_mm, PIXEL_MM) and within(y_mm, PIXEL_MM) and not unset
    slice_unset = unset or (slice_mm == 1 and shape[order[2]] < _SHORTEST_STACK_MM)
    directions, origin_mm = placement(header, shape, source)
    return Geometry(
        pixel_mm=(x_mm, y_mm) if plausible else None,
        slice_mm=None if slice_unset else within(slice_mm, SLICE_MM),
        directions=directions,
        origin_mm=origin_mm,
        frame_times_ms=_frame_times_ms(header, shape[3]),
    )


def placement(
    header: Nifti1Header, shape: tuple[int, ...], source: NiftiSource
) -> tuple[tuple[tuple[float, ...], ...] | None, tuple[float, ...]]:
    """The study's directions and origin."""
    affine = real_affine(header)
    if affine is None:
        return None, Geometry.origin_mm
    first_voxel = np.zeros(3)
    directions = []
    for axis, flipped in zip(source.order, source.flips, strict=True):
        first_voxel[axis] = shape[axis] - 1 if flipped else 0
        directions.append(tuple((unit_axes(affine)[axis] * (-1 if flipped else 1)).tolist()))
    origin_mm = (affine[:3, :3] @ first_voxel + affine[:3, 3]) * mm_per_unit(header)
    return tuple(directions), tuple(origin_mm.tolist())


def _slice_axis(sizes: tuple[int, ...], spacing_mm: np.ndarray) -> int:
    """The axis with clearly the widest spacing, or else the shortest axis."""
    shortest = min((2, 1, 0), key=lambda axis: sizes[axis])
    _, middle, widest = np.argsort(spacing_mm)
    if sizes[shortest] > 1 and spacing_mm[widest] >= _CLEARLY_THICKER * spacing_mm[middle]:
        return int(widest) if sizes[widest] < _CLEARLY_THICKER * sizes[shortest] else shortest
    return shortest


def _frame_times_ms(header: Nifti1Header, n_frames: int) -> tuple[float, ...] | None:
    ms_per_unit = _MS_PER_UNIT.get(int(header["xyzt_units"]) & _TIME_BITS, 0.0)
    step_ms = within(float(header["pixdim"][4]) * ms_per_unit, FRAME_STEP_MS)
    if step_ms is None or n_frames == 1:
        return None
    return tuple(round(frame * step_ms, 3) for frame in range(n_frames))


def _qform(header: Nifti1Header) -> np.ndarray:
    """nibabel's own `get_qform` refuses the zero `qfac` and the negative `pixdim` that converters write."""
    quaternion = np.array([header[f"quatern_{part}"] for part in "bcd"], float)
    quaternion /= max(1.0, float(np.linalg.norm(quaternion)))
    scale = np.abs(header["pixdim"][1:4]) * [1, 1, -1 if header["pixdim"][0] < 0 else 1]
    affine = np.eye(4)
    affine[:3, :3] = quat2mat(fillpositive(quaternion, 1e-6)) * scale
    affine[:3, 3] = [header[f"qoffset_{axis}"] for axis in "xyz"]
    return affine


def unit_axes(affine: np.ndarray) -> np.ndarray:
    """One row for each of the file's spatial axes."""
    return (affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)).T


def _is_unit(scale: np.ndarray) -> bool:
    return bool(np.allclose(scale, 1, rtol=1e-4))
