"""Each move against a step computed by hand, and what sets each method apart."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from cvd_core.optimizers import (
    alo,
    bayes,
    ber,
    cmaes,
    csa,
    draws,
    efoa,
    ga,
    goa,
    gwo,
    hho,
    minimize,
    mpa,
    pcso,
    pso,
)
from cvd_core.optimizers.search import Population, Search
from cvd_core.optimizers.space import Choice, Linear, Log, decode, feature_mask
from tests.optimizers.problems import Watched, sphere


def search_of(objective=sphere, dim=3, size=10, budget=10_000):
    return Search(objective, budget, size, np.empty((0, dim)), np.random.default_rng(0))


class Always:
    """A generator whose uniform draws are all the same."""

    def __init__(self, u):
        self.random = lambda shape: np.full(shape, u)


def test_levy_steps_are_distributed_as_mantegnas_ratio():
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, 50_000))
    assert approx(0.696575, abs=1e-6) == draws.LEVY_SIGMA
    assert stats.ks_2samp(draws.levy(rng, (50_000,)), 0.696575 * a / np.abs(b) ** (1 / 1.5)).pvalue > 0.01


def test_another_member_is_any_but_oneself():
    rng = np.random.default_rng(0)
    chosen = np.array([draws.other_members(rng, 3) for _ in range(50)])
    assert [set(column) for column in chosen.T] == [{1, 2}, {0, 2}, {0, 1}]


def test_greedy_replacement_needs_a_strictly_better_value():
    members = Population(np.array([[0.0], [1.0], [2.0]]), np.array([5.0, 5.0, 5.0]))
    rivals = Population(np.array([[8.0], [9.0]]), np.array([4.0, 5.0]))
    kept = members.keep_better(rivals, np.array([2, 0]))
    assert (kept.points.ravel().tolist(), kept.values.tolist()) == ([0, 1, 8], [5, 5, 4])


def test_pcso_steps():
    assert mpa.prey_move(0.2, 0.6, r=0.5, u=0.4) == approx(0.25)
    assert mpa.predator_move(0.2, 0.6, r=0.5, cf=0.125, anchor=0.2) == approx(0.203125)
    assert mpa.predator_move(0.2, 0.6, r=0.5, cf=0.125, anchor=0.6) == approx(0.603125)
    raid, flight = mpa.raid(0.2, cf=0.5, u=0.8, jumps=1), csa.follow(0.2, memory=0.6, u=0.25)
    assert (raid, flight, pcso.blend(raid, flight)) == approx((0.5, 0.4, 0.45))
    assert mpa.drift(0.2, 0.5, 0.3, r=0.5) == approx(0.32)
    assert [mpa.convergence_factor(s) for s in (0, 0.25, 0.5, 0.75)] == approx([1, 0.866025, 0.5, 0.125])


def test_marine_phases_change_at_exact_thirds():
    assert [mpa.prey_count(t, 6, 7) for t in range(6)] == [7, 7, 3, 3, 0, 0]


def test_the_elite_anchor_brings_pcso_closer():
    own, elite = (minimize(sphere, 10, "pcso", anchor=anchor).best_value for anchor in ("self", "elite"))
    assert elite < own / 10


def test_the_hybrid_is_gwo_for_a_third_of_the_budget():
    hybrid, wolves = Watched(), Watched()
    minimize(hybrid, 4, "pcso-gwo", budget=900)
    minimize(wolves, 4, "gwo", budget=300)
    np.testing.assert_array_equal(hybrid.points[:300], wolves.points)


def test_gwo_step():
    leaders, u = np.array([[0.6], [0.4], [0.2]]), np.tile(np.array([0.75, 0.5])[:, None, None], (3, 1, 1, 1))
    assert gwo.encircle(np.zeros((1, 1)), leaders, 1, u) == approx(0.2)
    assert gwo.encircle(np.zeros((1, 1)), leaders, 0, u) == approx(0.4)


def test_gwo_leaders_are_the_three_best_points_ever_seen_and_the_pack_always_moves():
    f = Watched()
    search = search_of(f)
    pack, leaders = gwo.hunt(search, search.first_population(), 5)
    np.testing.assert_array_equal(leaders.values, np.sort(sphere(f.points))[:3])
    np.testing.assert_array_equal(pack.points, f.batches[-1])


def test_fossa_steps():
    position = efoa.extrapolate(0.5, previous=0.15, weight=0.7)
    assert position == approx(0.65)
    assert efoa.attack(position, lemur=0.8, u=0.25, intensity=2) == approx(0.525)
    assert efoa.attack(0.5, lemur=0.8, u=0.25, intensity=2) == approx(0.45)
    assert efoa.chase(0.5, u=0.25, t=4) == approx(0.75)


def test_a_lemur_is_strictly_better_or_the_fossa_itself():
    values = np.array([3.0, 1.0, 1.0, 2.0])
    assert efoa.choose_lemurs(values, np.full(4, 0.0)).tolist() == [1, 1, 2, 1]
    assert efoa.choose_lemurs(values, np.full(4, 0.99)).tolist() == [3, 1, 2, 2]


def test_efoa_with_weight_one_is_foa():
    plain = minimize(sphere, 5, "foa", 600).history
    assert np.array_equal(minimize(sphere, 5, "efoa", 600, weight=1).history, plain)
    assert not np.array_equal(minimize(sphere, 5, "efoa", 600).history, plain)


def test_ber_steps():
    assert ber.radius(np.array([1, 1, 2]), np.radians([60, 90, 180])) == approx([1, 0, -1])
    assert [ber.explorer_count(30, s) for s in (0, 0.5, 1)] == [21, 15, 9]
    x, trio, halves = np.array([0.5]), np.array([[0.2], [0.6], [0.4]]), ber.Printed(Always(0.5))
    assert ber.explore(x, ber.Printed(Always(0.4)).reach(x, x), u=0.75) == approx(0.4)
    assert ber.exploit(halves.base(trio[0]), trio, 0.8, 0.5, u=[0.5, 0.5]) == approx(0.25)
    assert halves.near_best(x, 0.8, ber.gain(0.5)) == approx(1.15)


def test_printed_ber_passes_but_does_not_converge():
    best = [minimize(sphere, 10, "ber", seed=seed, reading="printed").best_value for seed in range(5)]
    assert 1 < np.median(best) < 8


def test_ber_mutates_its_exploiters_after_two_idle_iterations():
    f = Watched(lambda points: np.zeros(len(points)))
    minimize(f, 3, "ber", budget=6000)
    assert f.sizes[:8] == [30, 30, 9, 30, 9, 9, 30, 9]


def test_pso_step():
    one = np.ones(1)
    assert pso.accelerate(0.2 * one, 0, 0.1, 0.2, inertia=0.5, u=[0.5, 0.5]) == approx(0.4)
    assert pso.accelerate(0.1 * one, 0, 0.1, -0.2, inertia=0.5, u=[0.5, 0.25]) == approx(0.05)
    assert pso.accelerate(0.2 * one, 0, -1, -1, inertia=0.5, u=[0.5, 0.5]) == approx(-0.4)


def test_ga_steps_and_its_best_always_survives():
    assert ga.cross(0.2, 0.6, np.array([0, 0.25, 1])) == approx([0, 0.2, 0.8])
    assert ga.tournament(np.array([3, 1, 2]), np.array([[0, 2, 0], [2, 1, 0]])).tolist() == [2, 1]
    search = search_of()
    population = search.first_population()
    for _ in range(20):
        population = ga.generation(search, population, crossover=0.9)
        assert (len(population.values), population.values.min()) == (10, search.best_value)
    assert search.used == 10 + 20 * 9


def test_goa_steps():
    x, best = np.array([[0.0], [0.5], [0.5]]), np.array([0.1])
    force = 0.5 * np.exp(-2.5 / 1.5) - np.exp(-2.5)
    assert goa.social_force(0) == -0.5
    assert goa.swarm_move(x, best, comfort=0) == approx(0.1)
    assert goa.swarm_move(x, best, comfort=0.5).ravel() == approx(0.1 + 0.25 * force * np.array([2, -1, -1]))


def test_hho_steps():
    assert hho.pounce(0.2, 0.6, energy=0, jump=1) == 0.6
    assert hho.pounce(0.2, 0.6, energy=0.25, jump=1) == approx(0.5)
    assert hho.soft_besiege(0.2, hho.pounce(0.2, 0.6, energy=0.5, jump=1.5)) == approx(0.05)
    assert hho.perch_by_hawk(0.2, 0.6, u=[0.5, 0.25]) == approx(0.35)
    assert hho.perch_by_family(0.6, 0.1, u=[0.5, 0.75]) == approx(0.25)


@pytest.mark.parametrize(
    ("energy_draw", "heads", "expected", "dives"),
    [
        (0.5625, True, 0.5, False),
        (0.625, True, 0.05, False),
        (0.625, False, 0.25, True),
        (0.5625, False, 0.375, True),
        (0.75, False, 0.35, False),
    ],
)
def test_a_hawks_energy_chooses_its_move(energy_draw, heads, expected, dives):
    search = search_of(dim=1, size=2)
    search.used, search.best_point = 2, np.array([0.6])
    search.rng = Always(np.array([energy_draw, 0.25, 0.1 if heads else 0.9, 0.5, 0.75])[:, None, None])
    moved, dived = hho.propose(search, np.array([[0.2], [-0.2]]))
    assert (moved[0, 0], dived[0]) == (approx(expected), dives)


def test_alo_steps():
    assert [alo.shrink_ratio(s) for s in (0.1, 0.2, 0.6, 0.8, 0.92, 1)] == approx(
        [1, 21, 601, 8001, 92001, 1e6 + 1]
    )
    assert [alo.read_walk(np.array([[1, 1, -1, -1, -1, -1]]), t)[0] for t in (1, 2, 6)] == [0.5, 1, -1]
    offsets = alo.draw_offsets(np.random.default_rng(0), (2, 30, 10), t=40, iterations=1000)
    assert 0.05 < np.abs(alo.ant(0.6, 0.2, offsets, ratio=10) - 0.4).max() <= 0.1


def test_cma_es_mirrors_space_into_the_box_and_leaves_the_global_generator_alone():
    assert cmaes.reflect(np.array([0.3, 1.2, -1.5, 3.5])) == approx([0.3, 0.8, -0.5, -0.5])
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    assert minimize(sphere, 2, "cmaes", budget=2000, population=6).best_value < 1e-12
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


def test_the_matern_kernel_and_expected_improvement():
    assert bayes.gaussian_process(1, 1e-6).kernel([[0]], [[1]]) == approx(0.523994, abs=1e-6)
    gains = bayes.expected_improvement(np.array([0.0, -1, -1, 1]), np.array([1.0, 1, 0, 0]), best=0)
    assert gains == approx([0.398942, 1.083315, 1, 0], abs=1e-6)
    points, values = np.array([[-0.8], [0.1], [0.5]]), np.array([1.0, -1.0, 0.3])
    assert bayes.gaussian_process(1, 1e-6).fit(points, values).predict(points) == approx(values, abs=1e-4)


def test_bayes_takes_five_random_points_then_one_at_a_time_and_far_outdoes_chance():
    f = Watched()
    found = minimize(f, 3, "bayes", budget=30).best_value
    assert f.sizes == [5] + [1] * 25
    assert found < minimize(sphere, 3, "random", budget=300).best_value / 3


def test_bayes_proposes_in_batches_at_a_large_budget():
    f = Watched()
    assert minimize(f, 10, "bayes", budget=6000).best_value < 0.1
    assert len(f.sizes) == 61


def test_decoding_the_box():
    space = {
        "drop": Linear(0.1, 0.5),
        "rate": Log(1e-4, 1e-2),
        "width": Log(8, 128, whole=True),
        "batch": Choice(16, 32, 64),
    }
    assert decode(space, np.zeros(4)) == approx({"drop": 0.3, "rate": 1e-3, "width": 32, "batch": 32})
    assert decode(space, np.ones(4)) == approx({"drop": 0.5, "rate": 1e-2, "width": 128, "batch": 64})
    assert feature_mask(np.array([[0.1, 0, 0.5], [-0.3, -0.1, -0.2]])).tolist() == [[1, 0, 1], [0, 1, 0]]
