"""Decide which species a spectrum holds. Spectra and templates here have lost their continuum."""

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from analysis.numerics.spread import MAD_TO_SIGMA
from inspections.storage.measurements import BoolArray, FloatArray

# The weakest evidence that names a species, in standard errors of its fitted amount.
MIN_SIGNIFICANCE = 5.0
MIN_GAIN = 1e-5  # Of the spectrum's variance.
# A transient species must rise this many standard deviations, to this share of a spectrum's length.
MIN_RISE, MIN_TRANSIENT_AMOUNT = 6.0, 0.003
MAX_TRANSIENTS = 10
RIDGE = 1e-9
TALLEST_PEAKS = 20
MIN_PEAK_NOISES, MIN_PEAK_SHARE = 4, 0.01  # A peak clears the noise, and this share of the tallest.
MATCH_RATE = 0.8  # The share of the tallest peaks that a true model meets.
MIN_UNIQUE_VARIANCE = 0.05  # A template that others nearly make up would seem to gain without end.
MIN_RELATIVE_GAIN = 0.002  # Of the variance explained so far. Less does not move the best shift.
MIN_TRANSIENT_SPECTRA = 10  # Fewer give no usual level for a species to rise from.
MIN_TRANSIENT_SIGNIFICANCE = 7.0  # Higher than for the rest, since many spectra are searched.
MISFIT_PX, MISFIT_WIDTHS = 9, 6  # The local misfit is averaged over a line and its surroundings.


def unit_rows(rows: FloatArray) -> FloatArray:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-300)


def greedy_selection(gram: FloatArray, products: FloatArray, count: int) -> tuple[list[int], float]:
    """Pick unit templates one by one for the variance they add, and give that variance."""
    gram, products = gram.copy(), products.copy()
    chosen, explained = [], 0.0
    for _ in range(count):
        gain = np.maximum(products, 0) ** 2 / gram.diagonal().clip(MIN_UNIQUE_VARIANCE)
        best = int(gain.argmax())
        if gain[best] <= MIN_RELATIVE_GAIN * explained:
            break
        chosen.append(best)
        explained += gain[best]
        overlap = gram[best] / gram[best, best]
        products -= overlap * products[best]
        gram -= np.outer(overlap, gram[best])
    return chosen, explained


def unique_variance(templates: FloatArray, spectrum: FloatArray) -> FloatArray:
    """Give the share of the spectrum's variance that is lost when each template is left out.

    This ranks species better than their amounts: iron's forest of lines soaks up anything.
    """
    rows = unit_rows(templates)
    inverse = np.linalg.inv(rows @ rows.T + RIDGE * np.eye(len(rows)))
    return np.maximum(inverse @ rows @ unit_rows(spectrum), 0) ** 2 / inverse.diagonal()


def identify(
    templates: FloatArray,
    spectrum: FloatArray,
    *,
    width_px: float,
    trusted: BoolArray | None = None,
) -> dict[int, float]:
    """Give the significance of each template that the spectrum bears out, by its row.

    Templates join in order of the variance they add, and leave if later ones explain them away.
    `trusted` marks those that are to be expected, such as the ion of the leading element.
    """
    trusted = np.zeros(len(templates), bool) if trusted is None else trusted
    rows, spectrum = unit_rows(templates), unit_rows(spectrum)
    chosen: list[int] = []
    for _ in rows:
        own, rest = _project_out(rows[chosen], rows), _project_out(rows[chosen], spectrum)
        gain = np.maximum(own @ rest, 0) ** 2 / np.square(own).sum(axis=1).clip(MIN_UNIQUE_VARIANCE)
        significance = _significance(own, rest, width_px, trusted)
        credible = (gain > MIN_GAIN) & (significance > MIN_SIGNIFICANCE / 2)
        if not credible.any():
            break
        chosen.append(int((gain * credible).argmax()))
    while chosen:
        scores = {}
        for row in chosen:
            others = rows[[other for other in chosen if other != row]]
            own, rest = _project_out(others, rows[[row]]), _project_out(others, spectrum)
            scores[row] = float(_significance(own, rest, width_px, trusted[[row]])[0])
        weakest = min(scores, key=scores.__getitem__)
        if scores[weakest] >= MIN_SIGNIFICANCE:
            return scores
        chosen.remove(weakest)
    return {}


def transient_species(
    templates: FloatArray, spectra: FloatArray, *, known: FloatArray, width_px: float
) -> list[int]:
    """Find the templates that a few of the spectra (n_spectra, n_pixels) bear out.

    Whatever the `known` rows can make up is set aside first, which leaves only what is new.
    """
    if len(spectra) < MIN_TRANSIENT_SPECTRA:
        return []
    rows = _project_out(known, unit_rows(templates))
    residuals = _project_out(known, unit_rows(spectra))
    amounts = uniform_filter1d(residuals @ unit_rows(rows).T, 3, axis=0)
    amounts -= np.median(amounts, axis=0)
    scores = amounts / (MAD_TO_SIGMA * np.median(abs(amounts), axis=0)).clip(
        MIN_TRANSIENT_AMOUNT / MIN_RISE
    )
    found: list[int] = []
    for row in np.argsort(-amounts.max(axis=0))[:MAX_TRANSIENTS]:
        if (peak := scores[:, row].max()) > MIN_RISE:
            during = residuals[scores[:, row] > peak / 2].mean(axis=0)
            # A cosmic ray strikes a single pixel. A line is still there without its highest one.
            top = int(np.clip(during.argmax(), 1, during.size - 2))
            during[top] = max(during[top - 1], during[top + 1])
            if identify(rows, during, width_px=width_px).get(row, 0) > MIN_TRANSIENT_SIGNIFICANCE:
                found.append(int(row))
    return found


def _project_out(known: FloatArray, spectra: FloatArray) -> FloatArray:
    gram = known @ known.T + RIDGE * np.eye(len(known))
    return spectra - np.linalg.solve(gram, known @ spectra.T).T @ known


def _significance(
    templates: FloatArray, spectrum: FloatArray, width_px: float, trusted: BoolArray
) -> FloatArray:
    """Give each template's amount over its standard error, by weighted least squares.

    The error at a pixel is the misfit around it, since a real spectrum departs from the model by
    far more than its noise. A template that matches one peak by chance gains nothing: its other
    lines fall where the spectrum is quiet, and there they weigh most. Unless it is trusted, it is
    also marked down by as much of its variance as the weighting takes away.
    """
    amount = templates @ spectrum / np.square(templates).sum(axis=1).clip(1e-12)
    misfit = np.square(spectrum - amount[:, np.newaxis] * templates)
    variance = uniform_filter1d(misfit, max(MISFIT_PX, round(MISFIT_WIDTHS * width_px)), axis=1)
    variance += np.median(variance, axis=1, keepdims=True).clip(1e-12)
    weighted = templates / variance
    information = (weighted * templates).sum(axis=1).clip(1e-12)
    weighted_amount = weighted @ spectrum / information
    kept = np.where(trusted, 1, np.clip(weighted_amount / amount.clip(1e-12), 0, 1) ** 2)
    return kept * weighted_amount * np.sqrt(information / max(width_px / 2, 1))


def peak_match_log_odds(model: FloatArray, spectrum: FloatArray, *, width_px: float) -> float:
    """Weigh how well the model's peaks meet the spectrum's tallest, in powers of ten over chance.

    A mercury or sodium lamp has so few lines that some species always matches the tallest one,
    and so explains most of the variance. It cannot match the rest too.
    """
    reach = max(1, round(width_px))
    # Wide lines barely change from pixel to pixel, so there the steps show the noise.
    noise = 1.5 * np.median(abs(np.diff(spectrum))) if width_px > 3 else np.median(abs(spectrum))
    peaks = np.flatnonzero(spectrum == maximum_filter1d(spectrum, 4 * reach + 1))
    peaks = peaks[np.argsort(spectrum[peaks])[-TALLEST_PEAKS:]]
    peaks = peaks[spectrum[peaks] > max(MIN_PEAK_NOISES * noise, MIN_PEAK_SHARE * spectrum.max())]
    summits = model * (model == maximum_filter1d(model, 2 * reach + 1))
    nearby = maximum_filter1d(summits, 2 * max(1, round(width_px / 2)) + 1)
    tall_enough = nearby > spectrum[peaks, np.newaxis] / 4  # (n_peaks, n_pixels)
    met = tall_enough[np.arange(peaks.size), peaks]
    chance = tall_enough.mean(axis=1).clip(0.01, 0.5)
    return float(
        np.log10(np.where(met, MATCH_RATE / chance, (1 - MATCH_RATE) / (1 - chance))).sum()
    )
