"""Resample a dark spectrum and an instrument's response on to a recording's pixels."""

import numpy as np

from analysis.numerics.plasma.survey import blocks_of
from inspections.storage.measurements import FloatArray, MeasurementError, Spectra

RECALIBRATION_NM = 0.5  # A spectrometer's wavelengths may be adjusted this much, and no more.
MIN_RESPONSE_COVER = 0.1  # Of the pixels. A response that covers less is another instrument's.


def corrections_for(
    spectra: Spectra, dark: Spectra | None, response: Spectra | None
) -> tuple[FloatArray | None, FloatArray | None]:
    """Give both as (n_pixels,). Where either has several frames, their mean counts."""
    if dark is not None and not same_pixels(dark.wavelength_nm, spectra.wavelength_nm):
        theirs, ours = describe_both(dark.wavelength_nm, spectra.wavelength_nm)
        raise MeasurementError(
            f"The dark spectrum has {theirs}, but the recording has {ours}. "
            "Take the dark spectrum with the same spectrometer."
        )
    curve = None
    if response is not None:
        curve = np.interp(spectra.wavelength_nm, response.wavelength_nm, _mean(response), 0, 0)
        if (curve > 0).mean() < MIN_RESPONSE_COVER:
            raise MeasurementError(
                f"The response has {describe_pixels(response.wavelength_nm)}, and is not above "
                f"zero where the recording has its {describe_pixels(spectra.wavelength_nm)}. "
                "Attach this spectrometer's own."
            )
    return None if dark is None else _mean(dark), curve


def same_pixels(first_nm: FloatArray, second_nm: FloatArray) -> bool:
    return first_nm.size == second_nm.size and abs(first_nm - second_nm).max() <= RECALIBRATION_NM


def describe_pixels(wavelength_nm: FloatArray) -> str:
    return f"{wavelength_nm.size} pixels from {wavelength_nm[0]:.1f} to {wavelength_nm[-1]:.1f} nm"


def describe_both(first_nm: FloatArray, second_nm: FloatArray) -> tuple[str, str]:
    """Describe two different sets of pixels, even if only their spacing differs."""
    first, second = describe_pixels(first_nm), describe_pixels(second_nm)
    if first != second:
        return first, second
    pixel = int(abs(first_nm - second_nm).argmax())
    first, second = (f"pixel {pixel + 1} at {nm[pixel]:.1f} nm" for nm in (first_nm, second_nm))
    return first, second


def _mean(spectra: Spectra) -> FloatArray:
    sums = [spectra.counts[rows].sum(axis=0, dtype=float) for rows in blocks_of(spectra)]
    return np.sum(sums, axis=0) / spectra.time_s.size
