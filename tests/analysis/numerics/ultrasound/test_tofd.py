import numpy as np
import pytest

from acquisition.readers import open_measurement
from acquisition.simulators.butt_welds import ButtFlaw, simulate_tofd
from acquisition.simulators.scans import write_scan
from analysis.numerics.ultrasound import analyse_scan
from analysis.numerics.ultrasound.detection import envelope
from analysis.numerics.ultrasound.standing_waves import find_standing_waves, straighten
from analysis.numerics.ultrasound.tofd_image import read_b_scan
from benchmarks.scans_butt_welds import score_tofd
from tests.scan_data import changed

EMBEDDED = ButtFlaw("lack_of_fusion", 30, 55, 9, 14)


def test_sound_weld_has_no_indication_and_no_gap():
    outcome = analyse_scan(simulate_tofd(length_mm=2500))

    assert (outcome.detections, outcome.gaps) == ((), ())


@pytest.mark.parametrize(("top_mm", "bottom_mm"), [(9, 14), (0, 9), (15, 20)])
def test_embedded_and_surface_breaking_flaws_get_their_length_and_height(
    top_mm, bottom_mm, tmp_path
):
    write_scan(tmp_path / "a.npz", simulate_tofd([ButtFlaw("crack", 30, 55, top_mm, bottom_mm)]))

    with open_measurement(tmp_path / "a.npz") as scan:
        (found,) = analyse_scan(scan).detections

    assert (found.start, found.end) == pytest.approx((30, 55), abs=2)
    assert (found.top_mm, found.bottom_mm) == pytest.approx((top_mm, bottom_mm), abs=0.4)
    assert (found.sized_by, found.offset_mm, found.level_db) == ("tofd", None, None)


def test_peak_is_placed_in_the_scan_as_recorded_where_the_couplant_delays_it():
    scan = simulate_tofd([EMBEDDED])
    delayed = scan.groups[0].amplitude[20:65]
    delayed[:] = np.roll(delayed, 12, axis=2)

    (found,) = analyse_scan(scan).detections

    a_scan = scan.groups[0].amplitude[found.details["position"]].astype(float)
    assert envelope(a_scan)[0, found.details["sample"]] > 0.9 * 22  # The top tip's height.
    assert found.top_mm == pytest.approx(EMBEDDED.top_mm, abs=0.4)


def test_tips_of_unlike_length_are_one_flaw():
    lower = ButtFlaw("crack", 30, 60, 14, 14)
    scan = simulate_tofd([ButtFlaw("crack", 30, 75, 9, 9), lower, lower])

    (found,) = analyse_scan(scan).detections

    assert (found.start, found.end, found.height_mm) == pytest.approx((30, 75, 5), abs=2)


def test_shallow_flaw_shows_only_in_the_lateral_wave_and_has_no_height():
    (found,) = analyse_scan(simulate_tofd([ButtFlaw("crack", 30, 55, 0, 0)])).detections

    assert (found.top_mm, found.height_mm, found.ligament_mm) == (0, None, 0)


def test_pore_is_not_taken_to_break_a_surface():
    (found,) = analyse_scan(simulate_tofd([ButtFlaw("pore", 30, 36, 12, 12)])).detections

    assert (found.depth_mm, found.height_mm) == (pytest.approx(12, abs=0.4), None)


def test_flaw_that_fills_the_scan_is_not_subtracted_as_the_usual_a_scan():
    (found,) = analyse_scan(simulate_tofd([ButtFlaw("crack", -9, 199, 16, 20)])).detections

    assert (found.start, found.end) == (0, 120)


def test_without_a_time_base_there_is_a_length_but_no_depth():
    outcome = analyse_scan(changed(simulate_tofd([EMBEDDED]), probe_separation_mm=None))

    (found,) = outcome.detections
    assert (found.start, found.end) == pytest.approx((30, 55), abs=2)
    assert (found.depth_mm, found.height_mm) == (None, None)


def test_rectified_scan_is_read_too():
    scan = simulate_tofd([EMBEDDED])
    rectified = envelope(scan.groups[0].amplitude[:, 0])[:, np.newaxis]

    (found,) = analyse_scan(changed(scan, amplitude=rectified, signed=False)).detections

    assert (found.top_mm, found.bottom_mm) == pytest.approx((9, 14), abs=0.5)


def test_loss_of_both_waves_is_lost_coupling_and_no_flaw():
    scan = simulate_tofd()
    scan.groups[0].amplitude[40:60] //= 8

    outcome = analyse_scan(scan)

    assert [(gap.start, gap.end, gap.reason) for gap in outcome.gaps] == [
        (39.5, 59.5, "Coupling was lost.")
    ]
    assert not outcome.detections


def test_scan_with_neither_wave_is_inconclusive():
    noise = np.random.default_rng(0).normal(0, 2, simulate_tofd().groups[0].amplitude.shape)

    assert "Neither" in analyse_scan(changed(simulate_tofd(), amplitude=noise)).inconclusive


def test_straightening_takes_out_the_couplants_wander():
    (group,) = simulate_tofd().groups
    b_scan = read_b_scan(group)
    before = find_standing_waves(group, b_scan)

    after = find_standing_waves(group, straighten(b_scan, before.common_delay))

    assert after.back_wall.delay.std() < before.back_wall.delay.std() / 5


def test_real_notches_meet_the_target(samples):
    assert score_tofd(samples / "scans" / "tofd").met
