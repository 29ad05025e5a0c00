"""Make the smoothed profiles of each arc, and find the part between warm-up and downslope."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analysis.numerics.heat_input.energy import Arc
from analysis.numerics.heat_input.readings import Readings
from analysis.numerics.heat_input.settings import PowerSettings
from analysis.numerics.heat_input.smoothing import MovingMean, neighbourhoods
from inspections.standards.processes import unit_for
from inspections.storage.measurements import BoolArray, FloatArray
from inspections.storage.outcomes import Series, Track

CHANNEL_NAMES = {"gas_flow": "Gas flow", "wire_feed": "Wire feed"}
ROUGHNESS_NAMES = ("Current roughness", "Voltage roughness")
RESERVED_NAMES = {
    *("Heat input", "Arc energy", "Current", "Voltage", "Power", "Travel speed"),
    *("Pulse frequency", "Short-circuit rate", *CHANNEL_NAMES.values()),
}
MAX_NAME, MAX_UNIT = 100, 20  # Characters of a column's heading that fit a stored profile.

DWELL_SPEED_SHARE = 0.1  # Of the mean speed: a floor that keeps a dwell's heat input finite.
LEAST_LEVEL_SHARE = 0.01  # Of a profile's peak: a floor that keeps its logarithm finite.
LEAST_ROUGHNESS = 0.003  # Of the level. Smaller steps are the sensor's noise, not the arc's.
ROUGHNESS_WINDOWS = 3  # A median over this many windows drops a single wild sample.
ROUGHNESS_POINTS = 10  # Taken from those windows. They are smoothed already, so few will do.
GLITCH_STEP_S = 0.02  # In a faster log, one wild sample does not move the mean of a second.
GLITCH_SAMPLES = 5  # A median of this many drops one or two wild samples.
GLITCH_SHARE = 0.2  # Of the level: how far a wild sample lies from that median.
MAX_GLITCHES_SHARE = 0.03  # Of the samples. More are the arc's own pulses or short circuits.
QUARTILE_SIGMAS = 0.45  # The lower quartile of |a - b| for normal noise. Faults move it little.
SLOPE_SHARE_PER_S = 0.02  # Power that changes faster than this is still sloping up or down.
SLOPE_NOISE_FACTOR = 3.0  # Times the arc's median change, which stands in where it is larger.
END_HOLD_S = 1.5  # With the smoothing, this allows a hot start or crater fill of about 3 s.
MAX_SLOPE_S = 15.0  # The longest upslope or downslope that power sources usually offer.
MAX_SLOPE_SHARE = 1 / 3  # Of the arc, so that a third of it at least is judged.
STABILISE_S = 3.5  # An arc struck on a cold plate is rough and off its level for this long.
MAX_SETTLE_SHARE = 0.25  # Of the arc, so that half of a very short one is judged.


@dataclass(frozen=True, eq=False, kw_only=True)
class ArcProfiles:
    """The profiles of one arc, all on one time axis."""

    index: int
    arc: Arc
    smooth: MovingMean
    series: dict[str, Series]
    features: dict[str, FloatArray]  # The logarithm of each level and roughness that is judged.
    settle_s: float
    process: str | None

    def as_read(self, value: float, unit: str) -> tuple[float, str]:
        """Give a value in the unit that this process is read in, such as mA for a beam."""
        unit, factor = unit_for(self.process, unit)
        return value * factor, unit

    @property
    def time_s(self) -> FloatArray:
        return self.smooth.axis_s

    @property
    def length_s(self) -> float:
        return float(self.time_s[-1] - self.time_s[0])

    def between(self, after_start_s: float, before_end_s: float) -> BoolArray:
        """Mark the points that far from the arc's ends, and the middle one in any case."""
        elapsed_s = self.time_s - self.time_s[0]
        inside = (elapsed_s >= after_start_s) & (elapsed_s <= self.length_s - before_end_s)
        inside[inside.size // 2] = True
        return inside

    @cached_property
    def steady(self) -> BoolArray:
        """The points after the warm-up and before the downslope."""
        warm_up_s = self._slope_s(_logarithm(self.series["Power"].values))
        return self.between(max(self.settle_s, warm_up_s), self.downslope_s)

    @cached_property
    def stable(self) -> BoolArray:
        """The steady points after the pool has formed. Before that, only limits apply."""
        return self.steady & self.between(min(STABILISE_S, MAX_SETTLE_SHARE * self.length_s), 0)

    @cached_property
    def downslope_s(self) -> float:
        backwards = _logarithm(self.series["Power"].values)[::-1]
        slope_s = self._slope_s(backwards)
        falls = backwards[0] < np.interp(slope_s, self.time_s - self.time_s[0], backwards)
        return max(self.settle_s, slope_s if falls else 0.0)

    @cached_property
    def scatter(self) -> dict[str, float]:
        """The standard deviation of each feature's noise, from its changes over two windows."""
        lag = round(2 * self.smooth.window_s / (self.time_s[1] - self.time_s[0])) or 1
        values = np.array(list(self.features.values()))[:, self.stable]
        if values.shape[1] <= lag:
            return dict.fromkeys(self.features, 0.0)
        quartiles = np.percentile(np.abs(values[:, lag:] - values[:, :-lag]), 25, axis=1)
        return dict(zip(self.features, (quartiles / QUARTILE_SIGMAS).tolist(), strict=True))

    def _slope_s(self, log_power: FloatArray) -> float:
        """Return for how long the power keeps changing, from the first of its points."""
        elapsed_s = self.time_s - self.time_s[0]
        change = np.abs(np.interp(elapsed_s + 1, elapsed_s, log_power) - log_power)
        noise = SLOPE_NOISE_FACTOR * float(np.median(change))
        changing = change > max(SLOPE_SHARE_PER_S, noise)
        early = np.flatnonzero(changing & (elapsed_s <= END_HOLD_S + self.smooth.window_s / 4))
        if not early.size:
            return 0.0
        settled = early[-1] + changing[early[-1] :].argmin()
        return min(float(elapsed_s[settled]), MAX_SLOPE_S, MAX_SLOPE_SHARE * self.length_s)


def make_profiles(
    log: Readings,
    arcs: list[Arc],
    settings: PowerSettings,
    efficiencies: Sequence[float | None] = (),
) -> list[ArcProfiles]:
    """`efficiencies` holds each arc's k. Without it, there is no profile of heat input."""
    made = []
    for index, (arc, efficiency) in enumerate(zip_longest(arcs, efficiencies)):
        smooth = MovingMean.along(arc.edges_s, arc.power_w, settings.smoothing_s)
        series = {
            name: Series(
                name=name,
                unit=unit,
                track=track,
                axis=smooth.axis_s,
                values=values,
                segment_index=index,
            )
            for name, unit, track, values in _profiles(log, arc, smooth, efficiency)
        }
        made.append(
            ArcProfiles(
                index=index,
                arc=arc,
                smooth=smooth,
                series=series,
                features=_features(log, arc, smooth, series),
                settle_s=min(settings.settle_s, MAX_SETTLE_SHARE * float(np.ptp(arc.edges_s))),
                process=settings.process,
            )
        )
    return made


def _profiles(
    log: Readings, arc: Arc, smooth: MovingMean, efficiency: float | None
) -> Iterator[tuple[str, str, Track, FloatArray]]:
    """Yield the name, unit, track and values of each profile."""
    power_kw = smooth(arc.power_w) / 1000
    logged_mm_s = None
    if arc.logged_speed_mm_s and log.speed_mm_s is not None:
        logged_mm_s = smooth(log.speed_mm_s[arc.rows])
    if arc.speed_mm_s:
        speed_mm_s = np.full(power_kw.size, arc.speed_mm_s)
        if arc.speed_source == "logged" and logged_mm_s is not None:
            speed_mm_s = np.maximum(logged_mm_s, DWELL_SPEED_SHARE * speed_mm_s)
        if efficiency:
            yield "Heat input", "kJ/mm", "heat_input", efficiency * power_kw / speed_mm_s
        if efficiency != 1:
            yield "Arc energy", "kJ/mm", "heat_input", power_kw / speed_mm_s
    for name, unit, values in (("Current", "A", log.current_a), ("Voltage", "V", log.voltage_v)):
        if values is not None:
            yield name, unit, "electrical", smooth(values[arc.rows])
    yield "Power", "kW", "electrical", power_kw
    if logged_mm_s is not None:
        yield "Travel speed", "mm/s", "electrical", logged_mm_s
    taken = set(RESERVED_NAMES)
    for channel in log.channels:
        name = CHANNEL_NAMES[channel.role] if channel.role else channel.name[:MAX_NAME]
        while not channel.role and name in taken:
            name += " (logged)"
        taken.add(name)
        yield name, channel.unit[:MAX_UNIT], "electrical", smooth(channel.values[arc.rows])


def _features(
    log: Readings, arc: Arc, smooth: MovingMean, series: dict[str, Series]
) -> dict[str, FloatArray]:
    """Return the levels, and then each roughness: the step between samples over the level."""
    levels, roughness = {}, {}
    for name, values, steps in (
        ("Current", log.current_a, log.current_step_a),
        ("Voltage", log.voltage_v, log.voltage_step_v),
    ):
        if values is None or steps is None:
            continue
        is_slow = log.sample_step_s >= GLITCH_STEP_S
        level = smooth(_without_glitches(values[arc.rows])) if is_slow else series[name].values
        levels[name] = _logarithm(level)
        share = smooth(steps[arc.rows]) / np.exp(levels[name]) + LEAST_ROUGHNESS
        near = neighbourhoods(smooth.axis_s, share, ROUGHNESS_WINDOWS * smooth.window_s)
        few = near[:, :: near.shape[1] // ROUGHNESS_POINTS + 1]
        roughness[f"{name} roughness"] = np.log(np.median(few, axis=1))
    for name in ("Power", "Travel speed") if len(levels) < 2 else ("Travel speed",):
        if name in series:
            levels[name] = _logarithm(series[name].values)
    return levels | roughness


def _without_glitches(values: FloatArray) -> FloatArray:
    padded = np.pad(values, GLITCH_SAMPLES // 2, mode="edge")
    median = np.median(sliding_window_view(padded, GLITCH_SAMPLES), axis=1)
    wild = np.abs(values - median) > GLITCH_SHARE * median
    return np.where(wild, median, values) if wild.mean() <= MAX_GLITCHES_SHARE else values


def _logarithm(values: FloatArray) -> FloatArray:
    return np.log(np.maximum(values, LEAST_LEVEL_SHARE * values.max(initial=1e-9)))
