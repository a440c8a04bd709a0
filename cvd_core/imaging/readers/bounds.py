"""The limits on a study's shape, applied to a header before any pixel is decoded."""

import math

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.limits import Limit

IMAGE_PIXELS = Limit("pixels in one image", 4096**2)
IMAGES = Limit("images in one stack", 5_000)
SMALLEST_SIDE = 16


def check_shape(shape: tuple[int, ...], source: str) -> None:
    """`shape` is (x, y), then any of slice and frame."""
    limits.VOXELS.check(math.prod(shape), source)
    IMAGE_PIXELS.check(math.prod(shape[:2]), source)
    IMAGES.check(math.prod(shape[2:]), source)
    if min(shape[:2]) < SMALLEST_SIDE:
        raise InputError(
            f"{source} has images of {shape[0]} x {shape[1]} pixels, too small to show a heart; "
            f"each side needs at least {SMALLEST_SIDE}."
        )
