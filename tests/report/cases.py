from dataclasses import replace
from functools import cache

import numpy as np

from cvd_core.case import Case
from cvd_core.imaging.edits import Exclusion, Stroke
from cvd_core.imaging.phantom.scan import phantom_files
from cvd_core.imaging.readers import read_study
from cvd_core.imaging.reading import analyse
from cvd_core.risk.examples import EXAMPLES
from cvd_core.risk.options import RiskOptions

RECORD = EXAMPLES["Man, 56, atypical angina, smoker, borderline exercise test"]


@cache
def _reading():
    stroke = Stroke(5, 0, 3, np.array([[100, 100], [100, 101]]))
    return analyse(read_study(phantom_files())).with_edit(stroke).with_edit(Exclusion(0))


def full_case(**changes):
    return replace(Case("A-0042", dict(RECORD), RiskOptions(prevalence=0.2), _reading()), **changes)
