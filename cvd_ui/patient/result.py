"""The answer: the headline, what drives it, and the guideline scores."""

from collections.abc import Sequence
from html import escape

import numpy as np
import streamlit as st

from cvd_core.figures import explanations
from cvd_core.risk.assessment import Assessment
from cvd_core.risk.guidelines import GuidelineResult
from cvd_core.risk.reasons import inline, percent
from cvd_ui.draw import chart, plain

_HEADLINE = """<div style="display: flex; gap: 1.1rem; align-items: center">
<div data-testid="risk" style="font-size: 3.4rem; font-weight: 600; line-height: 1">{figure}</div>
<div style="line-height: 1.4"><b>{what}</b><br>for {population}<br>
<span style="opacity: 0.7">{interval}</span></div></div>"""
_SMALL_PRINT = (
    '<div style="font-size: 0.8rem; line-height: 1.3; opacity: 0.7; margin-bottom: 0.3rem">{}</div>'
)


def headline(assessment: Assessment, probability: float) -> None:
    interval = "This kind of model gives no interval"
    if assessment.interval:
        interval = "95% interval {} to {}".format(*map(percent, assessment.interval))
    outcome = assessment.outcome
    words = {
        "figure": percent(probability),
        "what": f"Probability of {inline(outcome)}",
        "population": assessment.population,
        "interval": interval,
    }
    st.html(_HEADLINE.format_map({name: escape(text) for name, text in words.items()}))


def reasons(assessment: Assessment) -> None:
    chart(
        explanations.waterfall(assessment.base, assessment.reasons), key="waterfall", alt=assessment.sentence
    )
    if assessment.next_finding:
        st.caption(plain(assessment.next_finding))


def attention(assessment: Assessment) -> None:
    labels, shares = zip(*assessment.attention, strict=True)
    chart(explanations.field_bars(labels, 100 * np.array(shares), "Share of attention (%)"), key="attention")
    st.caption("Where the network looked, among the findings that it selected. It is not their effect.")


def guidelines(results: Sequence[GuidelineResult]) -> None:
    for heading, future in (("Guideline: disease now", False), ("Guidelines: future events", True)):
        with st.container(border=True, gap="xxsmall"):
            st.caption(heading)
            for result in results:
                if result.future == future:
                    _guideline(result)


def _guideline(result: GuidelineResult) -> None:
    if result.probability is None:
        note, figure = result.reason, ""
    else:
        note = result.bands[0].upper() + result.bands[1:]
        figure = f"  \n**{plain(percent(result.probability))}** :gray-badge[{plain(result.band)}]"
    details = "".join(f"\n\n{plain(label)}: {percent(value)}" for label, value in result.details.items())
    st.markdown(f"**{plain(result.title)}**{figure}", help=figure and plain(result.predicts) + details)
    st.html(_SMALL_PRINT.format(escape(note)))
