"""Learn a baseline from the power logs of sound welds, and measure its false alarms."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, replace

import numpy as np

from analysis.numerics import baselines
from analysis.numerics.heat_input import gas
from analysis.numerics.heat_input.baseline import (
    LENGTH_FACTOR,
    RATE_FACTOR,
    PowerBaseline,
    compare_log,
    main_arcs,
)
from analysis.numerics.heat_input.energy import measure_arcs
from analysis.numerics.heat_input.estimated_speed import with_estimated_speeds
from analysis.numerics.heat_input.indications import find_indications
from analysis.numerics.heat_input.profiles import ROUGHNESS_NAMES, ArcProfiles, make_profiles
from analysis.numerics.heat_input.readings import take_readings
from analysis.numerics.heat_input.settings import DEFAULTS, PowerSettings
from analysis.numerics.heat_input.smoothing import neighbourhoods
from analysis.numerics.passes import Assign, Learned, by_pass, no_passes
from inspections.storage.measurements import FloatArray, MeasurementError, PowerLog
from inspections.storage.outcomes import Progress, no_progress

STEP_S = 0.1  # Between the points of a pattern: a tenth of the smoothing window.
MAX_POINTS = 4_000
LEVEL_FLOOR = 0.015  # As a share. Meters and power sources repeat no better from day to day.
ROUGHNESS_FLOOR = 0.1  # As a share. One arc of a few hundred samples gives its roughness to this.
FEW_WELDS = 5  # Fewer say little of the spread, so the floors widen as 1 / sqrt(n).
TIMING_S = 0.1  # Arcs line up to about this, which adds to the spread where a profile is steep.
# On normal data with four features, these two flag 5 to 9 % of new sound welds for a baseline
# of eight, and 2 to 5 % for one of twenty.
THRESHOLD_MARGIN = 1.75
LEAST_THRESHOLD = 3.5
GAS_SIGMAS = 4.0  # Shops set the flow by eye, so only one far below the others is a fault.
GAS_FLOOR = 0.07  # As a share. With GAS_SIGMAS, it allows a fall of a quarter.

Offsets = list[tuple[int, FloatArray]]  # Of one weld: each arc's pattern, and its (n_features,).
Spread = list[tuple[FloatArray, FloatArray]]  # Of each pattern: its mean offset and covariance.


@dataclass(frozen=True, eq=False)
class _Member:
    arcs: list[ArcProfiles]
    sample_step_s: float
    highest_flow: float


def learn_baseline(
    logs: Iterable[PowerLog],
    settings: PowerSettings = DEFAULTS,
    *,
    progress: Progress = no_progress,
) -> PowerBaseline:
    """Learn from one log for each sound weld. Each is read once, and need not stay in memory."""

    def whole_logs() -> Iterator[tuple[PowerLog, Assign]]:
        for number, log in enumerate(logs, start=1):
            share = number / (len(logs) + 1) if isinstance(logs, Sized) else 0
            progress(share, f"Reading weld {number}")
            yield log, no_passes

    return learn_by_pass(whole_logs(), {"": settings})[""].baseline


def learn_by_pass(
    logs: Iterable[tuple[PowerLog, Assign]], settings: Mapping[str, PowerSettings]
) -> dict[str, Learned[PowerBaseline]]:
    """Learn a baseline for each pass that the logs' arcs belong to, with its settings if given."""
    members: dict[str, dict[int, _Member]] = {}
    for index, (log, assign) in enumerate(logs):
        readings, whole = take_readings(log), settings.get("", DEFAULTS)
        if not (arcs := measure_arcs(readings, whole).arcs):
            raise MeasurementError("The log shows no arc, so it cannot be part of a baseline.")
        layers, flow = assign([arc.span_s for arc in arcs]), gas.highest_flow(readings)
        arcs = with_estimated_speeds(arcs, layers, whole.length_mm)
        for layer, own in by_pass(layers, make_profiles(readings, arcs, whole)).items():
            members.setdefault(layer, {})[index] = _Member(own, readings.sample_step_s, flow)
    if not members:
        raise MeasurementError("A baseline needs the power log of one sound weld at least.")
    return {
        layer: Learned(
            _learn([*own.values()], settings.get(layer, DEFAULTS).process, pooled=bool(layer)),
            [*own],
        )
        for layer, own in members.items()
    }


def _learn(members: list[_Member], process: str | None, *, pooled: bool) -> PowerBaseline:
    """`pooled` makes one pattern of all arcs, since a pass has more in one weld than another."""
    false_alarms = []
    without_limits = PowerSettings(process=process)
    for member, others in baselines.each_left_out(members):
        comparison = compare_log(member.arcs, member.sample_step_s, _fit(others, pooled=pooled))
        findings = find_indications(member.arcs, member.highest_flow, without_limits, comparison)
        false_alarms.append(bool(findings.detections or findings.inconclusive))
    return replace(_fit(members, pooled=pooled), false_alarms=np.array(false_alarms, dtype=bool))


def _fit(members: list[_Member], *, pooled: bool) -> PowerBaseline:
    welds = [main_arcs(member.arcs) for member in members]
    steps_s = [member.sample_step_s for member in members]
    same_rate = max(steps_s) <= RATE_FACTOR * min(steps_s)
    names = [
        name
        for name in welds[0][0].features
        if all(name in arc.features for weld in welds for arc in weld)
        and (same_rate or name not in ROUGHNESS_NAMES)
    ]
    if not names:
        raise MeasurementError("The baseline's logs share no channel. Use those of one logger.")
    floor = np.array([ROUGHNESS_FLOOR if n in ROUGHNESS_NAMES else LEVEL_FLOOR for n in names])
    floor *= np.sqrt(max(1, FEW_WELDS / len(members)))

    # Welds with the same number of arcs are compared arc by arc: root with root, cap with cap.
    count = len(welds[0]) if len({len(weld) for weld in welds}) == 1 and not pooled else 1
    groups = [
        [(number, arc) for number, weld in enumerate(welds) for arc in weld[pattern::count]]
        for pattern in range(count)
    ]
    lengths_s = [np.quantile([arc.length_s for _, arc in g], 0.5, method="higher") for g in groups]
    points = min(round(max(lengths_s) / STEP_S), MAX_POINTS) + 2
    usual, spread = np.empty((2, count, points, len(names)))
    offsets: list[Offsets] = [[] for _ in welds]
    for pattern, (group, length_s) in enumerate(zip(groups, lengths_s, strict=True)):
        group = [
            (number, arc)
            for number, arc in group
            if 1 / LENGTH_FACTOR <= arc.length_s / length_s <= LENGTH_FACTOR
        ]
        time_s = np.linspace(0, length_s, points)
        usual[pattern], spread[pattern], levels = _pattern([arc for _, arc in group], names, time_s)
        for (number, _), offset in zip(group, levels, strict=True):
            offsets[number].append((pattern, offset))

    def between(some: list[Offsets]) -> Spread:
        return [_between_welds(some, pattern, floor) for pattern in range(count)]

    offsets = [weld for weld in offsets if weld]
    gas_flow, gas_unit = _usual_gas(members)
    return PowerBaseline(
        features=np.array(names),
        sample_step_s=np.array(np.median(steps_s) if same_rate else np.nan),
        length_s=np.array(lengths_s),
        usual=usual,
        spread=spread,
        covariance=np.array([covariance for _, covariance in between(offsets)]),
        threshold=np.array(
            baselines.leave_one_out_threshold(
                offsets, between, _distance, margin=THRESHOLD_MARGIN, least=LEAST_THRESHOLD
            )
        ),
        gas_flow=gas_flow,
        gas_unit=np.array(gas_unit),
        false_alarms=np.empty(0, dtype=bool),
    )


def _pattern(
    arcs: list[ArcProfiles], names: list[str], time_s: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return the usual course, the spread about it, and each arc's (n_features,) offset from it."""
    courses = np.array(
        [
            baselines.resample(
                arc.time_s, np.column_stack([arc.features[n] for n in names]), time_s
            )
            for arc in arcs
        ]
    )
    usual = courses.mean(axis=0)
    offsets = np.median(courses - usual, axis=1)
    usual += offsets.mean(axis=0)
    offsets -= offsets.mean(axis=0)
    squares = ((courses - usual - offsets[:, np.newaxis]) ** 2).sum(axis=0) / max(len(arcs) - 1, 1)
    spread = np.sqrt(squares + (TIMING_S * np.gradient(usual, time_s, axis=0)) ** 2)
    # Few welds give a ragged spread and one gives none, so it is smoothed and has two floors.
    smooth = np.column_stack([neighbourhoods(time_s, each, 1.0).mean(axis=1) for each in spread.T])
    own = np.median([[arc.scatter[name] for name in names] for arc in arcs], axis=0)
    return usual, np.maximum(smooth, np.maximum(np.median(smooth, axis=0), own)), offsets


def _between_welds(
    welds: list[Offsets], pattern: int, floor: FloatArray
) -> tuple[FloatArray, FloatArray]:
    rows = [offset for weld in welds for index, offset in weld if index == pattern]
    offsets = np.array(rows or [0 * floor])
    mean = offsets.mean(axis=0)
    return mean, baselines.shrunk_covariance(offsets - mean, floor)


def _distance(spread: Spread, weld: Offsets) -> float:
    return max(
        float(baselines.mahalanobis(offset - spread[pattern][0], spread[pattern][1]))
        for pattern, offset in weld
    )


def _usual_gas(members: list[_Member]) -> tuple[FloatArray, str]:
    """Return the usual and the least sound flow, and their unit, if most members show a flow."""
    flows: dict[str, list[float]] = {}
    for member in members:
        arc = max(member.arcs, key=lambda arc: arc.length_s)
        if member.highest_flow:
            series = arc.series["Gas flow"]
            flow = float(np.median(np.nan_to_num(series.values[gas.after_surge(arc)])))
            if flow > gas.LEAST_FLOW:
                flows.setdefault(series.unit, []).append(np.log(flow))
    for unit, logs in flows.items():
        if len(logs) > len(members) / 2:
            sigma = np.hypot(np.std(logs, ddof=1) if len(logs) > 1 else 0, GAS_FLOOR)
            return np.exp(np.mean(logs) - np.array([0, GAS_SIGMAS * sigma])), unit
    return np.full(2, np.nan), ""
