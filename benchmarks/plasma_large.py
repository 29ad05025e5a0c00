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
from benchmarks.measure import Finished, Row, run_process
from benchmarks.plasma_fit import Problem

RATE_HZ = 200


def run() -> Iterator[Row]:
    with threadpool_limits(1):
        peer_ms = Problem().pyswarms().ms
    short, long = _analyse(20_000), _analyse(200_000)
    frame_ms = 1e3 * short.seconds / 20_000
    yield Row(
        work="`seamline analyse`, 20,000 frames of 2,048 pixels",
        data="simulated",
        result=f"{short.seconds:.1f} s, {frame_ms:.2f} ms a frame",
        peer=f"pyswarms {peer_ms:.1f} ms a frame",
        ratio=f"{peer_ms / frame_ms:.0f}×",
        memory=f"{short.peak_mb:.0f} MB",
        accuracy=_found(short),
        target="30×",
        met=peer_ms >= 30 * frame_ms,
    )
    yield Row(
        work="The same, 200,000 frames",
        data="simulated",
        result=f"{long.seconds:.1f} s",
        ratio=f"{long.seconds / short.seconds:.1f}× the time of 20,000",
        memory=f"{long.peak_mb:.0f} MB",
        accuracy=_found(long),
        target="11× the time at most, under 2 GB",
        met=long.seconds <= 11 * short.seconds and long.peak_mb < 2_000,
    )


def _analyse(frames: int) -> Finished:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "arc.npz"
        # A child inherits its parent's peak memory, so the recording is made in another process.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_record, path, frames).result()
        return run_process([sys.executable, "-m", "seamline", "analyse", str(path)])


def _record(path: Path, frames: int) -> None:
    arc = Arc(duration_s=frames / RATE_HZ - 2, disturbances=(Disturbance("oil", 60, 61),))
    write_spectra(simulate_arc(arc, Spectrometer(rate_hz=RATE_HZ)), path)


def _found(finished: Finished) -> str:
    found = json.loads(finished.stdout)["indications"]
    extents = ", ".join(f"{one['start_s']:.1f}–{one['end_s']:.1f} s" for one in found)
    return f"oil at 60–61 s; found: {extents or 'nothing'}"
