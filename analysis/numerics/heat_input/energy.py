"""Measure the time, energy and travel speed of each arc in a power log."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.heat_input import arcs
from analysis.numerics.heat_input.readings import Readings
from analysis.numerics.heat_input.settings import PowerSettings
from inspections.storage.measurements import BoolArray, FloatArray, MeasurementError

MAX_ARCS = 1_000  # Far more arcs than one weld has; such a log covers a whole shift.
COUNTER_LAG_S = 2.0  # A counter may show an arc's last joules this long after it.
COUNTER_ROUNDING_SHARE = 0.02  # Of an arc's energy. A counter that rounds by more is too coarse.
COUNTER_MISMATCH_SHARE = 0.1  # Counter and readings differ by more only if one is miscalibrated.


@dataclass(frozen=True, eq=False, kw_only=True)
class Arc:
    rows: slice
    edges_s: FloatArray  # (n_readings + 1,)
    power_w: FloatArray  # (n_readings,), whose integral is energy_j
    arc_on: BoolArray  # (n_readings,), False in an outage
    arc_time_s: float
    energy_j: float
    speed_mm_s: float | None
    speed_source: str | None
    logged_speed_mm_s: float | None
    # With an estimated speed: how many times higher its heat input is if it is part of a run.
    restart_factor: float = 1.0

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self.edges_s[0]), float(self.edges_s[-1])

    @property
    def duration_s(self) -> float:
        return float(np.ptp(self.edges_s))

    @property
    def length_mm(self) -> float | None:
        return self.speed_mm_s and self.speed_mm_s * self.duration_s

    def mean(self, channel: FloatArray | None) -> float | None:
        return None if channel is None else _mean(channel[self.rows], self.edges_s)


@dataclass(frozen=True)
class MeasuredArcs:
    arcs: list[Arc]
    method: str  # Where the energy was taken from.
    notes: list[str]


def measure_arcs(log: Readings, settings: PowerSettings) -> MeasuredArcs:
    notes = []
    durations_s = log.durations_s
    power_w, rises_j = log.power_w, arcs.counter_rises(log)
    method = "logged_power" if log.power_is_logged else "instantaneous_power"
    if log.energy_j is not None and rises_j is None:
        notes.append("The energy column does not count upwards, so it was not used.")
    if power_w is None:
        stale = np.zeros(log.time_s.size, dtype=bool)
        power_w = (
            stale * 0.0 if rises_j is None else arcs.counter_power(log.time_s, durations_s, rises_j)
        )
    elif log.energy_j is not None and rises_j is not None:
        stale = arcs.stale_by_counter(log.energy_j, rises_j, power_w, durations_s)
    else:
        stale = arcs.stale_by_repetition(power_w, durations_s)
    if stale_s := durations_s[stale & (power_w > arcs.LEAST_POWER_W)].sum():
        notes.append(f"{stale_s:.1f} s of stale readings, repeated while idle, were left out.")

    found = arcs.find_arcs(log, power_w, stale)
    if len(found.spans) > MAX_ARCS:
        raise MeasurementError(
            f"The log holds {len(found.spans):,} arcs, and the limit is {MAX_ARCS:,}. "
            "Export each weld's own part of it."
        )
    if found.strikes:
        notes.append(f"Strikes shorter than {arcs.STRIKE_S:g} s were left out: {found.strikes}.")
    heat_j = power_w * durations_s * found.arc_on
    energies_j = np.diff(arcs.running_total(heat_j)[found.spans])[:, 0]
    scales = np.ones(energies_j.size)
    if log.energy_j is not None and rises_j is not None and energies_j.size:
        counted_j = _counter_gains_j(log.time_s, rises_j, found.spans)
        # A counter too coarse for an arc only rounds what the readings tell more exactly.
        digit_j, off_j = arcs.counter_resolution_j(log.energy_j), np.abs(counted_j - energies_j)
        too_coarse = (off_j <= digit_j) & (off_j > COUNTER_ROUNDING_SHARE * energies_j)
        counts = (counted_j > 0) & ~too_coarse
        if not counts.all():
            notes.append(f"Arcs that the counter is too coarse for: {np.sum(~counts)}.")
        if counts.any():
            method = "energy_counter"
            scales = np.where(counts, counted_j / np.maximum(energies_j, 1e-9), 1)
            ratio = counted_j[counts].sum() / energies_j[counts].sum()
            if abs(ratio - 1) > COUNTER_MISMATCH_SHARE:
                notes.append(f"The counter shows {ratio:.2f} times the energy of the readings.")

    measured = []
    for index, (start, stop) in enumerate(found.spans):
        rows = slice(start, stop)
        edges_s = np.append(log.time_s[rows], log.time_s[stop - 1] + durations_s[stop - 1])
        logged_mm_s = None if log.speed_mm_s is None else _mean(log.speed_mm_s[rows], edges_s)
        speed_mm_s, source = _speed(logged_mm_s, settings)
        measured.append(
            Arc(
                rows=rows,
                edges_s=edges_s,
                power_w=power_w[rows] * found.arc_on[rows] * scales[index],
                arc_on=found.arc_on[rows],
                arc_time_s=float(durations_s[rows] @ found.arc_on[rows]),
                energy_j=float(energies_j[index] * scales[index]),
                speed_mm_s=speed_mm_s,
                speed_source=source,
                logged_speed_mm_s=logged_mm_s or None,
            )
        )
    return MeasuredArcs(measured, method, notes)


def _counter_gains_j(
    time_s: FloatArray, rises_j: FloatArray, spans: NDArray[np.intp]
) -> FloatArray:
    """Return what the counter gained during each arc and just after it."""
    starts, stops = spans.T
    read_until = np.minimum(
        np.searchsorted(time_s, time_s[stops - 1] + COUNTER_LAG_S, side="right"),
        np.append(starts[1:], time_s.size),
    )
    total_j = arcs.running_total(rises_j)
    return np.subtract(total_j[read_until], total_j[starts])


def _mean(values: FloatArray, edges_s: FloatArray) -> float:
    return float(np.average(values, weights=np.diff(edges_s)))


def _speed(logged_mm_s: float | None, settings: PowerSettings) -> tuple[float | None, str | None]:
    if settings.speed_mm_s:
        return settings.speed_mm_s, "given"
    if logged_mm_s:
        return logged_mm_s, "logged"
    return None, None
