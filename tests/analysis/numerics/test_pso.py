import numpy as np
import pytest

from analysis.numerics import pso

LOWER, UPPER = np.zeros((2, 3)), np.ones((2, 3))
GOALS = np.array([[0.2, 0.9, 1.5], [0.7, 0.1, -1.0]])


def fly(swarms=slice(None), **options):
    def cost(positions):
        return np.square(positions - GOALS[:, np.newaxis, swarms]).sum(axis=0)

    rng = np.random.default_rng(0)
    return pso.minimise(cost, LOWER[:, swarms], UPPER[:, swarms], rng=rng, **options)


def test_constriction_factor_is_the_papers():
    assert round(pso.CHI, 4) == 0.7298


@pytest.mark.parametrize("form", ["constriction", "inertia"])
def test_each_swarm_finds_its_own_minimum_within_the_walls(form):
    flight = fly(form=form, iterations=150)

    np.testing.assert_allclose(flight.best, GOALS.clip(0, 1), atol=1e-3)
    assert (np.diff(flight.history, axis=0) <= 0).all()


def test_a_swarm_flies_the_same_alone_as_among_others():
    np.testing.assert_array_equal(
        fly(slice(1, 2), iterations=5).best, fly(iterations=5).best[:, 1:2]
    )
