"""What the analysis of power logs finds, on real robot welds and on simulated ones."""

import math
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from acquisition.readers import ReadOptions, open_measurement
from acquisition.simulators.power import IDLE_S, MANUAL_TIG, Change, Habits, simulate_arc
from analysis.numerics.heat_input import PowerBaseline, analyse_power, learn_baseline
from benchmarks.measure import Accuracy, Row, Speed, timed
from inspections.standards.control_charts import ControlLimits, find_signal
from inspections.storage.measurements import PowerLog
from inspections.storage.outcomes import Outcome

ROBOT_RATE_HZ = 9
COVERED_SHARE = 0.7
PROCEDURES = (
    MANUAL_TIG,
    Habits(upslope_s=2, downslope_s=5, weave_hz=0.4, between_welds=0.01),
    Habits(warm_up_s=3, downslope_s=2, pulse_hz=1.5, between_welds=0.02),
    Habits(between_welds=0.01),
)
PARTIAL_FAULTS = (
    Change(11, 13, voltage=1.2),
    Change(9, 21, current=0.8),
    Change(11, math.inf, voltage=1.15),
    Change(10, 20, noise=12),
    Change(11, math.inf, gas_flow=0),
    Change(0, 9, gas_flow=0),
)
WHOLE_FAULTS = (
    Change(0, math.inf, current=0.85),
    Change(0, math.inf, voltage=1.15),
    Change(0, math.inf, gas_flow=0),
    Change(0, math.inf, gas_flow=0.5),
)


def run() -> Iterator[Row]:
    if samples := os.environ.get("SEAMLINE_SAMPLES"):
        yield from _real(Path(samples) / "power" / "robot-mag")
    yield from _simulated()
    yield _drift()
    yield _cost_of_a_baseline()


def _real(folder: Path) -> Iterator[Row]:
    good, defective = [], []
    for path in sorted(folder.rglob("*.csv")):
        with open_measurement(path, ReadOptions(rate_hz=ROBOT_RATE_HZ)) as log:
            day = path.name.rpartition("_")[2][:8]
            (good if path.name.startswith("good") else defective).append((day, log))

    def flagged(logs: list[tuple[str, PowerLog]]) -> int:
        return sum(
            _is_flagged(analyse_power(log, baseline=learn_baseline(g for d, g in good if d != day)))
            for day, log in logs
        )

    found, alarms = flagged(defective), flagged(good)
    yield Accuracy(
        work="Robot MAG logs, against the good welds of other days",
        result=f"{found} of {len(defective)} defective welds flagged; {alarms} of {len(good)} good",
        data="real",
        seen=True,
        target="75 % and under 10 %",
        met=found >= 0.75 * len(defective) and alarms < 0.1 * len(good),
    )
    found, alarms = (
        sum(_is_flagged(analyse_power(log)) for _, log in logs) for logs in (defective, good)
    )
    yield Accuracy(
        work="Robot MAG logs, without a baseline",
        result=f"{found} of {len(defective)} defective welds flagged; {alarms} of {len(good)} good",
        data="real",
        seen=True,
    )


def _simulated() -> Iterator[Row]:
    rng = np.random.default_rng(2026)

    def weld(habits: Habits, *changes: Change) -> PowerLog:
        return simulate_arc(
            duration_s=rng.uniform(28, 34),
            gas_flow_l_min=rng.normal(12, 0.5),
            habits=habits,
            changes=changes,
            seed=int(rng.integers(2**31)),
        )

    for members, faults in ((0, PARTIAL_FAULTS), (8, PARTIAL_FAULTS + WHOLE_FAULTS)):
        found, undecided, alarms = [], [], []
        for habits in PROCEDURES * 3:
            baseline: PowerBaseline | None = None
            if members:
                baseline = learn_baseline(weld(habits) for _ in range(members))
            alarms += [
                _is_flagged(analyse_power(weld(habits), baseline=baseline)) for _ in range(10)
            ]
            for fault in faults:
                outcome = analyse_power(weld(habits, fault), baseline=baseline)
                found.append(_covered_share(outcome, fault) >= COVERED_SHARE)
                undecided.append(bool(outcome.inconclusive) and not found[-1])
        yield Accuracy(
            work="Faults in arcs with slopes, dabs, weave or pulses, "
            + (f"with a baseline of {members} welds" if members else "without a baseline"),
            result=f"{sum(found)} of {len(found)} found"
            + (f", {sum(undecided)} inconclusive" if any(undecided) else "")
            + f"; {sum(alarms)} of {len(alarms)} sound welds flagged",
            data="simulated",
            seen=False,
        )


def _drift() -> Row:
    """Heat inputs that scatter by 3 %: ten that set the limits, then thirty more."""
    rng, trials = np.random.default_rng(2026), 500

    def signals(rise: float) -> int:
        shops = 1 + 0.03 * rng.normal(size=(trials, 40)) + np.linspace(-rise / 3, rise, 40).clip(0)
        return sum(bool(find_signal(each, ControlLimits.of(each[:10], each))) for each in shops)

    return Accuracy(
        work="Control chart of a heat input that scatters by 3 % and drifts 18 % over 30 welds",
        result=f"{signals(0.18)} of {trials} signal; {signals(0)} of {trials} steady ones",
        data="simulated",
        seen=False,
    )


def _cost_of_a_baseline() -> Row:
    *members, log = (simulate_arc(duration_s=60, habits=MANUAL_TIG, seed=n) for n in range(9))
    without, against = (
        min(timed(partial(analyse_power, log, baseline=baseline)).seconds for _ in range(50))
        for baseline in (None, learn_baseline(members))
    )
    speed = Speed(against, {"without a baseline": without})
    return Row(
        work="Judge a log of 60 s at 100 Hz against a baseline",
        result=speed.result,
        peer=speed.peer,
        data="simulated",
        target="1.2× as long",
        met=against <= 1.2 * without,
    )


def _is_flagged(outcome: Outcome) -> bool:
    return bool(outcome.detections or outcome.inconclusive)


def _covered_share(outcome: Outcome, fault: Change) -> float:
    end_s = min(fault.end_s, outcome.segments[-1].end)
    time_s = np.linspace(max(fault.start_s, IDLE_S), end_s, 200)
    return np.mean([any(d.start <= t <= d.end for d in outcome.detections) for t in time_s])
