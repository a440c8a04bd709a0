"""The limits on a study's shape, applied to a header before any pixel is decoded."""

import math

from cvd_core import limits
from cvd_core.errors import InputError, LimitError
from cvd_core.limits import Limit

IMAGE_PIXELS = Limit("pixels in one image", 4096**2)
IMAGES = Limit("images in one stack", 5_000)
SMALLEST_SIDE = 16
DENSEST_PACKING = 100
ANY_PACKING_BELOW_BYTES = 128 * 1024**2


def check_packing(n_bytes: int, n_packed_bytes: int, source: str) -> None:
    """Scans hold noise, and shrink to about a third. What shrinks a hundredfold is a bomb."""
    if n_bytes > max(ANY_PACKING_BELOW_BYTES, DENSEST_PACKING * n_packed_bytes):
        raise LimitError(
            f"{source} declares {n_bytes:,} bytes in a file of {n_packed_bytes:,}; the limit is "
            f"{DENSEST_PACKING} times its packed size, which no real scan reaches."
        )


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
