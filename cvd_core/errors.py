"""Errors whose message is written for the user. Pages and commands show it without a traceback."""


class CvdError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(CvdError):
    """The input is unreadable, impossible or ambiguous. The message names the cause and the remedy."""


class LimitError(InputError):
    """The input is past one of the stated limits."""
