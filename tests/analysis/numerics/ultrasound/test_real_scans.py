from acquisition.readers import open_measurement
from analysis.numerics.ultrasound import analyse_scan


def test_equally_clipped_echoes_give_the_same_peak_every_time(samples):
    with open_measurement(samples / "scans/nde/Weld_Plate_UT-sk90-4.2.nde") as scan:
        outcomes = [analyse_scan(scan) for _ in range(8)]

    assert {outcome.detections[0].details["position"] for outcome in outcomes} == {0}
