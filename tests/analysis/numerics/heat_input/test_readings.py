"""A long, fast log is averaged first, which must change none of its figures."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from acquisition.simulators.power import Change, Habits, simulate_arc
from analysis.numerics.heat_input import analyse_power, readings


def pulsed():
    changes = [Change(4, 5.5, current=0, voltage=0)]
    return simulate_arc(duration_s=8, rate_hz=5000, habits=Habits(pulse_hz=90), changes=changes)


def paused(log):
    return replace(log, time_s=log.time_s + 60 * (log.time_s > 7.0033))


def frozen(log):
    log.current_a[44_000:], log.voltage_v[44_000:] = 123.4, 11.7
    return log


def counted(log):
    return replace(log, energy_j=np.cumsum(log.current_a * log.voltage_v) / 4000 // 10 * 10)


def alternating(log):
    return replace(log, current_a=log.current_a * np.sign(np.sin(400 * log.time_s)))


def coarsely_timed(log):
    return replace(log, time_s=np.floor(log.time_s * 1000) / 1000)


@pytest.mark.parametrize("alter", [paused, frozen, counted, alternating, coarsely_timed])
def test_averaging_keeps_each_arcs_time_and_energy(alter, monkeypatch):
    log = alter(pulsed())
    exact = analyse_power(log).summary["passes"]
    monkeypatch.setattr(readings, "ENOUGH_READINGS", 2000)
    monkeypatch.setattr(readings, "BLOCK_SAMPLES", 999)

    averaged = analyse_power(log).summary["passes"]

    assert readings.take_readings(log).time_s.size < 2100
    assert len(averaged) == len(exact) >= 2
    for one, other in zip(averaged, exact, strict=True):
        for name in ("start_s", "end_s", "arc_time_s"):
            assert one[name] == pytest.approx(other[name], abs=readings.MAX_READING_S), name
        for name in ("energy_kj", "current_a", "voltage_v"):
            assert one[name] == pytest.approx(other[name], rel=0.01), name


def test_a_long_log_takes_less_memory_than_one_of_its_channels(monkeypatch):
    monkeypatch.setattr(readings, "ENOUGH_READINGS", 10_000)
    monkeypatch.setattr(readings, "BLOCK_SAMPLES", 10_000)
    log = simulate_arc(duration_s=48, rate_hz=20_000)

    tracemalloc.start()
    analyse_power(log)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < log.current_a.nbytes
