"""Electron temperature from line areas, and electron density from two stages of one element.

Both assume local thermodynamic equilibrium and optically thin lines, along one line of sight.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.legendre import legvander

from analysis.numerics.plasma.continuum import Continuum
from analysis.numerics.plasma.identification import unit_rows
from analysis.numerics.plasma.lines import BOLTZMANN_EV_K, Species
from analysis.numerics.plasma.settings import TemperatureMethod
from analysis.numerics.plasma.synthetic import Conditions, line_profiles, templates
from analysis.numerics.spread import MAD_TO_SIGMA
from inspections.storage.measurements import FloatArray

PAPER_PAIR_NM = (460.957, 487.986)  # Ar II
PLAUSIBLE_K = (2_000.0, 40_000.0)
MAX_LINES, MIN_LINES = 40, 4
MIN_PURITY = 0.6  # A line's own share of the synthetic spectrum at its centre.
MIN_SPAN_EV = 0.8
MIN_GROWTH = 0.9  # Self-absorbed lines flatten the plot, which would read far too hot.
MAX_UNCERTAINTY = 0.15
PAIR_TOLERANCE_NM = 0.003  # The table's rounding.
MIN_LINE_SNR, MIN_PAIR_SNR = 4, 5  # Area over its error. A pair has no other lines to lean on.
MIN_LINE_HEIGHT = 0.003  # Of the species' tallest. Fainter lines have poorly known strengths.
MIN_SCATTER = 0.02  # In the logarithm. NIST's transition probabilities are no better.
MASKED_STEP = 1.8  # A step this many times the one before has skipped a masked pixel.
MIN_REMAINDER = 0.03  # Of a template. Less, once its chosen lines are out, is rounding error.
RESPONSE_SCALE_NM = 150  # A response bends no faster than over this half-range.
REASONS_GIVEN = 3  # For having no temperature: those of the leading species.
# How far the logarithm of an unknown response may plausibly tilt and bend among the lines.
RESPONSE_SPREAD = (1.0, 0.4, 0.15)
SAHA_PER_M3_K = 4.82937e21  # 2 (2π m k / h²)^(3/2)


class NoTemperatureError(Exception):
    """The lines give no temperature. The message says why, for the page."""


def two_line_temperature(
    ratio: FloatArray, pair: Species, *, arc_variant: bool = False
) -> FloatArray:
    """T = (E₂ - E₁) / (k ln[I₁A₂g₂λ₁ / (I₂A₁g₁λ₂)]), for `ratio` = I₁/I₂. NaN where it has none.

    The variant for arcs also has E₁/E₂ inside the logarithm.
    """
    (e1, e2), (ga1, ga2), (nm1, nm2) = pair.upper_ev, pair.ga_per_s, pair.wavelength_nm
    argument = ratio * ga2 * nm1 / (ga1 * nm2) * (e1 / e2 if arc_variant else 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _plausible((e2 - e1) / (BOLTZMANN_EV_K * np.log(argument)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Thermometer:
    """The lines that give a recording's temperature, and their Boltzmann plot when typical."""

    method: TemperatureMethod
    lines: Species
    area_weights: FloatArray  # (n_lines, n_pixels): a frame times these gives the lines' areas
    areas: FloatArray  # (n_lines,), in the typical spectrum
    response: FloatArray  # (n_lines,): the relative sensitivity that the plot was corrected by
    temperature_k: float
    uncertainty_k: float | None

    def ordinates(self, areas: FloatArray) -> FloatArray:
        """Give the Boltzmann plot's ln(Iλ/gA), whose slope against the upper energy is -1/kT."""
        corrected = np.where(areas > 0, areas, np.nan) / self.response
        return np.log(corrected * self.lines.wavelength_nm / self.lines.ga_per_s)

    def read(self, areas: FloatArray) -> FloatArray:
        """Turn line areas (n_frames, n_lines) into temperatures (n_frames,)."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.method != "boltzmann":
                ratio = np.where((areas > 0).all(axis=1), areas[:, 0] / areas[:, 1], np.nan)
                return two_line_temperature(
                    ratio, self.lines, arc_variant=self.method == "two_line_arc"
                )
            # The plot's slope follows from the mean upper energy of the light. Unlike a fit to
            # logarithms, that has no bias when faint lines are noisy.
            energy_ev = self.lines.upper_ev - self.lines.upper_ev.min()
            kelvin = np.geomspace(*PLAUSIBLE_K, 600)
            cooling = (1 / kelvin - 1 / self.temperature_k) / BOLTZMANN_EV_K
            expected = self.areas * np.exp(-np.outer(cooling, energy_ev))
            mean_ev = areas @ energy_ev / areas.sum(axis=1)
            table_ev = expected @ energy_ev / expected.sum(axis=1)
            return np.interp(mean_ev, table_ev, kelvin, np.nan, np.nan)


def choose_thermometer(
    species: Sequence[Species],
    wavelength_nm: FloatArray,
    spectrum: FloatArray,
    conditions: Conditions,
    *,
    method: TemperatureMethod,
    response_known: bool,
) -> Thermometer:
    """Find the species whose clean lines fix the temperature best, shielding gas before vapour."""
    line_fit = _LineFit(species, wavelength_nm, spectrum, conditions)
    if method != "boltzmann":
        return line_fit.pair(method)
    reasons = {}
    for metals in (False, True):
        plots = []
        for one in (one for one in species if one.is_metal == metals):
            try:
                plots.append(line_fit.plot(one, response_known))
            except NoTemperatureError as error:
                reasons[one] = f"{one.name} {error}"
        if plots:
            return min(plots, key=lambda plot: (plot.uncertainty_k or 0) / plot.temperature_k)
    raise NoTemperatureError("; ".join(reasons[one] for one in species[:REASONS_GIVEN]))


class _LineFit:
    """A typical spectrum and its fit, in which single lines can be measured."""

    def __init__(
        self,
        species: Sequence[Species],
        wavelength_nm: FloatArray,
        spectrum: FloatArray,
        conditions: Conditions,
    ) -> None:
        self.species, self.wavelength_nm, self.conditions = list(species), wavelength_nm, conditions
        self.continuum = Continuum(wavelength_nm, conditions.fwhm_nm)
        self.spectrum = self.continuum.remove(spectrum)
        self.shapes = templates(species, wavelength_nm, conditions)
        filtered = self.continuum.remove(self.shapes)
        lengths = np.linalg.norm(filtered, axis=1).clip(1e-300)
        self.amounts = np.linalg.lstsq(unit_rows(filtered).T, self.spectrum)[0].clip(0) / lengths

    def pair(self, method: TemperatureMethod) -> Thermometer:
        argon = next((one for one in self.species if one.name == "Ar II"), None)
        if argon is None:
            raise NoTemperatureError("the two lines are those of Ar II, which was not found")
        wanted = (
            abs(argon.wavelength_nm[:, np.newaxis] - PAPER_PAIR_NM).min(axis=1) < PAIR_TOLERANCE_NM
        )
        chosen = np.flatnonzero(wanted & self._is_recorded(argon))
        if chosen.size != 2:
            raise NoTemperatureError("Ar II 460.96 or 487.99 nm is saturated or out of range")
        lines, area_weights, areas, errors = self._measure(argon, chosen)
        arc_variant = method == "two_line_arc"
        kelvin = two_line_temperature(areas[:1] / areas[1:], lines, arc_variant=arc_variant)[0]
        if (areas < MIN_PAIR_SNR * errors).any():
            raise NoTemperatureError("Ar II 460.96 or 487.99 nm is too faint or blended")
        if np.isnan(kelvin):
            raise NoTemperatureError("the ratio of Ar II 460.96 to 487.99 nm is not a thermal one")
        return Thermometer(
            method=method,
            lines=lines,
            area_weights=area_weights,
            areas=areas,
            response=np.ones(2),
            temperature_k=float(kelvin),
            uncertainty_k=None,
        )

    def plot(self, species: Species, response_known: bool) -> Thermometer:
        """Fit ln(Iλ/gA) = c - E/kT + r(λ), where r is the unknown response, a gentle cubic."""
        too_few = f"has fewer than {MIN_LINES} clear lines that are neither blended nor saturated"
        if species.is_metal and self.conditions.growth < MIN_GROWTH:
            raise NoTemperatureError("absorbs its own lines")
        if (chosen := self._clean_lines(species)).size < MIN_LINES:
            raise NoTemperatureError(too_few)
        lines, area_weights, areas, errors = self._measure(species, chosen)
        seen = areas > MIN_LINE_SNR * errors
        lines, area_weights, areas, errors = (
            lines.only(seen),
            area_weights[seen],
            areas[seen],
            errors[seen],
        )
        if areas.size < MIN_LINES:
            raise NoTemperatureError(too_few)
        if (span_ev := np.ptp(lines.upper_ev)) < MIN_SPAN_EV:
            raise NoTemperatureError(
                f"has clear lines only from levels within {span_ev:.2f} eV of each other, and a "
                f"Boltzmann plot needs {MIN_SPAN_EV} eV"
            )
        ordinates = np.log(areas * lines.wavelength_nm / lines.ga_per_s)
        centred_nm = (
            lines.wavelength_nm - (lines.wavelength_nm.min() + lines.wavelength_nm.max()) / 2
        )
        bends = (
            legvander(centred_nm / max(centred_nm.max(), RESPONSE_SCALE_NM), 3)[:, 1:]
            * RESPONSE_SPREAD
        )
        if response_known:
            bends *= 0
        design = np.column_stack([np.ones(areas.size), -lines.upper_ev, bends])
        prior = np.diag([0, 0, 1, 1, 1.0])
        scatter, residual = 0.1, np.zeros(areas.size)
        for _ in range(8):  # Reweighting, so that a blended or misrated line counts for little.
            variance = (errors / areas) ** 2 + scatter**2
            weights = 1 / (variance + residual**2 / 4)
            covariance = np.linalg.inv(design.T * weights @ design + prior)
            terms = covariance @ (design.T * weights) @ ordinates
            residual = ordinates - design @ terms
            freedom = max(areas.size - 4, 1) / areas.size
            scatter = max(
                MAD_TO_SIGMA * float(np.median(abs(residual))) / freedom**0.5, MIN_SCATTER
            )
        kelvin = float(_plausible(1 / (BOLTZMANN_EV_K * terms[1])))
        if np.isnan(kelvin):
            raise NoTemperatureError(
                f"has {areas.size} clear lines, which follow no Boltzmann plot"
            )
        if (uncertainty := covariance[1, 1] ** 0.5 / terms[1]) > MAX_UNCERTAINTY:
            raise NoTemperatureError(
                f"has {areas.size} clear lines, which fix it only to ±{uncertainty * 100:.0f} %, "
                f"where ±{MAX_UNCERTAINTY * 100:.0f} % is needed"
            )
        return Thermometer(
            method="boltzmann",
            lines=lines,
            area_weights=area_weights,
            areas=areas,
            response=np.exp(bends @ terms[2:]),
            temperature_k=kelvin,
            uncertainty_k=float(uncertainty * kelvin),
        )

    def _is_recorded(self, species: Species) -> np.ndarray:
        """Find the lines with no masked pixel, and no end of the range, within their width."""
        centre_nm = species.wavelength_nm + self.conditions.shift_at(species.wavelength_nm)
        steps_nm = np.diff(self.wavelength_nm)
        before = np.append(steps_nm[:1], steps_nm[:-1])
        breaks = np.append(0, (steps_nm > MASKED_STEP * before).cumsum())
        left, right = (
            np.searchsorted(self.wavelength_nm, centre_nm + side * self.conditions.fwhm_nm)
            for side in (-1, 1)
        )
        inside = (left > 0) & (right < breaks.size)
        return inside & (breaks[left - 1] == breaks[right.clip(max=breaks.size - 1)])

    def _clean_lines(self, species: Species) -> np.ndarray:
        centre_nm = species.wavelength_nm + self.conditions.shift_at(species.wavelength_nm)
        unit_peak = line_profiles(np.zeros(1), np.zeros(1), replace(self.conditions, shift_nm=(0,)))
        height = self.conditions.strengths(species) * self.conditions.response_at(centre_nm)
        height *= unit_peak.item() * self.amounts[self.species.index(species)]
        total = np.interp(centre_nm, self.wavelength_nm, self.amounts @ self.shapes)
        clean = (height > MIN_PURITY * total) & (species.ga_per_s > 0) & self._is_recorded(species)
        clean &= height > MIN_LINE_HEIGHT * height.max()
        return np.sort(np.flatnonzero(clean)[np.argsort(height[clean])[-MAX_LINES:]])

    def _measure(
        self, species: Species, chosen: np.ndarray
    ) -> tuple[Species, FloatArray, FloatArray, FloatArray]:
        """Free the chosen lines from their template, and fit their areas beside all the rest."""
        lines = species.only(np.isin(np.arange(species.wavelength_nm.size), chosen))
        profiles = line_profiles(lines.wavelength_nm, self.wavelength_nm, self.conditions)
        rest = self.shapes.copy()
        strengths = self.conditions.strengths(species)[chosen]
        response = self.conditions.response_at(self.wavelength_nm)
        own = self.species.index(species)
        rest[own] -= strengths @ profiles * response
        keep = np.linalg.norm(rest, axis=1) > MIN_REMAINDER * np.linalg.norm(self.shapes, axis=1)
        design = self.continuum.remove(np.vstack([profiles, unit_rows(rest[keep])]))
        area_weights = np.linalg.pinv(design @ design.T, hermitian=True) @ design
        misfit = self.spectrum - area_weights @ self.spectrum @ design
        area_weights = area_weights[: chosen.size]
        return (
            lines,
            area_weights,
            area_weights @ self.spectrum,
            np.sqrt(area_weights**2 @ misfit**2),
        )


class SahaEstimator:
    """nₑ = 2 (2πmkT/h²)^(3/2) exp(-χ/kT) · (I/S)_atom / (I/S)_ion, per cubic metre.

    I is a stage's emission, and S the sum of its gA/λ · exp(-E/kT) over the same pixels. The
    partition functions cancel.
    """

    def __init__(
        self,
        atom: Species,
        ion: Species,
        wavelength_nm: FloatArray,
        pixel_nm: FloatArray,
        conditions: Conditions,
    ) -> None:
        self.atom, self.ion = atom, ion
        self._per_kelvin = 1 / np.geomspace(*PLAUSIBLE_K, 16)[::-1]
        thin = (
            replace(conditions, gas_k=kelvin, metal_k=kelvin, growth=1, unrated=0)
            for kelvin in 1 / self._per_kelvin
        )
        sums = np.array([templates([atom, ion], wavelength_nm, one) @ pixel_nm for one in thin])
        self._log_ion_over_atom = np.diff(np.log(sums.clip(1e-300)))[:, 0]

    def read(self, emission: FloatArray, temperature_k: FloatArray) -> FloatArray:
        """`emission` is (n_frames, 2): the atom's and the ion's."""
        exponent = np.interp(1 / temperature_k, self._per_kelvin, self._log_ion_over_atom)
        exponent -= self.atom.ionisation_ev / (BOLTZMANN_EV_K * temperature_k)
        atom, ion = np.where(emission > 0, emission, np.nan).T
        return SAHA_PER_M3_K * temperature_k**1.5 * np.exp(exponent) * atom / ion


def _plausible(kelvin: FloatArray) -> FloatArray:
    return np.where((kelvin > PLAUSIBLE_K[0]) & (kelvin < PLAUSIBLE_K[1]), kelvin, np.nan)
