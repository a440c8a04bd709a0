"""The methods by name. Each is a function `run(search, **options)` in a module of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module


@dataclass(frozen=True)
class Method:
    title: str
    module: str
    smallest_population: int = 2

    def load(self) -> Callable[..., None]:
        return import_module(f"cvd_core.optimizers.{self.module}").run


METHODS = {
    "pcso": Method("PCSO", "pcso"),
    "pcso-gwo": Method("PCSO with GWO", "pcso_gwo", 3),
    "mpa": Method("Marine predators", "mpa"),
    "csa": Method("Crow search", "csa"),
    "gwo": Method("GWO", "gwo", 3),
    "efoa": Method("EFOA", "efoa"),
    "foa": Method("Fossa", "foa"),
    "ber": Method("Al-Biruni Earth radius", "ber", 4),
    "pso": Method("Particle swarm", "pso"),
    "ga": Method("Genetic algorithm", "ga"),
    "goa": Method("Grasshopper", "goa"),
    "hho": Method("Harris hawks", "hho"),
    "alo": Method("Ant lion", "alo"),
    "cmaes": Method("CMA-ES", "cmaes", 3),
    "bayes": Method("Bayesian optimisation", "bayes", 1),
    "random": Method("Random search", "random_search", 1),
}
