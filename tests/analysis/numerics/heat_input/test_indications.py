"""What is marked in a power log with no baseline."""

import math
from dataclasses import replace

import numpy as np
import pytest

from acquisition.simulators.power import MANUAL_TIG, Change, Habits, simulate_arc
from analysis.numerics.heat_input import PowerSettings, analyse_power
from inspections.storage.measurements import Channel

HABITS = {
    "manual TIG": MANUAL_TIG,
    "long slopes and a slow weave": Habits(upslope_s=3, downslope_s=7, weave_hz=0.3),
    "slow pulses": Habits(warm_up_s=5, downslope_s=2, pulse_hz=0.8),
}
TIGHT = {"current_min_a": 100, "current_max_a": 120, "voltage_min_v": 10, "voltage_max_v": 12.4}


def analysed(*changes, settings=None, **options):
    log = simulate_arc(**{"duration_s": 30, "changes": changes, **options})
    return analyse_power(log, PowerSettings(**settings or {}))


def marks(outcome):
    return [(d.cause, pytest.approx((d.start, d.end), abs=1)) for d in outcome.detections]


@pytest.mark.parametrize("habits", HABITS.values(), ids=HABITS)
@pytest.mark.parametrize("limits", [{}, TIGHT], ids=["no limits", "limits"])
def test_warm_up_downslope_and_rhythm_are_no_faults(habits, limits):
    for seed in range(3):
        outcome = analysed(habits=habits, settings=limits, seed=seed)

        assert (outcome.detections, outcome.inconclusive) == ((), "")


def test_an_electron_beams_current_is_quoted_in_milliamperes():
    log = simulate_arc(duration_s=30)
    beam = replace(log, current_a=log.current_a * 0.045 / 110, voltage_v=log.voltage_v * 1e4)

    (found,) = analyse_power(beam, PowerSettings(process="511", current_max_a=0.04)).detections

    assert found.evidence.startswith("Current reaches 45")
    assert found.evidence.endswith("mA, above the upper limit of 40 mA.")


def test_a_hot_start_and_a_crater_fill_are_no_faults():
    ends = Change(0, 3, current=1.3), Change(29, 32, current=0.6)

    assert analysed(*ends, settings=TIGHT).detections == ()


@pytest.mark.parametrize("change", [Change(26, 32, current=0.7), Change(29, 32, current=1.3)])
def test_a_long_drop_or_a_rise_at_the_end_is_no_downslope(change):
    (found,) = analysed(change, settings=TIGHT).detections

    assert (found.start, found.end) == pytest.approx((change.start_s, 31), abs=0.5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (Change(12, 14, voltage=1.2), "Voltage rose"),
        (Change(8, 24, current=0.8), "Current fell"),
        (Change(7, 23, noise=15), "Unstable arc"),
        (Change(15, 15.6, current=0), "Arc went out"),
    ],
)
def test_the_faulty_stretch_is_marked_however_long_it_is(change, cause):
    outcome = analysed(change, habits=MANUAL_TIG)

    assert marks(outcome) == [(cause, (change.start_s, change.end_s))]
    assert [each["cause"] for each in outcome.summary["indications"]] == [cause]


@pytest.mark.parametrize("onset_s", [0, 20])
def test_an_arc_that_ends_at_another_level_is_inconclusive_unless_limits_allow_both(onset_s):
    change = Change(11, math.inf, current=0.8, onset_s=onset_s)

    outcome = analysed(change)

    assert outcome.detections == ()
    assert "the current goes from 110 A to" in outcome.inconclusive
    assert analysed(change, settings={"current_min_a": 80}).inconclusive == ""


def test_a_limit_on_one_quantity_does_not_switch_off_the_watch_on_another():
    change = Change(12, 15, voltage=1.2)

    assert marks(analysed(change, settings={"current_min_a": 80})) == [("Voltage rose", (12, 15))]
    assert analysed(change, settings={"voltage_max_v": 15}).detections == ()


def test_one_wild_sample_of_a_slow_logger_is_no_fault():
    log = simulate_arc(rate_hz=9)
    log.voltage_v[100] = 45

    assert analyse_power(log).detections == ()


def test_a_fault_over_the_whole_seam_is_said_to_need_a_baseline():
    outcome = analysed(Change(0, math.inf, voltage=1.3))

    assert (outcome.detections, outcome.searched) == ((), False)
    assert "A fault over the whole seam needs a baseline." in " ".join(outcome.notes)


@pytest.mark.parametrize(
    ("change", "mark"),
    [
        (Change(11, math.inf, gas_flow=0), ("No shielding gas", (11, 31))),
        (Change(0, 24, gas_flow=0), ("No shielding gas", (1, 24))),
        (Change(6, math.inf, gas_flow=0.4), ("Low gas flow", (6, 31))),
        (Change(6, math.inf, gas_flow=0.2, onset_s=26), ("Low gas flow", (9, 30))),
    ],
)
def test_a_loss_of_gas_is_marked_with_no_limit(change, mark):
    assert marks(analysed(change, gas_flow_l_min=12)) == [mark]


@pytest.mark.parametrize(("process", "marked"), [("TIG", 1), ("SAW", 0), ("EB", 0), (None, 0)])
def test_gas_that_flows_only_before_the_arc_is_missed_where_the_process_needs_it(process, marked):
    change = Change(0.9, math.inf, gas_flow=0)
    outcome = analysed(change, gas_flow_l_min=12, settings={"process": process})

    assert len(outcome.detections) == marked


def test_a_meter_that_never_shows_a_flow_may_be_unplugged_unless_a_limit_is_set():
    outcome = analysed(gas_flow_l_min=0, settings={"process": "TIG"})
    limited = analysed(gas_flow_l_min=0, settings={"gas_flow_min_l_min": 8})

    assert outcome.detections == ()
    assert "reads nothing in the whole log" in " ".join(outcome.notes)
    assert marks(limited) == [("Gas flow below its limit", (1, 31))]


def test_a_meters_lag_and_the_surge_after_it_are_no_faults():
    start = Change(0, 2.3, gas_flow=0), Change(2.3, 8, gas_flow=4)
    limits = {"gas_flow_min_l_min": 10, "gas_flow_max_l_min": 15}

    assert analysed(*start, gas_flow_l_min=12, settings=limits).detections == ()


def test_wire_feed_has_limits():
    limits = {"wire_feed_min_m_min": 5}
    outcome = analysed(Change(10, 14, wire_feed=0.5), wire_feed_m_min=6, settings=limits)

    assert marks(outcome) == [("Wire feed below its limit", (10, 14))]


def test_a_limit_is_not_checked_against_a_channel_of_unknown_unit():
    log = simulate_arc(gas_flow_l_min=12)
    log = replace(log, channels=(replace(log.channels[0], unit=""),))

    outcome = analyse_power(log, PowerSettings(gas_flow_min_l_min=20))

    assert outcome.detections == ()
    assert "no known unit" in outcome.inconclusive


def test_every_channel_is_a_profile_with_its_unit_and_its_gaps():
    log = simulate_arc()
    sparse = np.where((np.arange(log.time_s.size) % 50 == 0) & (log.time_s < 10), -3.0, np.nan)
    channels = (
        Channel(name="Pressure", unit="bar", values=sparse),
        Channel(name="Power", unit="%", values=np.full(sparse.size, 40.0)),
    )

    series = {s.name: s for s in analyse_power(replace(log, channels=channels)).series}

    assert (series["Pressure"].unit, series["Power (logged)"].unit) == ("bar", "%")
    np.testing.assert_allclose(series["Pressure"].values[[0, 100, -1]], [-3, -3, np.nan])
    assert series["Power"].unit == "kW"


@pytest.mark.parametrize(("count", "apart_s"), [(2, 3), (2, 6), (2, 9), (3, 4), (3, 5)])
def test_a_few_like_faults_are_not_smoothed_away_as_a_rhythm(count, apart_s):
    starts_s = 8 + apart_s * np.arange(count)
    dips = [Change(start_s, start_s + 1, current=0.7) for start_s in starts_s]

    outcome = analysed(*dips, settings={"current_min_a": 100})

    assert marks(outcome) == [("Current below its limit", (s, s + 1)) for s in starts_s]
