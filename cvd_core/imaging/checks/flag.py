"""What a check reports."""

from collections.abc import Iterable
from dataclasses import dataclass

from cvd_core.risk.reasons import listed


@dataclass(frozen=True)
class Flag:
    """A failure withholds the pattern; otherwise this is a caution. `slices` count from 0."""

    check: str
    message: str
    failed: bool
    slices: tuple[int, ...] = ()


def numbered(noun: str, indices: Iterable[int]) -> str:
    """Indices as a reader counts them: "slice 3", "slices 1, 2 and 5"."""
    numbers = [str(index + 1) for index in sorted(indices)]
    return f"{noun}{'s' * (len(numbers) > 1)} {listed(numbers)}"


def on_slices(check: str, message: str, failed: bool, slices: Iterable[int]) -> Flag | None:
    """A flag whose message has the slices in place of its {}; None if there are none."""
    indices = tuple(sorted({int(index) for index in slices}))
    return Flag(check, message.format(numbered("slice", indices)), failed, indices) if indices else None
