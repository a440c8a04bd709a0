"""The shape of a network and the settings of its training by Adam."""

import numpy as np

from cvd_core.lab.plan import Plan
from cvd_core.lab.results import Findings
from cvd_core.lab.tasks.base import BaseProblem, Cohort, held_out_scores, hold_out_fifth, split_cohort
from cvd_core.optimizers.search import Callback
from cvd_core.optimizers.space import Choice, Log, Space, decode
from cvd_core.systems.networks.dense import DenseNetwork
from cvd_core.systems.networks.training import Schedule, loss_on, train_blind

SPACE: Space = {
    "layers": Choice(1, 2, 3),
    "width": Log(8, 128, whole=True),
    "learning_rate": Log(1e-4, 1e-1),
    "weight_decay": Log(1e-6, 1e-1),
    "batch_size": Choice(32, 64, 128),
}
_EPOCHS = 8
_MOST_ROWS = 2000


class Problem(BaseProblem):
    dim = len(SPACE)

    def __init__(self, plan: Plan, cohort: Cohort, seed: int) -> None:
        super().__init__(plan, seed)
        train, self._test, patients, _ = split_cohort(cohort, seed)
        self._train, self._validation = (
            train.take(part).sample(_MOST_ROWS, seed) for part in hold_out_fifth(train.y, patients, seed)
        )

    def __call__(self, points: np.ndarray) -> np.ndarray:
        return np.array([loss_on(self._trained(point), self._validation) for point in points])

    def solve(self, method: str, callback: Callback) -> Findings:
        point = self.best_point(method, callback)
        probability = self._trained(point).probabilities(self._test.X)[:, 1]
        return Findings(held_out_scores(self._test.y, probability), settings=decode(SPACE, point))

    def _trained(self, point: np.ndarray) -> DenseNetwork:
        settings, rng = decode(SPACE, point), self.own_generator()
        hidden = [settings.pop("width")] * settings.pop("layers")
        network = DenseNetwork((self._train.X.shape[1], *hidden, 1))
        network.initialise(rng)
        train_blind(network, self._train, Schedule(_EPOCHS, **settings), rng)
        return network
