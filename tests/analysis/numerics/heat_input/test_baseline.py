import json
import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.readers import ReadOptions, open_measurement
from acquisition.simulators.power import MANUAL_TIG, Change, simulate_arc, simulate_beam
from analysis.numerics.heat_input import analyse_power, learn_baseline
from inspections.storage.measurements import MeasurementError, PowerLog


def weld(seed, *changes, **options):
    usual = {"duration_s": 26 + seed % 7, "gas_flow_l_min": 12, "habits": MANUAL_TIG}
    return simulate_arc(**usual | options, changes=changes, seed=seed)


def in_one_log(*logs):
    joined = {
        name: np.concatenate([getattr(log, name) for log in logs])
        for name in ("current_a", "voltage_v")
    }
    time_s = np.arange(joined["current_a"].size) / 100
    return PowerLog(provenance=logs[0].provenance, time_s=time_s, **joined)


@pytest.fixture(scope="module")
def baseline():
    return learn_baseline(weld(seed) for seed in range(8))


def test_sound_welds_of_other_lengths_pass_and_lie_in_the_band(baseline):
    assert baseline.false_alarms.tolist() == [False] * 8
    for seed, duration_s in enumerate((18, 29, 45), start=10):
        outcome = analyse_power(weld(seed, duration_s=duration_s), baseline=baseline)

        assert (outcome.detections, outcome.searched) == ((), True)
        assert 0 < outcome.summary["baseline_distance"] < 1
        current = next(series for series in outcome.series if series.name == "Current")
        assert ((current.usual_low < current.values) & (current.values < current.usual_high)).all()
        assert current.usual_high[-1] < current.usual_low[200], "The band follows the downslope."
        gas = next(series for series in outcome.series if series.name == "Gas flow")
        assert (gas.usual_low[0], gas.usual_high[0]) == pytest.approx((9, 15), abs=0.2)


@pytest.mark.parametrize(
    ("change", "cause", "span_s", "words"),
    [
        (
            Change(0, math.inf, current=0.85),
            "Current below its baseline",
            (1, 31),
            "1[3-7] % below",
        ),
        (Change(0, math.inf, noise=4), "Current roughness above its baseline", (1, 31), "times"),
        (Change(9, math.inf, voltage=1.15), "Voltage above its baseline", (9, 29), "% above"),
        (Change(0, 22, voltage=0.85), "Voltage below its baseline", (3, 22), "% below"),
        (Change(0, math.inf, gas_flow=0), "No shielding gas", (1, 31), "12 L/min in the baseline"),
        (Change(0, math.inf, gas_flow=0.5), "Low gas flow", (1, 31), "12 L/min in the baseline"),
    ],
)
def test_a_fault_says_what_left_the_baseline_and_by_how_much(
    baseline, change, cause, span_s, words
):
    (found,) = analyse_power(weld(11, change), baseline=baseline).detections

    assert (found.cause, found.details["baseline"]) == (cause, True)
    assert (found.start, found.end) == pytest.approx(span_s, abs=2)
    assert re.search(words, found.evidence)


def test_a_step_that_every_weld_of_the_procedure_has_is_no_fault():
    step = Change(14, math.inf, current=0.75)
    stepped = learn_baseline(weld(seed, step, duration_s=28) for seed in range(5))

    assert analyse_power(weld(9, step, duration_s=28), baseline=stepped).detections == ()
    assert analyse_power(weld(9, duration_s=28), baseline=stepped).detections


def test_root_and_cap_are_each_compared_with_their_own():
    def both(seed, root_a=90, cap_a=140):
        return in_one_log(weld(seed, current_a=root_a), weld(seed + 50, current_a=cap_a))

    learned = learn_baseline(both(seed) for seed in range(5))

    assert analyse_power(both(9), baseline=learned).detections == ()
    (found,) = analyse_power(both(9, cap_a=115), baseline=learned).detections
    assert (found.segment_index, found.cause) == (1, "Current below its baseline")
    assert "have 2 arcs each" in " ".join(analyse_power(weld(9), baseline=learned).notes)


def test_a_member_unlike_the_others_counts_as_a_false_alarm():
    logs = [weld(seed, current_a=140 if seed == 2 else 110) for seed in range(6)]

    assert np.flatnonzero(learn_baseline(logs).false_alarms).tolist() == [2]


def test_one_weld_is_a_baseline_with_no_false_alarm_rate():
    learned = learn_baseline([simulate_beam()])

    assert learned.false_alarms.size == 0
    assert analyse_power(simulate_beam(seed=1), baseline=learned).detections == ()
    assert analyse_power(simulate_beam(current_ma=120), baseline=learned).detections


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (weld(9, duration_s=120), "lasts 120 s"),
        (weld(9, rate_hz=10), "logged at 100 Hz, and this one at 10 Hz"),
        (replace(weld(9), voltage_v=None, power_w=weld(9).current_a * 11), "has no voltage"),
    ],
)
def test_a_log_that_the_baseline_does_not_fit_is_judged_without_it(baseline, log, reason):
    outcome = analyse_power(log, baseline=baseline)

    (note,) = (note for note in outcome.notes if note.startswith("The baseline was not used"))
    assert reason in note
    assert (outcome.summary["baseline_distance"], outcome.searched) == (None, False)


def test_a_comparison_that_fails_is_inconclusive(baseline):
    outcome = analyse_power(weld(9), baseline=replace(baseline, usual=baseline.usual * np.nan))

    assert "comparison with the baseline failed" in outcome.inconclusive
    assert json.dumps(outcome.summary, allow_nan=False)


@pytest.mark.parametrize(
    ("logs", "words"), [([], "one sound weld"), ([weld(0, current_a=0)], "arc")]
)
def test_a_baseline_needs_logs_with_arcs(logs, words):
    with pytest.raises(MeasurementError, match=words):
        learn_baseline(logs)


def test_real_robot_welds_are_told_apart_by_the_good_welds_of_other_days(samples):
    def read(path):
        with open_measurement(path, ReadOptions(rate_hz=9)) as log:
            return log

    folder = samples / "power" / "robot-mag"
    learned = learn_baseline(map(read, sorted(folder.glob("baseline/*.csv"))))
    passed = [
        path.name
        for path in sorted(folder.glob("*.csv"))
        if not analyse_power(read(path), baseline=learned).detections
    ]

    assert not learned.false_alarms.any()
    assert "good_weld_02-16-23-0081-00.csv" in passed
    assert len(passed) <= 3, "Of the 11 defective welds, 9 are flagged."


@given(
    st.lists(
        st.tuples(st.floats(0.2, 12), st.floats(1, 400), st.floats(0, 20)), min_size=1, max_size=3
    ),
    st.sampled_from([1, 9, 100]),
)
def test_any_logs_give_a_baseline_and_finite_figures(welds, rate_hz):
    logs = [
        simulate_arc(duration_s=1 + s, current_a=20 + a, gas_flow_l_min=flow, rate_hz=rate_hz)
        for s, a, flow in welds
    ]

    outcome = analyse_power(logs[0], baseline=learn_baseline(logs[::-1]))

    assert json.dumps([outcome.summary, [d.details for d in outcome.detections]], allow_nan=False)
    assert "failed" not in outcome.inconclusive
