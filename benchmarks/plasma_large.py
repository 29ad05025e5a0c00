"""The whole `seamline analyse` process on long recordings of spectra."""

import json
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

from acquisition.simulators.arc import Arc, Disturbance, Spectrometer, simulate_arc, write_spectra
from benchmarks.measure import Finished, Row, Speed, run_process
from benchmarks.plasma_fit import Problem

RATE_HZ = 200
OIL_S = (60, 61)


def run() -> Iterator[Row]:
    with threadpool_limits(1):
        fit_s = Problem().least_squares().seconds
    for frames in (20_000, 200_000):
        done = _analyse(frames)
        speed = Speed(done.seconds, {"SciPy's `nnls`, the fits alone": frames * fit_s})
        yield Row(
            work=f"`seamline analyse`, {frames:,} spectra of 2,048 pixels",
            result=f"{speed.result}; {done.peak_mb:.0f} MB",
            peer=speed.peer,
            data="simulated",
            target="1 ms a spectrum, 2 GB and the one disturbance found",
            met=done.seconds <= frames / 1000 and done.peak_mb < 2_000 and _found_the_oil(done),
        )


def _analyse(frames: int) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "arc.npz"
        # A child inherits its parent's peak memory, so the recording is made in another process.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_record, path, frames).result()
        return run_process([sys.executable, "-m", "seamline", "analyse", str(path)])


def _record(path: Path, frames: int) -> None:
    arc = Arc(duration_s=frames / RATE_HZ - 2, disturbances=(Disturbance("oil", *OIL_S),))
    write_spectra(simulate_arc(arc, Spectrometer(rate_hz=RATE_HZ)), path)


def _found_the_oil(finished: Finished) -> bool:
    found = json.loads(finished.stdout)["indications"]
    return [(round(one["start_s"]), round(one["end_s"])) for one in found] == [OIL_S]
