"""Grey wolves for the first third of the budget, then predator crow search from where they ended."""

import math

from cvd_core.optimizers import gwo, pcso
from cvd_core.optimizers.contract import check_choice
from cvd_core.optimizers.search import Search


def run(search: Search, anchor: str = "self") -> None:
    check_choice("anchor", anchor, pcso.ANCHORS)
    pack = search.first_population()
    pack, leaders = gwo.hunt(search, pack, math.ceil((search.budget / 3 - search.size) / search.size))
    worst = pack.values.argmax()
    pack.points[worst], pack.values[worst] = leaders.points[0], leaders.values[0]
    pcso.hunt(search, pack, anchor)
