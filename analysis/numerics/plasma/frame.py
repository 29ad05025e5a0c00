"""Fit one frame in detail, for display: the fitted curve, its continuum and its lines' names."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from analysis.numerics.plasma.model import PlasmaModel
from analysis.numerics.plasma.participation import fit_mixture
from analysis.numerics.plasma.profiles import Profiler, Profiles
from inspections.storage.measurements import FloatArray

MAX_LABELS = 24
LABEL_SPACING = 1 / 45  # Of the range fitted: the height of a line of text, on a narrow plot.
MIN_LABEL_HEIGHT = 6  # In median residuals. A lower peak could be noise.
LINE_REACH = 1.5  # In line widths. Beyond it, a line gives a pixel next to no light.


@dataclass(frozen=True)
class Line:
    species: str
    wavelength_nm: float  # As NIST lists it, in air.

    def __str__(self) -> str:
        return f"{self.species} {self.wavelength_nm:.2f}"


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameFit:
    """The spectra are (n_pixels,), corrected, and NaN outside the pixels fitted."""

    values: Profiles  # Of this one frame.
    fit: FloatArray
    continuum: FloatArray
    labels: dict[int, Line]  # By pixel.
    unexplained: FloatArray  # The share of the variance, at the start and after each iteration.
    line_areas: FloatArray | None  # Of the thermometer's lines.


def explain_frame(model: PlasmaModel, counts: NDArray[Any]) -> FrameFit | None:
    """Repeat the fit of one frame, (n_pixels,). None means that it has no arc, or is broken."""
    profiler = Profiler(model)
    values = profiler.profile(counts[np.newaxis])
    if not values.lit[0]:
        return None
    measured = model.correct(counts)
    inside = measured[model.window]
    parts = (values.emission[0] / model.areas)[:, np.newaxis] * model.shapes
    continuum, fit = np.full((2, measured.size), np.nan)
    continuum[model.window] = model.continuum.of(inside - parts.sum(axis=0))
    fit[model.window] = continuum[model.window] + parts.sum(axis=0)
    products = (model.rows @ inside)[np.newaxis]
    history = fit_mixture(profiler.gram, products, model.areas, model.settings).history
    noise = float(np.median(abs(measured - fit)[model.window]))
    thermometer = model.thermometer
    return FrameFit(
        values=values,
        fit=fit,
        continuum=continuum,
        labels=_labels(model, parts, least=MIN_LABEL_HEIGHT * noise),
        unexplained=1 - history / np.square(model.continuum.remove(inside)).sum(),
        line_areas=thermometer.area_weights @ measured[model.calibrated] if thermometer else None,
    )


def line_at(model: PlasmaModel, name: str, pixel: int) -> Line | None:
    """Give the line of a species that shines most on a pixel, if any is near enough."""
    (species,), conditions = model.species((name,)), model.conditions
    recorded_nm = model.wavelength_nm[[pixel]]
    offset_nm = species.wavelength_nm - (recorded_nm - conditions.shift_at(recorded_nm))
    width_nm = conditions.fwhm_nm + (conditions.hydrogen_nm if species.element == "H" else 0)
    thermal = model.settings.lines == "thermal"
    light = conditions.strengths(species) if thermal else species.strengths(None)
    light = light * (abs(offset_nm) < LINE_REACH * width_nm) / (1 + (2 * offset_nm / width_nm) ** 4)
    return Line(name, float(species.wavelength_nm[light.argmax()])) if light.any() else None


def _labels(model: PlasmaModel, parts: FloatArray, *, least: float) -> dict[int, Line]:
    """Label each species' tallest peak, and then the tallest of the rest that have room."""
    total, pixels = parts.sum(axis=0), np.flatnonzero(model.window)
    peaks = np.flatnonzero((total == maximum_filter1d(total, 3)) & (total > least))
    peaks = peaks[np.argsort(-total[peaks])]
    owners = parts[:, peaks].argmax(axis=0)
    firsts = np.sort(np.unique(owners, return_index=True)[1])
    room_nm = LABEL_SPACING * np.ptp(model.wavelength_nm[pixels])
    labels: dict[int, Line] = {}
    for rank in (*firsts, *range(peaks.size)):
        pixel = int(pixels[peaks[rank]])
        crowded = abs(model.wavelength_nm[list(labels)] - model.wavelength_nm[pixel]) < room_nm
        if not crowded.any() and (line := line_at(model, model.fitted[owners[rank]], pixel)):
            labels[pixel] = line
        if len(labels) == MAX_LABELS:
            break
    return labels
