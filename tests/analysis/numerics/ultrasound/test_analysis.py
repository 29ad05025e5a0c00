import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from acquisition.simulators.scans import DEFECTS, Flaw, simulate_seam
from analysis.numerics.ultrasound import ScanSettings, analyse_scan
from tests.scan_data import quiet_group, scan_of, with_echo


def analyse(*groups, **settings):
    outcome = analyse_scan(scan_of(*groups), ScanSettings(**settings))
    json.dumps([outcome.summary, [each.details for each in outcome.detections]], allow_nan=False)
    return outcome


def extents(stretches):
    return sorted((round(each.start), round(each.end)) for each in stretches)


def scaled(group, factor):
    return replace(group, amplitude=group.amplitude * factor)


def test_sound_weld_has_no_indication_and_no_gap():
    outcome = analyse(quiet_group(400))

    assert (outcome.detections, outcome.gaps, outcome.inconclusive) == ((), (), "")
    assert outcome.series[0].track == "ultrasound"


@pytest.mark.parametrize("gain", [0.25, 1, 3])
def test_flaw_is_sized_at_minus_6_db_and_placed_at_any_gain(gain):
    group = with_echo(quiet_group(), 20.3, 33.6, unfolded_mm=28, offset_mm=3)

    (found,) = analyse(scaled(group, gain)).detections

    assert (found.start, found.end) == pytest.approx((20.3, 33.6), abs=0.2)
    assert (found.depth_mm, found.offset_mm) == pytest.approx((12, 3), abs=0.6)
    assert found.amplitude_percent == pytest.approx(60 * gain, abs=0.1)
    assert (found.defect, found.cause) == (None, "No model is in use.")


@pytest.mark.parametrize("seed", [1, 2, 3, 26])
def test_tips_second_legs_and_ghosts_of_a_flaw_are_one_indication(seed):
    flaws = [Flaw(defect, 8 + 30 * k, 20 + 30 * k) for k, defect in enumerate(DEFECTS)]

    outcome = analyse_scan(simulate_seam(flaws, step_mm=1 + seed % 2, seed=seed))

    assert extents(outcome.detections) == [(flaw.start_mm, flaw.end_mm) for flaw in flaws]


def test_weak_echo_does_not_run_on_along_the_speckle():
    assert extents(analyse(with_echo(quiet_group(), 20, 30, height=11)).detections) == [
        pytest.approx((20, 30), abs=1)
    ]


def test_long_flanks_of_a_wide_beam_are_no_indications_of_their_own():
    group = with_echo(quiet_group(120), 40, 80, height=150, flank=8)

    assert extents(analyse(group).detections) == [(40, 80)]


@pytest.mark.parametrize(("path_error_mm", "depth_mm"), [(0, 10), (6, 17)])
def test_brighter_echo_is_another_flaw_unless_it_lies_on_the_ghosts_arc(path_error_mm, depth_mm):
    path_mm = (np.hypot(20, 10) + np.hypot(20, 30)) / 2 + path_error_mm
    reach_mm, unfolded_mm = path_mm * np.sin(np.radians(61)), path_mm * np.cos(np.radians(61))
    group = with_echo(quiet_group(), 20, 30, height=30)

    found, *others = analyse(
        with_echo(group, 20, 30, offset_mm=reach_mm - 20, unfolded_mm=unfolded_mm)
    ).detections

    assert (found.depth_mm, found.amplitude_percent) == pytest.approx((depth_mm, 60), abs=0.5)
    assert ("by way of the back wall" in found.evidence) == (path_error_mm == 0)
    assert [round(each.depth_mm) for each in others] == ([10] if path_error_mm else [])


@pytest.mark.parametrize(("root", "flaw"), [(90, 25), (25, 90)])
def test_root_echo_along_the_whole_weld_hides_no_flaw(root, flaw):
    group = with_echo(quiet_group(), -9, 99, unfolded_mm=20, height=root)

    outcome = analyse(with_echo(group, 30, 40, unfolded_mm=9, height=flaw))

    assert extents(outcome.detections) == [(0, 59), (30, 40)]
    assert ["root or cap" in each.evidence for each in outcome.detections] == [
        root > flaw,
        root < flaw,
    ]


def test_one_reflector_with_dips_is_one_indication():
    group = with_echo(quiet_group(), 3, 57, height=40)
    group = with_echo(with_echo(group, 3, 22, height=100), 38, 57, height=100)
    group = with_echo(group, 28, 32, height=46)

    assert extents(analyse(group).detections) == [pytest.approx((3, 57), abs=1)]


def test_echoes_are_joined_over_the_distance_that_the_procedure_sets():
    group = with_echo(with_echo(quiet_group(), 10, 20), 27, 37, height=50)

    assert extents(analyse(group).detections) == [(10, 20), (27, 37)]
    assert extents(analyse(group, join_mm=8).detections) == [(10, 37)]


def test_gate_and_threshold_can_be_set():
    group = with_echo(
        with_echo(quiet_group(), 10, 20, offset_mm=12, unfolded_mm=15), 40, 50, height=25
    )

    gated = analyse(group, gate_mm=5)

    assert extents(gated.detections) == [(40, 50)]
    assert "The highest echo, 60 %, lies outside the gate." in gated.notes
    assert extents(analyse(group, threshold_percent=40).detections) == [(10, 20)]


def test_entry_echo_and_noise_that_grows_with_the_path_are_not_flaws():
    group = scaled(quiet_group(), np.geomspace(0.6, 3, 300))
    group.amplitude[..., :20] = 100

    assert not analyse(group).detections


def test_back_wall_under_a_normal_beam_is_not_a_flaw():
    group = quiet_group(beams=1, technique="conventional", angles_deg=np.zeros(1), exit_mm=None)
    group.amplitude[..., [100, 200]] = 100
    group.amplitude[10:15, :, 60] = 50

    (found,) = analyse(group).detections

    assert (found.depth_mm, found.offset_mm) == (12, None)


def test_tofd_tip_is_found_between_the_lateral_wave_and_the_back_wall():
    swings = np.random.default_rng(0).normal(0, 1.5, (60, 1, 300))
    swings[..., [150, 180]] = 90
    swings[20:30, :, 162] = -40
    tofd = {"technique": "tofd", "probe_separation_mm": 60.0, "signed": True}

    (found,) = analyse(quiet_group(beams=1, amplitude=swings, **tofd)).detections

    assert (found.depth_mm, found.amplitude_percent) == pytest.approx((12.2, 40), abs=0.1)


def test_clipped_echo_says_so_and_is_placed_in_its_middle():
    group = with_echo(quiet_group(beams=41, full_scale_percent=100), 20, 30, height=400)

    (found,) = analyse(replace(group, amplitude=group.amplitude.clip(0, 100))).detections

    assert "clipped" in found.evidence
    assert (found.depth_mm, found.offset_mm) == pytest.approx((10, 0), abs=0.5)


def test_a_scan_that_is_dry_for_most_of_its_length_is_not_taken_for_a_quiet_one():
    group = quiet_group(100, position_mm=np.arange(100.0))
    group.amplitude[10:] *= 0.2

    (gap,) = analyse(group).gaps

    assert (gap.start, gap.end, gap.reason) == (9.5, 99, "Coupling was lost.")


def test_missing_data_lost_coupling_noise_and_encoder_jumps_are_not_inspected():
    synchronised = np.ones((100, 21), dtype=bool)
    synchronised[50:55] = False
    position_mm = np.r_[:90, 110:120].astype(float)
    group = quiet_group(100, synchronised=synchronised, position_mm=position_mm)
    group.amplitude[10:15] = 0
    group.amplitude[30:40] *= 0.2
    group.amplitude[70:80] *= 12

    outcome = analyse(group)

    assert [(gap.start, gap.end, gap.reason[:9]) for gap in outcome.gaps] == [
        (9.5, 14.5, "No data w"),
        (29.5, 39.5, "Coupling "),
        (49.5, 54.5, "Coupling "),
        (69.5, 79.5, "The noise"),
        (89.5, 109.5, "No data w"),
    ]
    assert np.isnan(outcome.series[0].values).sum() == 30
    assert not outcome.detections


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"noise_percent": 0}, "No data"),
        ({"has_data": np.zeros((60, 21), dtype=bool)}, "No data"),
        ({"exit_mm": np.full(21, -200.0)}, "No beam reaches"),
    ],
)
def test_scan_that_saw_nothing_is_inconclusive(values, reason):
    assert reason in analyse(quiet_group(**values)).inconclusive


def test_scan_without_an_encoder_stays_in_frames():
    outcome = analyse(with_echo(quiet_group(position_mm=None), 20, 30))

    assert (outcome.axis, extents(outcome.detections)) == ("frame", [(20, 30)])
    assert outcome.summary["indications"][0]["start_mm"] is None


def test_scan_that_runs_backwards_keeps_its_places():
    group = with_echo(quiet_group(position_mm=np.arange(59.0, -1, -1)), 9, 19)

    (found,) = analyse(group).detections

    assert extents([found]) == [(40, 50)]
    assert 9 < found.details["position"] < 19


def test_scan_across_the_weld_stays_at_one_place_on_the_seam():
    group = quiet_group(travel="across", along_mm=np.full(21, 70.0))

    outcome = analyse(with_echo(group, 20, 30))

    assert extents(outcome.detections) == extents(outcome.segments) == [(70, 70)]
    assert 20 < outcome.detections[0].offset_mm < 30


def test_every_group_is_analysed_and_the_strongest_indication_comes_first():
    first = with_echo(quiet_group(name="Skew 90"), 10, 20, height=30)
    second = with_echo(quiet_group(along_mm=np.full(21, 5.0)), 40, 50)

    outcome = analyse_scan(scan_of(first, second, unsupported={"TFM": "It is an image."}))

    assert [(round(x.start), x.details["group"]) for x in outcome.detections] == [(45, 1), (10, 0)]
    assert [each.name for each in outcome.series] == [
        "Skew 90: Echo height",
        "Group 2: Echo height",
    ]
    assert "TFM was not analysed: It is an image." in outcome.notes


def test_long_scan_is_read_in_small_blocks():
    group, taken = with_echo(quiet_group(1000), 500, 510), []

    class Watched:
        shape = group.amplitude.shape

        def __getitem__(self, rows):
            taken.append(rows.stop - rows.start)
            return group.amplitude[rows]

    assert extents(analyse(replace(group, amplitude=Watched())).detections) == [(500, 510)]
    assert max(taken) < 200
    assert sum(taken) == 1001


@given(
    amplitude=arrays(np.int16, array_shapes(min_dims=3, max_dims=3, max_side=9)),
    technique=st.sampled_from(["sectorial", "linear", "conventional", "tofd"]),
    thickness_mm=st.sampled_from([None, 0.5, 20.0, 5000.0]),
    step_mm=st.sampled_from([0.0, 0.001, -1.0, 50.0]),
    signed=st.booleans(),
    placed=st.booleans(),
)
def test_any_scan_gives_indications_within_its_travel(
    amplitude, technique, thickness_mm, step_mm, signed, placed
):
    positions, beams, _ = amplitude.shape
    group = quiet_group(positions, beams, amplitude=amplitude, sample_period_s=3e-6, signed=signed)
    group = replace(group, technique=technique, thickness_mm=thickness_mm)
    group = replace(group, position_mm=group.position_mm * step_mm)

    outcome = analyse(group if placed else replace(group, exit_mm=None), threshold_percent=20)

    (travel,) = outcome.segments
    for found in outcome.detections:
        assert travel.start <= found.start <= found.end <= travel.end
        assert 0.5 <= found.score <= 1


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf])
def test_senseless_setting_is_refused(value):
    with pytest.raises(ValueError, match="gate_mm"):
        ScanSettings(gate_mm=value)
