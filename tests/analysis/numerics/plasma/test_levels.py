import numpy as np
import pytest

from analysis.numerics.plasma.levels import level, pulse_frames

NOISE = np.random.default_rng(0).normal(size=600)
FRAMES = np.arange(600)


def test_the_level_ignores_a_fault_that_lasts_nearly_half_the_seam():
    usual, scatter = level(NOISE + 15 * (FRAMES > 340), 0.05)

    assert abs(usual).max() < 0.3
    assert scatter == pytest.approx(1, rel=0.2)


def test_the_level_follows_a_steady_drift():
    usual, scatter = level(NOISE + FRAMES / 30, 0.05)

    np.testing.assert_allclose(usual, FRAMES / 30, atol=1)
    assert scatter == pytest.approx(1, rel=0.2)


def test_pulses_have_a_period_but_two_like_faults_do_not():
    assert pulse_frames(20 + NOISE + 20 * (FRAMES % 14 < 9), 0.05) == 14
    assert pulse_frames(20 + NOISE + 20 * np.isin(FRAMES // 15, [10, 12]), 0.05) == 1


def test_the_level_follows_a_slow_wander_on_a_long_seam():
    wander = 10 * np.sin(FRAMES / 100)

    usual, scatter = level(NOISE + wander, 1.0)

    np.testing.assert_allclose(usual[50:-50], wander[50:-50], atol=1)
    assert scatter == pytest.approx(1, rel=0.2)
