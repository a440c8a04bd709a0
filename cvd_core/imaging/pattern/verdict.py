"""The pattern of one study: what it resembles and why, or why nothing is said."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cvd_core.imaging.checks import Flag
from cvd_core.imaging.measurements.measured import Measured
from cvd_core.imaging.measurements.normal import ADULT_YEARS
from cvd_core.imaging.pattern.features import FEATURES, features_of, model_inputs
from cvd_core.imaging.pattern.model import GROUPS, load_model
from cvd_core.risk import shapley
from cvd_core.risk.reasons import Reason, percent

CONFIDENT = 0.6
STRANGE_SD = 1.5


@dataclass(frozen=True)
class Pattern:
    """`state` is "resembles", "indeterminate" or "withheld"; a withheld one has no probabilities."""

    state: str
    sentence: str
    probabilities: dict[str, float] | None = None
    features: np.ndarray | None = field(default=None, compare=False, repr=False)

    @property
    def likeliest(self) -> str | None:
        return max(self.probabilities, key=self.probabilities.__getitem__) if self.probabilities else None

    @property
    def base(self) -> float:
        """The likeliest group's probability before `reasons`: its mean over the five groups' mean hearts."""
        return self._explanation[0]

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """Exact SHAP values of the likeliest group's probability, largest first; worked out on first use."""
        return self._explanation[1]

    @cached_property
    def _explanation(self) -> tuple[float, tuple[Reason, ...]]:
        if self.features is None or self.likeliest is None:
            return 0.0, ()
        model, group = load_model(), list(GROUPS).index(self.likeliest)
        known = np.arange(2 ** len(FEATURES))[:, None] >> np.arange(len(FEATURES)) & 1
        hearts = (np.where(known, model_inputs(self.features), mean) for mean in model.group_means)
        worth = np.mean([model.probabilities(rows)[:, group] for rows in hearts], axis=0)
        base, effects = worth[0], shapley.exact(worth[None])
        reasons = (
            Reason(feature.label, feature.form.format(value), float(effect))
            for feature, value, effect in zip(FEATURES.values(), self.features, effects[0], strict=True)
        )
        return float(base), tuple(sorted(reasons, key=lambda reason: -abs(reason.effect)))


def withheld(reason: str) -> Pattern:
    return Pattern("withheld", f"Pattern withheld: {reason}.")


def pattern_of(measured: Measured, flags: tuple[Flag, ...], age_years: float | None) -> Pattern:
    features = features_of(measured)
    if any(flag.failed for flag in flags):
        return withheld("the contours failed a quality check")
    if features is None:
        return withheld(
            "it needs a stack with a spacing, and both ventricles at end-diastole and end-systole"
        )
    if age_years is not None and age_years < ADULT_YEARS:
        return withheld("it is for adults only")
    model, inputs = load_model(), model_inputs(features)
    probabilities = dict(zip(GROUPS, model.probabilities(inputs[None])[0].tolist(), strict=True))
    ranked = sorted(probabilities.items(), key=lambda item: -item[1])
    first, second = (f"{GROUPS[group].lower()} ({percent(share)})" for group, share in ranked[:2])
    if model.strangeness(inputs) > STRANGE_SD:
        state, sentence = (
            "indeterminate",
            "Pattern indeterminate: the measurements are unlike all five groups.",
        )
    elif ranked[0][1] < CONFIDENT:
        state, sentence = "indeterminate", f"Pattern indeterminate, between {first} and {second}."
    else:
        state, sentence = "resembles", f"Of five patterns, it most resembles {first}."
    return Pattern(state, sentence, probabilities, features)
