from functools import cache

import pytest

from acquisition.simulators.arc import Arc, Disturbance, Spectrometer, simulate_arc
from analysis.numerics.plasma import analyse_spectra
from tests.factories import finish_run, make_recording


@cache
def _gas_loss():
    arc = Arc(duration_s=12, disturbances=(Disturbance("gas_loss", 6, 7.5),))
    spectra = simulate_arc(arc, Spectrometer(pixels=1024, fwhm_nm=0.8))
    return spectra, analyse_spectra(spectra)


@pytest.fixture
def spectra():
    """An arc from 1 to 13 s, which loses its gas from 6 to 7.5 s."""
    return _gas_loss()[0]


@pytest.fixture
def recording(weld, spectra):
    """Those spectra at 5 mm/s, analysed."""
    return finish_run(make_recording(weld, spectra, speed_mm_s=5), **vars(_gas_loss()[1]))
