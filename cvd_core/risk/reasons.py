"""An explanation in words: probabilities, percentage points, and a sentence on what drives a figure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cvd_core.records.field import Field

_WORTH_NAMING = 0.01
_NAMED = 3


@dataclass(frozen=True)
class Reason:
    """One finding's share of a probability. `value` is in words, and `effect` is a fraction."""

    label: str
    value: str
    effect: float


def percent(probability: float) -> str:
    """Whole percents, with a decimal below 10%, and never a claim of certainty."""
    if probability < 0.001:
        return "<0.1%"
    if probability > 0.99:
        return ">99%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"


def points(effect: float) -> str:
    """A difference of probabilities in percentage points, with its sign."""
    return f"{100 * effect:+.1f}".replace("-", "−") if abs(effect) >= 0.0005 else "0.0"


def reasons_of(fields: Sequence[Field], values: Iterable[float], effects: Iterable[float]) -> list[Reason]:
    """Largest first. A blank that has no effect is left out."""
    return [
        Reason(field.label, field.show(value), float(effect))
        for field, value, effect in sorted(
            zip(fields, values, effects, strict=True), key=lambda r: -abs(r[2])
        )
        if effect or value == value
    ]


def driving_sentence(base: float, reasons: Sequence[Reason]) -> str:
    """`reasons` are largest first."""
    named = [reason for reason in reasons if abs(reason.effect) >= _WORTH_NAMING]
    raising = [reason for reason in named if reason.effect > 0][:_NAMED]
    lowering = [reason for reason in named if reason.effect < 0][:_NAMED]
    sides = [("raised", raising), ("lowered", lowering)]
    if sum(reason.effect for reason in reasons) < 0:
        sides.reverse()
    clauses = [f"{verb} most by {_listed(side)}" for verb, side in sides if side]
    if not clauses:
        return (
            f"No finding moves the estimate from its starting point of {percent(base)} by as much as a point."
        )
    return f"From a starting point of {percent(base)}, the estimate is {', and '.join(clauses)}."


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _listed(reasons: Sequence[Reason]) -> str:
    return listed([f"{inline(reason.label)} ({reason.value})" for reason in reasons])


def inline(label: str) -> str:
    return label[0].lower() + label[1:] if label[1:2].islower() else label
