"""Uniform random search: the floor that every other method has to beat."""

from cvd_core.optimizers.search import Search


def run(search: Search) -> None:
    search.first_population()
    while True:
        search.evaluate(search.uniform(search.size))
