"""Test functions of points (n, dim), each with its minimum of 0 at the origin and its usual scale."""

import numpy as np


def sphere(z: np.ndarray) -> np.ndarray:
    return np.square(5.12 * z).sum(axis=1)


def ellipsoid(z: np.ndarray) -> np.ndarray:
    return np.square(5.12 * z) @ np.logspace(0, 6, z.shape[1])


def rosenbrock(z: np.ndarray) -> np.ndarray:
    y = 2.048 * z + 1
    return (100 * np.square(y[:, 1:] - y[:, :-1] ** 2) + np.square(y[:, :-1] - 1)).sum(axis=1)


def rastrigin(z: np.ndarray) -> np.ndarray:
    y = 5.12 * z
    return (y**2 + 10 - 10 * np.cos(2 * np.pi * y)).sum(axis=1)


def ackley(z: np.ndarray) -> np.ndarray:
    y = 32.768 * z
    funnel = -20 * np.expm1(-0.2 * np.sqrt(np.square(y).mean(axis=1)))
    return funnel + (np.exp(1) - np.exp(np.cos(2 * np.pi * y).mean(axis=1)))


def griewank(z: np.ndarray) -> np.ndarray:
    y = 600 * z
    return np.square(y).sum(axis=1) / 4000 + (
        1 - np.cos(y / np.sqrt(np.arange(1, y.shape[1] + 1))).prod(axis=1)
    )


LANDSCAPES = {each.__name__: each for each in (sphere, ellipsoid, rosenbrock, rastrigin, ackley, griewank)}
