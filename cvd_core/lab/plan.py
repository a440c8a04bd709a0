"""What a comparison is to do, checked before anything runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from cvd_core import limits
from cvd_core.errors import InputError
from cvd_core.lab.landscapes import LANDSCAPES
from cvd_core.lab.tasks import TASKS
from cvd_core.optimizers import METHODS
from cvd_core.optimizers.contract import MEMBERS, check_choice, check_count

BASELINE = "random"
SEEDS = limits.Limit("seeds", 200)
DIMENSIONS = limits.Limit("dimensions", 1_000)
HIDDEN_UNITS = limits.Limit("hidden units", 512)
LAST_SEED = 2**31


class Variant(NamedTuple):
    title: str
    method: str
    options: dict[str, Any]


VARIANTS = {
    "pcso-elite": Variant("PCSO (elite anchor)", "pcso", {"anchor": "elite"}),
    "ber-printed": Variant("Al-Biruni (as printed)", "ber", {"reading": "printed"}),
}
"""The other readings of the papers, named so that they can run beside the default ones."""


def sentence_case(words: str) -> str:
    return words[:1].upper() + words[1:]


def methods_for(task: str) -> dict[str, str]:
    """The title of every method that can take on `task`, by name."""
    return {name: each.title for name, each in (METHODS | VARIANTS).items()} | TASKS[task].own_methods


@dataclass(frozen=True)
class Plan:
    """`hidden` is for the weights task; `function` and `dim` are for test functions."""

    task: str
    methods: tuple[str, ...]
    budget: int
    population: int
    seeds: int = 10
    first_seed: int = 0
    hidden: int = 16
    function: str = "rastrigin"
    dim: int = 10

    @property
    def titles(self) -> dict[str, str]:
        """As headings; `methods_for` has them as they stand within a sentence."""
        known = methods_for(self.task)
        return {method: sentence_case(known.get(method, method)) for method in self.methods}

    @property
    def trials(self) -> list[tuple[str, int]]:
        """Each (method, seed), seed by seed, so that every method has a curve early on."""
        return [(method, self.first_seed + n) for n in range(self.seeds) for method in self.methods]


def make_plan(
    task: str = "weights",
    methods: Sequence[str] | None = None,
    budget: int | None = None,
    population: int | None = None,
    **others: Any,
) -> Plan:
    """A checked plan, with the task's defaults for what is not given, and always with random search."""
    check_choice("task", task, TASKS)
    usual = TASKS[task]
    names = usual.methods if methods is None else methods_for(task) if "all" in methods else methods
    plan = Plan(
        task,
        (*dict.fromkeys(name for name in names if name != BASELINE), BASELINE),
        usual.budget if budget is None else budget,
        usual.population if population is None else population,
        **others,
    )
    _check_methods(plan)
    _check_sizes(plan)
    return plan


def _check_methods(plan: Plan) -> None:
    if len(plan.methods) < 2:
        raise InputError("Choose at least one optimizer to compare with random search.")
    for name in plan.methods:
        for owner, task in TASKS.items():
            if name in task.own_methods and owner != plan.task:
                raise InputError(f"{name} runs only on the task {owner!r}, not {plan.task!r}.")
        check_choice("optimizer", name, methods_for(plan.task))
        if method := METHODS.get(VARIANTS[name].method if name in VARIANTS else name):
            check_count(f"population of {method.title}", plan.population, method.smallest_population)


def _check_sizes(plan: Plan) -> None:
    check_choice("test function", plan.function, LANDSCAPES)
    for what, value, least, limit in (
        ("budget", plan.budget, 1, limits.BUDGET),
        ("population", plan.population, 1, MEMBERS),
        ("number of seeds", plan.seeds, 1, SEEDS),
        ("number of hidden units", plan.hidden, 1, HIDDEN_UNITS),
        ("number of dimensions", plan.dim, 2, DIMENSIONS),
    ):
        check_count(what, value, least)
        limit.check(value, "The comparison")
    if not 0 <= plan.first_seed <= LAST_SEED:
        raise InputError(f"The first seed must be from 0 to {LAST_SEED:,}; got {plan.first_seed}.")
