"""A study of one slice and one frame from a PNG or JPEG."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import ImageFile, JpegImagePlugin, PngImagePlugin

from cvd_core.errors import InputError
from cvd_core.files import InputFile
from cvd_core.imaging.readers.bounds import check_shape
from cvd_core.imaging.readers.wording import damaged, listed
from cvd_core.imaging.study import Study

_GREY_MODES = ("L", "I", "I;16")


def read_picture(files: Sequence[InputFile]) -> Study:
    """A picture's dots per inch describe a print, not the patient, so the study has no spacing."""
    if len(files) > 1:
        raise InputError(
            f"There are {len(files)} pictures ({listed(file.name for file in files)}). Pictures carry no "
            "position or time, so they cannot form a stack. Give one at a time, or the DICOM files."
        )
    try:
        picture = _open(files[0])
        check_shape(picture.size, files[0].name)
        grey = np.asarray(picture if picture.mode in _GREY_MODES else picture.convert("L"))
    except (OSError, SyntaxError, ValueError) as error:
        raise damaged(files[0].name) from error
    return Study(grey.T[:, :, None, None])


def _open(file: InputFile) -> ImageFile.ImageFile:
    """Read the header alone. `Image.open` would answer a huge picture with a warning of its own."""
    is_png = file.data.startswith(b"\x89PNG")
    return (PngImagePlugin.PngImageFile if is_png else JpegImagePlugin.JpegImageFile)(io.BytesIO(file.data))
