"""Phrases that the readers' messages share."""

from collections.abc import Iterable

from cvd_core.errors import InputError

_MOST_NAMED = 5


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def damaged(name: str, cause: str = "") -> InputError:
    detail = f" ({cause})" if cause else ""
    return InputError(f"{name} is truncated or damaged{detail}. Export or copy it again.")


def two_patients(who: Iterable[str]) -> InputError:
    return InputError(
        f"The files are of more than one patient ({listed(sorted(who))}). Give one patient's study at a time."
    )
