"""Moving means along one arc, over a whole number of its pulses, dabs or weaves."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from analysis.numerics.heat_input.arcs import BACKGROUND_S, running_total, runs
from analysis.numerics.heat_input.readings import evenly_spread
from inspections.storage.measurements import FloatArray

STEP_S = 0.05  # Between a profile's points: under a millimetre at usual travel speeds.
MAX_POINTS = 20_000  # In one profile, so that an arc of hours stays quick to draw.
MAX_PERIOD_S = 2 * BACKGROUND_S
SEARCH_S = 120.0  # This much of an arc holds a dozen of the slowest pulses.
PERIOD_STEP_S = 0.01  # Periods are found to this; the ripple that is left is about 1 %.
PERIOD_PROBES = 300  # Moments at which the power is compared with itself a period later.
PROBE_S = 0.1  # Each is a mean over this long, which takes out the noise and keeps a dab.
SLOPE_S = 0.25  # The power's change over this long is compared, so a long fault weighs little.
RHYTHM_SWING_SHARE = 0.005  # Of the mean power. A smaller swing needs no wider window.
RHYTHM_MATCH_SHARE = 0.6  # Of the difference at other lags. Noise never comes this low.
FRACTION_MATCH_SHARE = 0.8  # The same, for a whole fraction of a lag that has matched.
RHYTHM_PERIODS = 7  # So many, from the middle of the arc, must show the rhythm.
SPARE_ONE_FROM = 5  # Of this many periods or more, one may lack it.
SHARED_SHARE = 0.2  # Of the power's changes: what those periods have in common. Noise shares less.
PERIOD_TOLERANCE = 0.05  # Of the window, which may be this much shorter to fit whole periods.


@dataclass(frozen=True, eq=False)
class MovingMean:
    edges_s: FloatArray  # (n_readings + 1,) between which each reading holds
    axis_s: FloatArray  # (n_points,) where the mean is taken
    window_s: float

    @classmethod
    def along(cls, edges_s: FloatArray, power_w: FloatArray, window_s: float) -> "MovingMean":
        """Widen the window to whole periods of the arc's rhythm, so that it leaves no ripple."""
        length_s = edges_s[-1] - edges_s[0]
        points = min(round(length_s / STEP_S), power_w.size, MAX_POINTS) + 1
        axis_s = np.linspace(edges_s[0], edges_s[-1], max(points, 2))
        return cls(edges_s, axis_s, _whole_periods_s(edges_s, power_w, window_s))

    def __call__(self, values: FloatArray) -> FloatArray:
        """Average (n_readings,) values over time, passing over NaN.

        At the arc's ends the window stays inside it.
        """
        if not (missing := np.isnan(values)).any():
            return self._mean(values)
        known_share = self._mean((~missing).astype(float))
        return self._mean(np.where(missing, 0, values)) / np.where(known_share, known_share, np.nan)

    def _mean(self, values: FloatArray) -> FloatArray:
        first_s, last_s = self.edges_s[[0, -1]]
        window_s = min(self.window_s, last_s - first_s)
        integral = running_total(values * np.diff(self.edges_s))
        starts_s = np.clip(self.axis_s - window_s / 2, first_s, last_s - window_s)
        before, after = np.interp([starts_s, starts_s + window_s], self.edges_s, integral)
        return (after - before) / window_s


def neighbourhoods(time_s: FloatArray, values: FloatArray, width_s: float) -> FloatArray:
    """Return a (n_points, n_near) view of the values within width_s about each point."""
    reach = min(round(width_s / 2 / (time_s[1] - time_s[0])), values.size - 1)
    return sliding_window_view(np.pad(values, reach, mode="reflect"), 2 * reach + 1)


def _whole_periods_s(edges_s: FloatArray, power_w: FloatArray, window_s: float) -> float:
    """Return the first lag from window_s on at which the power repeats, or window_s if none.

    This is the normalised difference function of YIN (de Cheveigné and Kawahara, 2002), on the
    power's slope and with absolute differences.
    """
    lags_s = np.arange(0, min(MAX_PERIOD_S, np.ptp(edges_s) / 3), PERIOD_STEP_S)
    if not lags_s.size or lags_s[-1] < window_s:
        return window_s
    grid_s = np.arange(edges_s[0], min(edges_s[-1], edges_s[0] + SEARCH_S), PERIOD_STEP_S)
    margin = grid_s.size // 8  # The ends hold the warm-up and the downslope.
    totals = np.interp(grid_s, edges_s, running_total(power_w * np.diff(edges_s)))
    width, reach = round(PROBE_S / PERIOD_STEP_S), round(SLOPE_S / PERIOD_STEP_S)
    power = (totals[width:] - totals[:-width]) / PROBE_S
    slope = (power[reach:] - power[:-reach]).astype(np.float32)
    if slope.size - 2 * margin <= lags_s.size:
        return window_s
    later = sliding_window_view(slope[margin:-margin], lags_s.size)
    probes = later[evenly_spread(len(later), PERIOD_PROBES)]
    change = np.abs(probes - probes[:, :1]).mean(axis=0)
    usual = np.cumsum(change) / np.arange(1, change.size + 1)
    allowed = (usual > RHYTHM_SWING_SHARE * abs(power.mean())) & (
        lags_s >= (1 - PERIOD_TOLERANCE) * window_s
    )
    for start, stop in runs(allowed & (change < RHYTHM_MATCH_SHARE * usual)):
        best = start + change[start:stop].argmin()
        if change[best] <= change[best - 1]:  # Not the tail of a dip at a shorter lag.
            parts = np.round(best / np.arange(1, best + 1)).astype(int)
            fits = allowed[parts] & (change[parts] < FRACTION_MATCH_SHARE * usual[parts])
            period = int(parts[fits].min())
            return float(lags_s[period]) if _keeps_repeating(slope, period) else window_s
    return window_s


def _keeps_repeating(slope: NDArray[np.float32], period: int) -> bool:
    """Tell a rhythm from a few like faults: nearly every period must share its shape."""
    count = min(slope.size // period, RHYTHM_PERIODS)
    first = (slope.size - count * period) // 2
    periods = slope[first : first + count * period].reshape(count, period)
    ordered, spared = np.sort(periods, axis=0), int(count >= SPARE_ONE_FROM)
    shared = np.clip(0, ordered[spared], ordered[-1 - spared])
    return bool(np.abs(shared).mean() > SHARED_SHARE * np.abs(periods).mean())
