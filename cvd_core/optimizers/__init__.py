"""Derivative-free optimizers behind one contract: `minimize(f, dim, method=, budget=, seed=)`."""

from cvd_core.optimizers.contract import minimize
from cvd_core.optimizers.registry import METHODS
from cvd_core.optimizers.search import Result

__all__ = ["METHODS", "Result", "minimize"]
