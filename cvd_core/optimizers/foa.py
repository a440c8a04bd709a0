"""Fossa optimization: the exponential variant with no weight on the past."""

from cvd_core.optimizers import efoa
from cvd_core.optimizers.search import Search


def run(search: Search) -> None:
    efoa.run(search, weight=1.0)
