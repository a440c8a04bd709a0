"""The kind of chest pain, from whether there is discomfort and the three features of angina."""

from collections.abc import Sequence

from cvd_core.records.field import NO_YES, Field
from cvd_core.records.fields import FIELDS

PAIN = FIELDS["chest_pain"]
QUESTIONS = (
    Field("discomfort", "Chest discomfort", levels=NO_YES),
    Field("constricting", "Constricting, behind the sternum", levels=NO_YES),
    Field("exertional", "Brought on by exertion or stress", levels=NO_YES),
    Field("relieved", "Eased by rest or nitrate", levels=NO_YES),
)
_BY_FEATURES = ("non-anginal", "non-anginal", "atypical angina", "typical angina")


def chest_pain(answers: Sequence[int | None]) -> float | None:
    """The canonical value for answers to `QUESTIONS` (1 yes, 0 no); None while they leave it open."""
    discomfort, *features = answers
    if not discomfort:
        return None if discomfort is None else PAIN.code("none")
    fewest, most = features.count(1), len(features) - features.count(0)
    return PAIN.code(_BY_FEATURES[fewest]) if _BY_FEATURES[fewest] == _BY_FEATURES[most] else None


def known_answers(pain: float | None) -> list[int | None]:
    """The answers that follow from a recorded kind of pain. Which features make it atypical does not."""
    discomfort = None if pain is None else int(pain != PAIN.code("none"))
    return [discomfort, *[1 if pain == PAIN.code("typical angina") else None] * 3]
