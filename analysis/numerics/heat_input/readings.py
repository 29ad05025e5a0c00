"""Turn a power log into the readings that the analysis works on.

A long, fast log is averaged over a few milliseconds, block by block, so that nothing after this
step grows with its sample rate. Power is voltage times current before any averaging.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.threads import in_threads
from inspections.storage.measurements import Channel, FloatArray, PowerLog

PAUSE_S = 0.75  # A shorter outage lies within one arc; a longer one ends it.
LOGGER_PAUSE_STEPS = 5  # A time step this many times its neighbours is a pause, not jitter.
DC_SHARE = 0.95  # Direct current has at least this share of its squared values on one side of zero.
ENOUGH_READINGS = 200_000  # A log is averaged down to about this many, which take milliseconds.
MAX_READING_S = 0.02  # One mains cycle. It bounds the error in an arc's start and stop.
BLOCK_SAMPLES = 2**17  # Few enough to stay in the processor's cache, and enough to pay a thread.
SURVEY_SAMPLES = 20_000  # Spread over a log, these give its usual time step and its resolution.
MAX_RESOLUTION_SHARE = 0.05  # Of the highest value. Values further apart are set levels.
GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Readings:
    """Each array is (n_readings,). Electrical values and the speed have lost their polarity."""

    first_sample: NDArray[np.intp]  # Where in the log each reading begins.
    time_s: FloatArray
    durations_s: FloatArray
    sample_step_s: float  # The log's own usual time step.
    alternating: bool  # Whether the current changes direction.
    power_is_logged: bool
    energy_j: FloatArray | None
    channels: tuple[Channel, ...]
    current_a: FloatArray | None = None
    voltage_v: FloatArray | None = None
    power_w: FloatArray | None = None  # Logged, or else voltage times current.
    speed_mm_s: FloatArray | None = None
    current_step_a: FloatArray | None = None  # The mean change from one sample to the next.
    voltage_step_v: FloatArray | None = None


def blocks(start: int, stop: int, size: int = BLOCK_SAMPLES) -> Iterator[slice]:
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def evenly_spread(size: int, count: int) -> NDArray[np.intp]:
    """Return `count` indices below `size` that fall in step with no rhythm."""
    turns = np.arange(count) * GOLDEN_RATIO
    return ((turns - np.floor(turns)) * size).astype(np.intp)


def survey(values: FloatArray, count: int = SURVEY_SAMPLES) -> FloatArray:
    """Return at most `count` of the values, from all through them."""
    return values if values.size <= count else values[evenly_spread(values.size, count)]


def take_readings(log: PowerLog) -> Readings:
    count = log.time_s.size
    step_s = _usual_step_s(log.time_s)
    mean_step_s = min(step_s, (log.time_s[-1] - log.time_s[0]) / count)  # Timestamps may repeat.
    per_reading = max(1, min(count // ENOUGH_READINGS, int(MAX_READING_S / (mean_step_s or 1))))
    alternating = _alternates(log.current_a)
    is_logged = log.power_w is not None and bool(log.power_w.any())
    one_is_rectified = not is_logged and alternating != _alternates(log.voltage_v)

    def average(block: slice) -> dict[str | int, NDArray[Any]]:
        weights_s, after_pause = _sample_durations(log.time_s, block, step_s)
        starts = np.arange(0, weights_s.size, per_reading)
        starts = np.union1d(starts, after_pause) if after_pause.size else starts
        durations_s = np.add.reduceat(weights_s, starts)
        samples = _samples(log, block, is_logged, one_is_rectified)
        return {
            "first_sample": block.start + starts,
            "durations_s": durations_s,
            **{name: _means(values, weights_s, starts, durations_s) for name, values in samples},
        }

    size = BLOCK_SAMPLES // per_reading * per_reading or per_reading
    parts = list(in_threads(average, blocks(0, count, size)))
    means = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    if "power_w" in means and means["power_w"].sum() < 0:  # The sensor was wired the other way.
        means["power_w"] *= -1
    # A coarse logger hides steps of up to half its last digit, and shows them now and then.
    for name, channel in (("current_step_a", log.current_a), ("voltage_step_v", log.voltage_v)):
        if channel is not None:
            means[name] += _resolution(channel) / 2
    first_sample = means.pop("first_sample")
    return Readings(
        first_sample=first_sample,
        time_s=log.time_s[first_sample],
        sample_step_s=step_s,
        alternating=alternating,
        power_is_logged=is_logged,
        energy_j=None if log.energy_j is None else log.energy_j[first_sample],
        channels=tuple(replace(each, values=means[n]) for n, each in enumerate(log.channels)),
        **{name: values for name, values in means.items() if isinstance(name, str)},
    )


def _samples(
    log: PowerLog, block: slice, is_logged: bool, one_is_rectified: bool
) -> Iterator[tuple[str | int, FloatArray]]:
    """Yield a block of each field of Readings by its name, and of each channel by its index."""
    for name, step_name, channel in (
        ("current_a", "current_step_a", log.current_a),
        ("voltage_v", "voltage_step_v", log.voltage_v),
    ):
        if channel is not None:
            values = np.abs(channel[max(block.start - 1, 0) : block.stop])
            values = values if block.start else np.r_[values[0], values]
            yield name, values[1:]
            steps = np.diff(values)
            yield step_name, np.abs(steps, out=steps)
    if is_logged and log.power_w is not None:
        yield "power_w", log.power_w[block]
    elif log.current_a is not None and log.voltage_v is not None:
        power_w = log.current_a[block] * log.voltage_v[block]
        yield "power_w", np.abs(power_w) if one_is_rectified else power_w
    if log.speed_mm_s is not None:
        yield "speed_mm_s", np.abs(log.speed_mm_s[block])
    for index, each in enumerate(log.channels):
        yield index, each.values[block]


def _means(
    values: FloatArray, weights_s: FloatArray, starts: NDArray[np.intp], spans_s: FloatArray
) -> FloatArray:
    """Average over time from each start to the next, passing over NaN."""
    if starts.size == values.size:
        return values
    totals = np.add.reduceat(weighted := values * weights_s, starts)
    if np.isnan(totals).any():
        missing = np.isnan(values)
        totals = np.add.reduceat(np.where(missing, 0, weighted), starts)
        spans_s = np.add.reduceat(np.where(missing, 0, weights_s), starts)
    means = np.divide(totals, spans_s, out=values[starts].astype(float), where=spans_s > 0)
    # Rounding keeps the means of a frozen value equal, by which stale readings are known.
    return means.astype(np.float32).astype(float)


def _usual_step_s(time_s: FloatArray) -> float:
    ticks_s = time_s[:: max(1, time_s.size // SURVEY_SAMPLES)]
    ticks_s = ticks_s[ticks_s < time_s[-1]]
    if not ticks_s.size:
        return 0.0
    return float(np.median(time_s[np.searchsorted(time_s, ticks_s, side="right")] - ticks_s))


def _sample_durations(
    time_s: FloatArray, block: slice, usual_s: float
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Return how long each sample of a block holds, and which samples follow a long step.

    A sample holds until the next, unless the logger paused, as many do between arcs.
    """
    first = max(block.start - 2, 0)
    steps_s = np.diff(time_s[first : block.stop + 2])
    long = np.flatnonzero(steps_s > PAUSE_S)
    if long.size:
        padded_s = np.concatenate([[usual_s], np.where(steps_s > 0, steps_s, usual_s), [usual_s]])
        neighbour_s = np.minimum(padded_s[long], padded_s[long + 2])
        paused = steps_s[long] > LOGGER_PAUSE_STEPS * neighbour_s
        steps_s[long[paused]] = neighbour_s[paused]
    if block.stop == time_s.size:
        steps_s = np.append(steps_s, steps_s[-1] if steps_s.size else 0.0)
    skip, size = block.start - first, block.stop - block.start
    after = long + 1 - skip
    return steps_s[skip : skip + size], after[(after > 0) & (after < size)]


def _alternates(values: FloatArray | None) -> bool:
    if values is None:
        return False
    values = survey(values, ENOUGH_READINGS)
    signed_squares = values * np.abs(values)
    return bool(abs(signed_squares.sum()) < DC_SHARE * np.abs(signed_squares).sum())


def _resolution(values: FloatArray) -> float:
    levels = np.unique(np.abs(values[:: max(1, values.size // SURVEY_SAMPLES)]))
    finest = np.diff(levels).min(initial=np.inf)
    return float(finest) if finest <= MAX_RESOLUTION_SHARE * levels[-1] else 0.0
