"""What the user may tell the reader, and how the reader asks."""

from collections.abc import Sequence
from dataclasses import dataclass

from cvd_core.errors import InputError
from cvd_core.imaging.study import Choice, check_spacing


@dataclass(frozen=True)
class ReadOptions:
    pixel_mm: float | None = None
    slice_mm: float | None = None
    trust_files: bool = False
    """Use `pixel_mm` and `slice_mm` only where the files give no spacing, as a mixed batch needs."""
    spacing_from: str | None = None
    """Either pixdim or affine, for a NIfTI header in which the two disagree."""
    stack: str | None = None
    """The `value` of one of `Study.stacks`."""

    def __post_init__(self) -> None:
        check_spacing(self.pixel_mm, self.slice_mm)


class ChoiceError(InputError):
    """Reading goes on once the `ReadOptions` field named `option` is set to one of `choices`."""

    def __init__(self, question: str, option: str, choices: Sequence[Choice]) -> None:
        super().__init__(question, option, tuple(choices))
        self.question, self.option, self.choices = question, option, tuple(choices)

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        answers = "; ".join(f"{flag} {choice.value} ({choice.label})" for choice in self.choices)
        return f"{self.question} Choose one: {answers}."
