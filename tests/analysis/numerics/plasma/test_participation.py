from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import nnls

from analysis.numerics.plasma import PlasmaSettings
from analysis.numerics.plasma.frame import explain_frame
from analysis.numerics.plasma.model import choose_species
from analysis.numerics.plasma.participation import fit_mixture
from analysis.numerics.plasma.profiles import Profiler


@pytest.mark.parametrize("start", ["least_squares", "zero"])
@pytest.mark.parametrize(
    "values",
    [
        {},
        {"form": "inertia", "seed": 7},
        {"lines": "nist"},
        {"windows": [(340, 350), (470, 480)]},
        {"windows": [(470, 480)], "species": ["Ar", "Fe", "Cr", "Ni", "Mn", "Ti", "V"]},
        # More species than the window has peaks, so that their templates are much alike.
        {"windows": [(402, 406)], "species": ["Ar", "Fe", "Cr", "Ni", "Mn", "Ti", "V", "Mo", "N"]},
    ],
)
def test_shares_are_those_of_non_negative_least_squares(gas_loss, gas_loss_model, values, start):
    model, counts = (
        choose_species(gas_loss_model, PlasmaSettings(start=start, **values)),
        gas_loss.counts[170:210],
    )

    profiles = Profiler(model).profile(counts)

    exact = np.array(
        [nnls(model.rows.T, frame[model.window])[0] for frame in model.correct(counts)]
    )
    exact *= model.areas
    assert profiles.converged.all()
    np.testing.assert_allclose(
        profiles.shares, exact / exact.sum(axis=1, keepdims=True), atol=0.002
    )


def test_a_swarm_that_is_stopped_early_says_so(gas_loss, gas_loss_model):
    model = replace(gas_loss_model, settings=PlasmaSettings(start="zero", iterations=2))

    assert not Profiler(model).profile(gas_loss.counts[100:110]).converged.any()


def test_swarms_run_only_where_the_bound_at_zero_matters():
    gram = np.array([[1, 0.8, 0], [0.8, 1, 0.3], [0, 0.3, 1]])
    unbounded = np.array([[1, 2, 3], [2, -1, 1], [0, 0, 0]])

    mixture = fit_mixture(gram, unbounded @ gram, np.ones(3), PlasmaSettings())

    assert mixture.swarmed.tolist() == [False, True, False]
    np.testing.assert_allclose(mixture.emission, [[1, 2, 3], [1.2, 0, 0.7], [0, 0, 0]], atol=0.005)


def test_two_species_with_the_same_lines_share_their_emission():
    mixture = fit_mixture(np.ones((2, 2)), np.array([[3.0, 3.0]]), np.ones(2), PlasmaSettings())

    assert mixture.emission.sum() == pytest.approx(3, rel=0.001)


def test_the_history_of_a_swarm_from_zero_falls_to_the_fit(gas_loss, gas_loss_model):
    model = replace(gas_loss_model, settings=PlasmaSettings(start="zero"))

    found = explain_frame(model, gas_loss.counts[200])

    assert found.unexplained[0] == 1
    assert (np.diff(found.unexplained) <= 0).all()
    assert found.unexplained[-1] == pytest.approx(1 - found.values.explained[0], abs=1e-5)


def test_explaining_a_frame_repeats_the_profile(gas_loss, gas_loss_outcome, gas_loss_model):
    argon = next(series for series in gas_loss_outcome.series if series.name == "Ar II")

    found = explain_frame(gas_loss_model, gas_loss.counts[200])

    stored = argon.values[argon.axis == gas_loss.time_s[200]]
    assert found.values.shares[0, 0] == pytest.approx(stored[0], abs=0.001)
    assert found.unexplained[-1] == pytest.approx(1 - found.values.explained[0], abs=1e-5)
    assert np.nanstd(gas_loss_model.correct(gas_loss.counts[200]) - found.fit) < 15
    assert "Ar II 434.81" in map(str, found.labels.values())
    assert explain_frame(gas_loss_model, gas_loss.counts[0]) is None
