import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.numerics.plasma.continuum import Continuum
from analysis.numerics.plasma.lines import line_table
from analysis.numerics.plasma.synthetic import Conditions, line_profiles, templates

WAVELENGTH_NM = np.linspace(450, 500, 1500)


def test_the_table_has_every_element_and_each_balmer_line_once_in_air():
    table = line_table()

    assert len({species.element for species in table.values()}) == 21
    assert all(species.strengths(10_000).any() for species in table.values())
    assert table["H I"].between(480, 660).wavelength_nm == pytest.approx([486.13, 656.28], abs=0.01)


@pytest.mark.parametrize("tail_share", [0, 1])
def test_a_wing_has_unit_area_and_its_stated_width(tail_share):
    wing = Conditions(
        range_nm=(0, 1), fwhm_nm=0.5, wing_share=1, wing_ratio=2, tail_share=tail_share
    )
    offset_nm = np.linspace(-500, 500, 20_001)

    (profile,) = line_profiles(np.zeros(1), offset_nm, wing)

    assert np.trapezoid(profile, offset_nm) == pytest.approx(1, abs=1e-3)
    assert np.interp(0.5, offset_nm, profile) == pytest.approx(profile.max() / 2)


@given(fwhm_nm=st.floats(0.1, 2), shift_nm=st.floats(-1, 1), tail_share=st.floats(0, 1))
def test_a_template_is_the_sum_of_its_lines(fwhm_nm, shift_nm, tail_share):
    argon = line_table()["Ar II"].between(460, 490)
    conditions = Conditions(
        range_nm=(450, 500),
        fwhm_nm=fwhm_nm,
        shift_nm=(shift_nm,),
        wing_share=0.5,
        tail_share=tail_share,
    )

    (template,) = templates([argon], WAVELENGTH_NM, conditions)

    profiles = line_profiles(argon.wavelength_nm, WAVELENGTH_NM, conditions)
    direct = argon.strengths(conditions.gas_k) @ profiles
    np.testing.assert_allclose(template, direct, atol=0.02 * direct.max())


def test_the_filter_removes_a_background_across_a_gap_and_keeps_a_line():
    wavelength_nm = WAVELENGTH_NM[(WAVELENGTH_NM < 465) | (WAVELENGTH_NM > 480)]
    line = np.exp(-(((wavelength_nm - 490) / 0.1) ** 2))
    background = 5 + np.sin(wavelength_nm / 20)

    filtered = Continuum(wavelength_nm, 0.2).remove(line + background)

    assert filtered.max() > 0.8
    assert abs(filtered[wavelength_nm < 475]).max() < 0.05
