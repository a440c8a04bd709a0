import numpy as np


def optimum(dim):
    return 0.6 * np.sin(1 + 2 * np.arange(dim))


def sphere(points):
    """Shifted, since several methods find an optimum at zero by their bias alone."""
    return np.square(5.12 * (points - optimum(points.shape[1]))).sum(axis=1)


class Watched:
    """An objective that keeps every batch that it is given."""

    def __init__(self, objective=sphere):
        self.objective, self.batches = objective, []

    def __call__(self, points):
        self.batches.append(points.copy())
        return self.objective(points)

    @property
    def points(self):
        return np.concatenate(self.batches)

    @property
    def sizes(self):
        return [len(batch) for batch in self.batches]
