"""What the lab can ask optimizers to do. Each task's module has a `Problem` for one seed."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Task:
    """`methods`, `budget` and `population` are the defaults; `own_methods` run on this task alone."""

    title: str
    module: str
    objective: str
    about: str
    methods: tuple[str, ...]
    budget: int
    population: int
    own_methods: dict[str, str] = field(default_factory=dict)
    needs_cohort: bool = True

    def load(self) -> Any:
        return import_module(f"{__name__}.{self.module}").Problem


TASKS = {
    "weights": Task(
        "Network weights",
        "weights",
        "Training loss",
        "Set the weights of a network with one hidden layer. An evaluation is one pass over the training "
        "rows; a gradient step counts as three.",
        ("pcso", "gwo", "ga", "adam"),
        3000,
        30,
        {"adam": "Adam", "rmsprop": "RMSprop", "sgd": "SGD"},
    ),
    "features": Task(
        "Feature subset",
        "features",
        "Penalised error",
        "Choose the columns for a logistic regression. An evaluation is one subset's cross-validated error, "
        "plus 0.002 for each column.",
        ("pcso", "gwo", "ga", "aco"),
        600,
        20,
        {"aco": "ant colony"},
    ),
    "hyperparameters": Task(
        "Hyperparameters",
        "hyperparameters",
        "Validation loss",
        "Choose a network's depth, width, learning rate, weight decay and batch size. An evaluation trains "
        "one network and scores it on a validation part.",
        ("pcso", "ber", "ga", "bayes"),
        40,
        6,
    ),
    "functions": Task(
        "Test function",
        "functions",
        "Function value",
        "Find the minimum, 0, of a standard function. Each seed shifts and rotates it, so that a pull "
        "toward the centre or along the axes gains nothing.",
        ("pcso", "gwo", "efoa", "ga"),
        6000,
        30,
        needs_cohort=False,
    ),
}
