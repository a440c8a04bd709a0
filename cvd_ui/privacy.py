"""Keeps patients' data off the disk and out of the log."""

import logging
import sys
import traceback
import warnings

from starlette.formparsers import MultiPartParser


def protect() -> None:
    # Starlette moves any upload past one megabyte into a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    # Libraries quote the values that they object to, such as a DICOM date of birth.
    warnings.simplefilter("ignore")
    logging.getLogger("streamlit.error_util").addFilter(_without_message)


def _without_message(record: logging.LogRecord) -> bool:
    """Log an error's kind and place, but not its message, which may quote the input."""
    if record.exc_info:
        _, error, stack = record.exc_info
        record.msg = f"{type(error).__name__} at\n{''.join(traceback.format_tb(stack))}"
        record.args, record.exc_info = (), None
    return True
