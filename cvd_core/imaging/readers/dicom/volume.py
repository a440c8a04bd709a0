"""A grid's pixels as one array, in the scanner's units and with blood bright."""

import numpy as np

from cvd_core.errors import InputError
from cvd_core.imaging.readers.bounds import check_shape
from cvd_core.imaging.readers.dicom.grid import Grid
from cvd_core.imaging.readers.dicom.image import ORIENTATION_TOLERANCE, Image
from cvd_core.imaging.readers.dicom.loops import Loop
from cvd_core.imaging.readers.dicom.pixels import PixelReader

_SAME_PIXEL_SIZE = 0.005


def read_volume(grid: Grid) -> np.ndarray:
    """(x, y, slice, frame), where x is the column."""
    model = grid.model.first
    shape = (len(grid.loops), len(grid.loops[0].images))
    for loop in (grid.model, *grid.loops):
        check_shape((*loop.first.size, *shape), f"The stack of {loop.first.file.name}")
    reader = PixelReader()
    slices = [[_rescaled(image, reader.stored(image)) for image in loop.images] for loop in grid.loops]
    _make_blood_bright(grid.loops, slices)
    for number in off_grid_slices(grid):
        slices[number] = [_resampled(frame, grid.loops[number].first, model) for frame in slices[number]]
    return np.array(list(zip(*slices, strict=True))).T


def off_grid_slices(grid: Grid) -> tuple[int, ...]:
    """The slices with another matrix, pixel size or in-plane rotation than most have."""
    return tuple(n for n, loop in enumerate(grid.loops) if not _same_grid(loop.first, grid.model.first))


def slice_positions_mm(grid: Grid) -> tuple[tuple[float, ...], ...]:
    """Each slice's first pixel in LPS+, as `read_volume` lays it out."""
    model = grid.model.first
    if model.orientation is None:
        return ()
    return tuple(
        loop.first.position_mm or () if _same_grid(loop.first, model) else _projected_mm(loop.first, model)
        for loop in grid.loops
    )


def _same_grid(image: Image, model: Image) -> bool:
    return (
        image.size == model.size
        and np.allclose(image.pixel_mm or 0, model.pixel_mm or 0, rtol=_SAME_PIXEL_SIZE)
        and np.allclose(image.orientation or 0, model.orientation or 0, atol=2 * ORIENTATION_TOLERANCE)
    )


def _rescaled(image: Image, stored: np.ndarray) -> np.ndarray:
    slope = image.attributes.number("RescaleSlope") or 1.0
    intercept = image.attributes.number("RescaleIntercept") or 0.0
    return stored if (slope, intercept) == (1, 0) else stored.astype(np.float32) * slope + intercept


def _make_blood_bright(loops: tuple[Loop, ...], slices: list[list[np.ndarray]]) -> None:
    inverted = [
        frames
        for loop, frames in zip(loops, slices, strict=True)
        if loop.first.attributes.text("PhotometricInterpretation") == "MONOCHROME1"
    ]
    black = max((float(frame.max()) for frames in inverted for frame in frames), default=0.0)
    for frames in inverted:
        frames[:] = [black - frame.astype(np.float32) for frame in frames]


def _projected_mm(image: Image, model: Image) -> tuple[float, ...]:
    """The model's first pixel, moved along the normal into the plane of `image`."""
    normal, origin_mm = model.axes[2], np.array(model.position_mm)
    return tuple((origin_mm + normal * (normal @ (np.array(image.position_mm) - origin_mm))).tolist())


def _resampled(pixels: np.ndarray, image: Image, model: Image) -> np.ndarray:
    """`pixels`, which are (y, x) on the grid of `image`, on the grid of `model`."""
    from scipy.ndimage import affine_transform

    if not (image.pixel_mm and model.pixel_mm and image.orientation and model.orientation):
        raise InputError(
            f"{image.file.name} and {model.file.name} are slices of one stack on different grids, and lack "
            "the spacing or orientation that would align them. Export the stack again."
        )
    to_pixels = image.axes[1::-1] / np.array(image.pixel_mm)[::-1, None]
    matrix = to_pixels @ (model.axes[1::-1].T * model.pixel_mm[::-1])
    offset = to_pixels @ (np.array(_projected_mm(image, model)) - np.array(image.position_mm))
    return affine_transform(
        pixels.astype(np.float32), matrix, offset, model.size[::-1], order=1, mode="grid-constant"
    )
