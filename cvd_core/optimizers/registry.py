"""The methods by name. Each is a function `run(search, **options)` in a module of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Method:
    """`title` is as it stands within a sentence."""

    title: str
    module: str
    smallest_population: int = 2

    def load(self) -> Callable[..., None]:
        return import_module(f"cvd_core.optimizers.{self.module}").run


METHODS = {
    "pcso": Method("PCSO", "pcso"),
    "pcso-gwo": Method("PCSO with GWO", "pcso_gwo", 3),
    "mpa": Method("marine predators", "mpa"),
    "csa": Method("crow search", "csa"),
    "gwo": Method("GWO", "gwo", 3),
    "efoa": Method("EFOA", "efoa"),
    "foa": Method("fossa", "foa"),
    "ber": Method("Al-Biruni Earth radius", "ber", 4),
    "pso": Method("particle swarm", "pso"),
    "ga": Method("genetic algorithm", "ga"),
    "goa": Method("grasshopper", "goa"),
    "hho": Method("Harris hawks", "hho"),
    "alo": Method("ant lion", "alo"),
    "cmaes": Method("CMA-ES", "cmaes", 3),
    "bayes": Method("Bayesian optimisation", "bayes", 1),
    "random": Method("random search", "random_search", 1),
}
