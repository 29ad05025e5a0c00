"""Dark and instrument-response spectra, checked against the recording that they correct."""

import math
from dataclasses import replace

import numpy as np

from acquisition.reading.opening import opened
from analysis.jobs import finishing
from inspections import arrays, audit, files, recordings
from inspections.measurements import MeasurementError, Spectra
from inspections.models import Recording, Upload

BLOCK_FRAMES = 1024


def attach(upload: Upload, recording: Recording) -> None:
    with opened(upload, rate_hz=1) as measurement:  # Frames are averaged, so any rate will do.
        if not isinstance(measurement, Spectra):
            raise MeasurementError("It holds no spectrum. Attach the spectrometer's file.")
        spectrum = _mean(measurement)
    with recordings.measurement_of(recording) as spectra:
        check = _check_dark if upload.purpose == Upload.Purpose.DARK else _check_response
        check(spectrum, spectra, upload.name)
    with files.scratch() as path:
        arrays.write_measurement(path, spectrum)
        stored = files.keep(path)

    with finishing(upload):
        Recording.objects.filter(pk=recording.pk).update(**{upload.purpose: stored})
        recording.uploads.add(upload)
        label = upload.get_purpose_display().lower()
        audit.record(upload.created_by, recording, f"Made {upload} the {label} of {recording}")
        recordings.request_run(recording, upload.created_by)


def _mean(spectra: Spectra) -> Spectra:
    frames = spectra.time_s.size
    total = sum(
        spectra.counts[start : start + BLOCK_FRAMES].sum(axis=0, dtype=np.float64)
        for start in range(0, frames, BLOCK_FRAMES)
    )
    return replace(spectra, time_s=np.zeros(1), counts=np.atleast_2d(total / frames))


def _check_dark(dark: Spectra, spectra: Spectra, name: str) -> None:
    """A dark spectrum is subtracted pixel by pixel, and grows with the exposure."""
    pixel_nm = np.median(np.diff(spectra.wavelength_nm))
    if dark.wavelength_nm.shape != spectra.wavelength_nm.shape or not np.allclose(
        dark.wavelength_nm, spectra.wavelength_nm, rtol=0, atol=pixel_nm / 2
    ):
        raise MeasurementError(
            f"{name} has {_axis(dark)}, but the recording has {_axis(spectra)}. "
            "Take the dark spectrum with the same spectrometer."
        )
    own_ms, wanted_ms = dark.integration_ms, spectra.integration_ms
    if own_ms and wanted_ms and not math.isclose(own_ms, wanted_ms, rel_tol=0.05):
        raise MeasurementError(
            f"{name} was integrated for {own_ms:g} ms, but the recording for {wanted_ms:g} ms. "
            "Take the dark spectrum with the same integration time."
        )


def _check_response(response: Spectra, spectra: Spectra, name: str) -> None:
    sensitivity = np.interp(
        spectra.wavelength_nm, response.wavelength_nm, response.counts[0:1][0], left=0, right=0
    )
    if (share := np.mean(sensitivity > 0)) < 0.5:
        raise MeasurementError(
            f"{name} is above zero over {share:.0%} of the recording's {_axis(spectra)}. "
            "Attach this spectrometer's relative sensitivity by wavelength."
        )


def _axis(spectra: Spectra) -> str:
    nm = spectra.wavelength_nm
    return f"{nm.size:,} pixels from {nm[0]:.1f} to {nm[-1]:.1f} nm"
