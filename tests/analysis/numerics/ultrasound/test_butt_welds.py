from dataclasses import replace

import numpy as np
import pytest

from acquisition.readers import open_measurement
from acquisition.simulators.butt_welds import ButtFlaw, bevel_mm, simulate_v_butt
from acquisition.simulators.scans import write_scan
from analysis.numerics.ultrasound import ScanSettings, analyse_scan
from benchmarks.scans_butt_welds import sample_cases, score, simulated_cases
from tests.scan_data import changed

CRACK = ButtFlaw("crack", 20, 40, 15, 20)
PORE = ButtFlaw("pore", 50, 56, 9, 9, 1)
FUSION = ButtFlaw("lack_of_fusion", 20, 35, 7, 11, -bevel_mm(9, 20))


def scan(*flaws, **values):
    return simulate_v_butt(flaws, **{"length_mm": 70} | values)


def flaws_in(scanned, **settings):
    found = analyse_scan(scanned, ScanSettings(**settings)).detections
    return sorted((each for each in found if not each.geometry), key=lambda each: each.depth_mm)


@pytest.mark.parametrize("outline", [True, False])
@pytest.mark.parametrize(("skew_deg", "far"), [(90, 1), (270, -1)])
def test_sound_weld_shows_only_its_root_and_cap_on_the_far_side(skew_deg, far, outline):
    sound = scan(skew_deg=skew_deg)

    outcome = analyse_scan(sound if outline else changed(sound, outline_mm=None))

    root, cap = sorted(outcome.detections, key=lambda each: -each.depth_mm)
    assert (root.geometry, root.cause, root.depth_mm) == (True, "Root geometry", 20)
    assert (cap.geometry, cap.cause, cap.depth_mm) == (True, "Cap geometry", 0)
    assert 1.8 < far * root.offset_mm < 3.6 < 11 < far * cap.offset_mm
    assert outcome.series[0].values.max() < 10
    assert not any("outside the gate" in note for note in outcome.notes)


@pytest.mark.parametrize("skew_deg", [90, 270])
def test_crack_beside_the_root_echo_is_listed_first_with_its_height(skew_deg):
    crack, *others = analyse_scan(scan(CRACK, skew_deg=skew_deg)).detections

    assert [each.geometry for each in (crack, *others)] == [False, True, True]
    assert (crack.start, crack.end) == pytest.approx((20, 40), abs=0.5)
    assert (crack.top_mm, crack.bottom_mm, crack.height_mm) == pytest.approx((15, 20, 5), abs=0.5)
    assert (crack.sized_by, crack.ligament_mm, crack.skew_deg) == ("tip_echo", 0, skew_deg)


def test_tip_close_to_its_corner_still_gives_the_height():
    (crack,) = flaws_in(scan(ButtFlaw("crack", 20, 40, 26.7, 30), thickness_mm=30))

    assert crack.height_mm == pytest.approx(3.3, abs=0.7)


@pytest.mark.parametrize("outline", [True, False])
def test_lack_of_penetration_along_the_whole_seam_is_never_geometry(outline):
    unfused = scan(ButtFlaw("lack_of_penetration", -20, 90, 18, 20))

    (flaw,) = flaws_in(unfused if outline else changed(unfused, outline_mm=None))

    assert (flaw.start, flaw.end, flaw.bottom_mm, flaw.height_mm) == (0, 70, 20, None)


def test_smooth_face_is_sized_by_the_6_db_drop_and_a_pore_is_not():
    fusion, pore = sorted(flaws_in(scan(FUSION, PORE)), key=lambda each: each.start)

    assert (fusion.top_mm, fusion.bottom_mm) == pytest.approx((7, 11), abs=0.6)
    assert (fusion.sized_by, fusion.ligament_mm) == ("6_db_drop", fusion.top_mm)
    assert (pore.height_mm, pore.sized_by) == (None, "")
    assert pore.ligament_mm == pore.depth_mm == pytest.approx(9, abs=1)


def test_beam_width_of_the_procedure_is_taken_off_the_height():
    (narrow,), (wide,) = (flaws_in(scan(FUSION), beam_width_deg=width) for width in (2, 5))

    assert narrow.height_mm > wide.height_mm + 0.5


@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        (FUSION, replace(CRACK, end_mm=35)),
        (ButtFlaw("pore", 20, 26, 6, 6), ButtFlaw("pore", 20, 26, 14, 14)),
        (ButtFlaw("pore", 25, 34, 9, 9), CRACK),
    ],
)
def test_two_flaws_at_one_place_along_the_seam_are_two(upper, lower):
    found = flaws_in(scan(upper, lower))

    assert [each.depth_mm for each in found] == pytest.approx(
        [(each.top_mm + each.bottom_mm) / 2 for each in (upper, lower)], abs=1
    )


def test_short_echo_at_the_roots_place_is_a_flaw_where_nothing_says_there_is_a_bead():
    sound = scan()
    amplitude = (
        scan(ButtFlaw("lack_of_penetration", -20, 90, 18, 20)).groups[0].amplitude.clip(0, 3)
    )
    amplitude[30:40] = sound.groups[0].amplitude[30:40]

    assert not flaws_in(changed(sound, amplitude=amplitude))
    assert flaws_in(changed(sound, amplitude=amplitude, outline_mm=None))


def test_clipped_root_echo_is_still_geometry():
    (group,) = scan(CRACK).groups
    loud = (group.amplitude * 5.0).clip(0, 100)

    (crack,) = flaws_in(changed(scan(), amplitude=loud, full_scale_percent=100))

    assert (crack.start, crack.end) == pytest.approx((20, 40), abs=2)


def test_level_is_from_the_files_reference_then_the_procedures_and_else_unknown():
    bare = changed(scan(PORE), reference_percent=None)

    levels = [
        flaws_in(scanned, reference_percent=reference)[0].level_db
        for scanned, reference in ((scan(PORE), 40), (bare, 40), (bare, None))
    ]

    percent = flaws_in(bare)[0].amplitude_percent
    assert levels[:2] == pytest.approx(20 * np.log10(percent / np.array([80, 40])), abs=0.01)
    assert levels[2] is None


def test_recording_level_leaves_out_a_pore_but_no_planar_flaw():
    scanned, settings = scan(CRACK, PORE), ScanSettings(recording_level_db=6)

    outcome = analyse_scan(scanned, settings)
    unreferenced = analyse_scan(changed(scanned, reference_percent=None), settings)

    assert [round(each.start) for each in outcome.detections] == [20]
    assert "3 lower echoes are not listed" in " ".join(outcome.notes)
    assert len(unreferenced.detections) == 4
    assert "could not be applied" in " ".join(unreferenced.notes)


def test_both_sides_put_a_flaw_at_the_same_offset_after_saving(tmp_path):
    offsets_mm = []
    for skew_deg in (90, 270):
        write_scan(tmp_path / "scan.npz", scan(replace(PORE, offset_mm=3), skew_deg=skew_deg))
        assert np.load(tmp_path / "scan.npz")["exit_mm"].max() < 0
        with open_measurement(tmp_path / "scan.npz") as opened:
            offsets_mm += [each.offset_mm for each in flaws_in(opened)]

    assert offsets_mm == pytest.approx([3, 3], abs=0.7)


def test_random_welds_meet_the_targets():
    assert score("", simulated_cases(4, seed=7)).met


def test_sample_welds_meet_the_targets(samples):
    row = score("", sample_cases(samples / "scans" / "v-butt"))

    assert row.result.startswith("12 of 12 flaws placed")
    assert row.met
