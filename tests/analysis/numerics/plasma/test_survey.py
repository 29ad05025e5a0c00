import numpy as np
import pytest

from analysis.numerics.plasma.survey import hot_pixels, overlap_pixels, survey

PIXELS = np.arange(1000)


def peak(centre, width, height):
    return height * np.exp(-(((PIXELS - centre) / width) ** 2))


def test_clipping_is_seen_after_an_uneven_dark_level_was_taken_off():
    light = peak(300, 10, 120_000) + peak(700, 10, 30_000)
    dark = np.random.default_rng(0).uniform(500, 1000, PIXELS.size)

    clipped = survey((np.minimum(light + dark, 65_535) - dark)[np.newaxis], None).clipped

    assert clipped[light > 66_000].all()
    assert not clipped[light < 40_000].any()


@pytest.mark.parametrize("width", [2, 10, 25])
def test_a_rounded_peak_is_not_clipped(width):
    assert not survey(peak(300, width, 50_000)[np.newaxis], None).clipped.any()


def test_a_hot_pixel_is_told_from_the_lines():
    spectrum = sum(peak(centre, 1.5, 1000) for centre in range(100, 900, 100))
    spectrum[450] = 2000

    assert np.flatnonzero(hot_pixels(spectrum)).tolist() == [450]


def test_only_the_stretch_that_two_detectors_share_is_an_overlap():
    wavelength_nm = np.sort(np.append(np.linspace(200, 410, 2048), np.linspace(400, 900, 2048)))

    overlap = overlap_pixels(wavelength_nm)

    assert overlap[(wavelength_nm > 401) & (wavelength_nm < 409)].all()
    assert not overlap[(wavelength_nm < 395) | (wavelength_nm > 417)].any()


@pytest.mark.parametrize("decimals", [1, 2])
def test_rounded_wavelengths_are_no_overlap(decimals):
    assert not overlap_pixels(np.linspace(195, 535, 2048).round(decimals)).any()
