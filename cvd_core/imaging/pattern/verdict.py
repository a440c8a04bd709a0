from dataclasses import dataclass


@dataclass(frozen=True)
class Pattern:
    state: str
    sentence: str
    probabilities: dict[str, float] | None = None
