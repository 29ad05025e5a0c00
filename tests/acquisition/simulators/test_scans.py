import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.scans import Flaw, simulate_image, simulate_seam, write_scan
from analysis.numerics.ultrasound import analyse_scan


def test_written_seam_is_read_as_simulated_with_its_flaw_and_its_lost_coupling(tmp_path):
    scan = simulate_seam([Flaw("pore", 10, 18, depth_mm=30)], length_mm=60, uncoupled_mm=(40, 48))
    write_scan(tmp_path / "seam", scan)

    with open_measurement(tmp_path / "seam") as read:
        outcome = analyse_scan(read)

    (found,), (gap,) = outcome.detections, outcome.gaps
    assert read.provenance.simulated
    np.testing.assert_allclose((found.start, found.end, found.depth_mm), (10, 18, 30), atol=1.5)
    assert (gap.start, gap.end) == (39, 49)


def test_seed_alone_decides_the_image():
    first, again, other = (simulate_image("crack", seed=s).groups[0].amplitude for s in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
