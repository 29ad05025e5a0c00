import pytest

from acquisition.simulators.arc import CASES, simulate_arc
from analysis.numerics.plasma import analyse_spectra
from analysis.numerics.plasma.model import PlasmaModel


@pytest.fixture(scope="session")
def gas_loss():
    return simulate_arc(CASES["gas_loss"])


@pytest.fixture(scope="session")
def gas_loss_outcome(gas_loss):
    return analyse_spectra(gas_loss)


@pytest.fixture(scope="session")
def gas_loss_model(gas_loss_outcome):
    return PlasmaModel.from_arrays(gas_loss_outcome.arrays)
