"""Count an arc's current pulses and short circuits, where the log is fast enough to show them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.heat_input.profiles import ArcProfiles
from analysis.numerics.heat_input.readings import Readings, blocks, survey
from analysis.numerics.heat_input.smoothing import MovingMean
from inspections.storage.measurements import FloatArray, PowerLog
from inspections.storage.outcomes import Series

SHORT_CIRCUIT_STEP_S = 0.00101  # A short circuit lasts 1 to 5 ms, so 1 kHz is needed to see each.
SHORT_CIRCUIT_V = 10.0  # No metal-arc burns below this: its anode and cathode falls take more.
SHORT_CIRCUIT_SHARES = (0.5, 0.7)  # Of the arc's voltage: a short begins below one, ends above two.
PULSE_PERCENTILES = (5, 95)  # Of the current: its background and its peak.
PULSE_SWING_SHARE = 0.25  # Of the peak current. A smaller swing is ripple.
PULSE_LEVEL_SHARES = (0.35, 0.65)  # Of the swing: a pulse rises from below one to above the other.
PULSE_SAMPLES = 5  # With fewer samples to a period, pulses are missed.
SLOW_PULSE_SAMPLES = 10  # In a log under 1 kHz, where fast pulses can alias to slower ones.
PULSE_JITTER_SHARE = 0.25  # A power source times each pulse this closely to the one before.
REGULAR_SHARE = 0.8  # Of the pulses. The current peaks of dip transfer are far less regular.
MIN_EVENTS = 5  # Fewer pulses or short circuits in a whole arc give no rate.


@dataclass(frozen=True, kw_only=True)
class Waveform:
    """A figure is None where the arc has no such events, or the log is too slow for them."""

    pulse_frequency_hz: float | None = None
    short_circuit_rate_hz: float | None = None
    series: tuple[Series, ...] = ()


def measure_waveform(log: PowerLog, readings: Readings, profiles: ArcProfiles) -> Waveform:
    if readings.alternating:  # Each reversal would count as a pulse, and as a short circuit.
        return Waveform()
    rows = profiles.arc.rows
    first, stop = np.append(readings.first_sample[rows.start : rows.stop + 1], log.time_s.size)[
        [0, rows.stop - rows.start]
    ]
    time_s, step_s = log.time_s[first:stop], readings.sample_step_s
    shorts_s = pulses_s = np.empty(0)
    if log.voltage_v is not None and step_s <= SHORT_CIRCUIT_STEP_S:
        shorts_s = np.unique(time_s[_short_circuits(log.voltage_v[first:stop])])
    if log.current_a is not None:
        pulses_s = np.unique(time_s[_pulses(log.current_a[first:stop])])

    series = []
    frequency_hz = rate_hz = None
    # Each short circuit draws a peak of current, which is no pulse.
    if pulses_s.size > 2 * shorts_s.size and _is_regular(np.diff(pulses_s), step_s):
        frequency_hz = float((pulses_s.size - 1) / np.ptp(pulses_s))
        series.append(_rate("Pulse frequency", pulses_s, profiles))
    if shorts_s.size >= MIN_EVENTS:
        rate_hz = shorts_s.size / profiles.length_s
        edges_s = np.union1d(shorts_s, profiles.time_s[[0, -1]])
        series.append(_rate("Short-circuit rate", edges_s, profiles))
    return Waveform(
        pulse_frequency_hz=frequency_hz, short_circuit_rate_hz=rate_hz, series=tuple(series)
    )


def _short_circuits(voltage_v: FloatArray) -> NDArray[np.intp]:
    arc_v = np.percentile(np.abs(survey(voltage_v)), 75)
    low, high = arc_v * np.array(SHORT_CIRCUIT_SHARES)
    return _rises(voltage_v, min(low, SHORT_CIRCUIT_V), high)


def _pulses(current_a: FloatArray) -> NDArray[np.intp]:
    background_a, peak_a = np.percentile(np.abs(survey(current_a)), PULSE_PERCENTILES)
    if peak_a - background_a <= PULSE_SWING_SHARE * peak_a:
        return np.empty(0, dtype=np.intp)
    low, high = background_a + (peak_a - background_a) * np.array(PULSE_LEVEL_SHARES)
    return _rises(current_a, low, high)


def _rises(values: FloatArray, low: float, high: float) -> NDArray[np.intp]:
    """Return where the magnitude passes `high` for the first time since it was under `low`."""
    ups, downs = [], []
    for block in blocks(0, values.size):
        magnitude = np.abs(values[block.start : block.stop + 1])
        above, below = magnitude > high, magnitude < low
        ups.append(block.start + 1 + np.flatnonzero(above[1:] > above[:-1]))
        downs.append(block.start + np.flatnonzero(below[:-1] > below[1:]))
    rises = np.concatenate(ups)
    return rises[np.diff(np.searchsorted(np.concatenate(downs), rises), prepend=0) > 0]


def _is_regular(periods_s: FloatArray, step_s: float) -> bool:
    samples = PULSE_SAMPLES if step_s <= SHORT_CIRCUIT_STEP_S else SLOW_PULSE_SAMPLES
    if periods_s.size < MIN_EVENTS or np.median(periods_s) < (samples - 0.5) * step_s:
        return False
    alike = np.abs(np.diff(periods_s)) <= PULSE_JITTER_SHARE * periods_s[1:]
    return bool(alike.mean() >= REGULAR_SHARE)


def _rate(name: str, events_s: FloatArray, profiles: ArcProfiles) -> Series:
    smooth = MovingMean(events_s, profiles.time_s, profiles.smooth.window_s)
    return Series(
        name=name,
        unit="Hz",
        track="electrical",
        axis=profiles.time_s,
        values=smooth(1 / np.diff(events_s)),
        segment_index=profiles.index,
    )
