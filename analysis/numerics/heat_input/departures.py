"""Find where an arc leaves its level, grows unstable or goes out, with or without a baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from analysis.numerics.heat_input.arcs import runs
from analysis.numerics.heat_input.profiles import ROUGHNESS_NAMES, ArcProfiles
from analysis.numerics.heat_input.stretches import Stretch, amount, find_stretches
from inspections.storage.measurements import BoolArray, FloatArray
from inspections.storage.outcomes import Detection

# Shares by which a level may change along an arc: about what a WPS allows round its set values.
TOLERANCES = {"Current": 0.10, "Voltage": 0.07, "Power": 0.15, "Travel speed": 0.25}
SCATTER_FACTOR = 5.0  # Standard deviations. Noise does not stay this far out for a second.
EXTENT_SHARE = 0.5  # Of the bound: a departure begins and ends where it passes this.
SHORTEST_S = 0.5  # A briefer departure melts no more or less metal.
LEAST_WINDOWS = 3  # A steady part of fewer smoothing windows has no level to leave.
END_LEVEL_S = 3.0  # The level at either end of the steady part is the median over this long.
UNSTABLE_FACTOR = 3.0  # Times the roughness of the calm part; a stable arc stays under twice that.
CALM_PERCENTILE = 15  # Of the roughness, so that an arc unstable for most of its length shows.
OUTAGE_S = 0.15  # Longer than one lost sample of a slow logger, and than any short circuit.
MAX_OUTAGES = 3  # In one arc. More, if they take up STITCH_SHARE of it, are pulses or stitches.
STITCH_SHARE = 0.1


@dataclass(frozen=True)
class Departure:
    stretch: Stretch
    sign: int  # 1 above the level, -1 below.
    ratio: float  # Of the worst point's distance from the level to the bound.


def end_levels(profiles: ArcProfiles, values: FloatArray, judged: BoolArray) -> tuple[float, float]:
    values = values[judged]
    step_s = profiles.time_s[1] - profiles.time_s[0]
    count = max(1, min(round(END_LEVEL_S / step_s), values.size // 6))
    return float(np.median(values[:count])), float(np.median(values[-count:]))


def find_departures(
    profiles: ArcProfiles, deviation: FloatArray, bound: FloatArray | float, judged: BoolArray
) -> Iterator[Departure]:
    """Yield the stretches in which a (n_points,) deviation lies beyond ±bound."""
    if np.ptp(profiles.time_s[judged]) < LEAST_WINDOWS * profiles.smooth.window_s:
        return
    for sign in (1, -1):
        ratio = sign * deviation / bound
        reach = judged & (ratio > EXTENT_SHARE)
        excess = np.where(judged, ratio - 1, -1)
        for stretch in find_stretches(profiles.time_s, excess, judged, SHORTEST_S, reach=reach):
            yield Departure(stretch, sign, float(ratio[stretch.worst]))


def describe(
    profiles: ArcProfiles, name: str, found: Departure, deviation: FloatArray, *, baseline: bool
) -> Detection:
    series, worst = profiles.series[name], found.stretch.worst
    value, factor = np.exp(profiles.features[name][worst]), np.exp(deviation[worst])
    side, verb = ("above", "rose") if found.sign > 0 else ("below", "fell")
    source = "expected there" if baseline else "at which the arc starts and ends"
    reached, usual = (amount(*profiles.as_read(value / by, series.unit)) for by in (1, factor))
    percent = 100 * abs(factor - 1)
    return found.stretch.detection(
        profiles,
        excess=(found.ratio - 1) / 4,
        cause=f"{name} {side} its baseline" if baseline else f"{name} {verb}",
        evidence=f"{name} reaches {reached}, {percent:.0f} % {side} the {usual} {source}.",
        profile=name,
        side=side,
        value=float(value),
        baseline=baseline,
    )


def leaves_own_level(profiles: ArcProfiles) -> tuple[list[Detection], list[str]]:
    """Return the departures from the level at which the arc starts and ends, however long.

    Where it ends at another level, either could be the wrong one. That is returned as a clause.
    """
    detections, undecided = [], []
    stable = profiles.stable
    if np.ptp(profiles.time_s[stable]) < LEAST_WINDOWS * profiles.smooth.window_s:
        return [], []
    for name, values in profiles.features.items():
        if name not in TOLERANCES:
            continue
        bound = max(np.log1p(TOLERANCES[name]), SCATTER_FACTOR * profiles.scatter[name])
        first, last = end_levels(profiles, values, stable)
        level, middle = (first + last) / 2, float(np.median(values[stable]))
        if abs(first - last) > bound:
            unit = profiles.series[name].unit
            start, end = (amount(*profiles.as_read(np.exp(log), unit)) for log in (first, last))
            undecided.append(f"the {name.lower()} goes from {start} to {end}")
            continue
        deviation = values - (middle if abs(middle - level) < bound / 2 else level)
        detections += [
            describe(profiles, name, found, deviation, baseline=False)
            for found in find_departures(profiles, deviation, bound, stable)
        ]
    return detections, undecided


def unstable_stretches(
    profiles: ArcProfiles, usual: dict[str, FloatArray] | None = None
) -> Iterator[Detection]:
    """Yield where the arc is much rougher than in its calm part, after any usual pattern."""
    for name in ROUGHNESS_NAMES:
        if name not in profiles.features:
            continue
        values = profiles.features[name] - (usual or {}).get(name, 0)
        deviation = np.maximum(values - np.percentile(values[profiles.stable], CALM_PERCENTILE), 0)
        for found in find_departures(profiles, deviation, np.log(UNSTABLE_FACTOR), profiles.stable):
            factor = float(np.exp(deviation[found.stretch.worst]))
            yield found.stretch.detection(
                profiles,
                excess=(found.ratio - 1) / 2,
                cause="Unstable arc",
                evidence=f"{name} reaches {factor:.1f} times that of the arc's calm part.",
                profile=name,
                value=factor,
            )


def outages(profiles: ArcProfiles) -> Iterator[Detection]:
    """Yield the moments at which the arc went out and struck again."""
    arc = profiles.arc
    spans_s = arc.edges_s[runs(~arc.arc_on)]
    lengths_s = np.diff(spans_s)[:, 0]
    if len(spans_s) > MAX_OUTAGES and lengths_s.sum() > STITCH_SHARE * profiles.length_s:
        return
    first_s, last_s = profiles.time_s[profiles.between(profiles.settle_s, profiles.downslope_s)][
        [0, -1]
    ]
    for start_s, end_s in spans_s[lengths_s >= OUTAGE_S].tolist():
        if first_s <= start_s <= last_s:
            yield Detection(
                start=start_s,
                end=end_s,
                segment_index=profiles.index,
                score=1.0,
                cause="Arc went out",
                evidence=f"The arc went out for {end_s - start_s:.1f} s, and struck again.",
            )
