import numpy as np

from acquisition.readers import open_measurement
from acquisition.simulators.arc import Arc, ArcSimulator, Spectrometer, simulate_arc, write_spectra

ARC, SPECTROMETER = Arc(duration_s=1), Spectrometer(pixels=256)


def test_frames_read_one_by_one_are_those_of_the_whole_recording():
    simulator = ArcSimulator(ARC, SPECTROMETER, seed=3)

    frames = np.vstack([simulator.read()[1] for _ in range(60)])

    np.testing.assert_allclose(frames, simulate_arc(ARC, SPECTROMETER, seed=3).counts, atol=1)
    assert frames[:20].max() < 200 < frames[30].max()


def test_a_written_recording_reads_back_as_simulated(tmp_path):
    spectra = simulate_arc(ARC, SPECTROMETER)

    write_spectra(spectra, tmp_path / "arc.npz")

    with open_measurement(tmp_path / "arc.npz") as read:
        assert read.provenance.simulated
        np.testing.assert_array_equal(read.counts[:], spectra.counts)
